"""Write one turn of a story into a log."""

import random
from collections.abc import Callable

import msgspec

from tests.rig.demo.props import fill_in
from tests.rig.demo.stories import Step, Story, Turn
from tests.rig.homes.author import Author, text_block
from tests.rig.homes.files import Json
from tests.rig.homes.log import Log


class StoryVoice:
    """The words of a turn. `step` is the call that is being made, or None for the answer."""

    system_prompt = "You are a coding agent that works in the user's project folder."

    def __init__(self, rng: random.Random, turn: Turn) -> None:
        self._rng, self._turn, self._ahead = rng, turn, iter(turn.calls)
        self.step = next(self._ahead, None)
        self.tools = [
            {"name": name, "description": name, "parameters": {"type": "object"}}
            for name in ("bash", "read", "edit", "write", "subagent")
        ]

    def advance(self) -> None:
        self.step = next(self._ahead, None)

    def prompt(self, language: str) -> str:
        return self._turn.ask

    def reasoning(self, language: str) -> str | None:
        return (self.step or self._turn).thinking

    def remark(self, language: str) -> str | None:
        return self.step.remark

    def tool_arguments(self) -> Json:
        return self.step.arguments

    def tool_output(self) -> str:
        return _as_dsh_says(self.step) or fill_in(self._rng, self.step.output, self.step.repeat)

    def answer(self, language: str) -> str:
        return self._turn.answer


class Teller(Author):
    """An author who calls any tool. `delegate` tells a subagent's story, and gives its id."""

    def __init__(self, rng: random.Random, turn: Turn, delegate: Callable[[Story], str]) -> None:
        super().__init__(rng, StoryVoice(rng, turn))
        self._delegate = delegate

    def _use_tool(self, log: Log, at: Json, language: str, planted: str) -> None:
        step, call_id = self.voice.step, f"call_{self.rng.randbytes(12).hex()}"
        arguments = msgspec.json.encode(self.voice.tool_arguments()).decode()
        call = {"name": step.tool, "arguments": arguments}
        remark = [text_block(text)] if (text := self.voice.remark(language)) else []
        self._assistant(log, at, language, [*remark, {"type": "tool-call", "id": call_id, **call}])
        call_seq = log.add("tool/call", {**at, "callId": call_id, **call})
        log.flush()
        if step.subagent:
            output = f"started subagent {self._delegate(step.subagent)}"
        else:
            output = self.voice.tool_output()
        result = self.message("tool", [text_block(output)], {"kind": "tool", "callId": call_id})
        data = {**at, "message": result | {"toolCallId": call_id, "isError": step.failed}}
        log.add("tool/result", data, sourceEventSeqs=[call_seq], surfaceOp="append")
        log.add("step/end", at)
        log.flush()
        self.voice.advance()


def _as_dsh_says(step: Step) -> str | None:
    if step.failed or not (path := step.arguments.get("file_path")):
        return None
    if step.tool == "edit":
        return f"The file {path} has been updated successfully."
    body, lines = "Created file", step.output.splitlines()
    if step.tool == "read":
        body = "".join(f"{number}: {line}\n" for number, line in enumerate(lines, 1))
        body += f"\n(End of file - total {len(lines)} lines)"
    return f"<path>{path}</path>\n<type>file</type>\n<content>\n{body}\n</content>"
