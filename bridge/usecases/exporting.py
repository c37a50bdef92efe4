"""Export sessions and bin entries, with their subagents, as one document."""

import asyncio
import re
from collections import deque
from functools import partial
from pathlib import Path

from bridge.bin.contents import Bin
from bridge.catalog.catalog import Catalog
from bridge.contract.base import Brief
from bridge.contract.errors import BadRequest, ExportDamaged, ImageLeftOut, SessionNotFound
from bridge.contract.reading import Export, Exported, Part
from bridge.contract.text import one_line
from bridge.export.document import Chapter, Subagent
from bridge.export.gathering import Gatherer
from bridge.export.images import Images
from bridge.export.markdown import as_markdown
from bridge.export.webpage import as_html
from bridge.export.wording import UNMARKED_CHILD
from bridge.junk.uploads import picture_of
from bridge.log.file import LogFile
from bridge.log.transcript import parts_from
from bridge.state import touches
from bridge.usecases.locating import Located, Locator
from bridge.usecases.previewing import facts_of

_DEEPEST_NESTING = 6  # a subagent below that gets a chapter of its own, or there is no width left
_NOT_IN_NAMES = re.compile(r'[<>:"/\\|?*]+')

Place = tuple[str, str | None]  # a session, and its bin entry


async def export(catalog: Catalog, bin: Bin, locator: Locator, request: Export) -> Exported:
    if not request.session_ids and not request.entry_ids:
        raise BadRequest(reason="`sessionIds` and `entryIds` are both empty")
    chosen: list[Place] = [(each, None) for each in request.session_ids]
    chosen += await asyncio.to_thread(_heads_of, bin, request.entry_ids)
    chosen = list(dict.fromkeys(chosen))
    book = _Book(catalog, locator, request)
    for place in chosen:
        await book.add(place)
    await asyncio.to_thread(touches.touch, catalog.home, [each for each, _ in chosen])

    name = _file_name(book.chapters[0]) if len(chosen) == 1 else f"{len(chosen)} sessions"
    exported = Exported(f"{name}.{request.format}", None)
    exported.warnings = [ExportDamaged(sessionId=each).notice for each in book.damaged]
    if request.format == "md":
        exported.markdown = await catalog.query(
            partial(as_markdown, book.chapters, full=request.full)
        )
        return exported
    entries = await asyncio.to_thread(lambda: bin.contents().entries)
    stores = {each.id: each.attachments for each in entries}
    images = Images(partial(_picture, catalog.home.attachments, stores))
    exported.html = await catalog.query(partial(as_html, book.chapters, images))
    if images.left_out:
        exported.warnings.append(ImageLeftOut(count=images.left_out).notice)
    return exported


class _Book:
    """The chapters, in which each session comes once, however it was reached."""

    def __init__(self, catalog: Catalog, locator: Locator, request: Export) -> None:
        self._catalog, self._locator = catalog, locator
        self._full = request.full or request.format == "html"
        self._deepest = _DEEPEST_NESTING if request.format == "html" else 0
        self._gatherer = Gatherer(full=self._full)
        self._seen: set[Place] = set()
        self._unnested: deque[tuple[Chapter, list[Brief]]] = deque()
        self.chapters: list[Chapter] = []
        self.damaged: list[str] = []

    async def add(self, place: Place) -> None:
        if read := await self._read(place):
            self._unnested.append(read)
        while self._unnested:
            chapter, children = self._unnested.popleft()
            self.chapters.append(chapter)
            await self._add_children(chapter, children, 0)

    async def _add_children(self, parent: Chapter, children: list[Brief], depth: int) -> None:
        marks = {n.session_id: n for n in reversed(parent.items) if isinstance(n, Subagent)}
        for child in children:
            if not (mark := marks.get(child.session_id)):
                parent.items.append(mark := Subagent(child.session_id, "", UNMARKED_CHILD))
            mark.label = mark.label or one_line(child.title or child.first_prompt or "", 200)
            if self._full:
                await self._include(mark, parent.entry_id, depth)
            else:
                mark.whereabouts = "A full export has its conversation."

    async def _include(self, mark: Subagent, entry_id: str | None, depth: int) -> None:
        try:
            read = await self._read((mark.session_id, entry_id))
        except SessionNotFound:
            mark.whereabouts = "Its log is missing."
            self.damaged.append(mark.session_id)
            return
        mark.whereabouts = "Its conversation is elsewhere in this file."
        if read:
            mark.role = "Side conversation" if read[0].is_side else "Subagent"
            if depth < self._deepest:
                mark.chapter = read[0]
                await self._add_children(*read, depth + 1)
            else:
                self._unnested.append(read)

    async def _read(self, place: Place) -> tuple[Chapter, list[Brief]] | None:
        """None if it is in the book already."""

        async def read(session: Located) -> tuple[Chapter, list[Brief]] | None:
            if (found := (session.session_id, session.entry_id)) in self._seen:
                return None
            chapter = await self._catalog.query(partial(self._chapter_of, session))
            self._seen.add(found)
            self.damaged += [chapter.session_id] if chapter.damage else []
            return chapter, session.children

        return await self._locator.read(*place, read)

    def _chapter_of(self, session: Located) -> Chapter:
        # The parts come first, so that too large a log is refused before all of it is read.
        items = self._gatherer.items_of(parts_from(LogFile(session.log.path), session.owner))
        facts = facts_of(self._catalog.index, session.log)
        gaps = (each.text for each in items if isinstance(each, Part) and each.kind == "gap")
        return Chapter(
            *(session.session_id, session.entry_id, session.owner),
            title=facts.outline.title or facts.outline.first_prompt,
            turns=facts.outline.turns,
            is_side=session.header is not None and session.header.kind == "side",
            damage=next(gaps, facts.unreadable),
            items=items,
        )


def _heads_of(bin: Bin, entry_ids: list[str]) -> list[Place]:
    heads = {entry.id: entry.session_id for entry in bin.named(set(entry_ids))}
    if unknown := next((each for each in entry_ids if each not in heads), None):
        raise SessionNotFound(sessionId=unknown)
    return [(heads[each], each) for each in entry_ids]


def _picture(
    shared: Path, stores: dict[str, Path], digest: str, entry_id: str | None
) -> str | None:
    """A bin entry has its own links to its uploads."""
    for store in filter(None, (stores.get(entry_id or ""), shared)):
        try:
            if url := picture_of(store, digest).url:
                return url
        except OSError:  # it is counted as left out
            continue
    return None


def _file_name(chapter: Chapter) -> str:
    """The id keeps namesakes apart, and the name from being one that Windows reserves."""
    title = chapter.heading[:50].replace(".", " ")
    name = f"{title} {chapter.session_id.removeprefix('session-')[:8]}"
    return one_line(_NOT_IN_NAMES.sub(" ", name), 80).strip(". -") or "session"
