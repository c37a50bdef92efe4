"""The commands that delete and archive."""

import sys
from functools import partial
from typing import Any

import click
from msgspec.structs import asdict

from bridge.cli.browsing import name_of
from bridge.cli.filters import filtered
from bridge.cli.jobs import print_done, run_batch
from bridge.cli.outcome import outcome
from bridge.cli.plans import print_plan
from bridge.cli.run import Run, dry_run_option, runs, yes_option
from bridge.cli.terminal import counted, print_table, short_id
from bridge.contract.binning import MoveToBin
from bridge.contract.browsing import List, SelectAll, Selector
from bridge.contract.removing import (
    Delete,
    PlanBatch,
    Removal,
    StartBatch,
)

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
    action: Removal = "delete" if permanent else "moveToBin"
    plan = run.call(PlanBatch(ids, action, **keep))
    show_plan = partial(print_plan, plan, permanent=permanent, force=force)
    as_json = None if dry_run else partial(outcome, action, plan)
    if dry_run or not ids:
        run.fail_if(plan.refused or (plan.running and not force))
        return run.show(plan, lambda _: show_plan(), as_json)
    question = "Delete permanently? This cannot be undone." if permanent else "Move to the bin?"
    run.confirm(show_plan, question, yes=yes or not plan.items)
    agreed: dict[str, Any] = {"force": force, "fingerprint": plan.fingerprint}
    if len(ids) > 1:
        run_batch(run, StartBatch(action, ids, **agreed, **keep), as_json)
    elif permanent:
        deleted = run.call(Delete(ids[0], allow_unarchived=True, **agreed, **keep))
        run.show(
            deleted, lambda _: print_done("delete", deleted.deleted, deleted.freed_bytes), as_json
        )
    else:
        moved = run.call(MoveToBin(ids[0], **agreed))
        run.fail_if(not moved.moved)
        run.show(moved, lambda _: print_done("moveToBin", moved.moved), as_json)


def _show_archiving(run: Run, action: str, ids: set[str]) -> None:
    """The sessions whose mark would change. A subagent session stays archived with its parent."""
    is_archiving = action == "archive"
    listing = run.call(List("active" if is_archiving else "archived", subagents=is_archiving))
    listing.items = [row for row in listing.items if row.session_id in ids]
    listing.total = len(listing.items)

    def as_text(_: object) -> None:
        rows = [
            (short_id(n.session_id), "unpins" if n.pinned and is_archiving else "", name_of(n))
            for n in listing.items
        ]
        print_table(("ID", "ALSO", "TITLE"), rows)
        click.echo(f"{counted(listing.total, 'session')} would be {action}d.")

    run.show(listing, as_text)


def _archiving(name: Any, summary: str) -> click.Command:
    @click.command(name, help=f"{summary}\n\n\b\ndsh-sessions {name} --older-than 30d")
    @ids_argument
    @filtered
    @pinned_option
    @force_option
    @dry_run_option
    @runs
    def command(
        run: Run,
        sessions: tuple[str, ...],
        selector: Selector | None,
        include_pinned: bool,
        force: bool,
        dry_run: bool,
    ) -> None:
        ids = _choose(run, sessions, selector, include_pinned)
        if dry_run:
            _show_archiving(run, name, set(ids))
        else:
            run_batch(run, StartBatch(name, ids, force))

    return command


archive = _archiving("archive", "Archive sessions.")
unarchive = _archiving("unarchive", "Take sessions out of the archive.")
