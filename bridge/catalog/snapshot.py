"""The session folders at one moment. A snapshot never changes, so any thread may read it."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from bridge.dsh.folders import Folder, Log
from bridge.dsh.layout import escape, is_named_as_session, unescape
from bridge.log.header import Header


@dataclass
class Project:
    """A folder under `sessions/`. `others` are its files and links."""

    path: str
    stamp: bytes = b""
    folders: dict[str, Folder] = field(default_factory=dict)
    others: tuple[str, ...] = ()
    is_link: bool = False
    is_closed: bool = False


@dataclass(eq=False)
class Snapshot:
    projects: dict[str, Project] = field(default_factory=dict)
    exists: bool = False
    has_segments: bool = False

    def folders(self) -> Iterator[Folder]:
        for project in self.projects.values():
            yield from project.folders.values()

    @cached_property
    def logs(self) -> list[Log]:
        return [log for folder in self.folders() for log in folder.logs]

    @cached_property
    def by_id(self) -> dict[str, Folder]:
        """Every session with a log, damaged ones too. A copy never hides the one in its place."""
        damaged = (each for each in self.faulty if each.fault not in ("no-log", "unknown-files"))
        found = {id_of(folder): folder for folder in damaged}
        placed = (each for each in self.folders() if each.fault != "misplaced")
        return found | {folder.header.id: folder for folder in placed if folder.header}

    @cached_property
    def faulty(self) -> list[Folder]:
        return [folder for folder in self.folders() if folder.fault]

    @cached_property
    def of_other_stores(self) -> dict[str, Folder]:
        """The sessions whose folders hold only files that we do not know."""
        unknown = (each for each in self.faulty if each.fault == "unknown-files")
        return {id_of(each): each for each in unknown if is_named_as_session(each.path)}

    @cached_property
    def children(self) -> dict[str, list[str]]:
        """Subagent sessions and side conversations by their parent, which may be gone."""
        found = defaultdict(list)
        for session_id, folder in self.by_id.items():
            if folder.header and (owner := folder.header.owner):
                found[owner].append(session_id)
        return dict(found)

    @cached_property
    def family_bytes(self) -> dict[str, int]:
        """Each session's folder with those of its descendants."""
        sizes = {session_id: folder.bytes for session_id, folder in self.by_id.items()}
        for member in reversed(self.tops):
            sizes[self.owner_of(member) or ""] += sizes[member]
        return sizes

    @cached_property
    def tops(self) -> dict[str, str]:
        """For each subagent session whose parent exists, its highest ancestor. Parents first."""
        parents = (each for each in self.children if each in self.by_id)
        heads = (each for each in parents if self.owner_of(each) not in self.by_id)
        return {member: head for head in heads for member in self.descendants(head)}

    @cached_property
    def top_level(self) -> list[str]:
        """All but the subagent sessions."""
        subagents = {child for children in self.children.values() for child in children}
        return [each for each in self.by_id if each not in subagents]

    def header_of(self, session_id: str) -> Header | None:
        folder = self.by_id.get(session_id)
        return folder.header if folder else None

    def owner_of(self, session_id: str) -> str | None:
        header = self.header_of(session_id)
        return header.owner if header else None

    def is_side(self, session_id: str) -> bool:
        header = self.header_of(session_id)
        return header is not None and header.kind == "side"

    def ancestors(self, session_id: str, most: int = 8) -> list[str]:
        """The nearest first."""
        line = [session_id]
        while len(line) <= most and line[-1] in self.tops:
            line.append(self.owner_of(line[-1]) or "")
        return line[1:]

    def descendants(
        self,
        session_id: str,
        more: dict[str, list[str]] | None = None,
        only: Callable[[str], bool] = lambda _: True,
    ) -> list[str]:
        """Parents before their children. `more` adds children that are not on disk."""
        family, seen = [session_id], {session_id}
        for parent in family:
            for child in (*self.children.get(parent, ()), *(more or {}).get(parent, ())):
                if child not in seen and only(child):
                    seen.add(child)
                    family.append(child)
        return family[1:]

    def named(self, session_id: str) -> list[Folder]:
        """The folders with this id's name, in any project and whatever they hold."""
        name = escape(session_id)
        return [each.folders[name] for each in self.projects.values() if name in each.folders]


def id_of(folder: Folder) -> str:
    return folder.header.id if folder.header else unescape(os.path.basename(folder.path))
