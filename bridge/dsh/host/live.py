"""A running DSH, reached through the adapter's primitives.

Where a primitive leans on a private part that this DSH lacks, a slower public way is taken, or
the step is refused.
"""

import asyncio
import math
import re
import time
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager, suppress
from functools import partial
from itertools import pairwise
from typing import Any

import msgspec

from bridge.contract.cleaning import Feature
from bridge.contract.errors import HostFailed, HostUnavailable, HostUnsupported, UnknownData
from bridge.dsh.host import features
from bridge.dsh.host.base import About, Gate, Host, Resident, Signal, Unsent, Work, require
from bridge.dsh.host.channel import Channel, Stream
from bridge.dsh.layout import Home
from bridge.dsh.records import Record
from bridge.dsh.registry import ListEdit, RegistryEdit
from bridge.dsh.reminders import Task, edit_reminders_file, involves_others, owner_of

_TRUSTED_SECONDS = 0.5  # capabilities come and go with DSH's plugins, but not within one step
_FOR_REMINDERS = ("dropReminders", "dropRemindersUntold", "putReminders")
_BLOB_ID = re.compile(r"sha256:([0-9a-f]{64})")


class LiveHost(Host):
    kind = "live"

    def __init__(self, home: Home, channel: Channel) -> None:
        self._home = home
        self._channel = channel
        self._call = channel.call
        self._capabilities: dict[str, bool] = {}
        self._has_schedule = True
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
        about = About(capabilities={"login": self._channel.has_login})
        if self._channel.has_login:
            told = msgspec.convert(await self._call("about"), About)
            about = About(told.versions, about.capabilities | told.capabilities)
        self._has_schedule = about.capabilities.pop("schedule", True)
        if not self._has_schedule:  # DSH then leaves the reminders' file to us
            about.capabilities |= dict.fromkeys(_FOR_REMINDERS, True)
        about.features_off = features.features_off(about.capabilities)
        self._capabilities, self._asked_at = about.capabilities, time.monotonic()
        return about

    async def _known_capabilities(self) -> dict[str, bool]:
        if time.monotonic() - self._asked_at > _TRUSTED_SECONDS:
            await self.about()
        return self._capabilities

    async def _can(self, capability: str) -> bool:
        return (await self._known_capabilities()).get(capability, False)

    async def keeps_any_slot(self) -> bool:
        return await self._can("editRegistry") and await self._can("remember")

    async def lacks(self, feature: Feature) -> str | None:
        return features.lacking(feature, await self._known_capabilities())

    async def require_writable(self) -> None:
        await self.about()  # each change begins by seeing that DSH answers
        await require(self, "changing")

    async def residents(self) -> dict[str, Resident]:
        rows = await self._call("residents") if self._channel.has_login else []
        return {resident.id: resident for resident in map(_resident, rows)}

    async def unwritten(self, ids: Collection[str]) -> set[str]:
        return set(await self._call("known", ids=list(ids))) if ids else set()

    async def unsent_uploads(self) -> Unsent:
        await require(self, "freeingUploads")
        unsent = Unsent()
        for owner, receipts in await self._call("unsentUploads"):
            matches = [_BLOB_ID.fullmatch(str(blob_id)) for blob_id, _ in receipts]
            unsent.by_session[owner] = [match[1] for match in matches if match]
            for match, (_, name) in zip(matches, receipts, strict=True):
                if match:
                    unsent.names.append((match[1], name if isinstance(name, str) else None))
            if not all(matches):
                unsent.doubt = UnknownData(what=f"fileUploads: {owner}")
        return unsent

    async def requests(self) -> dict[int, str]:
        return dict(msgspec.convert(await self._call("requests"), list[tuple[int, str]]))

    async def work(self, ids: Collection[str]) -> dict[str, Work]:
        told = await self._call("work", ids=list(ids)) if ids else []
        return dict(zip(ids, map(_work, told), strict=True))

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
        if await (self.keeps_any_slot() if attaches else self._can("editRegistry")):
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
        await require(self, "removing")
        records = [(session_id, stored.record) for session_id, stored in put.items()]
        await self._call("editRecords", drop=list(drop), put=records)

    async def edit_reminders(self, drop: dict[str, Task], put: dict[str, Task]) -> list[str]:
        if not drop and not put:
            return []
        await self.about()
        if not self._has_schedule:
            # With its reminders turned off DSH leaves their file alone, old words and all.
            return await asyncio.to_thread(edit_reminders_file, self._home, drop, put)
        if drop:
            rows = [{"id": key, "sessionId": owner_of(key, task)} for key, task in drop.items()]
            untold = any(involves_others(key, task) for key, task in drop.items())
            await self._drop_reminders(rows, untold=untold)
        if not put or not await self._can("putReminders"):
            return list(put)
        return msgspec.convert(await self._call("putReminders", tasks=list(put.items())), list[str])

    async def _drop_reminders(self, rows: list[dict[str, str | None]], *, untold: bool) -> None:
        ways = ["dropReminders", "dropRemindersUntold"]
        for way in reversed(ways) if untold else ways:
            if await self._can(way):
                await self._call(way, reminders=rows)
                return
        raise HostUnsupported(capability="dropReminders")

    async def settle_reminders(self) -> None:
        # Dropping one that does not exist changes nothing, but waits its turn.
        await self.about()
        if self._has_schedule:
            await self._drop_reminders([{"id": "", "sessionId": ""}], untold=False)

    async def forget(self, ids: Collection[str]) -> None:
        if ids and await self._can("forget"):
            await self._call("forget", ids=list(ids))

    async def forget_logs(self, ids: Collection[str]) -> None:
        if ids and await self._can("forget"):
            await self._call("forget", ids=list(ids), logsOnly=True)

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


def _resident(row: dict[str, Any]) -> Resident:
    try:
        return msgspec.convert(row, Resident)
    except msgspec.ValidationError:
        return Resident(row["id"], 0, row["running"], is_understood=False)


def _work(told: dict[str, Any]) -> Work:
    """A terminal whose state DSH cannot tell counts as busy, as it does for DSH."""
    return Work(
        [kind for kind in told["kinds"] if kind != "schedule"],
        {n["id"]: n["title"] for n in told["terminals"] if n["activity"] != "idle"},
        {n["id"]: n["text"] for n in told["queue"] if n["source"] in ("user", "im")},
    )


async def _watch(gate: Gate, stream: Stream) -> None:
    with suppress(HostUnavailable, HostFailed):
        while True:
            gate.met.add(await stream.next())
    gate.is_open = False
