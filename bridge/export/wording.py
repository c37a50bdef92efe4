"""The words for calls, attachments and damage, which the exports and `show` share."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import takewhile
from typing import Literal, NamedTuple

from bridge.contract.reading import Attached, Call, Diff, Part
from bridge.contract.text import one_line, size_text
from bridge.log.calls import undrawn

UNMARKED_CHILD = "Subagent or side conversation"

_EXIT_CODE = re.compile(r"\[exit code: (-?\d+)\]\s*$")
_YEAR_2984 = 32_000_000_000_000


class Argument(NamedTuple):
    kind: Literal["text", "sh", "diff"]
    text: str


def moment(time: int) -> str:
    is_known = 0 < time < _YEAR_2984
    return f"{datetime.fromtimestamp(time / 1000, UTC):%Y-%m-%d %H:%M} UTC" if is_known else ""


def attachment_text(attached: Attached) -> str:
    name = one_line(attached.name or "", 255) or "unnamed"
    size = f" ({size_text(attached.bytes)})" if attached.bytes > 0 else ""
    return f"{'Image' if attached.is_image else 'File'}: {name}{size}"


def gap_text(damage: str) -> str:
    return f"Something is missing here: this part of the log is damaged ({damage})."


def damage_text(damage: str) -> str:
    return f"This session's log is damaged ({damage}), so what follows may be incomplete."


def outcome_of(output: Part) -> str:
    """Empty if all went well. To DSH, a command that fails is no error."""
    if exited := _EXIT_CODE.search(output.text[-40:]):
        return f"exit code {exited[1]}"
    return "failed" if output.failed else ""


def arguments_of(call: Call) -> Iterator[Argument]:
    """All of them, each once."""
    if rest := undrawn(call):
        yield Argument("text", "\n".join(f"{name}: {value}" for name, value in rest.items()))
    if call.command:
        yield Argument("sh", call.command)
    if call.diff:
        yield Argument("diff", _diff_text(call.diff))


def _diff_text(diff: Diff) -> str:
    """Only the lines at each end are matched: a shortest diff can take quadratic time."""
    old, new = (n.removesuffix("\n").split("\n") if n else [] for n in (diff.old, diff.new))
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    runs = (
        (" ", old[:start]),
        ("-", old[start : len(old) - end]),
        ("+", new[start : len(new) - end]),
        (" ", old[len(old) - end :]),
    )
    return "\n".join(sign + f"\n{sign}".join(lines) for sign, lines in runs if lines)


def _shared(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, old, new)))
