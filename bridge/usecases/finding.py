"""Which sessions hold a query, in their places or in the bin."""

import math
import time

from bridge.bin.contents import logs_of
from bridge.bin.entry import Entry, Member
from bridge.catalog.catalog import Catalog
from bridge.catalog.searching import Found, Search, Subject
from bridge.dsh.folders import Log
from bridge.matching.query import Query


async def find(
    catalog: Catalog, search: Search, subjects: dict[str, Subject], patience: float = 0
) -> Found:
    """As far as it gets in so many seconds, or in one moment. It takes them in their order."""
    if search.query.reaches_logs and (patience == math.inf or catalog.looks_once):
        await catalog.sieve()
    deadline = time.monotonic() + patience
    while True:
        found = await catalog.query(lambda: search.carry_on(subjects))
        if not found.unsearched or time.monotonic() >= deadline:
            return found


def subject_of(
    query: Query, log: Log | None, session_id: str, title: str | None, *labels: str | None
) -> Subject:
    if not query.in_labels:
        return Subject(log)
    if query.mode == "literal":
        return Subject(log, query.held_by("\0".join(filter(None, (session_id, title, *labels)))))
    in_title = query.naming(session_id) | (query.held_by(title) if title else 0)
    return Subject(
        log, in_title, query.held_by("\n".join(filter(None, labels))) if any(labels) else 0
    )


def key_of(entry: Entry, member: Member) -> str:
    return f"{entry.id}/{member.id}"


def title_of(entry: Entry, member: Member) -> str | None:
    return entry.manifest.title if member is entry.members[0] else member.title


def subjects_in_bin(catalog: Catalog, query: Query, entries: list[Entry]) -> dict[str, Subject]:
    """It blocks. A literal query looks only at the session that was chosen for each entry."""
    subjects = {}
    for entry in entries:
        head = entry.members[0]
        workspace = head.workspace.title if head.workspace else None
        for member in [head] if query.mode == "literal" else entry.members:
            log = next(iter(logs_of(entry, member)), None)
            labels = workspace, entry.manifest.first_prompt if member is head else None
            subject = subject_of(query, log, member.id, title_of(entry, member), *labels)
            subjects[key_of(entry, member)] = subject
    if not catalog.index.is_busy_for_long:
        catalog.index.read([each.log for each in subjects.values() if each.log])
    return subjects
