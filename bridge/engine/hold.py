"""Take sessions out of DSH's hands: gate, look again, stop if forced, flush and release."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass, field

from bridge.contract.errors import (
    HostFailed,
    HostUnavailable,
    HostUnsupported,
    Problem,
    PromptArrived,
    StillAttached,
    StopTimeout,
)
from bridge.dsh.host.base import Gate, Host, awake_in
from bridge.dsh.reminders import involves_others
from bridge.engine.operation import Change, going_on
from bridge.engine.plan import Item, Session

_POLL_SECONDS = 0.02
_LEAST_SECONDS = 2.0  # for a call that starts near the deadline

Callback = Callable[[list[Change]], Awaitable[None]]


def _deadline() -> float:
    try:
        return time.monotonic() + max(0.0, float(os.environ["DSH_SM_RELEASE_TIMEOUT_MS"]) / 1000)
    except (KeyError, ValueError):
        return time.monotonic() + 8.0


@asynccontextmanager
async def gated(host: Host, changes: list[Change]) -> AsyncIterator[Gate]:
    """Inside, DSH starts no step in their sessions."""
    ids = [session.id for change in changes for session in change.item.sessions]
    async with host.gate(ids) if ids else nullcontext(Gate()) as gate:
        yield gate


@dataclass
class Hold:
    """A change that cannot be held gets an error, and drops out."""

    host: Host
    gate: Gate
    force: bool
    needs_flush: bool  # a full disk must not keep a log that is to be erased
    plan_again: Callback
    write_down: Callback
    deadline: float = field(default_factory=_deadline)

    async def take(self, changes: list[Change]) -> None:
        awake = awake_in(await self.host.residents())
        changes = [n for n in changes if any(each.id in awake for each in n.item.sessions)]
        while changes := going_on(changes):
            # Until the gate closed, a session could start work or a subagent, or set a reminder.
            await self.plan_again(changes)
            self.confirm(changes)
            if not (running := [each for each in going_on(changes) if _running(each.item)]):
                break
            await self._stop(running)
        for change in going_on(changes):
            await self._release(change)

    def confirm(self, changes: list[Change]) -> None:
        """That the gate still stands, and has turned no prompt away."""
        if not self.gate.is_open:
            raise HostUnavailable(reason="the channel closed")
        for change in going_on(changes):
            if not self.force and (met := self.gate.met.intersection(change.item.ids)):
                change.error = PromptArrived(sessionId=met.pop())

    async def _stop(self, changes: list[Change]) -> None:
        """Whether it worked shows in the next plan."""
        is_late = time.monotonic() > self.deadline
        for change in changes:
            change.was_disturbed = True
            change.error = _timeout(change.item) if is_late else None
        if is_late:
            return
        sessions = [session for change in changes for session in _running(change.item)]
        # DSH's stop deletes reminders, and would write their titles into sessions that stay.
        tasks = (each for session in sessions for each in session.reminders.items())
        shared = {key: task for key, task in tasks if involves_others(key, task)}
        with suppress(TimeoutError, HostFailed):
            async with self._time_left():
                await self.host.edit_reminders(shared, {})
                await self.host.stop([session.id for session in sessions])
        await asyncio.sleep(_POLL_SECONDS)

    async def _release(self, change: Change) -> None:
        if not (ids := [each.id for each in reversed(change.item.sessions) if each.resident]):
            return
        change.was_disturbed = True
        try:
            async with self._time_left():
                with nullcontext() if self.needs_flush else suppress(HostFailed):
                    await self.host.flush(ids)
                await self._note_unsent_uploads(change)
                await self.host.release(ids, even_if_running=self.force)
        except TimeoutError:
            change.error = _timeout(change.item)
        except HostFailed as failure:
            change.error = failure
        else:
            for staying in filter(None, map((await self.host.residents()).get, ids)):
                kind = PromptArrived if staying.running else StillAttached
                change.error = kind(sessionId=staying.id)

    async def _note_unsent_uploads(self, change: Change) -> None:
        """At the last moment: DSH forgets them when it releases a session."""
        with suppress(HostUnsupported):
            unsent = (await self.host.unsent_uploads()).by_session
            for session in change.item.sessions:
                session.unsent_uploads = unsent.get(session.id, [])
            if any(session.unsent_uploads for session in change.item.sessions):
                await self.write_down([change])

    def _time_left(self) -> asyncio.Timeout:
        return asyncio.timeout(max(_LEAST_SECONDS, self.deadline - time.monotonic()))


def _running(item: Item) -> list[Session]:
    """Terminals and queued prompts need no stop: the first end with the release, the rest wait."""
    return [session for session in item.sessions if session.work.running]


def _timeout(item: Item) -> Problem:
    running = sorted({kind for session in item.sessions for kind in session.work.running})
    return StopTimeout(sessionId=item.sessions[0].id, running=running or ["turn"])
