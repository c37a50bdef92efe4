"""What a person typed, whichever event holds it."""

import re

import msgspec

from bridge.disk.decoding import BAD_JSON, decode
from bridge.log.shapes import Block, Data, Shape, Source, starts_of, text_of

HOLDERS = (
    *("user/message", "steering/message", "command/run", "goal/change"),
    *("feedback/record", "feedback/message-put"),
)
NESTED_CALLS = ("tool/ptc-dispatch", "tool/code-dispatch")  # made by a program of the agent's

_PEOPLE = ("user", "im")  # the second is a chat app
_GUIDANCE = b'"Your parent agent id is '
# `/plan` sends its words on as a message, and a menu sends `/permission`.
_NOT_WORDS = ("plan", "permission")
_PLAN_FEEDBACK = "Error: The user chose to keep planning; their feedback: "
_REPLY = re.compile(rb'"text":"(?:\{\\"answers\\":|%b)' % _PLAN_FEEDBACK.encode())
_BEFORE_THE_TEXT = 1024
_RESULT = b'{"type":"tool/result"'
_ASKING = ("ask_user_question", "exit_plan_mode")
_NESTED_STARTS = starts_of(*NESTED_CALLS)
_NAMES_AN_ASKING_TOOL = re.compile(rb'"name":"(?:%b)"' % "|".join(_ASKING).encode())
_CHANGES_THE_GOAL = re.compile(rb'"name":"(?:goal|update_goal)"')  # a command, and a tool
_GOAL_CONTROLS = ("clear", "pause", "resume", "edit")


class _Answer(msgspec.Struct):
    id: str
    selected: list[str]
    custom: str = ""


class _Answers(msgspec.Struct):
    answers: list[_Answer]


_ANSWERS = msgspec.json.Decoder(_Answers)


def may_be_a_reply(line: bytes) -> bool:
    """The few tool results that hold a person's words show it at their start."""
    if line.startswith(_NESTED_STARTS):
        return bool(_NAMES_AN_ASKING_TOOL.search(line, 0, _BEFORE_THE_TEXT))
    return line.startswith(_RESULT) and bool(_REPLY.search(line, 0, _BEFORE_THE_TEXT))


def prompt_in(event: Shape, owner: str | None, before: bytes) -> tuple[str, list[Block]] | None:
    """Its text and its blocks. A subagent's task counts as well. `before` is the line above."""
    if event.type == "goal/change" and _CHANGES_THE_GOAL.search(before, 0, _BEFORE_THE_TEXT):
        return None  # the command has counted, or it was the model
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
        case "user/message" | "tool/result" if not event.replaces:
            return _reply_in(text_of(result_blocks(data)))
        case nested if nested in NESTED_CALLS and data.name in _ASKING:
            return _reply_in(text_of(result_blocks(data)))
    return ""


def _command(name: str, args: str) -> str:
    is_goal_control = name == "goal" and args.lower() in _GOAL_CONTROLS
    return "" if not args or name in _NOT_WORDS or is_goal_control else f"/{name} {args}"


def _reply_in(result: str) -> str:
    """A person's own words to the agent's question or plan, and not the options that it gave."""
    if result.startswith(_PLAN_FEEDBACK):
        return result.removeprefix(_PLAN_FEEDBACK)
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
