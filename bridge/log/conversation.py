"""The conversation in a log's events, for every format from v0 on."""

import io

import msgspec

from bridge.contract.browsing import Message
from bridge.disk.decoding import BAD_JSON, decode
from bridge.log.frames import LongLine, Unreadable
from bridge.log.header import Time

try:
    import stringzilla

    vector = stringzilla
except ImportError:  # it has no wheel for every Python, and `bytes` has the same functions
    vector = bytes

MAX_TITLE = 500
MAX_FIRST_PROMPT = 2000
MAX_BAD_LINES = 10_000
FREE_LINES = 500_000

_EVENT = b'{"type":"'
ASSISTANT = b'{"type":"assistant/message"'
_STREAM = b',"stream":['
_WANTED = (
    ASSISTANT,
    b'{"type":"user/message"',
    b'{"type":"steering/message"',
    b'{"type":"turn/start"',
    b'{"type":"session/title"',
    b'{"type":"subagent/descriptor"',
    b'{"type":"workspace/changes"',
)
_GUIDANCE = b'"Your parent agent id is '


class _Attachment(msgspec.Struct, gc=False):
    name: str | None = None


class _Block(msgspec.Struct, gc=False):
    type: str = ""
    text: msgspec.Raw = msgspec.Raw(b'""')  # left encoded, as most of it is unwanted reasoning
    attachment: _Attachment | None = None


class _Source(msgspec.Struct, rename="camel", gc=False):
    kind: str = ""
    sender_session_id: str | None = None


class _Data(msgspec.Struct, gc=False):
    content: list[_Block] | None = None
    source: _Source | None = None
    message: "_Data | None" = None
    title: str | None = None
    label: str | None = None


class _Event(msgspec.Struct, gc=False):
    type: str
    data: _Data
    time: Time = 0


_EVENTS = msgspec.json.Decoder(_Event)
_TEXT = msgspec.json.Decoder(str)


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
        if isinstance(batch, LongLine) and _is_wanted(batch):
            raise Unreadable("over-limit")
        messages = []
        for line in io.BytesIO(batch[: batch.rfind(b"\n") + 1]):
            self._lines_left -= 1
            if _is_wanted(line):
                try:
                    if message := self._take(_parse(line)):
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

    def _take(self, event: _Event) -> Message | None:
        body = event.data.message or event.data
        if event.type == "assistant/message":
            text = _text_of(body.content or [])
            return Message("assistant", text, event.time) if text.strip() else None
        if event.type in ("user/message", "steering/message"):
            return self._prompt(body, event.time)
        if event.type == "turn/start":
            self.outline.turns += 1
        elif event.type == "session/title" and not self._quotes_guidance(event.data):
            self.outline.title = (event.data.title or "")[:MAX_TITLE] or None
        elif event.type == "subagent/descriptor" and not self.outline.title:
            self.outline.title = (event.data.label or "")[:MAX_TITLE] or None  # as DSH calls it
        elif event.type == "workspace/changes":
            self.outline.changed_files = True
        return None

    def _prompt(self, body: _Data, time: int) -> Message | None:
        source, blocks = body.source or _Source(), body.content or []
        if self._is_task(source):
            blocks = blocks[1:]  # the first block only names the sender
        elif source.kind not in ("user", "im"):  # the second is a chat app
            return None
        if self._owner and len(blocks) > 1 and bytes(blocks[-1].text).startswith(_GUIDANCE):
            blocks = blocks[:-1]  # DSH adds to a subagent's task how it is to report back
        text = _text_of(blocks) or " ".join(
            f"[{block.attachment.name or block.type}]" for block in blocks if block.attachment
        )
        if not blocks:  # what "Continue" sends after a failure
            return None
        self.outline.first_prompt = self.outline.first_prompt or text[:MAX_FIRST_PROMPT] or None
        self.outline.prompted_at = time
        return Message("user", text, time)

    def _quotes_guidance(self, data: _Data) -> bool:
        """DSH's stopgap title is a prompt's first words, which can run past a short task."""
        is_stopgap = data.source is not None and data.source.kind == "fallback"
        words, task = (data.title or "").split(), (self.outline.first_prompt or "").split()
        return self._owner is not None and is_stopgap and len(words) > len(task) > 0

    def _is_task(self, source: _Source) -> bool:
        """Later versions of DSH give a subagent its task as a message from its parent."""
        from_owner = self._owner is not None and source.sender_session_id == self._owner
        return source.kind == "agent-message" and from_owner


def _is_wanted(line: bytes) -> bool:
    """DSH puts the type first, so most lines are passed over without being parsed."""
    return line.startswith(_WANTED) or not line.startswith(_EVENT)


def _parse(line: bytes) -> _Event:
    # An answer ends in a recording of its stream, which is twice as long as the answer itself.
    if line.startswith(ASSISTANT) and (cut := vector.find(line, _STREAM)) >= 0:
        try:
            event = _EVENTS.decode(line[:cut] + b"}}")
            if event.data.message:
                return event
        except BAD_JSON:
            pass
    return decode(_EVENTS, line)


def _text_of(blocks: list[_Block]) -> str:
    return "".join([decode(_TEXT, bytes(block.text)) for block in blocks if block.type == "text"])
