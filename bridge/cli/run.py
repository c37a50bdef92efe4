"""What every command shares: `--home`, `--json`, confirmation and the exit status."""

import functools
import json
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack, redirect_stdout, suppress
from pathlib import Path
from typing import Any, TypeVar

import click

from bridge.cli import values
from bridge.cli.client import Client, connect
from bridge.cli.terminal import plain, print_json, warn
from bridge.contract.base import Answer, Notice, Request
from bridge.contract.browsing import List, ResolveIds
from bridge.contract.envelope import Relayed, encode_error, encode_value
from bridge.contract.errors import Problem
from bridge.dsh.layout import Home
from bridge.dsh.problems import as_problem

T = TypeVar("T")

REFUSED, INTERRUPTED = 1, 130

home_option = click.option("--home", metavar="DIR", help="DSH's home. [default: $DSH_HOME, ~/.dsh]")
json_option = click.option("--json", "as_json", is_flag=True, help="Print the answer as JSON.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Print the plan and change nothing.")
limit_option = click.option("--limit", type=values.count, metavar="N", help="Print at most N.")


class Run:
    """One run of a command."""

    def __init__(self, home: Home, as_json: bool, stack: ExitStack) -> None:
        self.home, self.as_json, self._stack = home, as_json, stack
        self.status = 0
        self._has_read_input = False

    @functools.cached_property
    def client(self) -> Client:
        return self._stack.enter_context(connect(self.home))

    def call(self, request: Request[Answer]) -> Answer:
        return self.client.call(request)

    def show(
        self,
        answer: T,
        as_text: Callable[[T], object],
        as_json: Callable[[T], object] | None = None,
    ) -> None:
        if self.as_json:
            print_json(encode_value(as_json(answer) if as_json else answer))
        else:
            as_text(answer)
            for warning in getattr(answer, "warnings", ()):
                warn(warning)

    def show_indexing(self) -> None:
        """A bar for the wait that the next call would otherwise spend in silence."""
        if not sys.stderr.isatty() or (listing := self.call(List(limit=0))).complete:
            return
        from bridge.cli.progress import progress_bar

        with progress_bar("Reading logs") as advance:
            while not listing.complete:
                advance(listing.progress.done, listing.progress.total)
                self.client.pause(0.1)
                listing = self.call(List(limit=0))

    def resolve(self, given: tuple[str, ...], *, in_bin: bool = False) -> list[str]:
        """Whole ids for ids and prefixes. `-` stands for the lines of standard input."""
        names = [name for name in given if name != "-"]
        if "-" in given:
            data, self._has_read_input = sys.stdin.buffer.read(), True
            text = data.decode(json.detect_encoding(data), "replace")  # PowerShell writes UTF-16
            names += filter(None, map(str.strip, text.splitlines()))
        if not all(names):
            raise click.UsageError("An id cannot be empty.")
        return list(dict.fromkeys(self.call(ResolveIds(names, in_bin)).session_ids))

    def confirm(self, show_plan: Callable[[], object], question: str, *, yes: bool) -> None:
        """With `--json`, standard output is kept for the answer."""
        if not self.as_json:
            show_plan()
        if yes:
            return
        if self._has_read_input and sys.stderr.isatty():  # the pipe is spent, but someone is there
            with suppress(OSError):
                keyboard = Path("CONIN$" if os.name == "nt" else "/dev/tty")
                sys.stdin = self._stack.enter_context(keyboard.open())
        if not sys.stdin.isatty():
            raise click.UsageError("There is no terminal to ask at, so this needs --yes.")
        if self.as_json or not sys.stdout.isatty():
            with redirect_stdout(sys.stderr):
                show_plan()
        click.echo(f"{question} [y/N] ", nl=False, err=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise Relayed(Notice("cli/declined", "Nothing was changed."))

    def fail_if(self, condition: object) -> None:
        """For an answer that is printed all the same."""
        if condition:
            self.status = self.status or REFUSED

    def refuse(self, notice: Notice) -> None:
        self.status = REFUSED
        if self.as_json:
            print_json(encode_error(notice))
        else:
            click.echo(f"{plain(notice.message)} [{notice.code}]", err=True)


def runs(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command its `Run`. The shared options may stand before its name or after it."""

    @home_option
    @json_option
    @functools.wraps(command)
    def run_command(home: str | None, as_json: bool, **options: Any) -> None:
        early = click.get_current_context().find_root().params
        stack = ExitStack()
        run = Run(Home.find(home or early.get("home")), as_json or early["as_json"], stack)
        try:
            with stack:
                command(run, **options)
        except Problem as problem:
            run.refuse(problem.notice)
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects
        except OSError as error:
            run.refuse(as_problem(run.home, error).notice)
        except KeyboardInterrupt:
            click.echo(err=True)
            run.status = INTERRUPTED
        sys.exit(run.status)

    return run_command
