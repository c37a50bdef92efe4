"""The `bin` commands."""

import time
from collections import Counter
from functools import partial

import click

from bridge.cli.browsing import name_of
from bridge.cli.jobs import print_done, run_batch
from bridge.cli.plans import print_plan
from bridge.cli.run import Run, dry_run_option, limit_option, runs, yes_option
from bridge.cli.terminal import clip, counted, print_table, short_id, when
from bridge.contract.binning import BinListing, ListBin, PlanPurge, PurgeBin, Restore
from bridge.contract.errors import SessionNotFound, UnreadableEntry
from bridge.contract.removing import BatchPlan, StartBatch
from bridge.contract.text import size_text


@click.group("bin")
def bin_group() -> None:
    """List the bin, restore from it, or purge it.

    \b
    dsh-sessions bin restore 3f2a9c1e
    """


def _print_listing(listing: BinListing) -> None:
    items = listing.items
    entries = Counter(each.session_id for each in items)
    rows = [
        (
            short_id(each.session_id),
            each.entry_id if entries[each.session_id] > 1 else "",  # for --entry
            *(when(each.deleted_at), each.deleted_by),
            *(when(each.expires_at or 0)[:10] or "never", size_text(each.total_bytes)),
            *(clip(each.workspace or each.damage or "", 18), name_of(each)),
        )
        for each in items
    ]
    header = ("ID", "ENTRY", "DELETED", "BY", "EXPIRES", "SIZE", "WORKSPACE", "TITLE")
    print_table(header, rows, right="SIZE")
    part = f"{len(items):,} of " if len(items) < listing.total else ""
    entries_in_all = counted(listing.total, "entry", "entries")
    click.echo(f"{part}{entries_in_all}, {size_text(listing.total_bytes)}", err=True)


@bin_group.command("list")
@click.argument("text", nargs=-1)
@limit_option
@runs
def list_bin(run: Run, text: tuple[str, ...], limit: int | None) -> None:
    """List the bin, or its entries that hold TEXT.

    \b
    dsh-sessions bin list
    """
    run.show(run.call(ListBin(" ".join(text), limit=limit)), _print_listing)


@bin_group.command()
@click.argument("sessions", metavar="[ID]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every session in the bin.")
@click.option("--entry", metavar="NAME", help="Which of one session's entries. [default: newest]")
@runs
def restore(run: Run, sessions: tuple[str, ...], everything: bool, entry: str | None) -> None:
    """Bring sessions back from the bin.

    \b
    dsh-sessions bin restore 3f2a9c1e
    """
    if bool(sessions) == everything:
        raise click.UsageError("Give ids or --all.")
    if everything:
        ids = [each.session_id for each in run.call(ListBin()).items]
    else:
        ids = run.resolve(sessions, in_bin=True)
    if len(ids) == 1:
        run.show(run.call(Restore(ids[0], entry)), lambda _: print_done("restore", 1))
    elif entry:
        raise click.UsageError("--entry goes with one id.")
    else:
        run_batch(run, StartBatch("restore", ids))


@bin_group.command()
@click.argument("sessions", metavar="[ID]...", nargs=-1)
@click.option("--expired", is_flag=True, help="The entries whose time is up.")
@click.option("--all", "everything", is_flag=True, help="Every entry.")
@click.option("--entry", metavar="NAME", help="Only this one of a session's entries.")
@dry_run_option
@yes_option
@runs
def purge(
    run: Run,
    sessions: tuple[str, ...],
    expired: bool,
    everything: bool,
    entry: str | None,
    dry_run: bool,
    yes: bool,
) -> None:
    """Erase bin entries for good.

    \b
    dsh-sessions bin purge --expired
    dsh-sessions bin purge --all --yes
    """
    if bool(sessions) + expired + everything != 1:
        raise click.UsageError("Give ids, --expired or --all.")
    ids, listing = set(run.resolve(sessions, in_bin=True)), run.call(ListBin())
    listed = [each for each in listing.items if entry in (None, each.entry_id)]
    for missing in ids - {each.session_id for each in listed}:
        raise SessionNotFound(sessionId=f"{missing} with {entry or 'an entry of its own'}")
    now = time.time() * 1000
    chosen = [
        each.entry_id
        for each in listed
        if everything or each.session_id in ids or (expired and (each.expires_at or now) < now)
    ]
    plan = run.call(PlanPurge(entry_ids=chosen))
    show_plan = partial(print_plan, plan, permanent=True)
    if dry_run:
        return run.show(_part_of(listing, plan), lambda _: show_plan())
    run.confirm(
        show_plan, "Erase these for good? This cannot be undone.", yes=yes or not plan.items
    )
    purged = run.call(PurgeBin(entry_ids=chosen, fingerprint=plan.fingerprint))
    if everything:
        purged.warnings += (left := [n for n in listing.warnings if n.code == UnreadableEntry.code])
        run.fail_if(left)
    run.show(purged, lambda _: print_done("delete", len(purged.purged), purged.freed_bytes))


def _part_of(listing: BinListing, plan: BatchPlan) -> BinListing:
    going = {n.entry_id for item in plan.items for n in item.descendants}
    going.update(item.entry_id for item in plan.items)
    items = [each for each in listing.items if each.entry_id in going]
    return BinListing(
        items, len(items), plan.bytes, plan.total_bytes, listing.expired, listing.warnings
    )
