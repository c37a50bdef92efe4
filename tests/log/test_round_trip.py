"""What is read from a log is written back whole, or the log is refused."""

import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from random import Random
from unittest.mock import patch

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from bridge.log.event import Event
from bridge.log.frames import MAX_LINE, Torn, Unreadable
from bridge.log.header import generation_of
from bridge.log.reader import read_events
from bridge.log.writer import read_back, write_events
from tests.rig.plugin import REPOSITORY
from tests.support.logs import frame, header, line, prompt

PLAIN, PACKED = "session.v4.jsonl", "session.v4.jsonl.zstd"
HEADER = line(header("s"))
EVENTS = [Event(HEADER[:-1]), Event.of(prompt("Hello"))]
FRAMES = [frame(header("s")), frame(prompt("One"), prompt("Two")), frame(prompt("Three"))]
SOUND = b"".join(FRAMES)
LINES = st.lists(st.binary(max_size=200).map(lambda data: data.replace(b"\n", b"") + b"\n"))


def frames_of(data):
    """Each frame's content, by a decoder that shares nothing with the reader."""
    contents = []
    while data:
        parameters = zstandard.get_frame_parameters(data)
        assert parameters.has_checksum
        assert parameters.window_size <= 8 << 20
        decoder = zstandard.ZstdDecompressor().decompressobj()
        contents.append(decoder.decompress(data))
        assert decoder.eof
        data = decoder.unused_data
    return contents


def content_of(path):
    return b"".join(frames_of(path.read_bytes())) if path.suffix == ".zstd" else path.read_bytes()


def copy(source, target, change=iter):
    return read_back(target, write_events(target, change(read_events(str(source)))))


def refusal(action):
    with pytest.raises((Unreadable, Torn)) as caught:
        action()
    return reason_of(caught.value)


def reason_of(error):
    return "torn" if isinstance(error, Torn) else error.reason


@given(LINES, st.lists(st.integers(0, 2000)), st.sampled_from([PLAIN, PACKED]))
def test_any_lines_in_any_frames_come_back_byte_for_byte(lines, cuts, name):
    body, compress = b"".join(lines), zstandard.ZstdCompressor().compress
    edges = [0, *sorted(cuts), None]
    pieces = [HEADER, *(body[start:end] for start, end in pairwise(edges))]
    with tempfile.TemporaryDirectory() as folder, patch("bridge.log.writer.FRAME_BYTES", 128):
        source, target = Path(folder, name), Path(folder, "new", PACKED)
        source.write_bytes(b"".join(map(compress, pieces) if name == PACKED else pieces))
        assert copy(source, target).id == "s"
        first, *others = frames_of(target.read_bytes())
        copy(target, plain := Path(folder, "new", PLAIN))
        assert plain.read_bytes() == HEADER + body
    assert (first, b"".join(others)) == (HEADER, body)
    assert all(each.endswith(b"\n") for each in others)
    assert all(len(each) <= 128 or each.count(b"\n") == 1 for each in others)


def test_a_log_that_is_cut_anywhere_but_between_frames_is_refused(root):
    first, second = len(FRAMES[0]), len(FRAMES[0] + FRAMES[1])
    for size in range(len(SOUND)):
        (log := root / PACKED).write_bytes(SOUND[:size])
        if size in (first, second):
            assert len(list(read_events(str(log)))) == (1 if size == first else 3)
        else:
            reason = refusal(lambda log=log: list(read_events(str(log))))
            assert reason == ("no-header" if size < first else "torn")


def test_a_flipped_bit_is_refused_or_changes_no_line(root):
    rng, log, reasons = Random(1), root / PACKED, set()
    for position in range(len(SOUND)):
        spoilt = bytearray(SOUND)
        spoilt[position] ^= 1 << rng.randrange(8)
        log.write_bytes(spoilt)
        try:
            content = b"".join(event.line + b"\n" for event in read_events(str(log)))
        except (Unreadable, Torn) as error:
            reasons.add(reason_of(error))
        else:
            assert content == b"".join(frames_of(SOUND))
    assert reasons >= {"no-header", "corrupt"}


def wide_frame():
    parameters = zstandard.ZstdCompressionParameters(window_log=27)
    stream = zstandard.ZstdCompressor(compression_params=parameters).compressobj()
    return stream.compress(b"{}\n") + stream.flush()


DAMAGE = {
    "zeros after": (PACKED, SOUND + bytes(4096), "corrupt"),
    "one byte after": (PACKED, SOUND + b"x", "corrupt"),
    "junk between": (PACKED, FRAMES[0] + b"junk" + FRAMES[1], "corrupt"),
    "skippable frame": (PACKED, SOUND + b"\x50\x2a\x4d\x18\x02\0\0\0hi", "corrupt"),
    "half a line in a whole frame": (PACKED, SOUND + zstandard.compress(b'{"type'), "corrupt"),
    "half a plain line": (PLAIN, HEADER + b'{"type', "torn"),
    "no header": (PLAIN, line(prompt("One")), "no-header"),
    "a window beyond ours": (PACKED, SOUND + wide_frame(), "over-limit"),
}


@pytest.mark.parametrize("case", DAMAGE)
def test_bytes_that_are_no_line_are_refused(root, case):
    name, data, reason = DAMAGE[case]
    (root / name).write_bytes(data)
    assert refusal(lambda: copy(root / name, root / "new" / name)) == reason


def test_a_line_beyond_the_limit_is_refused(root):
    (root / PACKED).write_bytes(SOUND + zstandard.compress(bytes(MAX_LINE + (17 << 20)) + b"\n"))
    assert refusal(lambda: copy(root / PACKED, root / "new" / PACKED)) == "over-limit"


@pytest.mark.parametrize("name", [PLAIN, PACKED])
def test_reading_back_notices_what_was_not_written_as_meant(root, name):
    path = root / name

    def reason_for(events, written=None):
        really_written = write_events(path, events)
        return refusal(lambda: read_back(path, written or really_written))

    written = write_events(path, EVENTS)
    assert reason_for(EVENTS[:1], written) == "corrupt"
    assert reason_for([EVENTS[0], Event.of(prompt("Hullo"))], written) == "corrupt"
    assert reason_for([*EVENTS, Event(b"two\nlines")]) == "corrupt"
    assert reason_for(EVENTS[1:]) == reason_for([]) == "no-header"


def test_every_sample_comes_back_byte_for_byte_even_if_each_event_is_spelt_anew(samples, root):
    def respelt(events):
        return (Event.of(event.parse()) for event in events)

    generations = set()
    for log in samples.glob("home/sessions/*/*/session*"):
        generations.add(generation_of(log.name))
        for target, change in ((root / log.name, iter), (root / log.stem, respelt)):
            assert copy(log, target, change).version == generation_of(log.name)
            assert content_of(target) == content_of(log), log
    assert generations == {0, 1, 2, 3, 4}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_a_log_far_larger_than_the_memory_allowed_is_copied(root):
    rng, lines = Random(1), 0
    with (root / PACKED).open("wb") as log:
        log.write(FRAMES[0])
        for _ in range(200):
            log.write(zstandard.compress(line(prompt(rng.randbytes(5000).hex())) * 100))
            lines += 100
    script = """if True:
        import pathlib, resource, sys
        from bridge.log.reader import read_events
        from bridge.log.writer import read_back, write_events
        resource.setrlimit(resource.RLIMIT_DATA, (80 << 20, 80 << 20))
        target = pathlib.Path(sys.argv[2])
        read_back(target, written := write_events(target, read_events(sys.argv[1])))
        print(written.lines)
    """
    command = [sys.executable, "-c", script, root / PACKED, root / "new" / PACKED]
    assert int(subprocess.check_output(command, cwd=REPOSITORY)) == 1 + lines
