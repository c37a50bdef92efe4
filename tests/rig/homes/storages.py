"""What DSH keeps beside the logs: the workspace registry and the projection cache."""

from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from tests.rig.homes.files import START_MS, write_json
from tests.rig.homes.log import Log, Session


def write_registry(
    home: Path, projects: dict[str, Path], sessions: Iterable[Session], ghosts: list[str]
) -> None:
    """Ghosts hold slots in the first workspace; one is pinned and the rest are archived."""
    rows = [session for session in sessions if session.kind != "subagent"]
    rows.sort(key=lambda session: -session.created_at)
    stamp = datetime.fromtimestamp(START_MS / 1000, UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")
    workspaces = {}
    for workspace_id, project in projects.items():
        members = [session.id for session in rows if session.cwd == str(project)]
        workspaces[workspace_id] = {
            "path": str(project),
            "title": project.name,
            "sessionIds": members + ([] if workspaces else ghosts),
            "createdAt": stamp,
            "updatedAt": stamp,
        }
    state = {
        "initialized": True,
        "workspaceIds": list(workspaces),
        "archivedSessionIds": [session.id for session in rows if session.archived] + ghosts[1:],
        "pinnedSessionIds": [session.id for session in rows if session.pinned] + ghosts[:1],
    }
    unit = {"name": "workspace", "version": 2}
    document = {"unit": unit, "global": state, "tables": {"workspaces": workspaces}}
    write_json(home / "storages/workspace.json", document)


def write_cache(home: Path, log: Log, *, stale: bool = False) -> Path:
    """The rows that a listing shows; a stale record dates from before the first prompt."""
    session = log.session
    prompted_at = None if stale else session.last_prompt_at
    values = {
        "title": None if stale else session.title,
        "sessionListMetadata": {"blank": prompted_at is None, "lastPromptAt": prompted_at},
    }
    seq = 0 if stale else log.seq - 1
    identity = {"formatVersion": log.version, "createdAt": session.created_at}
    record = {
        "identity": {
            **identity,
            "cwd": session.cwd,
            "isSeeded": session.kind == "fork",
            "inheritedEventCount": log.inherited,
        },
        "rows": {key: {"ver": 1, "seq": seq, "val": value} for key, value in values.items()},
    }
    path = home / "storages/session_projcache/sessions" / f"{session.id}.json"
    write_json(path, {"version": 7, "record": record})
    return path
