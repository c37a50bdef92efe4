"""Print a transcript, part by part."""

from typing import Any

import click

from bridge.cli.terminal import plain, styled, when
from bridge.contract.base import Brief
from bridge.contract.reading import Call, Part
from bridge.contract.text import one_line
from bridge.export import wording


class Printer:
    def __init__(self, *, full: bool) -> None:
        self._full = full
        self._speaker: str | None = None
        self._awaits_answer = False
        self._waiting: dict[str | None, str] = {}  # the lines of calls with no output yet
        self._last_call: str | None = None
        self._named: set[str | None] = set()

    def part(self, part: Part) -> None:
        if part.kind == "thinking" and not self._full:
            return
        self._introduce(part)
        if part.call:
            self._call(part, part.call)
        elif part.kind == "output":
            self._output(part)
        elif part.kind == "thinking":
            _say("  thinking", dim=True)
            _say(_indented(part.text), dim=True)
        elif part.kind == "subagent":
            self._named.add(part.subagent_id)
            _child("Subagent", part.text, part.subagent_id or "")
        elif part.kind == "gap":
            _say(f"\n[{wording.gap_text(part.text)}]", fg="red")
        elif part.text:
            _say(part.text)
        for each in part.attachments:
            _say(f"  [{wording.attachment_text(each)}]")

    def other_children(self, children: list[Brief]) -> None:
        """Those whose start the log does not mark."""
        for each in children:
            if each.session_id not in self._named:
                label = each.title or each.first_prompt or ""
                _child(wording.UNMARKED_CHILD, label, each.session_id)

    def _introduce(self, part: Part) -> None:
        """An answer shares its heading with the work that leads up to it."""
        if part.kind == "gap":
            return
        speaker = "user" if part.kind == "prompts" else "assistant"
        is_message = part.kind in ("prompts", "answers")
        if speaker != self._speaker or (is_message and not self._awaits_answer):
            _say(f"\n{speaker} {when(max(part.time, 0))}", fg="cyan")
            self._speaker, self._awaits_answer = speaker, not is_message
        elif is_message:
            self._awaits_answer = False
            click.echo()

    def _call(self, part: Part, call: Call) -> None:
        line = f"{one_line(call.tool, 80)} {call.summary}".rstrip()
        self._waiting[part.call_id], self._last_call = line, part.call_id
        _say(f"  > {line}", fg="yellow")
        for argument in wording.arguments_of(call) if self._full else ():
            if argument.text != call.summary:
                _say(_indented(argument.text), dim=True)

    def _output(self, part: Part) -> None:
        if part.failed and not part.call_id:
            _say(f"The turn ended with an error: {part.text}", fg="red")
            return
        call, outcome = self._waiting.pop(part.call_id, "unknown tool"), wording.outcome_of(part)
        # Calls can run side by side, and then an output has to say whose it is.
        if part.call_id != self._last_call and (self._full or outcome):
            _say(f"  < {call}", fg="yellow")
            self._last_call = None
        if self._full and part.text:
            _say(_indented(part.text, "    | "))
        if outcome and not (self._full and outcome in part.text[-40:].replace(":", "")):
            reason = f": {one_line(part.text, 160)}" if part.failed and not self._full else ""
            _say(f"    {outcome}{reason}", fg="red")


def _child(role: str, label: str, session_id: str) -> None:
    _say(f"  {role}: {one_line(label, 200)} ({one_line(session_id, 200)})", fg="magenta")


def _indented(text: str, margin: str = "    ") -> str:
    return margin + text.rstrip("\n").replace("\n", f"\n{margin}")


def _say(text: str, **style: Any) -> None:
    click.echo(styled(plain(text), **style) if style else plain(text))
