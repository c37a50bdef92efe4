"""The wrapping of every answer."""

import msgspec

from bridge.contract.base import Notice


class Sealed(msgspec.Struct):
    """An answer whose value is not decoded yet."""

    ok: bool
    value: msgspec.Raw = msgspec.Raw(b"null")
    error: Notice | None = None


def encode_value(value: object) -> bytes:
    return msgspec.json.encode({"ok": True, "value": value})


def encode_error(error: Notice) -> bytes:
    return msgspec.json.encode({"ok": False, "error": error})
