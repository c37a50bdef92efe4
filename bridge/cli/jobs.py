"""Run a batch, with a progress bar."""

from collections.abc import Callable

import click

from bridge.cli.browsing import name_of
from bridge.cli.run import INTERRUPTED, Run
from bridge.cli.terminal import counted, plain
from bridge.contract.browsing import Filter, List
from bridge.contract.removing import CancelJob, Failure, Job, JobState, StartBatch
from bridge.contract.text import size_text

_DONE = {
    "delete": "Deleted {} permanently",
    "moveToBin": "Moved {} to the bin. No space is freed until it is emptied",
    "restore": "Restored {}",
    "archive": "Archived {}",
    "unarchive": "Unarchived {}",
}
_UNCHANGED = {
    ("archive", "already"): "it was already archived",
    ("unarchive", "already"): "it was not archived",
    ("unarchive", "with-parent"): "it stays archived with its parent",
}


def run_batch(
    run: Run, request: StartBatch, as_json: Callable[[JobState], object] | None = None
) -> None:
    """Ctrl-C cancels it, and waits for the sessions that it has in hand."""
    from bridge.cli.progress import progress_bar

    if request.action == "archive":
        _name_pins(run, set(request.session_ids))
    job = JobState(run.call(request).job_id, request.action, len(request.session_ids))
    with progress_bar("Working") as advance:
        while not job.finished:
            try:
                job = run.call(Job(job.job_id, wait=True))
                advance(job.done, job.total)
            except KeyboardInterrupt:
                job = run.call(CancelJob(job.job_id))
    if job.cancelled:
        run.status = INTERRUPTED
    run.fail_if(job.failed)
    run.show(job, _print_job, as_json)


def print_done(action: str, count: int, freed_bytes: int = 0) -> None:
    freed = f", freeing {size_text(freed_bytes)}" if freed_bytes and action == "delete" else ""
    click.echo(_DONE[action].format(counted(count, "session")) + freed + ".")


def print_failures(failures: list[Failure]) -> None:
    for each in failures:
        click.echo(plain(f"{each.session_id}: {each.message} [{each.code}]"), err=True)


def _name_pins(run: Run, ids: set[str]) -> None:
    for row in run.call(List(filter=Filter(pinned=True))).items:
        if row.session_id in ids:
            click.echo(plain(f"Archiving unpins “{name_of(row)}”."), err=True)


def _print_job(job: JobState) -> None:
    print_done(job.action, len(job.succeeded) - len(job.unchanged), job.freed_bytes)
    for each in job.unchanged:
        click.echo(plain(f"{each.session_id}: {_UNCHANGED[job.action, each.reason]}."), err=True)
    print_failures(job.failed)
    if job.cancelled:
        click.echo(f"Cancelled. {counted(job.total - job.done, 'session')} left alone.", err=True)
