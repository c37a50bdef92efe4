"""The shape of the files in `workspaces/`, and the voice that reads them out to an author."""

from __future__ import annotations

import random
from pathlib import Path

import msgspec
from msgspec import Struct

from tests.rig.demo.props import fill_in
from tests.rig.homes.files import Json


class Turn(Struct, forbid_unknown_fields=True):
    """A prompt and its answer, with at most one shell command between them."""

    ask: str
    answer: str
    upload: str | None = None  # a name in props.UPLOADS
    run: str | None = None
    why: str = ""
    output: str = ""
    repeat: int = 1  # how often `output` is filled in, which is what makes a session large


class Story(Struct, forbid_unknown_fields=True):
    """One session. Subagents and forks start where their parent's conversation ends."""

    title: str
    turns: list[Turn]
    days_ago: float = 0
    archived: bool = False
    pinned: bool = False
    orphaned: bool = False  # the session is gone, but its subagents were left behind
    subagents: list[Story] = msgspec.field(default_factory=list)
    forks: list[Story] = msgspec.field(default_factory=list)


class Workspace(Struct, forbid_unknown_fields=True):
    name: str
    sessions: list[Story]
    folder_gone: bool = False


def load_workspaces() -> list[Workspace]:
    files = sorted(Path(__file__).with_name("workspaces").glob("*.toml"))
    return [msgspec.toml.decode(file.read_bytes(), type=Workspace) for file in files]


class StoryVoice:
    """An author's `Voice` for one written turn."""

    def __init__(self, rng: random.Random, turn: Turn) -> None:
        self._rng, self._turn = rng, turn
        self.system_prompt = "You are a coding agent that works in the user's project folder."
        schema = {"type": "object", "properties": {"command": {"type": "string"}}}
        self.tools = [{"name": "bash", "description": "Run a command.", "parameters": schema}]

    def prompt(self, language: str) -> str:
        return self._turn.ask

    def reasoning(self, language: str) -> None:
        return None

    def remark(self, language: str) -> None:
        return None

    def tool_arguments(self) -> Json:
        return {"command": self._turn.run, "description": self._turn.why}

    def tool_output(self) -> str:
        return fill_in(self._rng, self._turn.output, self._turn.repeat)

    def answer(self, language: str) -> str:
        return self._turn.answer
