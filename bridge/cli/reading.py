"""The commands that give out a session's content."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import click
from msgspec import to_builtins

from bridge.cli.browsing import name_of
from bridge.cli.run import Run, limit_option, runs
from bridge.cli.terminal import counted, plain, styled
from bridge.cli.transcript import Printer
from bridge.contract.base import Brief
from bridge.contract.binning import ListBin
from bridge.contract.reading import (
    Export,
    Exported,
    Format,
    Page,
    Part,
    Preview,
    Transcript,
)
from bridge.contract.text import one_line

_FIRST_PAGE, _PAGE = 100, 1000


def _entries(run: Run, in_bin: bool) -> dict[str, str]:
    """The newest entry of each session, which may also be back in its place under the same id."""
    items = run.call(ListBin()).items if in_bin else []
    return {item.session_id: item.entry_id for item in reversed(items)}


class _Reader:
    """A session's parts, fetched as they are printed. `children` is set after the last."""

    def __init__(self, run: Run, session_id: str, entry_id: str | None) -> None:
        self._run, self._request = run, Transcript(session_id, entry_id, whole=True)
        self.children: list[Brief] = []

    def __iter__(self) -> Iterator[Part]:
        request = self._request
        request.at, request.limit = None, _FIRST_PAGE
        while True:
            page = self._run.call(request)
            yield from page.parts
            if not page.later:
                self.children = page.subagents
                return
            request.at, request.limit = page.later, _PAGE


def _up_to(parts: Iterable[Part], messages: int | None) -> Iterator[Part]:
    count = 0
    for part in parts if messages != 0 else ():
        yield part
        count += part.kind in ("prompts", "answers")
        if count == messages:
            return


def _print_heading(page: Page) -> None:
    click.echo(styled(one_line(name_of(page), 200), bold=True))
    counts = (counted(page.turns, "turn"), counted(page.total, "message")) if page.complete else ()
    click.echo(plain(" · ".join(filter(None, (page.session_id, *counts, page.damage)))))


@click.command()
@click.argument("session", metavar="ID")
@click.option("--full", is_flag=True, help="Add thinking, tool arguments and tool output.")
@click.option("--bin", "in_bin", is_flag=True, help="The session is in the bin.")
@limit_option
@runs
def show(run: Run, session: str, full: bool, in_bin: bool, limit: int | None) -> None:
    """Print a session's transcript. --limit counts prompts and answers.

    \b
    dsh-sessions show 3f2a9c1e --limit 4
    dsh-sessions show 3f2a9c1e --full | less
    """
    ids, entries = run.resolve((session,), in_bin=in_bin), _entries(run, in_bin)
    for session_id in ids:
        entry_id = entries.get(session_id)
        reader = _Reader(run, session_id, entry_id)
        if run.as_json:
            most = 2**53 if limit is None else limit
            value = to_builtins(run.call(Preview(session_id, entry_id, limit=most, wait=True)))
            run.show(value | {"parts": list(_up_to(reader, limit))} if full else value, print)
            continue
        _print_heading(run.call(Preview(session_id, entry_id, limit=1)))
        printer = Printer(full=full)
        for part in _up_to(reader, limit):
            printer.part(part)
        printer.other_children(reader.children)


@click.command()
@click.argument("sessions", metavar="ID...", nargs=-1, required=True)
@click.option("--output", "-o", type=click.Path(path_type=Path), help="A new file, or its folder.")
@click.option(
    "--format",
    "kind",
    type=click.Choice(["md", "html"], case_sensitive=False),
    help="[default: html if the file is so named, or else md]",
)
@click.option("--full", is_flag=True, help="Add thinking, tool output and subagents to Markdown.")
@click.option("--bin", "in_bin", is_flag=True, help="The sessions are in the bin.")
@runs
def export(
    run: Run,
    sessions: tuple[str, ...],
    output: Path | None,
    kind: Format | None,
    full: bool,
    in_bin: bool,
) -> None:
    """Write sessions as one document: Markdown, or an HTML file that has everything.

    \b
    dsh-sessions export 3f2a9c1e > notes.md
    dsh-sessions export 3f2a9c1e -o session.html
    dsh-sessions list --archived --ids | dsh-sessions export - -o .
    """

    def as_text(exported: Exported) -> None:
        if output:
            click.echo(plain(str(output)))
        else:
            click.echo((plain(text) if sys.stdout.isatty() else text).encode(), nl=False)

    if not (ids := run.resolve(sessions, in_bin=in_bin)):
        raise click.UsageError("There is no id to export.")
    is_html = output and output.suffix.lower() in (".html", ".htm") and not output.is_dir()
    entries = _entries(run, in_bin)
    exported = run.call(
        Export(
            session_ids=[each for each in ids if each not in entries],
            entry_ids=[entries[each] for each in ids if each in entries],
            format=kind or ("html" if is_html else "md"),
            full=full,
        )
    )
    text = exported.markdown or exported.html or ""
    if output:
        output = output / exported.name if output.is_dir() else output
        with output.open("xb") as file:
            file.write(text.encode())
    run.show(exported, as_text)
