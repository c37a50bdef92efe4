import json

from hypothesis import given
from hypothesis import strategies as st

from bridge.log.conversation import Conversation, Outline
from tests.support.logs import event, line, prompt, reply, title


def read(data, owner=None):
    conversation = Conversation(Outline(), owner)
    return [(each.role, each.text) for each in conversation.read(data)], conversation


def test_only_what_people_and_the_assistant_said_is_a_message():
    thinking = {"content": [{"type": "reasoning", "text": "hm"}]}
    events = [
        *(prompt("context", source="time-context"), event("turn/start"), prompt("hello")),
        *(event("assistant/message", message=thinking), reply("hi"), title("a"), title("b")),
        event("plugin/unknown", content=7),
        event("assistant/message", content=[{"type": "text", "text": "early v0"}]),
    ]
    messages, conversation = read(b"".join(map(line, events)))
    assert messages == [("user", "hello"), ("assistant", "hi"), ("assistant", "early v0")]
    outline = conversation.outline
    assert (outline.title, outline.first_prompt, outline.turns) == ("b", "hello", 1)


def test_half_an_emoji_costs_one_character_and_not_the_title():
    _, conversation = read(line(title("cut \ud83d")) + line(prompt("\\ud83d 😀 \ude00")))
    assert conversation.outline.title == "cut \ufffd"
    assert conversation.outline.first_prompt == "\\ud83d 😀 \ufffd"
    assert conversation.bad_lines == 0


def test_key_order_spaces_and_line_ends_do_not_matter():
    streamed = event("assistant/message", stream=[{"x": 1}], **reply("b")["data"])
    data = json.dumps(prompt("a"), sort_keys=True).encode() + b"\r\n" + line(streamed)
    assert read(data)[0] == [("user", "a"), ("assistant", "b")]


def test_a_later_dsh_sends_a_subagent_its_task_as_a_message():
    task = prompt("From parent:", {"type": "text", "text": "the task"})
    task["data"]["source"] = {"kind": "agent-message", "senderSessionId": "parent"}
    assert read(line(task), owner="parent")[0] == [("user", "the task")]
    assert read(line(task), owner="other")[0] == []


values = st.recursive(
    st.none() | st.integers() | st.sampled_from(["text", "user", "é"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["content", "message", "source", "kind", "type", "text", "title"]),
            inner,
        )
    ),
)


@given(st.sampled_from(["user/message", "assistant/message", "session/title"]), values, st.binary())
def test_an_odd_line_never_costs_the_lines_after_it(kind, data, noise):
    odd = line({"type": kind, "data": data}) + noise + b"\n" + b"[" * 100_000 + b"\n"
    assert read(odd + line(reply("last")))[0][-1] == ("assistant", "last")
