"""Read all that was said and done in a session, and find words in it."""

import asyncio
import time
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
from bridge.log.transcript import Position, parts_from, placed, position_before
from bridge.matching.query import Query
from bridge.state import touches
from bridge.usecases.locating import Located, Locator

CLIPPED_AT = 20_000

_WHOLE_PAGE = 4_000_000  # characters, after which a page of whole texts ends early
_MOST_HITS = 1000


async def transcript(catalog: Catalog, locator: Locator, request: Transcript) -> TranscriptPage:
    async def read(session: Located) -> TranscriptPage:
        await catalog.read_if_quick([session.log])
        return await catalog.query(lambda: _page(catalog.index, session, request))

    page = await locator.read(request.session_id, request.entry_id, read)
    await asyncio.to_thread(touches.touch, catalog.home, [request.session_id])
    return page


def _page(index: Index, session: Located, request: Transcript) -> TranscriptPage:
    file, at = LogFile(session.log.path), Position.of(request.at)
    start = position_before(file, session.owner, at, request.limit) if request.backwards else at
    query = Query(request.query, request.mode, request.kinds)
    parts, size, later = list[Part](), 0, None
    for part in parts_from(file, session.owner, start):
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
    async def read(session: Located) -> Hits:
        return await catalog.query(lambda: _hits(catalog.index, session, request))

    return await locator.read(request.session_id, request.entry_id, read)


def _hits(index: Index, session: Located, request: FindInSession) -> Hits:
    query, at = Query(request.query, request.mode, request.kinds), Position.of(request.at)
    hits, deadline = list[Hit](), time.monotonic() + MOMENT_SECONDS
    file, sifted = LogFile(session.log.path), sift(index, query, [session.log])[session.log.path]
    for section, _ in sifted.sections(file, query, at.start) if query else ():
        if section.start > at.start and time.monotonic() > deadline:
            return Hits(hits, str(Position(section.start)))
        skipped = at.number if section.start == at.start else 0
        for part in islice(placed(file, section, session.owner), skipped, None):
            if part.kind in query.kinds and query.held_by(words_of(part)):
                if len(hits) == _MOST_HITS:
                    return Hits(hits, part.at)
                hits.append(Hit(part.at, part.kind, part.time))
    return Hits(hits, None)
