"""Look ids up: the prefixes that people type, and those that a page still has drafts for."""

import asyncio
import re

from bridge.bin.contents import Bin
from bridge.catalog.catalog import Catalog
from bridge.contract.browsing import Resolved, ResolveIds
from bridge.contract.errors import AmbiguousId, SessionNotFound
from bridge.contract.removing import Erased, WhichErased
from bridge.dsh.host.base import Host
from bridge.dsh.layout import Home
from bridge.dsh.registry import read_registry
from bridge.engine.lock import WriterLock
from bridge.state import audit

SHORTEST_PREFIX = 4

_COUNTED = re.compile(r"session-\d+")


async def resolve_ids(
    home: Home, host: Host, catalog: Catalog, bin: Bin, request: ResolveIds
) -> Resolved:
    if request.in_bin:
        entries = (await asyncio.to_thread(bin.contents)).entries
        known = {each for entry in entries for each in entry.ids}
    else:
        known = (await asyncio.to_thread(read_registry, home)).marked()
        known |= (await catalog.refresh()).by_id.keys() | (await host.residents()).keys()
    return Resolved(await asyncio.to_thread(lambda: [_resolve(n, known) for n in request.prefixes]))


def _resolve(prefix: str, known: set[str]) -> str:
    if prefix in known or (prefix := prefix.strip()) in known:
        return prefix
    starts = (prefix.casefold(), f"session-{prefix}".casefold())
    # `session-1234` may be gone, and must not then be taken for the start of `session-12345`.
    found = [n for n in known if n.casefold().startswith(starts) and not _COUNTED.fullmatch(n)]
    if len(found) > 1:
        raise AmbiguousId(prefix=prefix, count=len(found))
    if not found or len(prefix.casefold().removeprefix("session-")) < SHORTEST_PREFIX:
        raise SessionNotFound(sessionId=prefix)
    return found[0]


async def which_erased(
    home: Home, host: Host, catalog: Catalog, bin: Bin, lock: WriterLock, request: WhichErased
) -> Erased:
    async with lock.turn:  # a row is withdrawn a moment before its delete is on record
        erased = await asyncio.to_thread(audit.erased_ids, home)
    if erased := erased.intersection(request.session_ids):
        erased -= (await host.residents()).keys() | (await catalog.refresh()).by_id.keys()
        binned = (await asyncio.to_thread(bin.contents)).entries
        erased -= {session_id for entry in binned for session_id in entry.ids}
    return Erased(sorted(erased))
