"""Jobs over many sessions. They run in the service, so closing the page does not stop them."""

import asyncio
import os

from bridge.catalog.snapshot import Snapshot
from bridge.contract.errors import Internal, JobNotFound, Problem, SessionNotFound, TooLarge
from bridge.contract.removing import CancelJob, Job, JobState, StartBatch, Started
from bridge.removal.finish import Outcome
from bridge.removal.journal import Intent
from bridge.removal.plan import depths_of
from bridge.removal.site import as_problem
from bridge.usecases.archiving import set_archived
from bridge.usecases.binning import parents_first, restore_sessions
from bridge.usecases.core import Core
from bridge.usecases.deleting import remove_sessions, tidy_after
from bridge.usecases.probing import failure

MAX_JOBS = 100
POLL_SECONDS = 0.25

_STEPS = 5  # enough to show progress; every step rewrites DSH's registry
_SMALLEST_STEP, _LARGEST_STEP = 20, 500


async def start_batch(core: Core, request: StartBatch) -> Started:
    for job_id in [key for key, (job, _) in core.jobs.items() if job.finished][: -MAX_JOBS // 2]:
        del core.jobs[job_id]
    if len(core.jobs) >= MAX_JOBS:
        raise TooLarge(limit=f"{MAX_JOBS} jobs at a time")
    ids = list(dict.fromkeys(request.session_ids))
    job = JobState(os.urandom(8).hex(), request.action, len(ids))
    core.jobs[job.job_id] = job, core.spawn(_run(core, request, ids, job))
    return Started(job.job_id)


async def job(core: Core, request: Job) -> JobState:
    state, task = _find(core, request.job_id)
    if request.wait:
        await asyncio.wait([task], timeout=POLL_SECONDS)
    return state


async def cancel_job(core: Core, request: CancelJob) -> JobState:
    state, _ = _find(core, request.job_id)
    state.cancelled = state.cancelled or not state.finished
    return state


def _find(core: Core, job_id: str) -> tuple[JobState, asyncio.Task[None]]:
    if job_id not in core.jobs:
        raise JobNotFound
    return core.jobs[job_id]


async def _run(core: Core, request: StartBatch, ids: list[str], job: JobState) -> None:
    site, settled = core.site, dict[str, Outcome]()
    size = min(max(len(ids) // _STEPS, _SMALLEST_STEP), _LARGEST_STEP)
    try:
        is_quiet = await site.is_many(len(ids)) and request.action not in ("archive", "unarchive")
        if request.action == "restore":
            ids = await parents_first(core, ids)
        else:
            ids = await asyncio.to_thread(_grouped, await site.catalog.refresh(), ids)
        while job.done < job.total and not job.cancelled:
            step = ids[job.done : job.done + size]
            for outcome in await _step(
                core, request, [n for n in step if n not in settled], is_quiet
            ):
                settled |= dict.fromkeys(outcome.ids, outcome)
                job.freed_bytes += outcome.freed_bytes
                job.warnings += outcome.warnings
            _count(job, step, settled)
        if request.action == "delete":
            after = await tidy_after(core, wait=any(n.has_leftovers for n in settled.values()))
            job.freed_bytes += after.freed_bytes
            job.warnings += after.warnings
        await site.signal("refresh" if is_quiet else "changed")
    except Exception as error:
        job.failed += [
            failure(each, Internal(kind=type(error).__name__)) for each in ids[job.done :]
        ]
        raise
    finally:
        job.finished = True


def _grouped(snapshot: Snapshot, ids: list[str]) -> list[str]:
    """Parents first, and a workspace's sessions together, so that few steps write each one."""
    depths = depths_of(ids, snapshot.owner_of)

    def place(session_id: str) -> tuple[int, str]:
        header = snapshot.header_of(session_id)
        return depths[session_id], (header and header.cwd) or ""

    return sorted(ids, key=place)


async def _step(core: Core, request: StartBatch, ids: list[str], is_quiet: bool) -> list[Outcome]:
    action, force = request.action, request.force
    try:
        if action == "restore":
            chosen = request.entry_ids
            return await restore_sessions(core, ids, announce=not is_quiet, entry_ids=chosen)
        if action == "archive" or action == "unarchive":
            return await set_archived(core, ids, archived=action == "archive", force=force)
        intent = Intent(core.actor, action == "delete", force, request.keep_attachments)
        alone = request.keep_subagents and intent.permanent
        return await remove_sessions(core, ids, intent, keep_subagents=alone, announce=not is_quiet)
    except (Problem, OSError) as error:
        return [Outcome(ids, error=as_problem(core.site.home, error))]


def _count(job: JobState, step: list[str], settled: dict[str, Outcome]) -> None:
    for session_id in step:
        outcome = settled.get(session_id)
        if outcome and outcome.error:
            job.failed.append(failure(session_id, outcome.error))
        elif outcome:
            job.succeeded.append(session_id)
        elif job.action != "delete":  # deleting twice is harmless
            job.failed.append(failure(session_id, SessionNotFound(sessionId=session_id)))
    job.done += len(step)
