"""Find a DSH that runs on a home without our plugin. It leaves no mark of its own there."""

import json
import os
import re
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import TypeVar

import psutil

from bridge.contract.errors import HomeMaybeShared, HomeShared
from bridge.dsh.layout import Home

_T = TypeVar("_T")
_PACKAGE = "@deepseek-ai/dsh"
_SETTLE_SECONDS = 0.1


def _path_pattern(pattern: str) -> re.Pattern[str]:
    """Starts at a name, on any system."""
    return re.compile(f"(^|/)({pattern})".replace("/", r"[/\\]"), re.IGNORECASE)


_DSH = _path_pattern(
    r"dsh(\.exe|\.[cm]?js)?$|deepseek[- ]harness(\.exe|-sdk-runtime-\w+-\w+(\.exe)?)?$"
    rf"|{_PACKAGE}(-desktop-host)?/|apps/desktop-host/(src|lib)/"
)
_NODE = _path_pattern(r"(node(js|\d+)?|bun|electron)(\.exe)?$")
_PYTHON = _path_pattern(r"python[\d.]*(\.exe)?$")
_ENTRY = _path_pattern(r"(src|lib)/bin\.[jt]s$")
_DSH_ENTRY = _path_pattern(rf"(apps/cli|{_PACKAGE})/(src|lib)/bin\.[jt]s$")
_TAKES_A_VALUE = re.compile(
    r"-[rCXW]|--(import|require|(experimental-)?loader|conditions|env-file)"
)


def dsh_process(home: Home, *, but_ours: bool = False) -> HomeShared | HomeMaybeShared | None:
    """The refusal that names it. `but_ours` leaves out the DSH that started this process."""
    refusal = _look_for_dsh(home, but_ours)
    if isinstance(refusal, HomeMaybeShared):
        time.sleep(_SETTLE_SECONDS)  # a process that is starting or ending hides its home too
        return _look_for_dsh(home, but_ours)
    return refusal


def _look_for_dsh(home: Home, but_ours: bool) -> HomeShared | HomeMaybeShared | None:
    known, hidden = _candidates()
    ours = {each.pid for each in _lineage(psutil.Process())} if but_ours else set()
    doubt = None
    for process in known + hidden:
        above = [*takewhile(known.__contains__, _lineage(process)[1:])]
        if any(each.pid in ours for each in (process, *above)):
            continue
        # DSH starts helpers from its own program, and hides DSH_HOME from most of them.
        theirs = _home_of(process, "" if above else "~/.dsh") if process in known else None
        if theirs and _is_same(theirs, home.root):
            return HomeShared(pid=process.pid)
        if theirs is None and not above and not doubt:
            name = _ask(process.name) or "unknown"
            is_dsh = process in known or bool(_DSH.search(name))
            if _may_use(process, home, is_dsh) and not _has_ended(process):
                doubt = HomeMaybeShared(pid=process.pid, name=name)
    return doubt


def _candidates() -> tuple[list[psutil.Process], list[psutil.Process]]:
    """Those with DSH's command line, and those that hide theirs but have a name that fits."""
    known, hidden = [], []
    for pid in psutil.pids():  # not `process_iter`, whose cache outlives the reuse of an id
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            try:
                if _is_dsh(process):
                    known.append(process)
            except (psutil.AccessDenied, OSError):
                name = _ask(process.name) or ""
                if _DSH.search(name) or _NODE.search(name):
                    hidden.append(process)
    return known, hidden


def _is_dsh(process: psutil.Process) -> bool:
    program, *arguments = process.cmdline() or [""]
    if _NODE.search(program):
        # Its entry counts anywhere, since tsx and any of Node's options can stand before it.
        entries = (_is_dsh_entry(each, process) for each in arguments if _ENTRY.search(each))
        return bool(_DSH.search(_script(arguments))) or any(entries)
    return bool(_DSH.search(_script(arguments) if _PYTHON.search(program) else program))


def _script(arguments: list[str]) -> str:
    for before, argument in zip(["", *arguments], arguments, strict=False):
        if not argument.startswith("-") and not _TAKES_A_VALUE.fullmatch(before):
            return argument
    return ""


def _is_dsh_entry(script: str, process: psutil.Process) -> bool:
    """Other projects have an `apps/cli/src/bin.ts` too, so the package's name decides."""
    with suppress(psutil.AccessDenied, OSError, ValueError, LookupError, TypeError):
        manifest = Path(_absolute(script, process)).parents[1] / "package.json"
        return bool(json.loads(manifest.read_bytes())["name"] == _PACKAGE)
    return bool(_DSH_ENTRY.search(script))


def _home_of(process: psutil.Process, default: str) -> str | None:
    """None if that is hidden. macOS hides an environment by giving an empty one."""
    if not (environment := _ask(process.environ)):
        return None
    named = environment.get("DSH_HOME", "").strip() or default
    if named == "~" or named.startswith(("~/", "~\\")):
        user = environment.get("USERPROFILE" if sys.platform == "win32" else "HOME")
        named = (user or os.path.expanduser("~")) + named[1:]
    return named and _ask(lambda: _absolute(named, process))


def _absolute(path: str, process: psutil.Process) -> str:
    return path if os.path.isabs(path) else os.path.join(process.cwd(), path)


def _is_same(path: str, other: Path) -> bool:
    with suppress(OSError):
        return os.path.samefile(path, other)
    return False


def _has_ended(process: psutil.Process) -> bool:
    """Such a process answers no questions either."""
    return not process.is_running() or _ask(process.status) == psutil.STATUS_ZOMBIE


if sys.platform == "win32":

    def _may_use(process: psutil.Process, home: Home, is_dsh: bool) -> bool:
        """An elevated process shows its user. Services and other users' processes do not."""
        me = psutil.Process().username()
        if any(_ask(each.username) == me for each in _lineage(process)):
            return True
        # Elevated in another logon, as by a scheduled task, it shows nothing but its name.
        others = {each.name for each in _ask(psutil.users) or []} - {me.rpartition("\\")[2]}
        return is_dsh and not others and _ask(process.username) is None

else:

    def _may_use(process: psutil.Process, home: Home, is_dsh: bool) -> bool:
        """Whether its user can write to the home. Root can, but runs the system's Node too."""
        import pwd

        folder, uids, gids = home.root.stat(), _ask(process.uids), _ask(process.gids)
        if uids is None or gids is None:
            return False  # only another user's process hides even that
        users = {os.geteuid(), folder.st_uid}
        if uids.effective in users:
            return True
        if uids.effective == 0:
            starters = {ids.real for each in _lineage(process) if (ids := _ask(each.uids))}
            return is_dsh or bool(starters & users)  # as through sudo
        groups = [gids.effective]
        with suppress(KeyError):
            groups = os.getgrouplist(pwd.getpwuid(uids.effective).pw_name, gids.effective)
        return bool(folder.st_mode & (stat.S_IWGRP if folder.st_gid in groups else stat.S_IWOTH))


def _lineage(process: psutil.Process) -> list[psutil.Process]:
    """It and its ancestors, as far as they can be seen."""
    lineage = [process]
    while (parent := _ask(lineage[-1].parent)) and parent not in lineage:
        lineage.append(parent)
    return lineage


def _ask(question: Callable[[], _T]) -> _T | None:
    """None if there is no answer."""
    with suppress(psutil.Error, OSError):
        return question()
    return None
