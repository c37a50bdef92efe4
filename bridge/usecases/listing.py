"""The sessions as rows, and the filters on them."""

import functools
import os
from collections.abc import Callable

from bridge.catalog.catalog import Catalog
from bridge.catalog.searching import Subject
from bridge.contract.browsing import Filter, Parent, Row, Selector, Tab
from bridge.contract.errors import WorkspaceNotFound
from bridge.contract.text import fold
from bridge.log.conversation import Outline
from bridge.matching.query import Query
from bridge.usecases.finding import subject_of
from bridge.usecases.viewing import Overview


class Sessions:
    """The sessions as one overview shows them. It blocks."""

    def __init__(self, catalog: Catalog, overview: Overview) -> None:
        self._catalog = catalog
        self._residents = overview.residents
        self.registry = overview.registry
        self.snapshot = overview.view.snapshot
        self._folders = self.snapshot.by_id
        self._activity = catalog.activity(self.snapshot)
        self._uploads = catalog.sizes.uploads_by_family(self.snapshot)
        archived = overview.registry.archived
        below = (member for member, top in self.snapshot.tops.items() if top in archived)
        self.archived = {*archived, *below}  # a subagent session is archived when its parent is
        self._is_gone = functools.cache(lambda cwd: bool(cwd) and not os.path.isdir(cwd))

    def filtered(self, selector: Selector) -> list[str]:
        """In any tab, in no order, and whatever the query."""
        if selector.filter and selector.filter.parent_id:
            ids = self.snapshot.children.get(selector.filter.parent_id, [])
        else:
            ids = list(self._folders) if selector.subagents else self.snapshot.top_level
        for holds in self._conditions(selector.filter or Filter()):
            ids = list(filter(holds, ids))
        return ids

    def subjects(self, ids: list[str], query: Query, selector: Selector) -> dict[str, Subject]:
        """In the selector's order, so that the first page is the first to be found."""
        is_literal = query.mode == "literal"

        def subject(session_id: str) -> Subject:
            logs, outline = self._folders[session_id].logs, self._outline(session_id) or Outline()
            log = logs[0] if logs and (selector.full_text or not is_literal) else None
            labels = outline.first_prompt if is_literal else None, self._workspace_title(session_id)
            return subject_of(query, log, session_id, outline.title, *labels)

        return {each: subject(each) for each in self.sorted(ids, selector.sort)}

    def in_tab(self, ids: list[str], tab: Tab) -> list[str]:
        return (
            ids if tab == "all" else [n for n in ids if (n in self.archived) == (tab == "archived")]
        )

    def sorted(self, ids: list[str], sort: str) -> list[str]:
        keys: dict[str, Callable[[str], int]] = {
            "created": lambda each: self._folders[each].created_at,
            "size": self.size_of,
        }
        return sorted(ids, key=keys.get(sort, self._activity.__getitem__), reverse=True)

    def size_of(self, session_id: str) -> int:
        """What deleting it would free."""
        return self.snapshot.family_bytes[session_id] + self._uploads.get(session_id, 0)

    def at_or_above(self, ids: list[str], rows: list[str]) -> list[str]:
        """Those of the rows that are one of `ids`, or have one folded under them."""
        wanted = {n for each in ids for n in (each, *self.snapshot.ancestors(each))}
        return [each for each in rows if each in wanted]

    def shown_with(self, rows: set[str], ids: list[str]) -> list[str]:
        """Those of `ids` that are one of the rows, or folded under one."""
        stored = (each for each in ids if each in self._folders)
        return [n for n in stored if not rows.isdisjoint((n, *self.snapshot.ancestors(n)))]

    def _conditions(self, given: Filter) -> list[Callable[[str], bool]]:
        conditions: list[Callable[[str], bool]] = []
        if (workspace := given.workspace_id) is not None:
            conditions.append(lambda each: (self.workspace_of(each) or "") == workspace)
        if (named := given.workspace) is not None:
            ids = self._workspaces_named(named)
            conditions.append(lambda each: self.workspace_of(each) in ids)
        if (before := given.active_before) is not None:
            conditions.append(lambda each: self._last_active_at_most(each) < before)
        if (after := given.active_after) is not None:
            conditions.append(lambda n: self._is_read(n) and self._activity[n] >= after)
        if (size := given.larger_than) is not None:
            conditions.append(lambda each: self.size_of(each) > size)
        if (turns := given.max_turns) is not None:
            conditions.append(
                lambda n: self._is_read(n) and (self._outline(n) or Outline()).turns <= turns
            )
        if given.pinned is not None:
            conditions.append(lambda each: (each in self.registry.pinned) == given.pinned)
        if given.folder_gone is not None:
            conditions.append(lambda each: self._is_gone(self._cwd(each)) == given.folder_gone)
        return conditions

    def _workspaces_named(self, name: str) -> set[str]:
        workspaces, folded = self.registry.workspaces, fold(name)
        found = {
            key
            for key, each in workspaces.items()
            if folded in (key.casefold(), each.title.casefold(), each.path.casefold())
        }
        if not found:
            raise WorkspaceNotFound(name=name, known=sorted(n.title for n in workspaces.values()))
        return found

    def workspace_of(self, session_id: str) -> str | None:
        """A subagent session is where its parent is."""
        return self.registry.workspace_of.get(self.snapshot.tops.get(session_id, session_id))

    def _outline(self, session_id: str) -> Outline | None:
        return self._catalog.outline_of(self._folders[session_id])

    def _is_read(self, session_id: str) -> bool:
        """To its end. No filter acts on what is only half known."""
        facts = self._catalog.index.facts.get(self._log_of(session_id))
        return bool(facts and self._outline(session_id) and not facts.damage)

    def _last_active_at_most(self, session_id: str) -> int:
        is_read = self._is_read(session_id)
        return self._activity[session_id] if is_read else self._folders[session_id].modified_at

    def _log_of(self, session_id: str) -> str:
        logs = self._folders[session_id].logs
        return logs[0].path if logs else ""

    def _cwd(self, session_id: str) -> str | None:
        header = self._folders[session_id].header
        return header.cwd if header else None

    def _workspace_title(self, session_id: str) -> str | None:
        workspace = self.workspace_of(session_id)
        return self.registry.workspaces[workspace].title if workspace else None

    def top_of(self, session_id: str) -> Parent | None:
        if not (top := self.snapshot.tops.get(session_id)):
            return None
        outline = self._outline(top) or Outline()
        return Parent(top, outline.title, outline.first_prompt)

    def row(self, session_id: str) -> Row:
        folder, index = self._folders[session_id], self._catalog.index
        header, outline = folder.header, self._outline(session_id)
        brief = outline or self._catalog.brief(session_id, folder)
        facts = [known for each in folder.logs if (known := index.facts.get(each.path))]
        workspace, resident = self.workspace_of(session_id), self._residents.get(session_id)
        children = self.snapshot.children.get(session_id, [])
        sides = sum(map(self.snapshot.is_side, children))
        return Row(
            session_id=session_id,
            title=brief.title,
            first_prompt=brief.first_prompt,
            kind=header.kind if header else "root",
            parent_id=header.parent_session if header else None,
            cwd=header.cwd if header else None,
            workspace_id=workspace,
            workspace=self._workspace_title(session_id),
            created_at=folder.created_at,
            active_at=self._activity[session_id],
            turns=outline.turns if outline else None,
            bytes=folder.bytes,
            total_bytes=self.size_of(session_id),
            upload_bytes=self._uploads[session_id],
            counted_in=self.snapshot.ancestors(session_id),
            subagents=len(children) - sides,
            side_conversations=sides,
            attachments=len({digest for each in facts for digest in each.attached}),
            archived=session_id in self.archived,
            pinned=session_id in self.registry.pinned,
            folder_gone=self._is_gone(header.cwd if header else None),
            state=resident.state if resident else "idle",
            damage=folder.fault or next((each.damage for each in facts if each.damage), None),
        )
