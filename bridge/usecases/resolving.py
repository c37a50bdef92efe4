"""Turn the prefixes that people type into whole ids."""

import asyncio
import re

from bridge.contract.browsing import Resolved, ResolveIds
from bridge.contract.errors import AmbiguousId, SessionNotFound
from bridge.usecases.core import Core

SHORTEST_PREFIX = 4

_COUNTED = re.compile(r"session-\d+")


async def resolve_ids(core: Core, request: ResolveIds) -> Resolved:
    site = core.site
    if request.in_bin:
        entries = (await asyncio.to_thread(site.bin.contents)).entries
        known = {each for entry in entries for each in entry.ids}
    else:
        known = (await asyncio.to_thread(site.registry.read)).marked()
        known |= (await site.catalog.refresh()).by_id.keys() | (await site.host.residents()).keys()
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
