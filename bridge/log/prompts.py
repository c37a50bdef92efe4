"""What a person typed, whichever event holds it."""

import msgspec

from bridge.disk.decoding import BAD_JSON, decode
from bridge.log.shapes import Block, Data, Shape, Source, text_of

HOLDERS = (
    *("user/message", "steering/message", "command/run", "goal/change"),
    *("feedback/record", "feedback/message-put"),
)
ANSWERS = b'"text":"{\\"answers\\":['  # marks the one tool result that can hold a person's words

_PEOPLE = ("user", "im")  # the second is a chat app
_GUIDANCE = b'"Your parent agent id is '
# `/plan` sends its words on as a message, and a menu sends `/permission`.
_NOT_WORDS = ("plan", "permission")
_GOAL_CONTROLS = (["clear"], ["pause"], ["resume"])


class _Answer(msgspec.Struct):
    custom: str = ""


class _Answers(msgspec.Struct):
    answers: list[_Answer]


_ANSWERS = msgspec.json.Decoder(_Answers)


def prompt_in(event: Shape, owner: str | None) -> tuple[str, list[Block]] | None:
    """Its text and its blocks. A subagent's task counts as well."""
    data = event.data.message or event.data
    source = data.source or Source()
    if event.type in ("user/message", "steering/message") and source.kind != "user-question-reply":
        blocks = _blocks_of_message(data.content or [], source, owner)
        return (text_of(blocks), blocks) if blocks else None  # "Continue" sends none
    typed = _typed_beside_the_chat(event, data).strip()
    return (typed, []) if typed else None


def _blocks_of_message(blocks: list[Block], source: Source, owner: str | None) -> list[Block]:
    if source.kind == "agent-message" and owner and source.sender_session_id == owner:
        blocks = blocks[1:]  # how later versions give a task. The first block names the sender
    elif source.kind not in _PEOPLE:
        return []
    if owner and len(blocks) > 1 and bytes(blocks[-1].text).startswith(_GUIDANCE):
        return blocks[:-1]  # DSH adds to a subagent's task how it is to report back
    return blocks


def _typed_beside_the_chat(event: Shape, data: Data) -> str:
    match event.type:
        case "command/run":
            return _command(data.name, data.args.strip())
        case "goal/change" if data.operation == "edit" and data.goal:
            return f"/goal edit {data.goal.objective}"  # the goal's bar edits it with no command
        case "feedback/record":
            return data.text
        case "feedback/message-put" if data.item:
            return data.item.note
        case "user/message" | "tool/result":
            return _own_answers(text_of(result_blocks(data)))
    return ""


def _command(name: str, args: str) -> str:
    words = args.lower().split()
    is_goal_control = name == "goal" and (words in _GOAL_CONTROLS or words[:1] == ["edit"])
    return "" if not words or name in _NOT_WORDS or is_goal_control else f"/{name} {args}"


def _own_answers(result: str) -> str:
    """To the agent's questions, as against the options that it offered."""
    if not result.startswith(('{"answers":', '{"kind":"answer_to_pending_question"')):
        return ""
    try:
        answers = decode(_ANSWERS, result.encode()).answers
    except BAD_JSON:
        return ""
    return "\n".join(each.custom for each in answers if each.custom)


def result_blocks(data: Data) -> list[Block]:
    blocks = data.content or []
    return [
        n for each in blocks for n in (each.content if isinstance(each.content, list) else [each])
    ]
