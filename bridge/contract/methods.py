"""The one table of methods, which drives the routes, the client and the API reference."""

from typing import Any, get_args, get_origin

from bridge.contract import agent, binning, browsing, cleaning, reading, removing, settings
from bridge.contract.base import Request

PREFIX = "/api/session-maintenance/"
COOKIE = "session_bridge"
ACTOR_HEADER = "X-Session-Bridge-Actor"
MAX_BODY = 4 << 20

REQUESTS: tuple[type[Request[Any]], ...] = (
    removing.Probe,
    removing.Delete,
    removing.WhichErased,
    removing.PlanBatch,
    removing.StartBatch,
    removing.Job,
    removing.CancelJob,
    browsing.List,
    browsing.Search,
    browsing.SelectAll,
    browsing.ResolveIds,
    reading.Preview,
    reading.Transcript,
    reading.FindInSession,
    reading.Export,
    browsing.Usage,
    binning.MoveToBin,
    binning.ListBin,
    binning.Restore,
    binning.PlanPurge,
    binning.PurgeBin,
    cleaning.ScanJunk,
    cleaning.PreviewAttachment,
    cleaning.CleanupJunk,
    cleaning.Diagnose,
    settings.GetSettings,
    settings.SetSettings,
    settings.PreviewSettings,
    agent.RunTool,
)
METHODS = {request.method(): request for request in REQUESTS}


def answer_type(request: type[Request[Any]]) -> Any:
    bases = vars(request)["__orig_bases__"]
    return next(get_args(base)[0] for base in bases if get_origin(base) is Request)
