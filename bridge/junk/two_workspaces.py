"""A session with two slots in the registry, which stops DSH from starting."""

import asyncio
from collections import Counter

from bridge.contract.cleaning import Finding
from bridge.dsh.registry import ListEdit, RegistryEdit, back_up_registry, read_registry
from bridge.engine.operation import Change
from bridge.junk.base import JunkClass
from bridge.junk.survey import Survey


class TwoWorkspaces(JunkClass):
    name = "damaged"

    async def find(self, survey: Survey) -> list[Finding]:
        slots = Counter(n for each in survey.registry.workspaces.values() for n in each.session_ids)
        return [Finding(n, 0, "two-workspaces", n) for n, count in slots.items() if count > 1]

    async def finish(self, changes: list[Change]) -> None:
        """The slot in the workspace of the session's own folder stays, or else the first."""
        edit, snapshot = RegistryEdit(), await self.catalog.refresh()
        workspaces = (await asyncio.to_thread(read_registry, self.home)).workspaces
        for session_id in (change.item.id for change in changes):
            header = snapshot.header_of(session_id)
            holders = [key for key, each in workspaces.items() if session_id in each.session_ids]
            own = [key for key in holders if header and workspaces[key].path == header.cwd]
            for key in holders:
                slots = edit.workspaces.setdefault(key, ListEdit())
                if key == (own or holders)[0]:
                    slots.insert.append((workspaces[key].session_ids.index(session_id), session_id))
                    slots.insert.sort()
                else:
                    slots.remove.append(session_id)
        await asyncio.to_thread(back_up_registry, self.home)
        await self.host.edit_registry(edit)
