"""Print a plan."""

import click

from bridge.cli.browsing import name_of
from bridge.cli.jobs import print_failures
from bridge.cli.terminal import counted, print_table, short_id
from bridge.contract.base import Tally
from bridge.contract.removing import BatchPlan, PlannedFamily
from bridge.contract.text import one_line, size_text


def print_plan(plan: BatchPlan, *, permanent: bool, force: bool = False) -> None:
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
    click.echo()
    for item in plan.items:
        _print_further_effects(item, permanent)
    counts = {
        "session": plan.count,
        "subagent session": plan.subagents,
        "side conversation": plan.side_conversations,
    }
    what = " and ".join(counted(count, kind) for kind, count in counts.items() if count)
    stay = f"for {counted(plan.bin_days, 'day')}" if plan.bin_days else "until you purge them"
    fate = "will be erased for good" if permanent else f"will stay in the bin {stay}"
    click.echo(f"{what} ({size_text(plan.total_bytes)}) {fate}.")
    if plan.attachments and plan.attachments.count:
        click.echo(f"That includes {_tallied(plan.attachments, 'upload')} that nothing else uses.")
    if not permanent:
        click.echo("No space is freed until then.")
    elif plan.temp.count:
        click.echo(f"{_tallied(plan.temp, 'temp file')} that nothing else uses will go too.")
    if plan.running:
        how = "will be stopped" if force else "will be refused without --force"
        click.echo(f"{counted(plan.running, 'running session')} {how}.")


def _tallied(tally: Tally, kind: str) -> str:
    return f"{counted(tally.count, kind)} ({size_text(tally.bytes)})"


def _state(item: PlannedFamily) -> str:
    sides = item.side_conversations
    flags = {"running": item.running, "pinned": item.pinned, f"+{sides} side": sides}
    return ",".join(name for name, holds in flags.items() if holds)


def _print_further_effects(item: PlannedFamily, permanent: bool) -> None:
    binned = [each for each in item.descendants if each.entry_id]
    effects = {
        "erased from the bin too": [name_of(each) for each in binned],
        "terminal that will be closed": item.terminals,
        f"queued prompt that {'goes' if permanent else 'stays queued'}": item.queued_prompts,
        "reminder that goes": [each.title for each in item.reminders if each.active],
    }
    for effect, names in effects.items():
        for name in names:
            click.echo(
                f"{one_line(short_id(item.session_id), 200)}: {effect}: {one_line(name, 90)}"
            )
