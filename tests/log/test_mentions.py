import hashlib
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.log.mentions import Mentions, named_in
from bridge.log.shapes import vector
from tests.support.logs import event, line, reply

DIGEST = hashlib.sha256(b"blob").hexdigest()
surroundings = st.text('0af/%2 "x', max_size=300).map(str.encode)


@pytest.fixture(autouse=True, scope="module", params=[vector, bytes], ids=["as-installed", "plain"])
def with_and_without_stringzilla(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("bridge.log.mentions.vector", request.param)
        yield


@given(surroundings, surroundings)
def test_a_digest_is_found_wherever_it_stands(before, after):
    batch, mentions = before + DIGEST.encode() + after, Mentions()
    mentions.read(batch)
    assert DIGEST in mentions.digests
    assert named_in(batch, {DIGEST, "0" * 63 + "1"}) == {DIGEST}


@given(st.lists(st.tuples(st.integers(0, 200), st.sampled_from([b" ", b"g", b"\xff" * 9]))))
def test_the_digests_are_those_that_a_plain_pattern_finds(runs):
    batch = b"".join((DIGEST.encode() * 4)[size % 7 :][:size] + gap for size, gap in runs)[:-1]
    mentions = Mentions()
    mentions.read(batch)
    assert mentions.digests == set(re.findall("(?=([0-9a-f]{64}))", batch.decode("latin-1")))


def test_a_hex_dump_is_not_kept_but_can_be_asked():
    batch, mentions = b"ab" * 100_000 + DIGEST.encode() + b"cd", Mentions()
    mentions.read(batch)
    assert mentions.crowded and not mentions.digests
    assert named_in(batch, {DIGEST}) == {DIGEST}


@given(surroundings, st.lists(st.sampled_from([b"-spill-", b"-subprocess-", b"-s", b"1"])))
def test_a_temp_name_is_found_among_false_starts(before, false_starts):
    noise, mentions = b"".join(false_starts), Mentions()
    spill = b"dsh-spill-aB3dE9/session-0123456789ab/ba9876543210"
    mentions.read(before + noise + b"dsh-subprocess-1-2-0123456789ab-" + noise + spill)
    assert mentions.temp == {"session-0123456789ab/ba9876543210", "1-2-0123456789ab"}


def test_two_temp_names_can_share_a_hyphen():
    mentions = Mentions()
    mentions.read(b"dsh-subprocess-1-2-0123456789ab-subprocess-3-4-0123456789ab-")
    assert mentions.temp == {"1-2-0123456789ab", "3-4-0123456789ab"}


def test_a_notice_that_the_assistant_only_repeats_makes_no_command_log_its_own():
    told = "[full output: /tmp/dsh-subprocess-aB3dE9/dsh-subprocess-1-{}-0123456789ab-stdout.log]"
    events = reply(told.format(1) + told.format(2)), event("tool/result", text=told.format(3))
    mentions = Mentions()
    mentions.read(b"".join(map(line, (*events, reply(told.format(4))))))
    assert (len(mentions.temp), mentions.command_logs) == (4, {"1-3-0123456789ab"})


def test_temp_output_is_known_by_its_windows_path_too():
    spill = r"C:\\Temp\\dsh-spill-aB3dE9\\session-0123456789ab\\ba9876543210-bash.txt"
    command = r"C:\\Temp\\dsh-subprocess-aB3dE9\\dsh-subprocess-12-3-0123456789ab-stdout.log"
    mentions = Mentions()
    mentions.read(f"{spill} [output truncated; full output: {command}]".encode())
    assert mentions.temp == {"session-0123456789ab/ba9876543210", "12-3-0123456789ab"}
    assert mentions.command_logs == {"12-3-0123456789ab"}
