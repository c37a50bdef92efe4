"""A log's prompts and answers, and what a list shows of them."""

import msgspec

from bridge.contract.reading import Message
from bridge.disk.decoding import BAD_JSON
from bridge.log.frames import LongLine, Unreadable
from bridge.log.prompts import HOLDERS, may_be_a_reply, prompt_in
from bridge.log.shapes import Block, Data, Shape, lines_of, may_be, parse, starts_of, text_of

MAX_TITLE = 500
MAX_FIRST_PROMPT = 2000
MAX_BAD_LINES = 10_000
FREE_LINES = 500_000

_WANTED = starts_of(
    *("assistant/message", *HOLDERS),
    *("turn/start", "session/title", "subagent/descriptor", "workspace/changes"),
)


class Outline(msgspec.Struct, array_like=True, gc=False):
    """What a list shows of a conversation."""

    title: str | None = None
    first_prompt: str | None = None
    prompted_at: int = 0
    turns: int = 0
    messages: int = 0
    changed_files: bool = False


class Conversation:
    """Feed it batches of lines: it returns their messages, and keeps the outline up to date."""

    def __init__(self, outline: Outline, owner: str | None, file_size: int = 0) -> None:
        self.outline = outline
        self.bad_lines = 0
        self._owner = owner
        # A real event takes several bytes however well it is compressed.
        self._lines_left = FREE_LINES + file_size

    def read(self, batch: bytes) -> list[Message]:
        if isinstance(batch, LongLine) and may_be(batch, _WANTED):
            raise Unreadable("over-limit")
        messages = []
        for before, line in lines_of(batch):
            self._lines_left -= 1
            if may_be(line, _WANTED) or may_be_a_reply(line):
                try:
                    if message := self._take(parse(line), before):
                        messages.append(message)
                except msgspec.ValidationError:
                    pass  # an event that some plugin defines
                except BAD_JSON:
                    self.bad_lines += 1
                    if self.bad_lines > MAX_BAD_LINES:
                        raise Unreadable("corrupt") from None
        if self._lines_left < 0:
            raise Unreadable("over-limit")
        self.outline.messages += len(messages)
        return messages

    def _take(self, event: Shape, before: bytes) -> Message | None:
        outline = self.outline
        if event.type == "assistant/message":
            text = text_of((event.data.message or event.data).content or [])
            return Message("assistant", text, event.time) if text.strip() else None
        if event.type == "turn/start":
            outline.turns += 1
        elif event.type == "session/title" and not self._quotes_guidance(event.data):
            outline.title = (event.data.title or "")[:MAX_TITLE] or None
        elif event.type == "subagent/descriptor" and not outline.title:
            outline.title = (event.data.label or "")[:MAX_TITLE] or None  # as DSH calls it
        elif event.type == "workspace/changes":
            outline.changed_files = True
        elif prompt := prompt_in(event, self._owner, before):
            message = _message(*prompt, event.time)
            outline.first_prompt = outline.first_prompt or message.text[:MAX_FIRST_PROMPT] or None
            outline.prompted_at = event.time
            return message
        return None

    def _quotes_guidance(self, data: Data) -> bool:
        """DSH's stopgap title is a prompt's first words, which can run past a short task."""
        is_stopgap = data.source is not None and data.source.kind == "fallback"
        words, task = (data.title or "").split(), (self.outline.first_prompt or "").split()
        return self._owner is not None and is_stopgap and len(words) > len(task) > 0


def _message(text: str, blocks: list[Block], time: int) -> Message:
    attached = [(each.attachment.name, each.type) for each in blocks if each.attachment]
    text = text or " ".join(f"[{name or kind}]" for name, kind in attached)
    return Message("user", text, time, [name for name, _ in attached if name])
