"""One shape for `delete --json`, however many sessions matched."""

from typing import Any

from msgspec import to_builtins

from bridge.contract.binning import Moved
from bridge.contract.removing import BatchPlan, Deleted, JobState, Removal

_OF_ONE_SESSION = dict.fromkeys(("entryId", "resurrected", "needsRestart"))


def outcome(
    action: Removal, plan: BatchPlan, answer: BatchPlan | JobState | Deleted | Moved
) -> dict[str, Any]:
    """The fields of the plan, of a job and of a single removal. Null where none was given."""
    job = answer if isinstance(answer, JobState) else _as_job(action, plan, answer)
    succeeded = set(job.succeeded)
    gone = [item for item in plan.items if item.session_id in succeeded]
    whole = {
        "jobId": job.job_id or None,
        "deleted": bool(gone) and action == "delete",
        "moved": bool(gone) and action == "moveToBin",
        "removed": [each.session_id for item in gone for each in (item, *item.descendants)],
    }
    return dict(
        to_builtins(plan) | to_builtins(job) | _OF_ONE_SESSION | whole | to_builtins(answer)
    )


def _as_job(action: Removal, plan: BatchPlan, answer: BatchPlan | Deleted | Moved) -> JobState:
    if isinstance(answer, BatchPlan):
        return JobState("", action, total=0, finished=True)
    succeeded = [item.session_id for item in plan.items if item.session_id in answer.removed]
    return JobState("", action, total=1, done=1, finished=True, succeeded=succeeded)
