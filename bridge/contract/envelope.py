"""The wrapping of every answer."""

import msgspec

from bridge.contract.base import Notice
from bridge.contract.errors import Problem


class Sealed(msgspec.Struct):
    """An answer whose value is not decoded yet."""

    ok: bool
    value: msgspec.Raw = msgspec.Raw(b"null")
    error: Notice | None = None


def encode_value(value: object) -> bytes:
    return msgspec.json.encode({"ok": True, "value": value})


def encode_error(error: Notice) -> bytes:
    return msgspec.json.encode({"ok": False, "error": error})


class Relayed(Problem):
    """A refusal that is worded already, as those of the service are."""

    def __init__(self, notice: Notice) -> None:
        Exception.__init__(self, notice.message)
        self._notice = notice

    @property
    def notice(self) -> Notice:
        return self._notice
