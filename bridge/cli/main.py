"""The entry point."""

import errno
import gc
import io
import os
import stat
import sys
from typing import Any, TextIO

import click

from bridge.cli import (
    binning,
    browsing,
    cleaning,
    diagnosing,
    installing,
    reading,
    removing,
    searching,
    settings,
)
from bridge.cli.run import home_option, json_option
from bridge.package import version

PROGRAM = "dsh-sessions"

_YOUNG_OBJECTS = 50_000  # between two collections. At Python's 700, they take a tenth of a command


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(version())
@home_option
@json_option
def cli(**_: object) -> None:
    """Find, delete and restore the sessions of DeepSeek Harness, whether it is running or not.

    \b
    dsh-sessions install
    dsh-sessions list --archived --older-than 90d
    dsh-sessions delete 3f2a9c1e

    Exit status: 0 done, 1 refused or partly failed, 2 bad usage, 130 interrupted.
    """


@cli.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
def completion(shell: str) -> None:
    """Print the script that completes commands and options in a shell.

    \b
    eval "$(dsh-sessions completion bash)"
    """
    from click.shell_completion import shell_complete

    shell_complete(cli, {}, PROGRAM, "_DSH_SESSIONS_COMPLETE", f"{shell}_source")


for command in (
    *(browsing.list_sessions, searching.search, reading.show, reading.export, browsing.usage),
    *(removing.delete, removing.archive, removing.unarchive, binning.bin_group),
    *(cleaning.scan, cleaning.clean, diagnosing.diagnose, settings.settings),
    *(installing.install, installing.uninstall, installing.cookie, installing.serve),
):
    cli.add_command(command)


class _WindowsPipe(io.FileIO):
    """Windows says EINVAL when the reader has gone. Only here is it sure to mean that."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno != errno.EINVAL:
                raise
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None


def _prepared(stream: TextIO) -> TextIO:
    if isinstance(stream, io.TextIOWrapper):
        if sys.platform == "win32" and stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode):
            pipe = io.BufferedWriter(_WindowsPipe(stream.fileno(), "w", closefd=False))
            return io.TextIOWrapper(pipe, "utf-8", "replace", line_buffering=stream.line_buffering)
        stream.reconfigure(encoding="utf-8", errors="replace")
    return stream


def main() -> None:
    sys.stdout, sys.stderr = _prepared(sys.stdout), _prepared(sys.stderr)
    gc.set_threshold(_YOUNG_OBJECTS)
    try:
        cli(prog_name=PROGRAM)
    finally:
        gc.freeze()  # or the interpreter would go over every object once more as it ends
