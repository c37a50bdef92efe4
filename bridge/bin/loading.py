"""Read an entry. One with a spoilt manifest is known by its logs, so it can be seen and erased."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from bridge.bin.entry import MANIFEST, UNFINISHED, Entry, Manifest, Member, Stage, logs_under
from bridge.contract.base import Model
from bridge.contract.errors import UnreadableEntry
from bridge.disk import files
from bridge.disk.decoding import BAD_JSON, read_json
from bridge.dsh.layout import Home, unescape
from bridge.log.conversation import Conversation, Outline
from bridge.log.file import LogFile
from bridge.log.frames import Unreadable, batches
from bridge.log.header import is_compressed, read_header

_BATCHES = 64  # some 16 MB, in which a title will have come
_OUR_NAME = re.compile(r"(\d{8}-\d{6})-[0-9a-f]{10}")


class _Versioned(Model):
    version: int = 1


def load_entry(home: Home, name: str) -> Entry:
    stage: Stage = next((each for each in UNFINISHED if name.endswith(each)), "")
    entry_id, path = name.removesuffix(stage), home.bin / name
    try:
        if not files.is_folder(path):
            raise NotADirectoryError("it is not a folder")
        try:
            if (version := read_json(path / MANIFEST, _Versioned).version) != 1:
                raise UnreadableEntry(path=home.name_of(path), reason=f"it has version {version}")
            return Entry(home, entry_id, stage, read_json(path / MANIFEST, Manifest))
        except (FileNotFoundError, *BAD_JSON):
            if not (named := _OUR_NAME.fullmatch(entry_id)) or not files.is_folder(path):
                raise
        moment = datetime.strptime(named[1], "%Y%m%d-%H%M%S").replace(tzinfo=UTC)
        members = _members_in(path) or [Member(entry_id, None, 0, files.size_of(path))]
        made_up = Manifest(
            deleted_at=int(moment.timestamp()) * 1000, deleted_by="rule", members=members
        )
        entry = Entry(home, entry_id, stage, made_up, is_salvaged=True)
        for log in (
            each for each in logs_under(path) if each.parent == entry.folder_of(members[0])
        ):
            outline = _outline_of_start(str(log))
            made_up.title, made_up.first_prompt = outline.title, outline.first_prompt
    except (OSError, ValueError, *BAD_JSON) as error:
        raise UnreadableEntry(path=home.name_of(path), reason=error) from None
    return entry


def _outline_of_start(log: str) -> Outline:
    conversation = Conversation(Outline(), None)
    with suppress(Unreadable):
        for batch in islice(batches(LogFile(log), compressed=is_compressed(log)), _BATCHES):
            conversation.read(batch)
    return conversation.outline


def _members_in(entry: Path) -> list[Member]:
    found = {}
    for log in logs_under(entry):
        size, (header, _) = files.size_of(log.parent), read_header(LogFile(str(log), piece=4096))
        if header:
            known = header.id, header.cwd, header.created_at, size, header.owner
            found[log.parent] = Member(*known, is_side=header.kind == "side")
        else:
            found.setdefault(log.parent, Member(unescape(log.parent.name), None, 0, size))
    ids = {member.id for member in found.values()}
    return sorted(found.values(), key=lambda member: member.parent_id in ids)
