"""The shape of the files in `workspaces/`."""

from __future__ import annotations

from pathlib import Path

import msgspec
from msgspec import Struct

from tests.rig.homes.files import Json


class Step(Struct, forbid_unknown_fields=True):
    """One tool call. The output of `read`, `edit` and `write` is put in DSH's own words."""

    tool: str
    arguments: Json
    output: str = ""
    repeat: int = 1
    failed: bool = False
    thinking: str | None = None
    remark: str | None = None
    subagent: Story | None = None  # the session that this call starts


class Turn(Struct, forbid_unknown_fields=True):
    """A prompt and its answer. Between them come the shell command `run`, and then the `steps`."""

    ask: str
    answer: str
    upload: str | None = None  # a name in props.UPLOADS
    run: str | None = None
    why: str = ""
    output: str = ""
    repeat: int = 1  # how often `output` is filled in, which is what makes a session large
    steps: list[Step] = msgspec.field(default_factory=list)
    thinking: str | None = None  # before the answer

    @property
    def calls(self) -> list[Step]:
        shell = Step(
            "bash", {"command": self.run, "description": self.why}, self.output, self.repeat
        )
        return [shell, *self.steps] if self.run else self.steps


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
