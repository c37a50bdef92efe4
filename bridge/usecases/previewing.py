"""Read a conversation, page by page or as Markdown."""

import asyncio
import re
from datetime import UTC, datetime
from functools import partial

from bridge.catalog.catalog import Catalog
from bridge.catalog.index import SMALL_JOB, Index
from bridge.catalog.reading import FactReader, Facts
from bridge.catalog.workers import cost_of
from bridge.contract.errors import TooLarge
from bridge.contract.reading import Export, Exported, Message, Page, Preview
from bridge.contract.text import one_line
from bridge.dsh.folders import Log
from bridge.state import touches
from bridge.usecases.locating import Located, Locator

MAX_CHARACTERS = 32_000_000

_READ_TO_THE_END = 2 << 20
_STEP = 2000
_NOT_IN_NAMES = re.compile(r'[<>:"/\\|?*]+')
_MARKUP = re.compile(r"([\\`*_\[\]<>#&|~!])")


async def preview(catalog: Catalog, locator: Locator, request: Preview) -> Page:
    return await locator.read(
        request.session_id, request.entry_id, partial(_preview, catalog, request)
    )


async def _preview(catalog: Catalog, request: Preview, session: Located) -> Page:
    log, fault = session.log, session.fault
    facts, messages, complete = await catalog.query(lambda: _page(catalog.index, log, request))
    await asyncio.to_thread(touches.touch, catalog.home, [request.session_id])
    outline = facts.outline
    return Page(
        *(request.session_id, outline.title, outline.first_prompt, outline.turns),
        total=outline.messages,
        messages=messages,
        complete=complete,
        damage=fault or facts.damage,
    )


def _page(index: Index, log: Log, request: Preview) -> tuple[Facts, list[Message], bool]:
    backlog = index.backlog([log])
    if backlog and not index.is_busy_for_long and cost_of(backlog) < SMALL_JOB // 8:
        index.read([log])
        backlog = []
    if backlog or (facts := index.facts.get(log.path)) is None:
        return _from_log(log, request)
    page = _Collected()
    end = min(request.offset + request.limit, facts.outline.messages)
    for start in range(request.offset, end, _STEP):
        page.add(index.messages(log.path, start, min(_STEP, end - start)))
    return facts, page.messages, True


def _from_log(log: Log, request: Preview) -> tuple[Facts, list[Message], bool]:
    """A log that is not indexed yet is read only as far as the page reaches."""
    reading, page = FactReader(log.path, only_words=True), _Collected()
    start, end = request.offset, request.offset + request.limit
    for first, messages in reading:
        if first == 0:
            page = _Collected()  # it may have started over, to salvage a damaged log
        page.add(messages[max(0, start - first) : max(0, end - first)])
        if first >= end and not request.wait and log.size > _READ_TO_THE_END:
            return reading.facts, page.messages, False
    return reading.facts, page.messages, True


class _Collected:
    def __init__(self) -> None:
        self.messages: list[Message] = []
        self._size = 0

    def add(self, messages: list[Message]) -> None:
        self._size += sum(len(message.text) + 100 for message in messages)
        if self._size > MAX_CHARACTERS:
            raise TooLarge(limit=f"{MAX_CHARACTERS:,} characters in one answer")
        self.messages += messages


async def export(catalog: Catalog, locator: Locator, request: Export) -> Exported:
    everything, documents = _Collected(), []
    for session_id in dict.fromkeys(request.session_ids):
        page = await preview(catalog, locator, Preview(session_id, limit=2**53, wait=True))
        everything.add(page.messages)
        documents.append(await asyncio.to_thread(_markdown, page))
    name = _file_name(page) if len(documents) == 1 else f"{len(documents)} sessions"
    return Exported(f"{name}.md", "\n---\n\n".join(documents))


def _heading(page: Page) -> str:
    return one_line(page.title or page.first_prompt or page.session_id, 80)


def _markdown(page: Page) -> str:
    title, session_id = (_MARKUP.sub(r"\\\1", n) for n in (_heading(page), page.session_id))
    parts = [f"# {title}", f"Session: {one_line(session_id, 200)} · Turns: {page.turns}"]
    for message in page.messages:
        known = 0 < message.time < 32_000_000_000_000
        moment = known and datetime.fromtimestamp(message.time / 1000, UTC)
        when = f" · {moment:%Y-%m-%d %H:%M} UTC" if moment else ""
        parts += [f"## {message.role.title()}{when}", message.text]
    return "\n\n".join(parts) + "\n"


def _file_name(page: Page) -> str:
    """The id keeps namesakes apart, and the name from being one that Windows reserves."""
    title = _heading(page)[:50].replace(".", " ")
    name = f"{title} {page.session_id.removeprefix('session-')[:8]}"
    return one_line(_NOT_IN_NAMES.sub(" ", name), 80).strip(". -") or "session"
