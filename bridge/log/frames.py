"""The bytes of a log, plain or zstandard, as batches of whole lines in bounded memory."""

import threading
from collections.abc import Generator, Iterator
from itertools import chain
from typing import BinaryIO, Literal, cast

import zstandard

from bridge.log.file import LogFile

MAGIC = b"\x28\xb5\x2f\xfd"
MAX_LINE = 32 << 20
MAX_EXPANSION = 500  # real logs expand 4 to 20 times
FREE_EXPANSION = 512 << 20

_CHUNK = 1 << 18
_OVERLAP = 4096  # more than any name that is looked for, with what stands before it
_FEED = 512  # four bytes can decode to 128 KiB, so one feed gives at most 16 MiB
_MAX_WINDOW = 32 << 20  # DSH's is 2 MiB

Damage = Literal["no-header", "one-frame", "corrupt", "over-limit"]


class Unreadable(Exception):
    def __init__(self, reason: Damage) -> None:
        self.reason = reason


class Torn(Exception):
    """The log ends in half an append. That is no damage: DSH mends it when it next opens it."""


class LongLine(bytes):
    """The first piece of a line that is too long to hold. No piece of it ends in a newline."""


def batches(file: LogFile, *, compressed: bool, salvage: bool = False) -> Iterator[bytes]:
    """Whole lines from the file's position on. The last batch can end in a torn line, and a
    `LongLine` comes in pieces that overlap.

    A torn last frame is no error. Other damage raises `Unreadable`, unless `salvage` is set:
    that is slower, and carries on at the next frame.
    """
    if not compressed:
        return _batched(file, _plain(file))
    return _batched(file, _salvaged(file) if salvage else _decompressed(file))


def exact_batches(file: LogFile, *, compressed: bool) -> Iterator[bytes]:
    """Like `batches`, but a byte that is not part of a whole line raises, maybe as `Torn`."""
    for batch in _batched(file, _whole_frames(file) if compressed else _plain(file)):
        if isinstance(batch, LongLine):
            raise Unreadable("over-limit")
        if not batch.endswith(b"\n"):
            raise Unreadable("corrupt") if compressed else Torn()
        yield batch


def _batched(file: LogFile, chunks: Iterator[bytes]) -> Iterator[bytes]:
    chunks = _limited(chunks, FREE_EXPANSION + MAX_EXPANSION * file.info.st_size)
    pending: list[bytes] = []
    pending_size = 0
    for chunk in chunks:
        if pending_size > MAX_LINE:
            chunk = yield from _in_pieces(pending, chain([chunk], chunks))
            pending, pending_size = [], 0
        if end := chunk.rfind(b"\n") + 1:
            batch = b"".join([*pending, memoryview(chunk)[:end]])
            pending, pending_size = [], 0  # first, or a long line would be held twice
            yield batch
        pending.append(chunk[end:])
        pending_size += len(chunk) - end
    if pending_size:
        yield b"".join(pending)


def _in_pieces(start: list[bytes], chunks: Iterator[bytes]) -> Generator[bytes, None, bytes]:
    """Up to the end of the line. Returns what follows it in the same chunk."""
    piece = b""
    while len(piece) < _OVERLAP:  # enough to tell the event's type by
        piece += start.pop(0)
    piece = LongLine(piece)
    for chunk in chain(start, chunks):
        yield piece
        within, newline, after = chunk.partition(b"\n")
        piece = piece[-_OVERLAP:] + within
        if newline:
            yield piece
            return after
    yield piece
    return b""


def _limited(chunks: Iterator[bytes], allowance: int) -> Iterator[bytes]:
    for chunk in chunks:
        if (allowance := allowance - len(chunk)) < 0:
            raise Unreadable("over-limit")
        yield chunk


def first_frame(file: LogFile, limit: int) -> tuple[bytes, bool]:
    """The start of the first frame, up to about `limit`, and whether that is all of it."""
    frame, content = _PER_THREAD.decompressor.decompressobj(), b""
    try:
        while not frame.eof and len(content) <= limit and (data := file.read(_FEED)):
            content += frame.decompress(data)
            if file.tell() > limit:
                break
    except zstandard.ZstdError:
        return b"", False
    return content, frame.eof


def _decompressor() -> zstandard.ZstdDecompressor:
    return zstandard.ZstdDecompressor(max_window_size=_MAX_WINDOW)


class _PerThread(threading.local):
    """Making a decompressor takes as long as reading a header."""

    def __init__(self) -> None:
        self.decompressor = _decompressor()


_PER_THREAD = _PerThread()


def _plain(file: LogFile) -> Iterator[bytes]:
    return iter(lambda: file.read(_CHUNK), b"")


def _whole_frames(file: LogFile) -> Iterator[bytes]:
    """Slower than `_decompressed`, which does not notice a torn frame or a skippable one."""
    decompressor = _decompressor()
    while data := file.read(_FEED):
        if not MAGIC.startswith(data[: len(MAGIC)]):
            raise Unreadable("corrupt")
        frame = decompressor.decompressobj()
        try:
            yield frame.decompress(data)
            while not frame.eof and (data := file.read(_FEED)):
                yield frame.decompress(data)
        except zstandard.ZstdError as error:
            is_our_limit = "too much memory" in str(error)  # DSH takes a larger window
            raise Unreadable("over-limit" if is_our_limit else "corrupt") from None
        if not frame.eof:
            raise Torn
        file.seek(file.tell() - len(frame.unused_data))


def _decompressed(file: LogFile) -> Iterator[bytes]:
    reader = _decompressor().stream_reader(
        cast(BinaryIO, file), read_size=_CHUNK, read_across_frames=True, closefd=False
    )
    try:
        while chunk := reader.read(_CHUNK):
            yield chunk
    except zstandard.ZstdError:
        raise Unreadable("corrupt") from None


def _salvaged(file: LogFile) -> Iterator[bytes]:
    decompressor = _decompressor()
    while (start := next_frame(file)) is not None:
        frame = decompressor.decompressobj()
        try:
            while not frame.eof and (data := file.read(_FEED)):
                yield frame.decompress(data)
        except zstandard.ZstdError:
            pass
        if frame.eof:
            file.seek(file.tell() - len(frame.unused_data))
        else:
            yield b"\n"
            file.seek(start + 1)


def next_frame(file: LogFile) -> int | None:
    while len(data := file.read(4096)) >= len(MAGIC):
        if (found := data.find(MAGIC)) >= 0:
            return file.seek(file.tell() + found - len(data))
        file.seek(file.tell() + 1 - len(MAGIC))
    return None
