"""Junk, and the diagnosis of a home."""

from typing import Literal

from bridge.contract.base import Id, Ids, Model, Notice, Progress, Request

JunkName = Literal[
    "ghosts",
    "dangling",
    "staleCaches",
    "emptyFolders",
    "orphans",
    "attachments",
    "imageCache",
    "legacyCache",
    "damaged",
]

Reason = Literal[
    "no-log",  # ghosts
    "files-gone",  # dangling
    "no-session",  # staleCaches
    "empty",  # emptyFolders
    "parent-gone",  # orphans
    "ancestor-gone",
    "unreferenced",  # attachments
    "unfinished-upload",
    "derived",  # imageCache
    "superseded",  # legacyCache
    "no-header",  # damaged
    "one-frame",
    "corrupt",
    "misplaced",
    "stray",
    "two-workspaces",
]


class Finding(Model, omit_defaults=True):
    """One piece of junk. It goes along with the finding that `follows` names.

    An upload has `name`, `mediaType` and `storedAt`, as far as they are known. An orphan frees
    `uploadBytes` on top of its `bytes`.
    """

    id: str
    bytes: int
    reason: Reason
    session_id: str | None = None
    title: str | None = None
    first_prompt: str | None = None
    follows: str | None = None
    upload_bytes: int = 0
    name: str | None = None
    media_type: str | None = None
    stored_at: int | None = None
    has_picture: bool = False


class Junk(Model):
    ghosts: list[Finding]
    dangling: list[Finding]
    stale_caches: list[Finding]
    empty_folders: list[Finding]
    orphans: list[Finding]
    attachments: list[Finding]
    image_cache: list[Finding]
    legacy_cache: list[Finding]
    damaged: list[Finding]
    defaults: list[JunkName]
    blocked: list[JunkName]
    complete: bool
    progress: Progress
    warnings: list[Notice]


class ScanJunk(Request[Junk]):
    """Find junk. It changes nothing. `defaults` names the classes that `cleanupJunk` takes unasked.

    With `wait: false` it answers before every log is indexed: `complete` is then false, and
    `attachments` is empty. So is a class in `blocked`, of which it cannot tell: see `warnings`.
    """

    wait: bool = True


class Picture(Model):
    url: str | None


class PreviewAttachment(Request[Picture]):
    """A stored image as a `data:` URL. It is null for any other upload, and over 8 MB."""

    digest: Id


class CleaningFailure(Model):
    junk_class: JunkName
    id: str
    code: str
    message: str
    details: dict[str, object]


class Cleaned(Model):
    cleaned: dict[JunkName, list[str]]
    failed: list[CleaningFailure]
    freed_bytes: int
    warnings: list[Notice]


class CleanupJunk(Request[Cleaned]):
    """Clean the classes that are set, checking each item again first.

    `only` limits it to ids that a scan showed; `onlyIn` does so class by class.
    """

    ghosts: bool = True
    dangling: bool = True
    stale_caches: bool = True
    empty_folders: bool = True
    orphans: bool = False
    attachments: bool = False
    image_cache: bool = False
    legacy_cache: bool = False
    damaged: bool = False
    only: Ids | None = None
    only_in: dict[JunkName, list[Id]] | None = None


class MissingAttachment(Model):
    """It is not stored, or is not the kind of image that the log says. Either breaks every turn."""

    session_id: str
    digest: str


Feature = Literal[
    "changing",
    "removing",
    "removingOpenSessions",
    "removingWithReminders",
    "restoringReminders",
    "freeingUploads",
]


class IndexState(Model):
    complete: bool
    progress: Progress
    damaged: int


class Diagnosis(Model):
    host: Literal["live", "stopped", "unreachable"]
    on_disk_count: int
    in_memory_count: int
    archived: list[str]
    in_memory_not_on_disk: list[str]
    versions: dict[str, str]
    capabilities: dict[str, bool]
    missing_capabilities: list[str]
    features_off: list[Feature]
    index: IndexState
    missing_attachments: list[MissingAttachment]
    problems: list[Notice]


class Diagnose(Request[Diagnosis]):
    """DSH's view beside the disk's, for a bug report: no paths, titles, prompts or secrets.

    `problems` also names what DSH has that is not known here, and `featuresOff` what cannot be
    done because of that, or of `missingCapabilities`.
    """
