"""The commands that list sessions and their sizes."""

from typing import Any

import click
from msgspec.structs import asdict

from bridge.cli.filters import filtered
from bridge.cli.run import Run, limit_option, runs
from bridge.cli.terminal import clip, counted, plain, print_table, short_id, when
from bridge.contract.browsing import DiskUsage, List, Listing, Row, Selector, Usage
from bridge.contract.text import size_text

_BAR = 24


def name_of(session: Any) -> str:
    return str(session.title or session.first_prompt or "(untitled)")


def _flags(row: Row) -> str:
    flags = {"archived": row.archived, "pinned": row.pinned}
    flags[row.kind] = row.kind in ("subagent", "side")
    flags |= {row.state: row.state != "idle", row.damage or "": bool(row.damage)}
    return ",".join(name for name, holds in flags.items() if holds)


def _print_rows(rows: list[Row]) -> None:
    cells = [
        (
            *(short_id(row.session_id), when(row.active_at), size_text(row.total_bytes)),
            *(_flags(row), clip(row.workspace or "", 18), name_of(row)),
        )
        for row in rows
    ]
    print_table(("ID", "ACTIVE", "SIZE", "STATE", "WORKSPACE", "TITLE"), cells, right="SIZE")


def print_ids(listing: Listing) -> None:
    click.echo("".join(plain(row.session_id) + "\n" for row in listing.items), nl=False)


def print_count(listing: Listing) -> None:
    part = f"{len(listing.items):,} of " if len(listing.items) < listing.total else ""
    click.echo(part + counted(listing.total, "session"), err=True)


@click.command("list")
@filtered
@click.option("--subagents", is_flag=True, help="List subagents and side conversations too.")
@click.option(
    "--sort",
    type=click.Choice(["activity", "created", "size"], case_sensitive=False),
    default="activity",
    help="The latest or the largest first.",
)
@click.option("--ids", is_flag=True, help="Print only the ids, one to a line.")
@limit_option
@runs
def list_sessions(
    run: Run, selector: Selector | None, subagents: bool, sort: str, ids: bool, limit: int | None
) -> None:
    """List sessions, the latest first.

    \b
    dsh-sessions list --archived --older-than 90d
    dsh-sessions list --sort size --limit 20
    """

    def as_text(listing: Listing) -> None:
        if ids:
            print_ids(listing)
        else:
            _print_rows(listing.items)
            print_count(listing)

    run.show_indexing()
    chosen: dict[str, Any] = asdict(selector or Selector()) | {"subagents": subagents, "sort": sort}
    run.show(run.call(List(**chosen, limit=limit, wait=True)), as_text)


@click.command()
@runs
def usage(run: Run) -> None:
    """Show where the disk went.

    \b
    dsh-sessions usage
    """

    def chart(heading: str, sizes: list[tuple[str, int]]) -> None:
        most = max((size for _, size in sizes), default=0) or 1
        rows = [
            (clip(n, 30), size_text(size), "█" * round(_BAR * size / most)) for n, size in sizes
        ]
        print_table((heading, "SIZE", ""), rows, right="SIZE")
        click.echo()

    def as_text(used: DiskUsage) -> None:
        kinds = {"logs": used.logs, "attachments": used.attachments, "caches": used.caches}
        click.echo(f"{size_text(used.total)} in all\n")
        kinds |= {"bin": used.bin, "search index": used.index, "set aside": used.set_aside}
        chart("KIND", [*kinds.items(), ("other", used.other)])
        others = (each for each in used.places if each.kind == "other")
        chart("OTHER", [(each.path or "(small files)", each.bytes) for each in others])
        chart(
            "WORKSPACE",
            [
                (
                    n.title or ("(orphans)" if n.orphaned else "(ungrouped)"),
                    n.logs + n.attachments + n.caches,
                )
                for n in used.workspaces
            ],
        )
        _print_rows(used.largest)

    run.show_indexing()
    run.show(run.call(Usage(wait=True)), as_text)
