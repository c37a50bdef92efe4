"""The command at a terminal: questions, Ctrl-C, colour and width."""

import os
import re
import shlex
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest
from rich.cells import cell_len

from tests.cli.command import PROGRAM
from tests.support.disk import dsh_files
from tests.support.logs import prompt, write_session

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")

CTRL_C = "\x03"
# Becomes the leader of a session whose terminal is its input, and runs a shell command there.
LOG_IN = """
import os, signal, sys
os.login_tty(0)
signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job inherits it ignored
signal.alarm(300)  # so that a question which nobody answers fails the test
os.execvp("sh", ["sh", "-c", sys.argv[1]])
"""


class Terminal:
    def __init__(self, keyboard, process):
        self._keyboard, self._process, self._screen = keyboard, process, b""

    def type(self, keys, *, after):
        while after.encode() not in self._screen:
            self._screen += (more := os.read(self._keyboard, 65536))
            assert more, self._screen
        os.write(self._keyboard, keys.encode())

    def end(self):
        with suppress(OSError):  # how Linux says that the other side is closed
            while more := os.read(self._keyboard, 65536):
                self._screen += more
        assert b"Traceback" not in self._screen
        return self._process.wait(), self._screen.decode()


@contextmanager
def terminal(cli, line, **env):
    keyboard, screen = os.openpty()
    env = cli.env | {"TERM": "xterm", "COLUMNS": "80", "NO_COLOR": ""} | env
    command = [sys.executable, "-c", LOG_IN, line.replace("@", shlex.join(PROGRAM))]
    with subprocess.Popen(command, env=env, stdin=screen) as process:
        os.close(screen)
        try:
            yield Terminal(keyboard, process)
        finally:
            os.close(keyboard)


@pytest.mark.parametrize(
    ("keys", "status"), [("y\n", 0), ("\n", 1), ("no\n", 1), ("\x04", 1), (CTRL_C, 130)]
)
def test_only_a_yes_deletes(cli, keys, status):
    write_session(cli.home, "session-1", prompt("Some words"))
    with terminal(cli, "exec @ delete session-1 --permanent") as screen:
        screen.type(keys, after="cannot be undone. [y/N]")
        ended, shown = screen.end()
    assert ended == status and "Some words" in shown
    assert bool(dsh_files(cli.home)) == bool(status)


def test_piped_ids_are_confirmed_at_the_terminal(cli):
    write_session(cli.home, "session-1", prompt("Some words"))
    with terminal(cli, "@ list --ids | @ delete - >/dev/null") as screen:
        screen.type("y\n", after="[y/N]")
        ended, shown = screen.end()
    assert (ended, cli.binned()) == (0, ["session-1"]) and "Some words" in shown


def test_ctrl_c_leaves_every_session_in_its_place_or_in_the_bin(cli):
    ids = {f"session-{number}" for number in range(300)}
    for each in ids:
        write_session(cli.home, each, prompt("Hello"))
    with terminal(cli, "exec @ delete --active --yes") as screen:
        screen.type(CTRL_C, after="Working")
        assert screen.end()[0] in (130, 0, -2)  # unless it was quicker than we were
    assert not list(cli.home.glob("session-bridge/bin/*.moving"))
    assert sorted(cli.ids() + cli.binned()) == sorted(ids)


@pytest.mark.parametrize("no_color", ["", "1"])
def test_tables_fit_and_are_plain_on_request(truth, cli, no_color):
    with terminal(cli, "@ list; @ search 麒麟", NO_COLOR=no_color) as screen:
        _, shown = screen.end()
    tables = shown[shown.index("ID ") :]
    assert ("\x1b[" in tables) != bool(no_color) and tables.count("麒麟") >= 2
    assert max(map(cell_len, re.sub(r"\x1b\[[\d;?]*\w", "", tables).splitlines())) <= 80
