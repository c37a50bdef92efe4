"""Remove sessions, to the bin or for good. Both begin by moving their folders into the journal."""

import asyncio
from collections.abc import Iterable
from functools import partial
from typing import ClassVar

from bridge.bin import transfer
from bridge.bin.contents import Places, binned_below
from bridge.bin.entry import Entry, Manifest, Stage
from bridge.collect.leftovers import Finder, note_leftovers
from bridge.contract.base import Actor
from bridge.contract.errors import BinConflict, CopyRemains, Problem
from bridge.disk import files
from bridge.dsh.blobs import find_blobs, mirror
from bridge.dsh.elsewhere import set_aside_copies
from bridge.dsh.layout import escape, unextended
from bridge.dsh.records import record_path
from bridge.dsh.registry import read_registry
from bridge.engine.families import Along, families_of, goes_along, stored_families_of
from bridge.engine.operation import Change, Operation, going_on, together
from bridge.engine.plan import Plan
from bridge.operations.traces import clear_traces
from bridge.state import audit
from bridge.state.reserve import release_reserve

_TITLE = 200


class Remove(Operation):
    before: ClassVar[Stage] = ".moving"
    needs = "removing"

    def stage(self, change: Change) -> None:
        for member in reversed(change.entry.members):
            transfer.take(change.entry, member, permanent=self.is_permanent)

    def undo(self, journal: Entry) -> None:
        try:
            for member in journal.members:
                transfer.put_back(journal, member)
        except BinConflict:  # an id has been taken since, so what we hold is kept in the bin
            return journal.enter("")
        projects = (journal.original_of(member).parent for member in journal.members)
        files.sync(project for project in projects if project.exists())

    def tell_index(self, entries: Iterable[Entry], came_from: Stage | None = None) -> None:
        """Their folders came from the sessions' own places, or from that stage of the entry."""
        moves = {}
        for entry in entries:
            for n in entry.members:
                old = entry.original_of(n) if came_from is None else entry.folder_of(n, came_from)
                moves[str(old)] = str(entry.folder_of(n))
        self.catalog.index.moved(moves)


class MoveToBin(Remove):
    after = ".leaving"

    async def plan(self, ids: Iterable[str]) -> Plan:
        return Plan(await stored_families_of(self.home, self.host, self.catalog, ids))

    def manifests(self, plan: Plan, actor: Actor) -> list[Manifest]:
        """With the words and the places that a list of the bin and a restore need."""
        manifests, offset = super().manifests(plan, actor), self.bin.now().offset
        for item, manifest in zip(plan.items, manifests, strict=True):
            brief = self.catalog.brief(item.id, item.sessions[0].folder)
            manifest.title, manifest.first_prompt = brief.title, brief.first_prompt
            manifest.clock_offset = offset
            for session, member in zip(item.sessions[1:], manifest.members[1:], strict=True):
                brief = self.catalog.brief(session.id, session.folder)
                member.title = brief.title or (brief.first_prompt or "")[:_TITLE] or None
        members = [member for manifest in manifests for member in manifest.members]
        Places.of(self.bin.contents().entries).note(read_registry(self.home), members)
        return manifests

    async def finish(self, changes: list[Change]) -> None:
        await asyncio.to_thread(self.tell_index, [change.entry for change in changes])
        finder = Finder(self.home, self.catalog.index)
        await self.for_each(changes, partial(self._keep_for_restore, finder))
        await clear_traces(self, changes)
        deeds = [audit.Deed("bin", n.actor, n.entry.ids, n.entry.bytes) for n in going_on(changes)]
        await asyncio.to_thread(audit.record, self.home, deeds)
        await self.for_each(changes, lambda change: change.entry.enter(""))
        await asyncio.to_thread(self.tell_index, [n.entry for n in going_on(changes)], ".leaving")

    def _keep_for_restore(self, finder: Finder, change: Change) -> None:
        home, entry = self.home, change.entry
        blobs = find_blobs(home.attachments, finder.uploads(entry))
        mirror(blobs.values(), home.attachments, entry.attachments)
        for member in entry.members:
            record = record_path(home, member.id)
            with home.writes_paused(home.records):
                if record and record.exists() and not entry.record_of(member).exists():
                    files.link_or_copy(record, entry.record_of(member))
        transfer.erase_copied_originals(entry)


class Delete(Remove):
    after = ".purging"
    is_permanent = True

    async def plan(
        self, ids: Iterable[str], along: Along = "everything", *, keep_attachments: bool = False
    ) -> Plan:
        items = await families_of(self.home, self.host, self.catalog, ids, along)
        entries = (await asyncio.to_thread(self.bin.contents)).entries
        below = binned_below(entries, lambda head: goes_along(along, is_side=head.is_side))
        for item in items:
            item.entries = below(item.ids)
        return Plan(items, keep_attachments)

    async def finish(self, changes: list[Change]) -> None:
        came_from: Stage | None = None if self.before else ""
        await asyncio.to_thread(self.tell_index, [change.entry for change in changes], came_from)
        finder = Finder(self.home, self.catalog.index)
        await self.for_each(changes, partial(self._note_leftovers, finder))
        try:
            await together(clear_traces(self, changes), self._erase(changes))
        except (Problem, OSError):
            # On a full disk the registry could not be written until there was room.
            await asyncio.to_thread(release_reserve, self.home)
            await clear_traces(self, changes)
        await asyncio.to_thread(self._record, going_on(changes))
        await self.for_each(changes, self._close)

    def _note_leftovers(self, finder: Finder, change: Change) -> None:
        """While the logs can still be read."""
        change.taken = self.bin.named(change.entry.manifest.takes_entries)
        for entry in change.taken:
            entry.enter(".purging")
        self.tell_index(change.taken, "")

        def erase_logs() -> None:
            change.freed += map(transfer.erase_copied_originals, change.entries)
            change.freed += map(Entry.erase_contents, change.entries)

        leftovers = finder.find(change.entries)
        if change.entry.manifest.keep_attachments:
            leftovers.digests, leftovers.aliases = set(), set()
        for each in change.entry.ids:
            if folder := finder.left_to_original.get(each):
                change.warn(CopyRemains(sessionId=each, path=unextended(str(folder))))
        change.has_leftovers = bool(leftovers)
        note_leftovers(self.home, change.entry.id, leftovers, make_room=erase_logs)
        change.freed.append(transfer.erase_copied_originals(change.entry))

    async def _erase(self, changes: list[Change]) -> None:
        await self.for_each(changes, lambda n: n.freed.extend(map(Entry.erase_contents, n.entries)))
        names = {escape(n) for change in changes for entry in change.entries for n in entry.ids}
        if words_remain := await asyncio.to_thread(self.catalog.index.erase_sessions, names):
            for change in changes:
                change.warn(words_remain)

    def _close(self, change: Change) -> None:
        for entry in reversed(change.entries):
            entry.erase()

    def _record(self, changes: list[Change]) -> None:
        copies, deeds = set_aside_copies(self.home), []
        for change in changes:
            for entry in change.entries:
                deeds.append(audit.Deed("erase", change.actor, entry.ids, entry.bytes))
                for each in entry.ids:
                    if path := copies.get(escape(each)):
                        change.warn(CopyRemains(sessionId=each, path=self.home.name_of(path)))
        audit.record(self.home, deeds)
