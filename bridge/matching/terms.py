"""The things that a query can ask for. Each looks in a text that its own `fold` has folded."""

import re
from collections.abc import Iterator
from typing import Protocol

from bridge.contract.errors import BadPattern
from bridge.log.shapes import vector
from bridge.matching.sieve import hashes_of

Span = tuple[int, int]

_LIKE_PART_OF_AN_ID = re.compile(rb"[0-9a-f]{1,7}")
_ID = re.compile(
    rb"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"  # a UUID
    rb"|(?=[a-f]*[0-9])[0-9a-f]{7,}"  # a digest, or a long number
    rb"|(?=[a-z]*[0-9])[0-9a-z]{20,}"  # a token
)
_LONGEST_ID = 64
# A final consonant of Hangul, or the voicing of a kana, which folding has taken off its letter.
_REST_OF_A_LETTER = re.compile(rb"\xe1\x86[\xa8-\xbf]|\xe1\x87|\xe3\x82[\x99\x9a]")


class Term(Protocol):
    hashes: list[int]  # that every text with it has in its sieve

    def spans(self, folded: bytes) -> Iterator[Span]: ...


class Exact:
    def __init__(self, folded: bytes) -> None:
        self.folded, self.hashes = folded, list[int]()

    def spans(self, folded: bytes) -> Iterator[Span]:
        end = 0
        while (start := vector.find(folded, self.folded, end)) >= 0:
            yield start, (end := start + len(self.folded))


class Word(Exact):
    """Anywhere, inside a longer word too, but not in the middle of an id."""

    def __init__(self, folded: bytes) -> None:
        self.folded, self.hashes = folded, hashes_of(folded)
        self._fits_an_id = bool(_LIKE_PART_OF_AN_ID.fullmatch(folded))

    def spans(self, folded: bytes) -> Iterator[Span]:
        found = _whole_letters(folded, super().spans(folded))
        return (n for n in found if not _is_in_an_id(folded, *n)) if self._fits_an_id else found


def _whole_letters(folded: bytes, spans: Iterator[Span]) -> Iterator[Span]:
    return (each for each in spans if not _REST_OF_A_LETTER.match(folded, each[1]))


def _is_in_an_id(folded: bytes, start: int, end: int) -> bool:
    near = _ID.finditer(folded, max(0, start - _LONGEST_ID), end + _LONGEST_ID)
    return any(each.start() < start and end <= each.end() for each in near)


class Phrase:
    """Its words in a row, however many spaces part them."""

    def __init__(self, words: list[bytes]) -> None:
        self.hashes = [each for word in words for each in hashes_of(word)]
        self._longest = max(words, key=len)
        self._pattern = re.compile(b" ++".join(map(re.escape, words)))

    def spans(self, folded: bytes) -> Iterator[Span]:
        if vector.find(folded, self._longest) >= 0:
            yield from _whole_letters(folded, (n.span() for n in self._pattern.finditer(folded)))


class Pattern:
    """RE2 takes time in proportion to the text, whatever the pattern."""

    def __init__(self, pattern: str) -> None:
        import re2

        options = re2.Options()
        options.case_sensitive = options.log_errors = False
        options.never_capture = True
        self.hashes = list[int]()
        try:
            re2.compile(pattern.encode(), options)  # first, so that an error quotes what was typed
            self._pattern = re2.compile(b"(?m)" + pattern.encode(), options)
        except re2.error as error:
            raise BadPattern(reason=error.args[0].decode(errors="replace")[:200]) from None

    def spans(self, folded: bytes) -> Iterator[Span]:
        return (found.span() for found in self._pattern.finditer(folded))
