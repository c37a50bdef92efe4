"""Write a change down before any of it is done, and commit it by one rename."""

import os
from contextlib import suppress

from msgspec.structs import replace

from bridge.bin.entry import MANIFEST, Entry, Manifest, Member
from bridge.contract.base import Actor
from bridge.disk import files
from bridge.dsh.layout import Home
from bridge.dsh.registry import back_up_registry
from bridge.engine.plan import Item


def manifest_of(item: Item, actor: Actor, keep_attachments: bool = False) -> Manifest:
    members = [
        Member(
            *(each.id, each.cwd, each.created_at, each.bytes, each.owner, each.is_side),
            reminders=each.reminders,
            uploads=each.unsent_uploads,
        )
        for each in item.sessions
    ]
    return Manifest(
        deleted_at=files.now_ms(),
        deleted_by=actor,
        keep_attachments=keep_attachments,
        members=members,
        takes_entries=[entry.id for entry in item.entries],
    )


def begin(home: Home, journals: list[Entry]) -> None:
    """All or none. A batch shares one sync."""
    try:
        back_up_registry(home)
        for journal in journals:
            with files.create(journal.path / MANIFEST) as file:
                file.write(files.readable_json(journal.manifest))
        files.sync([*(path for n in journals for path in (n.path / MANIFEST, n.path)), home.bin])
    except BaseException:
        for journal in journals:
            with suppress(OSError):
                journal.erase()
        raise


def extend(journal: Entry, newer: Manifest) -> None:
    """Nothing is taken out: a reminder that has gone since was deleted by our own stop."""
    members = {member.id: member for member in journal.members}
    for member in newer.members:
        known = members.setdefault(member.id, member)
        uploads = sorted({*known.uploads, *member.uploads})
        reminders = member.reminders | known.reminders
        members[member.id] = replace(known, reminders=reminders, uploads=uploads)
    journal.rewrite(replace(journal.manifest, members=list(members.values())))


def sync_staged(journals: list[Entry]) -> None:
    """The folders that were moved must be durable before the commit is."""
    members = [(journal, member) for journal in journals for member in journal.members]
    parents = [path.parent for n, m in members for path in (n.original_of(m), n.folder_of(m))]
    files.sync(filter(os.path.isdir, dict.fromkeys(parents)))
