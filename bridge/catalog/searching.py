"""Search logs: prompts and answers in the index, and the rest in the sections that may match.

The second can take seconds. So a search works for a moment each time that it is asked, and keeps
what it has learnt. Nothing runs between two requests, so a new query leaves no old one running.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from bridge.catalog.index import Index
from bridge.catalog.passages import Passage, searched
from bridge.catalog.reading import Facts
from bridge.catalog.sifting import Sifted, sift
from bridge.contract.browsing import Match
from bridge.contract.reading import TextKind
from bridge.dsh.folders import Log
from bridge.log.file import LogFile
from bridge.log.parts import words_of
from bridge.log.sections import parts_of
from bridge.matching.query import SAID, Query

MOMENT_SECONDS = 0.15


class Subject(NamedTuple):
    """A session to look through, with the terms that its title and its other labels hold."""

    log: Log | None
    in_title: int = 0
    in_labels: int = 0


@dataclass(slots=True)
class Finding:
    """What is known so far of one subject."""

    subject: Subject
    facts: Facts | None
    in_prompts: int = 0
    in_answers: int = 0
    elsewhere: int = 0
    together: int = 0  # the most terms in one message, which is `message`
    message: tuple[TextKind, int] | None = None
    match: Match | None = None  # from the log itself
    work: Iterator[None] | None = None
    lost_its_log: bool = False

    @property
    def held(self) -> int:
        labels = self.subject.in_title | self.subject.in_labels
        return labels | self.in_prompts | self.in_answers | self.elsewhere

    def holds_for(self, subject: Subject, facts: Facts | None) -> bool:
        """A log that went to the bin under a search comes back with the same facts."""
        is_back = self.lost_its_log and subject.log and os.path.exists(subject.log.path)
        return self.subject == subject and self.facts is facts and not is_back

    def rank(self, query: Query) -> tuple[int, ...]:
        """The least is the best. Those from the log itself tie, so they stay as they came."""
        title, prompts = self.subject.in_title, self.subject.in_title | self.in_prompts
        if self.elsewhere:
            return (3,)
        tier = 0 if title == query.all else 1 if prompts == query.all else 2
        return tier, -max(self.together, title.bit_count()), -title.bit_count(), not self.message


class Found(NamedTuple):
    hits: dict[str, Finding]
    unsearched: int


class Search:
    """One query. It blocks."""

    def __init__(self, index: Index, query: Query) -> None:
        self._index, self.query = index, query
        self._findings: dict[str, Finding] = {}
        self._lock = threading.Lock()

    def carry_on(self, subjects: dict[str, Subject]) -> Found:
        """They are looked through in this order. Any key will do that names one session."""
        with self._lock:
            deadline = time.monotonic() + MOMENT_SECONDS
            self._start(subjects)
            findings = {key: self._findings[key] for key in subjects}
            for finding in findings.values():
                if finding.work and not _advance(finding, deadline):
                    break
            hits = {key: each for key, each in findings.items() if each.held == self.query.all}
            return Found(
                hits, sum(n.work is not None and key not in hits for key, n in findings.items())
            )

    def match_of(self, finding: Finding) -> Match | None:
        if finding.match or not (finding.message and finding.subject.log):
            return finding.match
        kind, number = finding.message
        with suppress(OSError):
            for message in self._index.messages(finding.subject.log.path, number, 1):
                return self.query.match_in(
                    searched(message, self.query), kind, message.time, number
                )
        return None

    def _start(self, subjects: dict[str, Subject]) -> None:
        """On those that are new to this search, or have changed."""
        fresh = dict[str, Finding]()
        for key, subject in subjects.items():
            facts = self._index.facts.get(subject.log.path) if subject.log else None
            known = self._findings.get(key)
            if not known or not known.holds_for(subject, facts):
                fresh[key] = Finding(subject, facts)
        indexed = [(each.subject.log, each) for each in fresh.values() if each.subject.log]
        if kinds := [kind for kind in SAID if kind in self.query.kinds]:
            by_path = {log.path: finding for log, finding in indexed}
            for path, passage in self._index.passages(by_path):
                for kind in kinds:
                    self._take_passage(by_path[path], passage, kind)
        if self.query.reaches_logs:
            self._plan_work([(log, n) for log, n in indexed if n.facts and n.facts.is_searchable])
        self._findings |= fresh

    def _plan_work(self, findings: list[tuple[Log, Finding]]) -> None:
        left = [(log, each) for log, each in findings if each.held != self.query.all]
        sifted = sift(self._index, self.query, [log for log, _ in left])
        for log, finding in left:
            if sifted[log.path].may_hold(self.query.all & ~finding.held):
                finding.work = self._look_in_log(finding, log.path, sifted[log.path])

    def _take_passage(self, finding: Finding, passage: Passage, kind: TextKind) -> None:
        def is_better(count: int) -> bool:
            had_prompt = finding.message is not None and finding.message[0] == "prompts"
            return (count, kind == "prompts") > (finding.together, had_prompt)

        def can_add(mask: int) -> bool:
            known = finding.in_prompts | (finding.in_answers if kind == "answers" else 0)
            return bool(mask & ~known) or (mask > 0 and is_better(mask.bit_count()))

        if can_add(self.query.all) and can_add(most := self.query.may_be_in(passage.folded(kind))):
            for number, mask in passage.holding(self.query, kind):
                if kind == "prompts":
                    finding.in_prompts |= mask
                else:
                    finding.in_answers |= mask
                if is_better(mask.bit_count()):
                    finding.together, finding.message = mask.bit_count(), (kind, number)
                if not can_add(most):
                    return

    def _look_in_log(self, finding: Finding, path: str, sifted: Sifted) -> Iterator[None]:
        """It pauses after each section, and starts with the term that the fewest may hold."""
        query, owner, most = self.query, finding.facts.owner if finding.facts else None, 0
        file = LogFile(path, piece=1 << 18)
        sections = dict(sifted.sections(file, query))
        terms = [1 << n for n in range(len(query.terms))]
        for term in sorted(terms, key=lambda n: sum(bool(n & mask) for mask in sections.values())):
            for section in [each for each, mask in sections.items() if mask & term]:
                if finding.held & term:
                    break
                del sections[section]
                for part in parts_of(file, section, owner):
                    if part.kind in query.kinds and part.kind not in SAID:
                        mask = query.held_by(text := words_of(part))
                        if mask & ~finding.held and mask.bit_count() > most:
                            most = mask.bit_count()
                            finding.match = query.match_in(text, part.kind, part.time)
                        finding.elsewhere |= mask & ~finding.held
                        if finding.held == query.all:
                            return
                yield
            if not finding.held & term:
                return


def _advance(finding: Finding, deadline: float) -> bool:
    """Whether there is time left."""
    try:
        for _ in finding.work or ():
            if time.monotonic() > deadline:
                return False
    except FileNotFoundError:
        finding.lost_its_log = True
    except OSError:
        finding.facts = None  # so that the next request starts on it anew
        raise
    finding.work = None
    return time.monotonic() <= deadline
