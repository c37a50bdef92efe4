import re

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from bridge.log import frames
from bridge.log.file import LogFile
from bridge.log.frames import MAGIC, Unreadable, batches
from bridge.log.header import read_header
from tests.support.logs import frame, header, line, prompt

EVENTS = [header("s"), *(prompt(f"message {n} " * 20) for n in range(30))]
FRAMES = [frame(each) for each in EVENTS]
LINES = [line(each) for each in EVENTS]


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("frames") / "session.v4.jsonl.zstd"


def read(log, data, **options):
    log.write_bytes(data)
    return b"".join(batches(LogFile(str(log), piece=999), compressed=True, **options))


@given(st.integers(0, sum(map(len, FRAMES))), st.booleans())
def test_a_torn_tail_gives_every_whole_frame(log, size, salvage):
    whole = sum(len(b"".join(FRAMES[: n + 1])) <= size for n in range(len(FRAMES)))
    text = read(log, b"".join(FRAMES)[:size], salvage=salvage)
    assert text.startswith(b"".join(LINES[:whole]))


@given(st.integers(1, len(FRAMES) - 2), st.binary(min_size=1, max_size=40), st.integers(0, 40))
def test_salvage_reads_the_frames_on_both_sides_of_damage(log, number, junk, at):
    damaged = list(FRAMES)
    damaged[number] = FRAMES[number][:at] + junk + FRAMES[number][at + 7 :]
    found = read(log, b"".join(damaged), salvage=True).splitlines(keepends=True)
    assert set(found) >= set(LINES) - {LINES[number]}


@given(st.lists(st.sampled_from([MAGIC, *FRAMES[:3]]) | st.binary(max_size=30), max_size=12))
def test_any_bytes_decode_or_are_called_unreadable(log, parts):
    data = b"".join(parts)
    salvaged = read(log, data, salvage=True)
    assert read_header(LogFile(str(log)))[1] in (None, "no-header", "one-frame")
    try:
        text = read(log, data)
    except Unreadable as damage:
        assert damage.reason == "corrupt"
    else:
        assert set(text.splitlines()[:-1]) <= set(salvaged.splitlines())


def test_the_magic_number_inside_a_frame_is_not_a_frame(log):
    text = b"".join(MAGIC + bytes([n]) for n in range(11, 200)) + b"\n"
    data = zstandard.ZstdCompressor(level=-50).compress(text) * 2
    assert read(log, data) == read(log, data, salvage=True) == text * 2


def test_a_zeroed_tail_is_damage(log):
    with pytest.raises(Unreadable):
        read(log, b"".join(FRAMES) + bytes(100))


def test_many_frames_are_all_read_in_small_batches(log):
    log.write_bytes(FRAMES[1] * 115_000)
    sizes = [len(batch) for batch in batches(LogFile(str(log)), compressed=True)]
    assert sum(sizes) == 115_000 * len(LINES[1])
    assert max(sizes) < 1 << 20


def test_a_line_at_the_limit_is_read_whole_and_a_longer_one_in_pieces(log):
    fits = b"x" * (frames.MAX_LINE - 1) + b"\n"
    assert read(log, zstandard.compress(fits)) == fits
    marks = [b"<%064d>" % n for n in range(2 * frames.MAX_LINE // 66)]
    log.write_bytes(zstandard.compress(b"before\n" + b"".join(marks) + b"\nafter\n"))
    first, *pieces, last = batches(LogFile(str(log)), compressed=True)
    assert (first, last, type(pieces[0])) == (b"before\n", b"after\n", frames.LongLine)
    assert {mark for piece in pieces for mark in re.findall(rb"<\d+>", piece)} == set(marks)
    assert not any(b"\n" in piece or len(piece) > 1 << 20 for piece in pieces)


@pytest.mark.parametrize(
    ("data", "damage"),
    [
        (b"".join(FRAMES), None),
        (b"".join(FRAMES[1:]), "no-header"),
        (frame(*EVENTS), "one-frame"),
        (bytes(500), "no-header"),
        (b"", "no-header"),
        (FRAMES[0][:-2], "no-header"),
    ],
    ids=["whole", "first frame dropped", "one frame", "zeros", "empty", "torn header"],
)
def test_headers(log, data, damage):
    log.write_bytes(data)
    found, reason = read_header(LogFile(str(log)))
    assert reason == damage
    assert (found and found.id) == (None if damage == "no-header" else "s")
