"""What a tool call does, for those of DSH's tools that a page draws in a way of their own."""

from bridge.contract.reading import Call, Diff
from bridge.contract.text import one_line

_SHELLS = ("bash", "pwsh")
_TELLING = ("file_path", "pattern", "path", "url", "query", "description")
_WIDTH = 160


def described(call: Call) -> Call:
    given = call.arguments
    path = given.get("file_path") or given.get("path")
    command = given.get("command") if call.tool in _SHELLS else None
    telling = [command, *(given.get(name) for name in _TELLING), *given.values()]
    old = given.get("old_string", given.get("old_str", ""))
    new = next(
        (given[n] for n in ("new_string", "new_str", "content", "file_text") if n in given), None
    )
    diff = Diff(path, old, new) if path and new is not None else None
    return Call(call.tool, given, one_line(next(filter(None, telling), ""), _WIDTH), command, diff)
