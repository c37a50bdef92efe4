"""The commands that delete and archive."""

import sys
from typing import Any

import click
from msgspec.structs import asdict

from bridge.cli.browsing import name_of
from bridge.cli.filters import filtered
from bridge.cli.jobs import print_done, print_failures, run_batch
from bridge.cli.run import REFUSED, Run, dry_run_option, runs, yes_option
from bridge.cli.terminal import counted, print_table, short_id
from bridge.contract.binning import MoveToBin
from bridge.contract.browsing import SelectAll, Selector
from bridge.contract.removing import BatchPlan, Delete, PlanBatch, PlannedFamily, StartBatch
from bridge.contract.text import size_text

ids_argument = click.argument("sessions", metavar="[ID]...", nargs=-1)
force_option = click.option("--force", is_flag=True, help="Stop running work first.")
pinned_option = click.option("--include-pinned", is_flag=True, help="Let filters take pinned ones.")


def _choose(run: Run, given: tuple[str, ...], selector: Selector | None, pinned: bool) -> list[str]:
    """The sessions that are named, that match, or with both, those that are named and match."""
    if not given and not selector:
        if sys.stdin.isatty() or not (piped := run.resolve(("-",))):
            raise click.UsageError("Give ids or filters.")
        return piped
    named = run.resolve(given) if given else None
    if selector is None:
        return named or []
    run.show_indexing()
    selection = run.call(SelectAll(**asdict(selector), include_pinned=pinned))
    if selection.pinned_left_out:
        left_out = counted(selection.pinned_left_out, "pinned session")
        click.echo(f"Left out {left_out}; --include-pinned takes those too.", err=True)
    matching = [each.session_id for each in selection.items]
    return matching if named is None else sorted(set(matching).intersection(named))


@click.command()
@ids_argument
@filtered
@pinned_option
@click.option("--permanent", is_flag=True, help="Erase for good, instead of moving to the bin.")
@click.option("--keep-subagents", is_flag=True, help="With --permanent: leave subagent sessions.")
@click.option("--keep-attachments", is_flag=True, help="With --permanent: leave the uploads.")
@force_option
@dry_run_option
@yes_option
@runs
def delete(
    run: Run,
    sessions: tuple[str, ...],
    selector: Selector | None,
    include_pinned: bool,
    permanent: bool,
    force: bool,
    dry_run: bool,
    yes: bool,
    **keep: Any,
) -> None:
    """Move sessions to the bin, or erase them.

    An ID may be a unique prefix, or - for ids on standard input.

    \b
    dsh-sessions delete 3f2a9c1e
    dsh-sessions delete --archived --older-than 90d --dry-run
    dsh-sessions delete --larger-than 500MB --permanent
    """
    if any(keep.values()) and not permanent:
        raise click.UsageError("--keep-subagents and --keep-attachments go with --permanent.")
    ids = _choose(run, sessions, selector, include_pinned)
    plan = run.call(PlanBatch(ids, **keep))
    if dry_run or not ids:
        run.status = REFUSED * bool(plan.refused or (plan.running and not force))
        return run.show(plan, lambda _: _print_plan(plan, permanent, force))
    question = "Delete permanently? This cannot be undone." if permanent else "Move to the bin?"
    run.confirm(lambda: _print_plan(plan, permanent, force), question, yes=yes or not plan.items)
    if len(ids) > 1:
        run_batch(run, StartBatch("delete" if permanent else "moveToBin", ids, force, **keep))
    elif permanent:
        deleted = run.call(Delete(ids[0], force, allow_unarchived=True, **keep))
        run.show(deleted, lambda _: print_done("delete", deleted.deleted, deleted.freed_bytes))
    else:
        moved = run.call(MoveToBin(ids[0], force))
        run.status = REFUSED * (not moved.moved)
        run.show(moved, lambda _: print_done("moveToBin", moved.moved))


def _state(item: PlannedFamily) -> str:
    sides = item.side_conversations
    flags = {"running": item.running, "pinned": item.pinned, f"+{sides} side": sides}
    return ",".join(name for name, holds in flags.items() if holds)


def _print_plan(plan: BatchPlan, permanent: bool, force: bool) -> None:
    print_failures(plan.refused)
    if not plan.items:
        return click.echo("There is nothing to delete.")
    rows = [
        (
            *(short_id(each.session_id), size_text(each.total_bytes), str(each.subagents or "")),
            *(_state(each), name_of(each)),
        )
        for each in plan.items
    ]
    print_table(("ID", "SIZE", "SUBAGENTS", "STATE", "TITLE"), rows, right="SIZE SUBAGENTS")
    what = counted(plan.count, "session")
    what += f" and {counted(plan.subagents, 'subagent session')}" if plan.subagents else ""
    if plan.side_conversations:
        what += f" and {counted(plan.side_conversations, 'side conversation')}"
    stay = f"for {counted(plan.bin_days, 'day')}" if plan.bin_days else "until you purge them"
    fate = "will be erased for good" if permanent else f"will stay in the bin {stay}"
    click.echo(f"\n{what} ({size_text(plan.bytes)}) {fate}.")
    if permanent and plan.attachments and plan.attachments.count:
        uploads = (
            f"{counted(plan.attachments.count, 'upload')} ({size_text(plan.attachments.bytes)})"
        )
        click.echo(f"So will {uploads} that nothing else uses.")
    if plan.running:
        how = "will be stopped" if force else "will be refused without --force"
        click.echo(f"{counted(plan.running, 'running session')} {how}.")


def _archiving(name: Any, summary: str) -> click.Command:
    @click.command(name, help=f"{summary}\n\n\b\ndsh-sessions {name} --older-than 30d")
    @ids_argument
    @filtered
    @pinned_option
    @force_option
    @runs
    def command(
        run: Run,
        sessions: tuple[str, ...],
        selector: Selector | None,
        include_pinned: bool,
        force: bool,
    ) -> None:
        run_batch(run, StartBatch(name, _choose(run, sessions, selector, include_pinned), force))

    return command


archive = _archiving("archive", "Archive sessions.")
unarchive = _archiving("unarchive", "Take sessions out of the archive.")
