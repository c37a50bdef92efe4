"""Turn a log's parts into the items of an export, within its limits."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from bridge.contract.errors import TooLarge
from bridge.contract.reading import Attached, Call, Part
from bridge.contract.text import one_line
from bridge.export.document import Item, Step, Subagent, Unlisted
from bridge.export.wording import outcome_of
from bridge.log.calls import described

MAX_CHARACTERS = 32_000_000
MAX_LISTED_CALLS = 100_000

_MOST_HELD = 1000  # behind a call whose output never came
_PER_ITEM = 100  # characters, so that a flood of empty parts meets the limit too


@dataclass
class _Allowance:
    spent: int = 0

    def spend(self, characters: int) -> None:
        self.spent += characters
        if self.spent > MAX_CHARACTERS:
            raise TooLarge(limit=f"{MAX_CHARACTERS:,} characters in one export")


class Gatherer:
    """One for each export. Unless it is `full`, what is left out is neither kept nor counted."""

    def __init__(self, *, full: bool) -> None:
        self._full, self._calls = full, 0
        self._words = _Allowance()
        # The lines between the messages must not cost a short export its room for them.
        self._notes = self._words if full else _Allowance()

    def items_of(self, parts: Iterable[Part]) -> Iterator[Item]:
        """A step is held back, with all that follows it, until its output has come."""
        items, waiting = list[Item](), dict[str | None, Step]()
        for part in parts:
            if part.call:
                if step := self._add_step(items, part.call, part.time):
                    waiting[part.call_id] = step
            elif part.kind == "output" and (part.call_id or not part.failed):
                step = waiting.pop(part.call_id, None)
                if not step and self._calls < MAX_LISTED_CALLS:
                    step = self._add_step(items, Call("unknown tool", {}), part.time)
                if step:
                    self._finish(step, part)
            elif part.kind == "subagent":
                self._notes.spend(_PER_ITEM + len(part.text))
                items.append(Subagent(part.subagent_id or "", part.text))
            elif self._full or part.kind != "thinking":
                is_message = part.kind in ("prompts", "answers")
                (self._words if is_message else self._notes).spend(_PER_ITEM + len(part.text))
                self._count(part.attachments)
                items.append(part)
                if not waiting or len(items) > _MOST_HELD:
                    yield from items
                    items, waiting = [], {}
        yield from items

    def _add_step(self, items: list[Item], call: Call, time: int) -> Step | None:
        if not self._full and self._calls == MAX_LISTED_CALLS:
            if not items or not isinstance(unlisted := items[-1], Unlisted):
                items.append(unlisted := Unlisted())
            unlisted.count += 1
            return None
        call = described(call)
        call.tool = one_line(call.tool, 80)
        if self._full:
            self._words.spend(_PER_ITEM + sum(len(k) + len(v) for k, v in call.arguments.items()))
        else:
            call = Call(call.tool, {}, call.summary)
            self._calls += 1
        items.append(step := Step(call, time))
        return step

    def _finish(self, step: Step, output: Part) -> None:
        self._count(output.attachments)
        step.outcome, step.attachments = outcome_of(output), tuple(output.attachments)
        if self._full:
            self._words.spend(len(output.text))
            step.output = output.text

    def _count(self, attachments: list[Attached]) -> None:
        self._notes.spend(sum(_PER_ITEM + len(each.name or "") for each in attachments))
