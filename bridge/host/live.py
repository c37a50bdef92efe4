"""A running DSH, reached through the adapter's primitives.

Where a primitive leans on a private part that this DSH lacks, a slower public way is taken, or
the step is refused.
"""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager, suppress
from functools import partial
from itertools import pairwise
from typing import Literal

import msgspec

from bridge.contract.errors import HostFailed, HostUnavailable, HostUnsupported
from bridge.home.layout import Home
from bridge.home.records import Record
from bridge.home.registry import ListEdit, RegistryEdit
from bridge.home.reminders import Task, edit_reminders_file
from bridge.host.base import About, Gate, Resident, Signal
from bridge.host.channel import Channel, Stream

_TRUSTED_SECONDS = 0.5  # capabilities come and go with DSH's plugins, but not within one step


class LiveHost:
    kind: Literal["live", "stopped"] = "live"

    def __init__(self, home: Home, channel: Channel) -> None:
        self._home = home
        self._channel = channel
        self._call = channel.call
        self._capabilities: dict[str, bool] = {}
        self._asked_at = -math.inf

    async def follow(self, connected: Callable[[], None], changed: Callable[[str], None]) -> None:
        """Report each new connection, and each session that DSH has done something to."""
        while True:
            await self._channel.connected.wait()
            with suppress(HostUnavailable, HostFailed):
                async with self._channel.open("events") as events:
                    await events.next()
                    connected()
                    while True:
                        changed(await events.next())
            await asyncio.sleep(0.2)

    async def about(self) -> About:
        about = msgspec.convert(await self._call("about"), About)
        self._capabilities, self._asked_at = about.capabilities, time.monotonic()
        return about

    async def _can(self, capability: str) -> bool:
        if time.monotonic() - self._asked_at > _TRUSTED_SECONDS:
            await self.about()
        return self._capabilities.get(capability, False)

    async def _require(self, *needed: str) -> None:
        for capability in needed:
            if not await self._can(capability):
                raise HostUnsupported(capability=capability)

    async def require_writable(self) -> None:
        await self.about()  # each change begins by seeing that DSH answers
        # Without these a removal would leave words behind, or work on the wrong folder.
        await self._require("sessionsRoot", "storagesRoot", "editRecords")

    async def residents(self) -> dict[str, Resident]:
        found = msgspec.convert(await self._call("residents"), list[Resident])
        return {resident.id: resident for resident in found}

    async def unwritten(self, ids: Collection[str]) -> set[str]:
        return set(await self._call("known", ids=list(ids))) if ids else set()

    async def unsent_uploads(self) -> dict[str, list[str]]:
        await self._require("unsentUploads")
        staged = msgspec.convert(await self._call("unsentUploads"), list[tuple[str, list[str]]])
        return {owner: [each.removeprefix("sha256:") for each in ids] for owner, ids in staged}

    async def requests(self) -> dict[int, str]:
        return dict(msgspec.convert(await self._call("requests"), list[tuple[int, str]]))

    async def activity(self, ids: Collection[str]) -> dict[str, list[str]]:
        if not ids:
            return {}
        kinds = msgspec.convert(await self._call("activity", ids=list(ids)), list[list[str]])
        return {session_id: work for session_id, work in zip(ids, kinds, strict=True) if work}

    @asynccontextmanager
    async def gate(self, ids: Collection[str]) -> AsyncIterator[Gate]:
        async with self._channel.open("gate", ids=list(ids)) as stream:
            await self._channel.first(stream)
            gate = Gate()
            watcher = asyncio.create_task(_watch(gate, stream))
            try:
                yield gate
            finally:
                watcher.cancel()

    async def stop(self, ids: Collection[str]) -> None:
        await self._call("stop", ids=list(ids))

    async def flush(self, ids: Collection[str]) -> None:
        if ids:
            await self._call("flush", ids=list(ids))

    async def release(self, ids: list[str], *, even_if_running: bool) -> None:
        for way in ("release", "detach"):
            if ids and await self._can(way):
                ids = await self._call(way, ids=ids, evenIfRunning=even_if_running)

    async def edit_registry(self, edit: RegistryEdit) -> None:
        if not edit:
            return
        # DSH hides a member whose header it has not read, and drops it at its next write.
        attaches = any(change.insert for change in edit.workspaces.values())
        if await self._can("editRegistry") and (not attaches or await self._can("remember")):
            await self._call("editRegistry", edit=edit)
        else:
            await self._edit_one_by_one(edit)

    async def _edit_one_by_one(self, edit: RegistryEdit) -> None:
        """DSH rewrites its whole registry for each of these, and puts what it adds first."""

        async def each(change: ListEdit, removing: str, adding: str, **where: str) -> None:
            for session_id in change.remove:
                await self._call(removing, id=session_id, **where)
            for _, session_id in reversed(change.insert):
                await self._call(adding, id=session_id, **where)

        for workspace_id, change in edit.workspaces.items():
            await each(change, "detachSession", "attachSession", workspaceId=workspace_id)
            await self._put_in_order(workspace_id, change)
        await each(edit.archived, "unarchiveSession", "archiveSession")
        await each(edit.pinned, "unpinSession", "pinSession")

    async def _put_in_order(self, workspace_id: str, change: ListEdit) -> None:
        call = partial(self._call, workspaceId=workspace_id)
        order = change.apply(await call("members")) if change.insert else []
        followers = dict(pairwise(order))
        for _, session_id in reversed(change.insert):
            await call("insertSessionBefore", id=session_id, beforeId=followers.get(session_id))

    async def edit_records(self, drop: Collection[str], put: dict[str, Record]) -> None:
        records = [(session_id, stored.record) for session_id, stored in put.items()]
        await self._call("editRecords", drop=list(drop), put=records)

    async def edit_reminders(self, drop: dict[str, Task], put: dict[str, Task]) -> None:
        if (drop or put) and not await self._call("hasSchedule"):
            # With its reminders turned off DSH leaves their file alone, old words and all.
            return await asyncio.to_thread(edit_reminders_file, self._home, drop, put)
        if drop:
            reminders = [{"id": key, "sessionId": task["sessionId"]} for key, task in drop.items()]
            await self._call("dropReminders", reminders=reminders)
        if put:
            await self._require("putReminders")
            await self._call("putReminders", tasks=list(put.items()))

    async def can_put_reminders(self) -> bool:
        return await self._can("putReminders") or not await self._call("hasSchedule")

    async def settle_reminders(self) -> None:
        # Dropping one that does not exist changes nothing, but waits its turn.
        await self._call("dropReminders", reminders=[{"id": "", "sessionId": ""}])

    async def forget(self, ids: Collection[str]) -> None:
        if ids and await self._can("forget"):
            await self._call("forget", ids=list(ids))

    async def remember(self, ids: Collection[str], *, many: bool) -> None:
        if ids and await self._can("remember"):
            await self._call("remember", ids=list(ids), listAll=many)

    async def announce_removed(self, ids: Collection[str]) -> None:
        await self._call("announceRemoved", ids=list(ids))

    async def announce_added(self, ids: Collection[str]) -> None:
        if await self._can("announceAdded"):
            await self._call("announceAdded", ids=list(ids))
        else:
            await self.signal("refresh")

    async def signal(self, name: Signal) -> None:
        await self._call("signal", name=name)

    async def offer_tools(self, offered: bool) -> None:
        await self._call("offerTools", offered=offered)


async def _watch(gate: Gate, stream: Stream) -> None:
    with suppress(HostUnavailable, HostFailed):
        while True:
            gate.met.add(await stream.next())
    gate.is_open = False
