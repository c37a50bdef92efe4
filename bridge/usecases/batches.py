"""Jobs over many sessions. They run in the service, so closing the page does not stop them."""

import asyncio
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from bridge.catalog.catalog import Catalog
from bridge.catalog.snapshot import Snapshot
from bridge.contract.base import Actor
from bridge.contract.errors import Internal, JobNotFound, Problem, SessionNotFound, TooLarge
from bridge.contract.removing import CancelJob, Job, JobState, StartBatch, Started, Unchanged
from bridge.dsh.layout import Home
from bridge.dsh.problems import as_problem
from bridge.dsh.registry import read_registry
from bridge.engine.families import depths_of
from bridge.engine.operation import Change
from bridge.engine.pages import Pages
from bridge.engine.plan import Consent
from bridge.engine.runner import Runner
from bridge.operations.archive import Unarchive
from bridge.usecases.background import Background
from bridge.usecases.binning import Binning
from bridge.usecases.deleting import Deleting, Removal
from bridge.usecases.freeing import Freeing
from bridge.usecases.planning import failure

MAX_JOBS = 100
POLL_SECONDS = 0.25

_STEPS = 5  # enough to show progress; every step rewrites DSH's registry
_SMALLEST_STEP, _LARGEST_STEP = 20, 500


@dataclass
class Batches:
    _home: Home
    _catalog: Catalog
    _runner: Runner
    _archiving: Mapping[str, Unarchive]
    _deleting: Deleting
    _binning: Binning
    _freeing: Freeing
    _pages: Pages
    _background: Background
    _jobs: dict[str, tuple[JobState, asyncio.Task[None]]] = field(default_factory=dict)

    async def start(self, request: StartBatch, actor: Actor) -> Started:
        for key in [key for key, (job, _) in self._jobs.items() if job.finished][: -MAX_JOBS // 2]:
            del self._jobs[key]
        if len(self._jobs) >= MAX_JOBS:
            raise TooLarge(limit=f"{MAX_JOBS} jobs at a time")
        ids = list(dict.fromkeys(request.session_ids))
        job = JobState(os.urandom(8).hex(), request.action, len(ids))
        consent = Consent(actor, request.force, request.fingerprint)
        self._jobs[job.job_id] = job, self._background.spawn(self._run(request, consent, ids, job))
        return Started(job.job_id)

    async def job(self, request: Job) -> JobState:
        state, task = self._find(request.job_id)
        if request.wait:
            await asyncio.wait([task], timeout=POLL_SECONDS)
        return state

    async def cancel(self, request: CancelJob) -> JobState:
        state, _ = self._find(request.job_id)
        state.cancelled = state.cancelled or not state.finished
        return state

    def _find(self, job_id: str) -> tuple[JobState, asyncio.Task[None]]:
        if job_id not in self._jobs:
            raise JobNotFound
        return self._jobs[job_id]

    async def _run(
        self, request: StartBatch, consent: Consent, ids: list[str], job: JobState
    ) -> None:
        changes: list[Change] = []
        errors: dict[str, Problem | None] = {}
        size = min(max(len(ids) // _STEPS, _SMALLEST_STEP), _LARGEST_STEP)
        try:
            is_archiving = request.action in self._archiving
            announce = is_archiving or not await self._pages.is_many(len(ids))
            before = await self._archived(ids) if is_archiving else set()
            if request.action == "restore":
                ids = await self._binning.parents_first(ids)
            else:
                ids = await asyncio.to_thread(_grouped, await self._catalog.refresh(), ids)
            while job.done < job.total and not job.cancelled:
                step = ids[job.done : job.done + size]
                left = [each for each in step if each not in errors]
                try:
                    changes += (made := await self._step(request, consent, left, announce))
                    errors |= {each: change.error for change in made for each in change.ids}
                except (Problem, OSError) as error:
                    errors |= dict.fromkeys(left, as_problem(self._home, error))
                _count(job, step, errors)
            if is_archiving:
                job.unchanged = _unchanged(job, before, await self._archived(ids))
            is_permanent = request.action == "delete"
            job.freed_bytes, job.warnings = await self._freeing.after(changes, is_permanent)
            await self._pages.signal("changed" if announce else "refresh")
        except Exception as error:
            internal = Internal(kind=type(error).__name__)
            job.failed += [failure(each, internal) for each in ids[job.done :]]
            raise
        finally:
            job.finished = True

    async def _archived(self, ids: list[str]) -> set[str]:
        """As the list shows it: a subagent session is archived when its parent is."""
        tops = (await self._catalog.refresh()).tops
        try:
            marked = (await asyncio.to_thread(read_registry, self._home)).archived
        except (Problem, OSError):  # each step fails by it too, and says why
            return set()
        return {each for each in ids if each in marked or tops.get(each) in marked}

    async def _step(
        self, request: StartBatch, consent: Consent, ids: list[str], announce: bool
    ) -> list[Change]:
        action = request.action
        if action == "delete" or action == "moveToBin":
            asked = Removal(action, ids, request.keep_subagents, request.keep_attachments)
            return await self._deleting.remove(asked, consent, announce=announce)
        if action == "restore":
            named, actor = request.entry_ids, consent.actor
            return await self._binning.restore_many(ids, named, actor, announce=announce)
        operation = self._archiving[action]
        return await self._runner.run(operation, partial(operation.plan, ids), consent)


def _grouped(snapshot: Snapshot, ids: list[str]) -> list[str]:
    """Parents first, and a workspace's sessions together, so that few steps write each one."""
    depths = depths_of(ids, snapshot.owner_of)

    def place(session_id: str) -> tuple[int, str]:
        header = snapshot.header_of(session_id)
        return depths[session_id], (header and header.cwd) or ""

    return sorted(ids, key=place)


def _unchanged(job: JobState, before: set[str], after: set[str]) -> list[Unchanged]:
    is_wanted = job.action == "archive"
    return [
        Unchanged(each, "with-parent" if each in after and not is_wanted else "already")
        for each in job.succeeded
        if (each in before) == (each in after)
    ]


def _count(job: JobState, step: list[str], errors: dict[str, Problem | None]) -> None:
    for session_id in step:
        if (error := errors.get(session_id, SessionNotFound(sessionId=session_id))) is None:
            job.succeeded.append(session_id)
        elif job.action != "delete" or not isinstance(error, SessionNotFound):  # twice is harmless
            job.failed.append(failure(session_id, error))
    job.done += len(step)
