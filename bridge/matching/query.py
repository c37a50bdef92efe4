"""A query, as terms that must all be found. A set of its terms is a mask with a bit for each."""

import re
from itertools import islice

from bridge.contract.browsing import Match
from bridge.contract.errors import TooLarge
from bridge.contract.reading import Mode, TextKind
from bridge.matching.folding import Fold, as_read, caseless, span_in, surely_read
from bridge.matching.sieve import may_hold
from bridge.matching.terms import Exact, Pattern, Phrase, Span, Term, Word

MAX_TERMS = 100
SAID: tuple[TextKind, ...] = ("prompts", "answers")
EVERY_KIND: tuple[TextKind, ...] = (*SAID, "thinking", "tools", "output")

_QUOTED_OR_WORD = re.compile(rb'"([^"]*)"?|([^" ]+)')
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")  # or a byte of an argument that is no UTF-8
_BEFORE, _AFTER = 30, 90
_PART_OF_A_WORD = re.compile(r"^[A-Za-z]{1,12} ")
_MOST_MARKS = 50
_ID_PREFIX, _SHORTEST_PREFIX, _SHORTEST_PIECE = b"session-", 4, 8


class Query:
    """False if it is blank."""

    def __init__(self, text: str, mode: Mode, kinds: list[TextKind] | None = None) -> None:
        text = _HALF_A_CHARACTER.sub("\ufffd", text.replace("\0", ""))
        if mode != "regex" or text.isspace():  # a space at the end of a pattern is part of it
            text = text.strip()
        self.mode, self.in_labels = mode, kinds is None
        self.kinds = tuple(kinds or (SAID if mode == "literal" else EVERY_KIND))
        self.reaches_logs = not set(SAID).issuperset(self.kinds)  # the index has only those
        self.key = text, mode, self.kinds, self.in_labels
        self.fold: Fold = as_read
        self.terms: list[Term] = _words(text) if mode == "words" else []
        if text and mode == "regex":
            self.fold, self.terms = str.encode, [Pattern(text)]
        elif text and not self.terms:  # or it is all markup
            self.fold, self.terms = caseless, [Exact(caseless(text))]
        self.all = (1 << len(self.terms)) - 1
        self._whole = Exact(as_read(text))
        self._sure = b"" if mode == "regex" else surely_read(text)

    def __bool__(self) -> bool:
        return bool(self.terms)

    def held_by(self, text: str) -> int:
        return self.held_by_folded(self.fold(text))

    def held_by_folded(self, folded: bytes) -> int:
        return sum(1 << n for n, term in enumerate(self.terms) if any(term.spans(folded)))

    def may_be_in(self, read: bytes) -> int:
        """Given a text `as_read`. For a query that folds in the same way, that is `held_by`."""
        return self.held_by_folded(read) if self.fold is as_read else int(self._sure in read)

    def passing(self, sieve: bytes) -> int:
        return sum(1 << n for n, term in enumerate(self.terms) if may_hold(sieve, term.hashes))

    def naming(self, session_id: str) -> int:
        """The words that are this id, its start, or a long piece of it."""
        whole = caseless(session_id)
        own = whole.removeprefix(_ID_PREFIX)

        def names(word: bytes) -> bool:
            piece = word.removeprefix(_ID_PREFIX)
            starts = len(piece) >= _SHORTEST_PREFIX and own.startswith(piece)
            return word == whole or starts or (len(piece) >= _SHORTEST_PIECE and piece in own)

        words = ((n, term) for n, term in enumerate(self.terms) if isinstance(term, Word))
        return sum(1 << n for n, term in words if names(term.folded))

    def marks_in(self, text: str) -> list[str]:
        """Each way in which the text spells a match, for a page to highlight."""
        folded, marks = self.fold(text), dict[str, None]()
        for term in self.terms:
            spellings = {folded[n[0] : n[1]]: n for n in islice(term.spans(folded), _MOST_MARKS)}
            for span in (*islice(term.spans(folded), 5), *spellings.values()):
                start, end = span_in(text, self.fold, *span)
                marks[text[start:end]] = None
        return [mark for mark in marks if mark.strip()]

    def match_in(
        self, text: str, kind: TextKind, time: int, number: int | None = None
    ) -> Match | None:
        """Around the whole query if the text has that, and else around its longest term."""
        folded = self.fold(text)
        firsts = [span for term in self.terms for span in islice(term.spans(folded), 1)]
        if not firsts:
            return None
        if self.fold is as_read and len(firsts) > 1:
            firsts += islice(self._whole.spans(folded), 1)
        longest: Span = max(firsts, key=lambda span: span[1] - span[0])
        start, end = span_in(text, self.fold, *longest)
        end = min(end, start + _AFTER) if self.mode == "regex" else end
        # Counted in bytes, so that wide letters do not push the match out of a narrow row.
        before = text[max(0, start - _BEFORE) : start].encode()[-_BEFORE:].decode(errors="ignore")
        if len(before) < start:
            before = "…" + _PART_OF_A_WORD.sub("", before)
        after = text[end : end + _AFTER] + ("…" if end + _AFTER < len(text) else "")
        before, found, after = (n.replace("\n", " ") for n in (before, text[start:end], after))
        return Match(number, before, found, after, kind, time)


def _words(text: str) -> list[Term]:
    found = _QUOTED_OR_WORD.findall(as_read(text))
    runs = dict.fromkeys(tuple((quoted or word).split()) for quoted, word in found)
    if len(runs) > MAX_TERMS:
        raise TooLarge(limit=f"{MAX_TERMS} words in a query, outside quotes")
    return [Word(run[0]) if len(run) == 1 else Phrase(list(run)) for run in runs if run]
