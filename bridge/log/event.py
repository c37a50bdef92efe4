"""One line of a log, the header included. It keeps its bytes unless somebody changes it."""

import json
import math
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NoReturn

Json = dict[str, Any]

_MAX_EXACT = 2**53
_INDEX = re.compile(r"0|[1-9][0-9]{0,9}")
_MAX_INDEX = 2**32 - 2


@dataclass(frozen=True, slots=True)
class Event:
    line: bytes  # without its newline

    @classmethod
    def of(cls, value: Json) -> "Event":
        """The line that `JSON.stringify` would write."""
        # Halves of an emoji that now stand together become one. A lone half becomes an escape.
        units = _stringify(value).encode("utf-16-le", "surrogatepass")
        return cls(units.decode("utf-16-le", "surrogatepass").encode(errors="backslashreplace"))

    def parse(self) -> Json | None:
        """A copy to read or to change. None if the line is not a JSON object in UTF-8."""
        try:
            value = _DECODER.decode(self.line.decode())
        except (ValueError, RecursionError):
            return None
        return value if isinstance(value, dict) else None

    def changed_to(self, value: Json) -> "Event":
        """This very event, however it is spelt, if the value is the one that it has."""
        new, old = Event.of(value), self.parse()
        return self if old is not None and Event.of(old) == new else new


def _integer(digits: str) -> int | float:
    """JavaScript has only doubles."""
    rounded = float(digits)
    return int(digits) if abs(rounded) < _MAX_EXACT else rounded


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


# Not msgspec, which refuses half an emoji.
_DECODER = json.JSONDecoder(parse_int=_integer, parse_constant=_refuse)
_ENCODER = json.JSONEncoder(ensure_ascii=False)


def _stringify(value: object) -> str:
    if isinstance(value, dict):
        keys = sorted(value, key=_rank)
        return "{" + ",".join([f"{_stringify(key)}:{_stringify(value[key])}" for key in keys]) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(_stringify, value)) + "]"
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _number(float(value))
    return _ENCODER.encode(value)


def _rank(key: str) -> int:
    """JavaScript puts the keys that could index an array first, in rising order."""
    return min(int(key), _MAX_INDEX + 1) if _INDEX.fullmatch(key) else _MAX_INDEX + 1


def _number(value: float) -> str:
    """Both languages choose the same digits, but not the same notation."""
    if not math.isfinite(value):
        return "null"
    if value.is_integer() and abs(value) < _MAX_EXACT:
        return str(int(value))
    notation = "f" if 1e-6 <= abs(value) < 1e21 else "e"
    return format(Decimal(repr(value).removesuffix(".0")), notation)
