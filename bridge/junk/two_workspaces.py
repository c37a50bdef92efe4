"""A session with two slots in the registry, which stops DSH from starting."""

from collections import Counter

from bridge.dsh.registry import ListEdit, Registry, RegistryEdit
from bridge.junk.base import Survey


def listed_twice(registry: Registry) -> list[str]:
    members = Counter(n for each in registry.workspaces.values() for n in each.session_ids)
    return [session_id for session_id, count in members.items() if count > 1]


def keeping_one(survey: Survey, ids: list[str]) -> RegistryEdit:
    """The slot in the workspace of the session's own folder stays, or else the first."""
    edit, workspaces = RegistryEdit(), survey.registry.workspaces
    for session_id in ids:
        header = survey.snapshot.header_of(session_id)
        holders = [key for key, each in workspaces.items() if session_id in each.session_ids]
        home = [key for key in holders if header and workspaces[key].path == header.cwd]
        for key in holders:
            change = edit.workspaces.setdefault(key, ListEdit())
            if key == (home or holders)[0]:
                change.insert.append((workspaces[key].session_ids.index(session_id), session_id))
                change.insert.sort()
            else:
                change.remove.append(session_id)
    return edit
