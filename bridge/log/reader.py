"""Every line of a log, or a refusal: unlike a search, a rewrite may pass over nothing."""

import io
from collections.abc import Iterator

from bridge.log.event import Event
from bridge.log.file import LogFile
from bridge.log.frames import Unreadable, exact_batches
from bridge.log.header import is_compressed, read_header


def read_events(path: str) -> Iterator[Event]:
    """The header, then the events, of any generation. A line that is not JSON is one of them.

    It raises `Unreadable` or `Torn` on reaching bytes that are no whole line. A frame's checksum
    comes after its lines, so trust what was read only once the end is reached.
    """
    file = LogFile(path)
    if read_header(file)[0] is None:
        raise Unreadable("no-header")
    file.seek(0)
    for batch in exact_batches(file, compressed=is_compressed(path)):
        for line in io.BytesIO(batch):
            yield Event(line[:-1])
