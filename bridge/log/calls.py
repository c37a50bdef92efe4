"""What a tool call does, for those of DSH's tools that a page draws in a way of their own."""

from bridge.contract.reading import Call, Diff
from bridge.contract.text import one_line

_SHELLS = ("bash", "pwsh")
_TELLING = ("file_path", "pattern", "path", "url", "query", "description")
_OLD = ("old_string", "old_str")
_NEW = ("new_string", "new_str", "content", "file_text")
_WIDTH = 160


def described(call: Call) -> Call:
    given = call.arguments
    path = given.get("file_path") or given.get("path")
    command = given.get("command") if call.tool in _SHELLS else None
    telling = [command, *(given.get(name) for name in _TELLING), *given.values()]
    old, new = _first(_OLD, given), _first(_NEW, given)
    diff = Diff(path, given[old] if old else "", given[new]) if path and new else None
    return Call(call.tool, given, one_line(next(filter(None, telling), ""), _WIDTH), command, diff)


def undrawn(call: Call) -> dict[str, str]:
    """The arguments of a described call that neither its command nor its diff shows."""
    given = call.arguments
    drawn = (_first(_OLD, given), _first(_NEW, given)) if call.diff else ()
    names = (*drawn, "command") if call.command else drawn
    return {name: value for name, value in given.items() if name not in names}


def _first(names: tuple[str, ...], given: dict[str, str]) -> str | None:
    return next((each for each in names if each in given), None)
