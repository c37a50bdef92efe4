"""Everything that was said or done, as parts. What DSH injects for the model is no part."""

from collections.abc import Iterator
from contextlib import suppress

import msgspec

from bridge.contract.reading import Attached, Call, Part
from bridge.disk.decoding import BAD_JSON, decode
from bridge.log.frames import LongLine
from bridge.log.prompts import HOLDERS, NESTED_CALLS, may_be_a_reply, prompt_in, result_blocks
from bridge.log.shapes import (
    Block,
    Data,
    Detail,
    Shape,
    lines_of,
    may_be,
    parse,
    starts_of,
    text_of,
)

_WANTED = starts_of(
    *("assistant/message", "tool/call", "tool/result", *HOLDERS, *NESTED_CALLS),
    *("turn/end", "subagent/catalog"),
)
_ARGUMENTS = msgspec.json.Decoder(dict[str, object])


def parts_in(batch: bytes, owner: str | None) -> Iterator[Part]:
    if isinstance(batch, LongLine) and may_be(batch, _WANTED):
        yield Part("gap", "over-limit", 0)
    was_bad = False
    for before, line in lines_of(batch):
        if may_be(line, _WANTED) and not line.isspace():
            try:
                yield from _work_in(event := parse(line))
                may_be_typed = event.type in HOLDERS or may_be_a_reply(line)
                if may_be_typed and (prompt := prompt_in(event, owner, before)):
                    yield Part("prompts", prompt[0], event.time, attachments=_attached(prompt[1]))
                was_bad = False
            except msgspec.ValidationError:
                pass  # an event that some plugin defines
            except BAD_JSON:
                if not was_bad:
                    yield Part("gap", "corrupt", 0)
                was_bad = True


def words_of(part: Part) -> str:
    """All of it that a person can read."""
    if part.call:
        return "\n".join([part.call.tool, *part.call.arguments.values()])
    return "\n".join([part.text, *[each.name for each in part.attachments if each.name]])


def _work_in(event: Shape) -> Iterator[Part]:
    """Every part but a prompt."""
    data, time = event.data.message or event.data, event.time
    if event.type == "assistant/message":
        blocks = data.content or []
        if (thinking := text_of(blocks, "reasoning")).strip():
            yield Part("thinking", thinking, time)
        text, attached = text_of(blocks), _attached(blocks)
        if text.strip() or attached:
            yield Part("answers", text, time, attachments=attached)
    elif event.type == "tool/call":
        yield _call(data, time)
    elif event.type in NESTED_CALLS:
        yield from (_call(data, time), _output(data, time))
    elif event.type == "turn/end":
        if isinstance(reason := data.reason, Detail) and reason.kind == "error":
            yield Part(
                "output", (reason.error or reason.failure or reason).message, time, failed=True
            )
    elif event.type == "subagent/catalog":
        yield Part("subagent", data.label or "", time, subagent_id=data.child_id)
    elif event.type == "tool/result" and not event.replaces:
        yield _output(data, time)


def _call(data: Data, time: int) -> Part:
    arguments = data.arguments or {}
    if isinstance(arguments, str):
        with suppress(*BAD_JSON):  # the model can write anything
            arguments = decode(_ARGUMENTS, arguments.encode())
    named = arguments if isinstance(arguments, dict) else {"arguments": arguments}
    call = Call(data.name, {name: _readable(value) for name, value in named.items()})
    return Part("tools", "", time, call=call, call_id=_call_id(data))


def _readable(value: object) -> str:
    """With no quotes or escapes, so that it is found as it is read."""
    if isinstance(value, dict):
        return ", ".join(f"{name}: {_readable(each)}" for name, each in value.items())
    if isinstance(value, list):
        return "\n".join(map(_readable, value))
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def _output(data: Data, time: int) -> Part:
    blocks = result_blocks(data)
    failed = data.is_error or any(each.is_error for each in data.content or ())
    attached, call_id = _attached(blocks), _call_id(data)
    return Part(
        "output", text_of(blocks), time, attachments=attached, call_id=call_id, failed=failed
    )


def _call_id(data: Data) -> str | None:
    return data.sub_call_id or data.call_id or (data.source.call_id if data.source else None)


def _attached(blocks: list[Block]) -> list[Attached]:
    return [
        Attached(
            digest=block.attachment.attachment_id.removeprefix("sha256:"),
            name=block.attachment.name,
            is_image=block.type == "image",
            bytes=int(block.attachment.bytes),
        )
        for block in blocks
        if block.attachment
    ]
