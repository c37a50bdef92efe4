"""The filters that `list`, `search`, `delete`, `archive` and `unarchive` share."""

import functools
import os
from collections.abc import Callable
from typing import Any

import click

from bridge.cli import values
from bridge.contract.browsing import Filter, Selector

_OPTIONS = (
    click.option("--archived", is_flag=True, help="Only archived sessions."),
    click.option("--active", is_flag=True, help="Only sessions that are not archived."),
    click.option("--workspace", metavar="NAME", help="Only this workspace: its title or folder."),
    click.option("--older-than", type=values.age, metavar="90d", help="Last prompted longer ago."),
    click.option("--before", type=values.date, metavar="DATE", help="Last prompted before DATE."),
    click.option(
        "--newer-than", type=values.age, metavar="7d", help="Last prompted more recently."
    ),
    click.option(
        "--after", type=values.date, metavar="DATE", help="Last prompted on or after DATE."
    ),
    click.option("--larger-than", type=values.size, metavar="50MB", help="Deleting frees more."),
    click.option("--max-turns", type=values.count, metavar="N", help="At most N turns."),
    click.option("--pinned", is_flag=True, help="Only pinned sessions."),
    click.option("--folder-gone", is_flag=True, help="Only those whose working folder is gone."),
)


def filtered(command: Callable[..., None]) -> Callable[..., None]:
    """Passes the command a `selector`, which is None if no filter was given."""

    @functools.wraps(command)
    def with_selector(*args: Any, archived: bool, active: bool, **options: Any) -> None:
        if archived and active:
            raise click.UsageError("Give --archived or --active, not both.")
        limits = [n for n in (options.pop("older_than"), options.pop("before")) if n is not None]
        starts = [n for n in (options.pop("newer_than"), options.pop("after")) if n is not None]
        conditions = Filter(
            workspace=_workspace(options.pop("workspace")),
            active_before=min(limits, default=None),
            active_after=max(starts, default=None),
            larger_than=options.pop("larger_than"),
            max_turns=options.pop("max_turns"),
            pinned=options.pop("pinned") or None,
            folder_gone=options.pop("folder_gone") or None,
        )
        selector = Selector(
            "archived" if archived else "active" if active else "all", filter=conditions
        )
        command(
            *args, selector=None if selector == Selector(filter=Filter()) else selector, **options
        )

    return functools.reduce(lambda each, option: option(each), reversed(_OPTIONS), with_selector)


def _workspace(typed: str | None) -> str | None:
    if typed is None or not (typed.strip().startswith((".", "~")) or os.path.isabs(typed.strip())):
        return typed
    return os.path.realpath(os.path.expanduser(typed.strip()))
