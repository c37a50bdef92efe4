"""Erase entries of the bin for good: a permanent delete whose folders have been moved already."""

import asyncio

from bridge.bin.contents import binned_below
from bridge.bin.entry import Entry
from bridge.contract.binning import EntryChoice
from bridge.contract.errors import BadRequest
from bridge.engine.operation import Change
from bridge.engine.plan import Item, Plan
from bridge.operations.remove import Delete
from bridge.state.settings import read_settings


class Purge(Delete):
    before = ""

    async def plan_for(self, choice: EntryChoice) -> Plan:
        """The entries of their binned subagents go too, unless another copy of the parent stays."""
        in_place = (await self.catalog.refresh()).by_id
        entries = (await asyncio.to_thread(self.bin.contents)).entries
        chosen = await asyncio.to_thread(self._chosen, entries, choice)
        going = {entry.id for entry in chosen}
        below = binned_below([entry for entry in entries if entry.id not in going])
        return Plan(
            [
                Item(each.session_id, entries=[each, *below(set(each.ids) - in_place.keys())])
                for each in chosen
            ]
        )

    def _chosen(self, entries: list[Entry], choice: EntryChoice) -> list[Entry]:
        lists = choice.session_ids, choice.entry_ids
        if sum(each is not None for each in lists) + choice.expired + choice.all != 1:
            raise BadRequest(reason="give one of sessionIds, entryIds, expired and all")
        if choice.expired:
            return self.bin.expired(read_settings(self.home))
        sessions, named = (set(each or ()) for each in lists)
        return [n for n in entries if choice.all or n.session_id in sessions or n.id in named]

    def stage(self, change: Change) -> None: ...
