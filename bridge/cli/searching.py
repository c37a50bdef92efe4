"""The search command."""

import sys
from typing import cast, get_args

import click
from msgspec.structs import replace

from bridge.cli.browsing import name_of, print_count, print_ids
from bridge.cli.filters import filtered
from bridge.cli.run import Run, limit_option, runs
from bridge.cli.terminal import clip, print_table, short_id
from bridge.contract.browsing import Listing, Row, Search, Selector
from bridge.contract.reading import TextKind

_KINDS = get_args(TextKind)
_ONE = {"prompts": "prompt", "answers": "answer", "tools": "tool call"}


def _kinds(text: str) -> list[TextKind]:
    words = text.casefold().replace("，", ",").replace(",", " ").split()
    named = [next((kind for kind in _KINDS if kind in (word, word + "s")), None) for word in words]
    if not named or None in named:
        raise ValueError(f"{text!r} is not a list of kinds. They are: {', '.join(_KINDS)}.")
    return cast(list[TextKind], named)


def _query(words: tuple[str, ...], regex: bool) -> str:
    """The shell has taken the quotes off a phrase, so they are put back."""
    is_phrase = (not regex and len(word.split()) > 1 and '"' not in word for word in words)
    return " ".join(f'"{n}"' if quote else n for n, quote in zip(words, is_phrase, strict=True))


def _match(row: Row) -> str:
    """With little before the match, so that a narrow terminal still shows it."""
    if not (match := row.match):
        return row.snippet or ""
    before = "…" + match.before[-8:] if len(match.before) > 9 else match.before
    return before + match.text + match.after


def _place(row: Row) -> str:
    below = f"under {short_id(row.top.session_id)}" if row.top else ""
    return ", ".join(filter(None, ("in the bin" if row.entry_id else "", below)))


def _print_hits(listing: Listing) -> None:
    rows = [
        (
            *(short_id(row.session_id), clip(name_of(row), 24), clip(row.workspace or "", 14)),
            _place(row),
            _ONE.get(row.match.kind, row.match.kind) if row.match else "name",
            _match(row),
        )
        for row in listing.items
    ]
    print_table(("ID", "TITLE", "WORKSPACE", "PLACE", "IN", "MATCH"), rows)
    print_count(listing)


def _show_searching(run: Run, request: Search) -> None:
    """A bar, for a search that takes more than a moment."""
    request = replace(request, limit=0)
    if not sys.stderr.isatty() or not (total := run.call(request).unsearched):
        return
    from bridge.cli.progress import progress_bar

    with progress_bar("Searching") as advance:
        while left := run.call(request).unsearched:
            advance(total - left, total)


@click.command()
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@click.option(
    "--in",
    "kinds",
    type=_kinds,
    multiple=True,
    metavar="KINDS",
    help=f"Only in these, parted by commas: {', '.join(_KINDS)}.",
)
@click.option("--regex", is_flag=True, help="WORD is a regular expression, in RE2's syntax.")
@filtered
@click.option("--ids", is_flag=True, help="Print only the ids, and leave the bin out.")
@limit_option
@runs
def search(
    run: Run,
    words: tuple[str, ...],
    kinds: tuple[list[TextKind], ...],
    regex: bool,
    selector: Selector | None,
    ids: bool,
    limit: int | None,
) -> None:
    """Find the sessions that hold every WORD, in anything that was said or done.

    \b
    dsh-sessions search flaky login test
    dsh-sessions search "connection refused" --in output --newer-than 7d
    dsh-sessions search --regex 'ORD-\\d{6}'
    dsh-sessions search 登录
    """
    selector = selector or Selector()
    request = Search(
        _query(words, regex),
        limit=limit,
        mode="regex" if regex else "words",
        kinds=sorted({kind for each in kinds for kind in each}) or None,
        tab=selector.tab,
        filter=selector.filter,
        include_bin=not ids,
    )
    run.show_indexing()
    _show_searching(run, request)
    run.show(run.call(replace(request, wait=True)), print_ids if ids else _print_hits)
