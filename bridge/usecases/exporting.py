"""Export sessions and bin entries, with their subagents, as one document."""

import asyncio
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bridge.bin.contents import Bin
from bridge.catalog.catalog import Catalog
from bridge.contract.errors import BadRequest, ExportDamaged, ImageLeftOut, Problem, SessionNotFound
from bridge.contract.reading import Export, Exported, Part
from bridge.contract.text import one_line
from bridge.dsh.host.base import Host
from bridge.export.document import Chapter, Item, Subagent
from bridge.export.gathering import Gatherer
from bridge.export.images import Images
from bridge.export.markdown import as_markdown, markdown_of
from bridge.export.parsing import Parser
from bridge.export.webpage import as_html
from bridge.export.wording import UNMARKED_CHILD
from bridge.junk.uploads import picture_of
from bridge.log.file import LogFile
from bridge.log.transcript import parts_from
from bridge.state import touches
from bridge.usecases.locating import Located, Locator
from bridge.usecases.previewing import facts_of

_DEEPEST_NESTING = 6  # a subagent below that gets a chapter of its own, or there is no width left
_FLUSH_SECONDS = 2
_ELSEWHERE = "Its conversation is elsewhere in this file."
_IN_FULL_EXPORT = "A full export has its conversation."
_NOT_IN_NAMES = re.compile(r'[<>:"/\\|?*]+')

Place = tuple[str, str | None]  # a session, and its bin entry


class _Read(NamedTuple):
    chapter: Chapter
    children: list[Subagent]


async def export(
    host: Host, catalog: Catalog, bin: Bin, locator: Locator, request: Export
) -> Exported:
    if not request.session_ids and not request.entry_ids:
        raise BadRequest(reason="`sessionIds` and `entryIds` are both empty")
    chosen: list[Place] = [(each, None) for each in request.session_ids]
    chosen += await asyncio.to_thread(_heads_of, bin, request.entry_ids)
    chosen = list(dict.fromkeys(chosen))
    with suppress(Problem, TimeoutError):  # DSH writes an answer a moment after it shows it
        await asyncio.wait_for(host.flush(request.session_ids), _FLUSH_SECONDS)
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
        book.chapters.clear()  # the thread may still hold the list while the answer is encoded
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
        self._is_html = request.format == "html"
        self._full = request.full or self._is_html
        self._gatherer, self._parser = Gatherer(full=self._full), Parser()
        self._seen: set[Place] = set()
        self._unnested: deque[_Read] = deque()
        self.chapters: list[Chapter] = []
        self.damaged: list[str] = []

    async def add(self, place: Place) -> None:
        if read := await self._read(place):
            self._unnested.append(read)
        while self._unnested:
            read = self._unnested.popleft()
            self.chapters.append(read.chapter)
            if self._full:
                await self._add_children(read, 0)

    async def _add_children(self, parent: _Read, depth: int) -> None:
        for mark in parent.children:
            try:
                child = await self._read((mark.session_id, parent.chapter.entry_id))
            except SessionNotFound:
                owner = parent.chapter.session_id
                child = _Read(Chapter(mark.session_id, None, owner, damage="missing"), [])
                self.damaged.append(mark.session_id)
            if child and self._is_html and depth < _DEEPEST_NESTING:
                mark.chapter = child.chapter
                await self._add_children(child, depth + 1)
            elif child:
                self._unnested.append(child)

    async def _read(self, place: Place) -> _Read | None:
        """None if it is in the book already."""

        async def once(session: Located) -> _Read | None:
            if (found := (session.session_id, session.entry_id)) in self._seen:
                return None
            read = await self._catalog.query(partial(self._from_log, session))
            self._seen.add(found)
            self.damaged += [session.session_id] if read.chapter.damage else []
            return read

        return await self._locator.read(*place, once)

    def _from_log(self, session: Located) -> _Read:
        read = _Read(chapter := Chapter(session.session_id, session.entry_id, session.owner), [])
        # The parts come first, so that too large a log is refused before all of it is read.
        if self._is_html:
            chapter.items = list(self._items(session, read))
        else:
            chapter.markdown = markdown_of(self._items(session, read), self._parser)
        facts = facts_of(self._catalog.index, session.log)
        chapter.title = facts.outline.title or facts.outline.first_prompt
        chapter.turns, chapter.damage = facts.outline.turns, chapter.damage or facts.unreadable
        chapter.is_side = session.header is not None and session.header.kind == "side"
        return read

    def _items(self, session: Located, read: _Read) -> Iterator[Item]:
        """With a mark for every child. It notes those, and any damage, in `read`."""
        unmarked = {each.session_id: each for each in session.children}

        def own(mark: Subagent) -> Subagent:
            child = unmarked.pop(mark.session_id)
            mark.label = mark.label or one_line(child.title or child.first_prompt or "", 200)
            mark.whereabouts = _ELSEWHERE if self._full else _IN_FULL_EXPORT
            read.children.append(mark)
            return mark

        for item in self._gatherer.items_of(parts_from(LogFile(session.log.path), session.owner)):
            if isinstance(item, Part) and item.kind == "gap":
                read.chapter.damage = item.text
            yield own(item) if isinstance(item, Subagent) and item.session_id in unmarked else item
        yield from [own(Subagent(each, "", UNMARKED_CHILD)) for each in list(unmarked)]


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
