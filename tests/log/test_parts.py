import json
import random

import pytest

from bridge.log import sections
from bridge.log.conversation import Conversation, Outline
from bridge.log.file import LogFile
from bridge.log.parts import parts_in, words_of
from bridge.log.transcript import Position, parts_from, position_before
from tests.support.logs import call, event, frame, header, line, output, prompt, reply, thinking

ANSWERS = {
    "answers": [{"id": "a", "selected": ["Yes"]}, {"id": "b", "selected": [], "custom": "mine"}]
}
LATE = {"kind": "answer_to_pending_question"} | ANSWERS


def compact(value):
    return json.dumps(value, separators=(",", ":"))


def nested(tool, result):
    return event("tool/ptc-dispatch", name=tool, content=[{"type": "text", "text": result}])


def read(*events):
    return [(each.kind, words_of(each)) for each in parts_in(b"".join(map(line, events)), None)]


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        (event("command/run", name="goal", args=" Port it"), "/goal Port it"),
        (event("goal/change", operation="edit", goal={"objective": "More"}), "/goal edit More"),
        (event("feedback/record", text="Too slow"), "Too slow"),
        (event("feedback/message-put", item={"rating": "negative", "note": "Wrong"}), "Wrong"),
        (prompt("From a phone", source="im"), "From a phone"),
        (prompt(compact(LATE), source="user-question-reply"), "mine"),
        (output(compact(ANSWERS)), "mine"),
        (output("Error: The user chose to keep planning; their feedback: Less"), "Less"),
        *(
            (event("command/run", name=name, args=args), None)
            for name, args in [
                ("compact", ""),
                ("permission", " read-only"),
                ("plan", " do"),
                ("goal", " Pause"),
                ("goal", " edit"),
            ]
        ),
        (event("goal/change", operation="create", goal={"objective": "By a command"}), None),
        (prompt("<goal_round>", source="goal"), None),
        (output('{"answers":[7]}'), None),
        (output('{"answers":[{"custom":"from a file"}]}'), None),
        (output(compact(ANSWERS)) | {"surfaceOp": {"op": "replace"}}, None),
        (nested("ask_user_question", compact(ANSWERS)), "mine"),
        (nested("read", compact(ANSWERS)), None),
    ],
)
def test_whatever_a_person_typed_is_a_prompt_once(typed, text):
    conversation, expected = Conversation(Outline(), None), [text] if text else []
    assert [each.text for each in conversation.read(line(typed))] == expected
    assert conversation.outline.first_prompt == text
    assert [words for kind, words in read(typed) if kind == "prompts"] == expected


@pytest.mark.parametrize(
    ("cause", "operation", "count"),
    [
        (event("command/run", name="goal", args=" edit More"), "edit", 1),
        (event("command/run", name="goal", args=" edit More"), "create", 1),  # it was complete
        (call("bash", command="sleep 9"), "edit", 1),  # in the goal's bar, meanwhile
        (call("update_goal", action="edit", objective="More"), "edit", 0),
    ],
)
def test_an_edited_goal_is_one_prompt_if_a_person_edited_it(cause, operation, count):
    events = cause, event("goal/change", operation=operation, goal={"objective": "More"})
    messages = Conversation(Outline(), None).read(b"".join(map(line, events)))
    prompts = [words for kind, words in read(*events) if kind == "prompts"]
    assert [each.text for each in messages] == prompts == ["/goal edit More"] * count


def test_what_was_done_reads_without_its_escapes():
    old = {"type": "tool-result", "content": [{"type": "text", "text": "v2"}], "isError": True}
    assert read(
        thinking("hm"),
        call("bash", command='type "C:\\a.txt"', more={"paths": ["x", 1]}),
        event("tool/call", name="bash", arguments='{"cut'),
        event("tool/result", message={"content": [old]}),
        output("pruned") | {"surfaceOp": {"op": "replace"}},
        event("tool/ptc-dispatch", name="read", arguments={"path": "p"}, content=[]),
        event("turn/end", reason={"kind": "error", "error": {"message": "Quota", "code": "X"}}),
        event("turn/end", reason={"kind": "completed"}),
    ) == [
        ("thinking", "hm"),
        ("tools", 'bash\ntype "C:\\a.txt"\npaths: x\n1'),
        ("tools", 'bash\n{"cut'),
        ("output", "v2"),
        *(("tools", "read\np"), ("output", "")),
        ("output", "Quota"),
    ]


def texts_in(path):
    return [
        each.text if each.kind != "gap" else "gap" for each in parts_from(LogFile(str(path)), None)
    ]


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (lambda two: bytes(8) + two[8:], ["one", "gap", "three"]),
        (lambda two: two[:-1] + bytes([two[-1] ^ 1]), ["one", "gap", "three"]),
        (lambda two: two[:20], ["one", "gap", "three"]),
        (lambda two: two + bytes(4096), ["one", "two", "gap", "three"]),
    ],
)
def test_damage_is_a_gap_in_its_place(tmp_path, spoil, expected):
    one, two, three = (frame(prompt(text)) for text in ("one", "two", "three"))
    (log := tmp_path / "session.jsonl.zstd").write_bytes(
        frame(header("s")) + one + spoil(two) + three
    )
    assert texts_in(log) == expected


@pytest.mark.parametrize("name", ["session.jsonl.zstd", "session.jsonl"])
def test_every_part_is_reached_from_any_other(tmp_path, monkeypatch, name):
    monkeypatch.setattr(sections, "SECTION", 700)
    rng, encode = random.Random(1), frame if name.endswith("zstd") else line
    texts = [
        f"{n} " + rng.choice(["a" * 300_000, rng.randbytes(rng.randrange(400)).hex()])
        for n in range(40)
    ]
    torn = encode(reply("half"))[:-9]
    (log := tmp_path / name).write_bytes(
        b"".join(map(encode, [header("s"), *map(reply, texts)])) + torn
    )
    parts, file = list(parts_from(LogFile(str(log)), None)), LogFile(str(log))
    assert [each.text for each in parts] == texts
    assert len({Position.of(each.at).start for each in parts}) > 5
    for number, part in enumerate(parts):
        assert next(parts_from(file, None, Position.of(part.at))) == part
        earlier = position_before(file, None, Position.of(part.at), 7)
        assert next(parts_from(file, None, earlier)) == parts[max(0, number - 7)]
