"""Find a DSH that runs on a home without our plugin. It leaves no mark of its own there."""

import os
import re
from contextlib import suppress

import psutil

from bridge.contract.errors import HomeShared, Problem
from bridge.home.layout import Home

_DSH = re.compile(
    r"(^|[/\\])(dsh(\.exe|\.[cm]?js)?|deepseek[- ]harness(-sdk-runtime[^/\\]*|\.exe)?)$"
    r"|@deepseek-ai[/\\]dsh[/\\]",
    re.IGNORECASE,
)
_RUNTIME = re.compile(r"(^|[/\\])(node|bun|python[\d.]*)(\.exe)?$", re.IGNORECASE)


def dsh_process(home: Home, *, but_ours: bool = False) -> Problem | None:
    """The refusal that names it. `but_ours` leaves out the DSH that started this process."""
    found = {each.pid: each for each in psutil.process_iter() if _is_dsh(each)}
    ours = {parent.pid for parent in psutil.Process().parents()} if but_ours else set()
    for pid, process in found.items():
        with suppress(psutil.Error, OSError):
            is_helper = process.ppid() in found
            if pid not in ours and not is_helper and os.path.samefile(_home_of(process), home.root):
                return HomeShared(pid=pid)
    return None


def _is_dsh(process: psutil.Process) -> bool:
    try:
        program, *arguments = process.cmdline() or [""]
    except (psutil.Error, OSError):
        return False
    if _RUNTIME.search(program):
        program = next((each for each in arguments if not each.startswith("-")), "")
    return bool(_DSH.search(program))


def _home_of(process: psutil.Process) -> str:
    environment = process.environ()
    user = environment.get("USERPROFILE" if os.name == "nt" else "HOME") or os.path.expanduser("~")
    named = environment.get("DSH_HOME", "").strip() or "~/.dsh"
    if named == "~" or named.startswith(("~/", "~\\")):
        named = user + named[1:]
    return named if os.path.isabs(named) else os.path.join(process.cwd(), named)
