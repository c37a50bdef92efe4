"""How each kind of session begins: as a root, a subagent or a fork."""

from dataclasses import replace
from pathlib import Path

from tests.rig.homes.log import Log, Session


def start_root(session_id: str, project: Path, created_at: int, version: int = 4) -> Log:
    log = Log(Session(session_id, str(project), created_at), version)
    if version == 4:
        log.add("permission/preset", {"preset": "workspace-write"})
        log.add("sandbox/mode", {"mode": "workspace-write"})
        log.add("approval/policy", {"policy": "ask"})
        log.flush()
    return log


def start_subagent(session_id: str, parent: Log, label: str) -> Log:
    above = parent.session
    session = Session(session_id, above.cwd, parent.time, "subagent", above.id, above.depth + 1)
    facts = {"mode": "continuable", "label": label}
    child = {"childId": session.id, "childCreatedAt": session.created_at}
    parent.add("subagent/catalog", {"version": 0, **child, **facts})
    parent.flush()
    log = Log(session)
    log.add("subagent/descriptor", {"version": 3, "provider": "spawn", **facts})
    return log


def start_fork(session_id: str, parent: Log) -> Log:
    above = parent.session
    session = replace(above, id=session_id, kind="fork", parent=above.id)
    session.created_at, session.generations = parent.time, []
    session.attachments, session.needles = [*above.attachments], [*above.needles]
    log = Log(session)
    log.inherit(parent)
    return log
