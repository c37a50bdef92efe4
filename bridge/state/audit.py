"""The audit trail: who removed or restored what, and when. It holds ids and sizes only."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Literal

import msgspec

from bridge.contract.base import Actor, Model
from bridge.disk import files
from bridge.dsh.layout import Home

MAX_BYTES = 8 << 20


class Deed(Model):
    action: Literal["erase", "bin", "restore", "clean"]
    actor: Actor
    ids: list[str]
    bytes: int
    time: int = msgspec.field(default_factory=files.now_ms)
    version: int = 1


_DECODER = msgspec.json.Decoder(Deed)


def record(home: Home, deeds: Iterable[Deed]) -> None:
    """A trail that cannot be written never holds up the work."""
    with suppress(OSError):
        if files.size_of(home.audit) > MAX_BYTES:
            home.audit.replace(home.audit.with_suffix(".1.jsonl"))
        with files.create(home.audit, "ab") as file:
            file.write(msgspec.json.Encoder().encode_lines(deeds))


def deeds(home: Home) -> Iterator[Deed]:
    """The oldest first."""
    for path in (home.audit.with_suffix(".1.jsonl"), home.audit):
        with suppress(OSError), path.open("rb") as file:
            for line in file:
                with suppress(msgspec.MsgspecError, UnicodeError):
                    yield _DECODER.decode(line)


def erased_ids(home: Home) -> set[str]:
    return {each for deed in deeds(home) if deed.action == "erase" for each in deed.ids}


def restored_since(home: Home, time: int) -> set[str]:
    recent = (deed for deed in deeds(home) if deed.action == "restore" and deed.time >= time)
    return {each for deed in recent for each in deed.ids}
