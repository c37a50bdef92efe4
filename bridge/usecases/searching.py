"""List, search and select sessions."""

import math

from bridge.bin.contents import Bin
from bridge.bin.entry import Entry, Member
from bridge.catalog.catalog import GLANCE_SECONDS, Catalog
from bridge.catalog.searching import Finding, Found
from bridge.contract.browsing import (
    Counts,
    Filter,
    List,
    Listing,
    Parent,
    Row,
    Search,
    SelectAll,
    Selected,
    Selection,
    Selector,
)
from bridge.contract.errors import BadRequest
from bridge.contract.text import page_of
from bridge.dsh.host.base import Host
from bridge.dsh.layout import Home
from bridge.log.conversation import Outline
from bridge.matching.query import Query
from bridge.usecases.finding import find, key_of, subjects_in_bin, title_of
from bridge.usecases.listing import Sessions
from bridge.usecases.viewing import Overview, overview_of


class _Chosen:
    """The sessions that a selector matches, and those of `entries` that its query does."""

    def __init__(self, catalog: Catalog, overview: Overview, selector: Selector) -> None:
        """It blocks."""
        self._catalog, self._selector = catalog, selector
        self.sessions = Sessions(catalog, overview)
        self.query = Query(selector.query, selector.mode, selector.kinds)
        self.keys = self.sessions.filtered(selector)
        self.found = Found({}, 0)
        self._binned: dict[str, tuple[Entry, Member]] = {}

    async def narrow(self, patience: float, bin: Bin | None = None) -> None:
        if not self.query:
            return
        catalog, query, selector = self._catalog, self.query, self._selector
        self._search = catalog.search_for(query)
        subjects = await catalog.query(lambda: self.sessions.subjects(self.keys, query, selector))
        if bin:
            entries = (await catalog.query(bin.contents)).entries
            subjects |= await catalog.query(lambda: subjects_in_bin(catalog, query, entries))
            self._binned = {key_of(n, member): (n, member) for n in entries for member in n.members}
        self.found = await find(catalog, self._search, subjects, patience)
        self.keys = list(self.found.hits)

    def in_tab(self) -> list[str]:
        """Sorted."""
        hits, selector = self.found.hits, self._selector
        if hits and selector.sort == "relevance":
            keys = self.sessions.in_tab(self.keys, selector.tab)
            return sorted(keys, key=lambda key: hits[key].rank(self.query))
        return self.sessions.sorted(self.sessions.in_tab(self.keys, selector.tab), selector.sort)

    def row(self, key: str) -> Row:
        if not (finding := self.found.hits.get(key)):
            return self.sessions.row(key)
        if key in self._binned:
            row = _binned_row(*self._binned[key], finding)
        else:
            row = self.sessions.row(key)
            row.top = self.sessions.top_of(key)
        row.match = match = self._search.match_of(finding)
        row.snippet = match.before + match.text + match.after if match else row.title or ""
        return row


def _binned_row(entry: Entry, member: Member, finding: Finding) -> Row:
    head, facts, manifest = entry.members[0], finding.facts, entry.manifest
    header, outline = (facts.header, facts.outline) if facts else (None, Outline())
    children = [each for each in entry.members if each.parent_id == member.id]
    sides = sum(each.is_side for each in children)
    return Row(
        session_id=member.id,
        title=title_of(entry, member) or outline.title,
        first_prompt=outline.first_prompt,
        kind=header.kind if header else "root",
        parent_id=header.parent_session if header else None,
        cwd=member.cwd,
        workspace_id=head.workspace.workspace_id if head.workspace else None,
        workspace=head.workspace.title if head.workspace else None,
        created_at=member.created_at,
        active_at=max(outline.prompted_at, member.created_at),
        turns=outline.turns if facts else None,
        bytes=member.bytes,
        total_bytes=entry.bytes if member is head else member.bytes,
        upload_bytes=0,
        counted_in=[] if member is head else [head.id],
        subagents=len(children) - sides,
        side_conversations=sides,
        attachments=len(facts.attached) if facts else 0,
        archived=head.archived,
        pinned=False,
        folder_gone=False,
        state="idle",
        damage=facts.damage if facts else None,
        top=None if member is head else Parent(head.id, manifest.title, manifest.first_prompt),
        entry_id=entry.id,
    )


async def list_sessions(
    home: Home,
    host: Host,
    catalog: Catalog,
    request: List,
    bin: Bin | None = None,
    patience: float = 0,
) -> Listing:
    overview = await overview_of(home, host, catalog, wait=request.wait)
    chosen = await catalog.query(lambda: _Chosen(catalog, overview, request))
    await chosen.narrow(math.inf if request.wait else patience, bin)

    def listing() -> Listing:
        count, keys = len(chosen.keys), chosen.in_tab()
        archived = len(chosen.sessions.archived.intersection(chosen.keys))
        return Listing(
            items=[chosen.row(each) for each in page_of(keys, request.offset, request.limit)],
            total=len(keys),
            counts=Counts(count, count - archived, archived),
            complete=overview.view.complete and not chosen.found.unsearched,
            progress=overview.view.progress,
            unsearched=chosen.found.unsearched,
        )

    return await catalog.query(listing)


async def search(home: Home, host: Host, catalog: Catalog, bin: Bin, request: Search) -> Listing:
    if not Query(request.query, "literal"):
        raise BadRequest(reason="the query is blank")
    everywhere = List(
        *(request.tab, "relevance", request.query),
        full_text=True,
        subagents=True,
        filter=request.filter,
        mode=request.mode,
        kinds=request.kinds,
        offset=request.offset,
        limit=request.limit,
        wait=request.wait,
    )
    is_narrowed = request.tab != "all" or request.filter not in (None, Filter())
    with_bin = request.include_bin and not is_narrowed
    return await list_sessions(
        home, host, catalog, everywhere, bin if with_bin else None, GLANCE_SECONDS
    )


async def select_all(home: Home, host: Host, catalog: Catalog, request: SelectAll) -> Selection:
    overview = await overview_of(home, host, catalog, wait=request.among is None)
    chosen = await catalog.query(lambda: _Chosen(catalog, overview, request))
    sessions, among = chosen.sessions, request.among
    if among is not None:  # the others need not be searched
        chosen.keys = sessions.at_or_above(among, chosen.keys)
    await chosen.narrow(math.inf)

    def selection() -> Selection:
        ids, tops = chosen.in_tab(), sessions.snapshot.tops
        if among is not None:
            ids = sessions.shown_with(set(ids), among)
        pinned = {} if request.include_pinned else overview.registry.pinned
        items = [
            Selected(n, sessions.size_of(n), sessions.snapshot.ancestors(n))
            for n in ids
            if n not in pinned and tops.get(n) not in pinned
        ]
        return Selection(items, len(ids) - len(items))

    return await catalog.query(selection)
