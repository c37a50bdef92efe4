"""What a log refers to outside itself: attachments by digest, and temp output by name."""

import re
from collections.abc import Iterator

import msgspec

from bridge.log.shapes import ASSISTANT, vector

MAX_MENTIONS = 20_000
MAX_HEX_RUN = 1024

_DIGEST = 64
_IS_HEX = bytes(byte in b"0123456789abcdef" for byte in range(256))
_ATTACHED = b'"attachmentId":"sha256:'
_IMAGE_TYPE = re.compile(rb'[^{}]{0,200}?"mediaType":"image/(\w+)"')
_TEMP_STARTS = (b"-spill-", b"-subprocess-")
_TEMP = re.compile(
    rb"-spill-\w{6}[/\\]+(session-[0-9a-f]{12})[/\\]+([0-9a-f]{12})"
    rb"|-subprocess-(\d{1,12}-\d{1,12}-[0-9a-f]{12})(?=-)"
)
_NOTICE = re.compile(rb'full output: [^\]"\n]*\Z')


class Mentions(msgspec.Struct, array_like=True):
    """`crowded` says that there was too much to keep, so that the log itself must be asked."""

    digests: set[str] = set()
    attached: set[str] = set()
    temp: set[str] = set()
    command_logs: set[str] = set()
    crowded: bool = False
    images: dict[str, str] = {}  # the type that each attached image is said to have

    def among(self, names: set[str]) -> set[str]:
        return names & self.digests | names & self.temp

    def read(self, batch: bytes) -> None:
        for start, end in _hex_runs(batch):
            run = batch[start:end].decode()
            if batch.endswith(_ATTACHED, 0, start):
                self.attached.add(digest := run[:_DIGEST])
                if declared := _IMAGE_TYPE.match(batch, end):
                    self.images[digest] = declared[1].decode()
            if len(run) > MAX_HEX_RUN or len(self.digests) > MAX_MENTIONS:
                self.crowded = True
            else:
                self.digests.update(_windows(run))
        line = seen = 0
        for found in _temp_names(batch):
            if len(self.temp) > MAX_MENTIONS:
                self.crowded = True
                break
            self.temp.add(name := _temp_name(found))
            # Only DSH's own truncation notice says that a command log is this session's.
            if found[3] and _NOTICE.search(batch, max(0, found.start() - 2048), found.start()):
                line, seen = batch.rfind(b"\n", seen, found.start()) + 1 or line, found.start()
                if not batch.startswith(ASSISTANT, line):
                    self.command_logs.add(name)


def named_in(batch: bytes, wanted: set[str]) -> set[str]:
    """Those of the wanted digests and temp names that occur, with no limit on the batch."""
    found = wanted.intersection(map(_temp_name, _temp_names(batch)))
    for start, end in _hex_runs(batch):
        text = batch[start:end].decode()
        if len(text) > MAX_HEX_RUN and len(wanted) < 100:
            found.update(name for name in wanted if name in text)
        else:
            found.update(wanted.intersection(_windows(text)))
    return found


def _hex_runs(batch: bytes) -> Iterator[tuple[int, int]]:
    """Any 64 hex bytes in a row show as 8 in a row among every 8th byte, which is less to read."""
    for first, last in _runs_in(batch[::8], _DIGEST // 8):
        offset = max(0, first * 8 - 7)
        for start, end in _runs_in(batch[offset : last * 8], _DIGEST):
            yield offset + start, offset + end


def _runs_in(data: bytes, length: int) -> Iterator[tuple[int, int]]:
    """Where each run of at least so many hex digits starts and ends."""
    mask, end = vector.translate(data + b" ", _IS_HEX), 0
    while (start := vector.find(mask, b"\1" * length, end)) >= 0:
        yield start, (end := mask.index(0, start))


def _temp_names(batch: bytes) -> Iterator[re.Match[bytes]]:
    """A vector search for how they start is ten times as quick as the pattern's own."""
    if vector is bytes:
        yield from _TEMP.finditer(batch)  # which is quicker than `bytes.find`
        return
    for beginning in _TEMP_STARTS:
        start = -1
        while (start := vector.find(batch, beginning, start + 1)) >= 0:
            if found := _TEMP.match(batch, start):
                yield found


def _windows(run: str) -> Iterator[str]:
    """A digest can sit inside a longer run, as after the `%2f` of a URL."""
    return (run[start : start + _DIGEST] for start in range(len(run) - _DIGEST + 1))


def _temp_name(found: re.Match[bytes]) -> str:
    return (found[3] or found[1] + b"/" + found[2]).decode()
