"""An event keeps its bytes, and a changed one is spelt as JavaScript spells it."""

import json
import shutil
import struct
import subprocess
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.log.event import Event

TEXTS = st.text(st.characters(codec="utf-8") | st.sampled_from('\ud83d\ude00"\\\n\u2028'))
NUMBERS = st.integers(-(2**53), 2**53) | st.floats(allow_nan=False, allow_infinity=False)
VALUES = st.recursive(
    st.none() | st.booleans() | NUMBERS | TEXTS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=4),
)
ODD_LINES = [
    rb'{"type":"x","text":"half \ud83d","other":"\uDE00\u00e9\/"}',
    b'{"n":123456789012345678901234567890,"m":1.50,"z":-0,"e":1E400}',
    b'{ "b": 1, "2": 2, "a": 3, "a": 4 }\r',
    b'{"n":' + b"9" * 5000 + b"}",
]


@pytest.mark.parametrize("line", ODD_LINES, ids=range(len(ODD_LINES)))
def test_an_event_that_is_given_its_own_value_keeps_its_bytes(line):
    event = Event(line)
    assert event.changed_to(event.parse()).line == line


def test_a_change_keeps_the_other_members_and_their_order():
    event = Event(r'{"z":"é \ud83d","text":"old","a":{"new":[1e-7,true]}}'.encode())
    changed = event.changed_to(event.parse() | {"text": "new"})
    assert changed.line == event.line.replace(b"old", b"new")
    assert event.parse()["text"] == "old"


def test_true_is_not_taken_for_one():
    assert Event(b'{"a":1}').changed_to({"a": True}).line == b'{"a":true}'


def test_the_halves_of_an_emoji_become_one_when_they_are_joined():
    first, second = Event(rb'{"texts":["a\ud83d","\ude00b"]}').parse()["texts"]
    assert Event.of({"text": first + second}).line == '{"text":"a😀b"}'.encode()


@pytest.mark.parametrize(
    "line", [b"", b"[1]", b'{"a":NaN}', b'{"a":"\xff"}', b'{"a":', b"[" * 100_000], ids=range(6)
)
def test_a_line_that_is_no_json_object_has_no_value(line):
    assert Event(line).parse() is None


@given(st.dictionaries(st.text(), VALUES))
def test_a_value_survives_being_written(value):
    event = Event.of(value)
    assert b"\n" not in event.line
    assert event.parse() == json.loads(json.dumps(value))
    assert Event.of(event.parse()) == event


@pytest.mark.skipif(not shutil.which("node"), reason="it needs Node")
def test_node_spells_every_value_the_same():
    rng = Random(1)
    keys = ["a", "0", "7", "10", "01", "-1", "4294967294", "4294967295", "٣", "__proto__"]
    letters = 'a"\\/\n\t\b\0\x1f\x7fé\u2028\ud83d\ude00😀'

    def some_value():
        return [
            struct.unpack("d", rng.randbytes(8))[0],
            round(rng.uniform(-10, 10), rng.randrange(17)) * 10.0 ** rng.randrange(-9, 24),
            rng.getrandbits(rng.randrange(1, 90)),
            float(f"1e{rng.randrange(-9, 24)}"),
            "".join(rng.choices(letters, k=6)),
        ]

    values = [{key: some_value() for key in rng.sample(keys, 4)} for _ in range(500)]
    lines = [json.dumps(value).replace("NaN", "null").encode() for value in values] + ODD_LINES
    script = """for (const line of fs.readFileSync(0, 'utf8').split('\\n'))
        console.log(JSON.stringify(JSON.parse(line)))"""
    node = subprocess.run(["node", "-e", script], input=b"\n".join(lines), capture_output=True)
    assert [Event.of(Event(line).parse()).line for line in lines] == node.stdout.splitlines()
