"""The agent's tool for finding sessions, within its own workspace."""

import json
from datetime import UTC, datetime
from typing import Annotated

from msgspec import Meta

from bridge.bin.clock import DAY_MS
from bridge.catalog.catalog import Catalog
from bridge.catalog.searching import Search
from bridge.contract.agent import Caller
from bridge.contract.base import Count, Model, Query
from bridge.contract.browsing import Filter, Row, Selector, Tab
from bridge.contract.text import one_line
from bridge.disk import files
from bridge.dsh.host.base import Host
from bridge.dsh.layout import Home
from bridge.matching import query as matching
from bridge.usecases.listing import Sessions
from bridge.usecases.viewing import overview_of

_TABS: dict[bool | None, Tab] = {
    None: "all",
    False: "active",
    True: "archived",
}


class FindArguments(Model, forbid_unknown_fields=True):
    query: Query = ""
    older_than_days: Annotated[float, Meta(ge=0, le=20_000)] | None = None
    larger_than_bytes: Count | None = None
    archived: bool | None = None
    limit: Annotated[int, Meta(ge=1, le=50)] = 20


async def find(
    home: Home, host: Host, catalog: Catalog, caller: Caller, arguments: FindArguments
) -> str:
    overview = await overview_of(home, host, catalog, wait=True)
    days, resident = arguments.older_than_days, overview.residents.get(caller.session_id)

    def rows_and_total() -> tuple[list[Row], int]:
        sessions = Sessions(catalog, overview)
        snapshot, workspace = sessions.snapshot, sessions.workspace_of(caller.session_id)
        before = None if days is None else max(0, files.now_ms() - int(days * DAY_MS))
        where = Filter(workspace or "", None, before, arguments.larger_than_bytes)
        selector = Selector(_TABS[arguments.archived], filter=where)
        left = set(sessions.filtered(selector))
        left -= {caller.session_id, snapshot.tops.get(caller.session_id)}
        for word in set(arguments.query.split()):
            if left:
                query = matching.Query(word, "literal")
                subjects = sessions.subjects(list(left), query, Selector(full_text=True))
                left = set(Search(catalog.index, query).carry_on(subjects).hits)
        ids = sorted(left)
        if workspace is None:  # ungrouped sessions belong together only if they share a folder
            cwd = resident.cwd if resident else None
            ids = [
                n for n in ids if cwd and (header := snapshot.header_of(n)) and header.cwd == cwd
            ]
        ids = sessions.sorted(sessions.in_tab(ids, selector.tab), selector.sort)
        return [sessions.row(each) for each in ids[: arguments.limit]], len(ids)

    rows, total = await catalog.query(rows_and_total)
    return json.dumps({"total": total, "sessions": list(map(_found, rows))}, ensure_ascii=False)


def _found(row: Row) -> dict[str, object]:
    """No message text: it would be copied into the caller's log, and outlive a delete."""
    moment = datetime.fromtimestamp(min(row.active_at / 1000, 2**34), UTC)
    flags = {"archived": row.archived, "pinned": row.pinned, "running": row.state != "idle"}
    return {
        "sessionId": row.session_id,
        "title": row.title and one_line(row.title, 80),
        "lastActive": f"{moment:%Y-%m-%d}",
        "bytes": row.total_bytes - row.upload_bytes,
        "totalBytes": row.total_bytes,
        **{name: True for name, holds in flags.items() if holds},
    }
