"""Read all that was said and done in a session, and find words in it."""

import asyncio
import math
import time
from collections.abc import Iterator
from itertools import islice

from bridge.catalog.catalog import Catalog
from bridge.catalog.index import Index
from bridge.catalog.searching import MOMENT_SECONDS
from bridge.catalog.sifting import sift
from bridge.contract.reading import (
    FindInSession,
    Hit,
    Hits,
    Part,
    Transcript,
    TranscriptPage,
)
from bridge.log.calls import described
from bridge.log.conversation import Outline
from bridge.log.file import LogFile
from bridge.log.parts import words_of
from bridge.log.transcript import Position, Reading, parts_from, placed, position_before
from bridge.matching.query import Query
from bridge.state import touches
from bridge.usecases.locating import Located, Locator

CLIPPED_AT = 20_000

_WHOLE_PAGE = 4_000_000  # characters, after which a page of whole texts ends early
_MOST_HITS = 1000


async def transcript(catalog: Catalog, locator: Locator, request: Transcript) -> TranscriptPage:
    async def read(session: Located) -> TranscriptPage:
        await catalog.read_if_quick([session.log])
        start = await catalog.query(lambda: _start(session, request))
        kept = catalog.readings.take(_key(session, start))
        reading = kept or Reading(_parts(session, start))
        page = await catalog.query(lambda: _page(catalog.index, session, request, start, reading))
        if page.later:
            catalog.readings.keep(_key(session, Position.of(page.later)), reading)
        return page

    page = await locator.read(request.session_id, request.entry_id, read)
    await asyncio.to_thread(touches.touch, catalog.home, [request.session_id])
    return page


def _key(session: Located, at: Position, query: Query | None = None) -> object:
    """A reading is carried on only in the very log that it began in."""
    return session.log.path, session.log.stamp, at, query.key if query else None


def _at(session: Located, request: Transcript) -> Position:
    is_end = request.backwards and not request.at
    return Position(session.log.size) if is_end else Position.of(request.at)


def _start(session: Located, request: Transcript) -> Position:
    at = _at(session, request)
    if not request.backwards:
        return at
    return position_before(LogFile(session.log.path), session.owner, at, request.limit)


def _parts(session: Located, start: Position) -> Iterator[Part]:
    yield from parts_from(LogFile(session.log.path), session.owner, start)


def _page(
    index: Index, session: Located, request: Transcript, start: Position, reading: Reading
) -> TranscriptPage:
    query, at = Query(request.query, request.mode, request.kinds), _at(session, request)
    parts, size, later = list[Part](), 0, None
    for part in reading:
        is_full = Position.of(part.at) >= at if request.backwards else size > _WHOLE_PAGE
        if is_full or len(parts) == request.limit:
            later = part.at
            break
        parts.append(_shown(part, query, whole=request.whole))
        size += len(words_of(part)) if request.whole else 0
    facts = index.facts.get(session.log.path)
    outline = facts.outline if facts else Outline()
    return TranscriptPage(
        *(session.session_id, outline.title, outline.first_prompt),
        turns=outline.turns if facts else None,
        damage=session.fault or (facts.damage if facts else None),
        subagents=session.children,
        parts=parts,
        earlier=str(start) if start > Position() else None,
        later=later,
    )


def _shown(part: Part, query: Query, *, whole: bool) -> Part:
    def clip(text: str) -> str:
        if whole or len(text) <= CLIPPED_AT:
            return text
        part.clipped = True
        return text[:CLIPPED_AT]

    if query and part.kind in query.kinds:
        part.marks = query.marks_in(words_of(part))
    part.text = clip(part.text)
    if call := part.call:
        call.arguments = {name: clip(value) for name, value in call.arguments.items()}
        part.call = described(call)
    return part


async def find_in_session(catalog: Catalog, locator: Locator, request: FindInSession) -> Hits:
    query = await catalog.query(lambda: Query(request.query, request.mode, request.kinds))
    at = Position.of(request.at)

    async def read(session: Located) -> Hits:
        kept = catalog.readings.take(_key(session, at, query))
        reading = kept or Reading(_sifted_parts(catalog.index, session, query, at))
        hits = await catalog.query(lambda: _hits(query, reading))
        if hits.later:
            catalog.readings.keep(_key(session, Position.of(hits.later), query), reading)
        return hits

    return await locator.read(request.session_id, request.entry_id, read)


def _sifted_parts(index: Index, session: Located, query: Query, at: Position) -> Iterator[Part]:
    file, sifted = LogFile(session.log.path), sift(index, query, [session.log])[session.log.path]
    for section, _ in sifted.sections(file, query, at.start) if query else ():
        skipped = at.number if section.start == at.start else 0
        yield from islice(placed(file, section, session.owner), skipped, None)


def _hits(query: Query, reading: Reading) -> Hits:
    hits, deadline = list[Hit](), math.inf
    for part in reading:
        if len(hits) == _MOST_HITS or time.monotonic() > deadline:
            return Hits(hits, part.at)
        deadline = min(deadline, time.monotonic() + MOMENT_SECONDS)  # from the first part on
        if part.kind in query.kinds and query.held_by(words_of(part)):
            hits.append(Hit(part.at, part.kind, part.time))
    return Hits(hits, None)
