"""The form in which text is compared: as it reads, however it was typed."""

import re
import string
import unicodedata
from collections.abc import Callable
from itertools import groupby

Fold = Callable[[str], bytes]

_MARKUP = b"*`"
_SPACES = b"\t\n\v\f\r"
_PLAIN = bytes.maketrans(
    string.ascii_uppercase.encode() + _SPACES, string.ascii_lowercase.encode() + b" " * len(_SPACES)
)
_LOOKALIKES = {
    odd.encode(): plain.encode()
    for odds, plain in {"‘’": "'", "“”": '"', "\u2028\u2029": " ", "\u200b\u200e\u200f": ""}.items()
    for odd in odds
}
_LOOKALIKE = re.compile(b"|".join(_LOOKALIKES))


def as_read(text: str) -> bytes:
    """Without letter case, width, Unicode form, kinds of space, or Markdown's `*` and backtick.

    Each character is folded by itself, so a part of a text folds to a part of its folded form.
    """
    if text.isascii():
        return text.encode().translate(_PLAIN, _MARKUP)
    data = caseless(unicodedata.normalize("NFKD", text))
    return _LOOKALIKE.sub(lambda found: _LOOKALIKES[found[0]], data).translate(_PLAIN, _MARKUP)


def surely_read(text: str) -> bytes:
    """A piece of `as_read` of whatever holds the text. Marks on one letter can change places."""
    runs = groupby(unicodedata.normalize("NFKD", text), unicodedata.combining)
    return max((as_read("".join(run)) for mark, run in runs if not mark), key=len, default=b"")


def caseless(text: str) -> bytes:
    return text.casefold().encode(errors="replace")


def span_in(text: str, fold: Fold, start: int, end: int) -> tuple[int, int]:
    """The characters that these bytes of `fold(text)` came from."""
    return _origin(text, fold, start), min(_origin(text, fold, max(start, end - 1)) + 1, len(text))


def _origin(text: str, fold: Fold, offset: int) -> int:
    index = 0
    for step in (4096, 64, 1):
        while index < len(text) and (size := len(fold(text[index : index + step]))) <= offset:
            index, offset = index + step, offset - size
    return index
