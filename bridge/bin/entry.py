"""A bin entry, and an operation's journal: a folder with a manifest, whose name is its state.

<entry>             in the bin
<entry>.moving      a removal that is not committed: recovery puts everything back
<entry>.leaving     committed to the bin: recovery finishes dropping the traces
<entry>.purging     committed to be erased: recovery finishes erasing it
<entry>.restoring   recovery finishes the restore
<entry>.rewriting   new logs that are not committed: recovery erases them
<entry>.swapping    committed new logs: recovery renames them over the old ones
"""

import os
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal, get_args

from msgspec import Meta
from msgspec.structs import replace

from bridge.bin.order import Slot
from bridge.contract.base import Actor, Id, Model
from bridge.disk import files
from bridge.dsh.layout import Home, escape, project_key
from bridge.dsh.reminders import Task
from bridge.log.header import LOG_NAME

Stage = Literal["", ".moving", ".leaving", ".restoring", ".purging", ".rewriting", ".swapping"]
UNFINISHED: tuple[Stage, ...] = get_args(Stage)[1:]
MANIFEST = "manifest.json"


class Membership(Model):
    workspace_id: str
    title: str
    path: str
    slot: Slot


class Member(Model, omit_defaults=True):
    """A session as it stood. `uploads` are the files that were picked in it but never sent."""

    id: Id
    cwd: str | None
    created_at: int
    bytes: int
    parent_id: str | None = None
    is_side: bool = False
    title: str | None = None  # of a follower; the manifest has the first member's
    workspace: Membership | None = None
    archived: bool = False
    pinned: Slot | None = None
    reminders: dict[str, Task] = {}
    uploads: list[str] = []


class Manifest(Model, kw_only=True):
    """The first member is the session that the user chose; the rest went along with it."""

    version: Literal[1] = 1
    title: str | None = None
    first_prompt: str | None = None
    deleted_at: int
    deleted_by: Actor
    clock_offset: int = 0
    keep_attachments: bool = False
    takes_entries: list[str] = []  # of its subagents, which are erased with it
    members: Annotated[list[Member], Meta(min_length=1)]


@dataclass
class Entry:
    home: Home
    id: str
    stage: Stage
    manifest: Manifest
    is_salvaged: bool = False  # its manifest is spoilt, and was made up from its logs

    @classmethod
    def new(cls, home: Home, stage: Stage, manifest: Manifest) -> "Entry":
        moment = datetime.fromtimestamp(manifest.deleted_at / 1000, UTC)
        return cls(home, f"{moment:%Y%m%d-%H%M%S}-{os.urandom(5).hex()}", stage, manifest)

    @property
    def path(self) -> Path:
        return self.home.bin / (self.id + self.stage)

    @property
    def members(self) -> list[Member]:
        return self.manifest.members

    @property
    def session_id(self) -> str:
        return self.members[0].id

    @property
    def ids(self) -> list[str]:
        return [member.id for member in self.members]

    @property
    def bytes(self) -> int:
        return sum(member.bytes for member in self.members)

    @property
    def attachments(self) -> Path:
        return self.path / "attachments" / "v1"

    def original_of(self, member: Member) -> Path:
        return self.home.folder_of(member.id, member.cwd)

    def folder_of(self, member: Member, stage: Stage | None = None) -> Path:
        top = self.id + (self.stage if stage is None else stage)
        return self.home.bin.joinpath(top, "sessions", project_key(member.cwd), escape(member.id))

    def record_of(self, member: Member) -> Path:
        return self.path / "caches" / f"{escape(member.id)}.json"

    def receipt_of(self, member: Member) -> Path:
        """Exists while a folder that had to be copied, not renamed, still has its original."""
        return self.path / "copied" / escape(member.id)

    def spent_of(self, member: Member) -> Path:
        """Where a copy waits to be erased, so that half of it is never taken for the session."""
        return self.path / "spent" / escape(member.id)

    def rewrite(self, manifest: Manifest) -> None:
        if manifest != self.manifest:
            files.write_json(self.path / MANIFEST, manifest)
            self.manifest = manifest

    def takes(self, entry_ids: list[str]) -> None:
        manifest = replace(self.manifest, takes_entries=entry_ids)
        try:
            self.rewrite(manifest)
        except OSError as error:
            if not files.is_full(error):
                raise
            self.manifest = manifest  # a purge makes room; a crash now leaves those in the bin

    def enter(self, stage: Stage) -> None:
        if stage != self.stage:
            files.move(self.path, self.home.bin / (self.id + stage))
            self.stage = stage

    def erase_contents(self) -> int:
        """All but the manifest."""
        top = os.fspath(self.path)
        return sum(files.erase(top + os.sep + n) for n in files.names_in(top) if n != MANIFEST)

    def erase(self) -> None:
        self.erase_contents()
        files.erase(self.path)

    def close(self) -> None:
        """Once its sessions have gone back. A log that the manifest does not know stays binned."""
        if self.is_salvaged and logs_under(self.path):
            return self.enter("")
        self.erase()


def logs_under(entry: Path) -> list[Path]:
    return sorted(path for path in entry.glob("sessions/*/*/*") if LOG_NAME.fullmatch(path.name))
