"""Read a conversation's messages, page by page."""

import asyncio
from functools import partial

from bridge.catalog.catalog import Catalog
from bridge.catalog.index import SMALL_JOB, Index
from bridge.catalog.reading import FactReader, Facts
from bridge.catalog.workers import cost_of
from bridge.contract.errors import TooLarge
from bridge.contract.reading import Message, Page, Preview
from bridge.dsh.folders import Log
from bridge.state import touches
from bridge.usecases.locating import Located, Locator

MAX_CHARACTERS = 32_000_000

_READ_TO_THE_END = 2 << 20
_STEP = 2000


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


def facts_of(index: Index, log: Log) -> Facts:
    """Of the whole log, with no wait for the index. It blocks."""
    return _page(index, log, Preview("", limit=0, wait=True))[0]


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
