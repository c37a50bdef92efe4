"""What an export holds, whatever its format."""

from dataclasses import dataclass, field

from bridge.contract.reading import Attached, Call, Part
from bridge.contract.text import one_line


@dataclass(slots=True)
class Step:
    """A tool call with its output. Damage can take the call and leave the output."""

    call: Call
    time: int
    output: str | None = None
    outcome: str = ""
    attachments: tuple[Attached, ...] = ()


@dataclass(slots=True)
class Unlisted:
    """Calls in a row that are only counted."""

    count: int = 0


@dataclass(slots=True)
class Subagent:
    """`chapter` is set if it is nested here. Otherwise `whereabouts` says why it is not."""

    session_id: str
    label: str
    role: str = "Subagent"
    whereabouts: str = "Its log is not kept with this session."
    chapter: "Chapter | None" = None


Item = Part | Step | Unlisted | Subagent


@dataclass
class Chapter:
    """One session. It has `items` for HTML, or else its `markdown`."""

    session_id: str
    entry_id: str | None
    owner: str | None
    title: str | None = None
    turns: int = 0
    is_side: bool = False
    damage: str | None = None
    items: list[Item] = field(default_factory=list)
    markdown: str = ""

    @property
    def heading(self) -> str:
        return one_line(self.title or self.session_id, 80)

    @property
    def facts(self) -> str:
        facts = [f"Session: {one_line(self.session_id, 200)}", f"Turns: {self.turns}"]
        if self.owner:
            role = "Side conversation" if self.is_side else "Subagent"
            facts.append(f"{role} of {one_line(self.owner, 200)}")
        return " · ".join([*facts, "In the bin"] if self.entry_id else facts)
