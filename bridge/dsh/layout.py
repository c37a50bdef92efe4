"""Where everything is in a DSH home."""

import functools
import ntpath
import os
import re
import sys
import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Self

import msgspec

from bridge.contract.errors import HomeNotFound
from bridge.disk.files import write_json

_UNSAFE = re.compile(r"[^A-Za-z0-9._-]")
_ESCAPED = re.compile(r"(?:~[0-9A-F]{4})+")
_MOVED_ROOT = re.compile(r"^[^#\n]*session-persistence(?:(?!\bid\b)[\s\S]){0,400}?\broot\b", re.M)
_PROJECT_FOLDER = re.compile(r"--.+--|_no-cwd")
_SESSION_FOLDER = re.compile(r"(?!\.)[A-Za-z0-9._~-]+")
_SEPARATORS = re.compile(r"[/\\:]+")


class Roots(msgspec.Struct, frozen=True):
    """The folders that a profile can move, as a running DSH reports them."""

    home: str
    sessions: str | None = None
    storages: str | None = None
    temp: str | None = None
    other_sessions: tuple[str, ...] = ()  # as other profiles, or this one earlier, have had it
    version: int = 1


class Home:
    def __init__(self, roots: Roots) -> None:
        self.roots = roots
        self.root = root = _long(roots.home)
        self.sessions = _long(roots.sessions) if roots.sessions else root / "sessions"
        self.storages = _long(roots.storages) if roots.storages else root / "storages"
        others = {root / "sessions", *map(_long, roots.other_sessions)} - {self.sessions}
        self.other_sessions = sorted(others)
        self.temp = Path(roots.temp or _temp_folder())

        self.registry = self.storages / "workspace.json"
        self.reminders = self.storages / "schedule.json"
        self.records = self.storages / "session_projcache" / "sessions"
        self.legacy_cache = self.storages / "session_projcache.json"
        self.attachments = root / "attachments" / "v1"
        self.request_images = root / "cache" / "attachments" / "request-images"
        self.profiles = root / "profiles"

        self.own = own = root / "session-bridge"
        self.bin = own / "bin"
        self.set_aside = own / "set-aside"
        self.backups = own / "backups"
        self.leftovers = own / "pending"
        self.services = own / "services"
        self.grants = own / "grants"
        self.settings = own / "settings.json"
        self.clock = own / "clock.json"
        self.touches = own / "touches.json"
        self.audit = own / "audit.jsonl"
        self.index = own / "index.sqlite"
        self.reserve = own / "reserve"
        self.log = own / "service.log"
        self.writer_lock = own / "writer.lock"
        self.interpreter = own / "python.json"
        self.environment = own / "venv"
        self._known_roots = own / "roots.json"
        # Beside the store rather than in our folder, so that a rename always reaches it.
        self.quarantine = root / "attachments" / "session-bridge-quarantine"

        # Takes a store's name. The service sets it where a running DSH needs it.
        self.pause_writes: Callable[[str], AbstractContextManager[object]] = nullcontext

    def writes_paused(self, path: Path) -> AbstractContextManager[object]:
        """Touch a file under `storages/` only inside this, and briefly.

        DSH renames a new file over the old one, and does not try again. On Windows that fails
        while anybody has the old one open, if only for a `stat`.
        """
        top = os.fspath(path)[len(os.fspath(self.storages)) + 1 :].partition(os.sep)[0]
        return self.pause_writes(top.removesuffix(".json"))

    @classmethod
    def find(cls, given: str | None = None) -> Self:
        """The home that DSH would use, with the roots that it reported when it last ran."""
        named = (given or "").strip() or os.environ.get("DSH_HOME", "").strip() or "~/.dsh"
        home = cls(Roots(os.path.abspath(os.path.expanduser(named))))
        with suppress(OSError, msgspec.MsgspecError):
            known = msgspec.json.decode(home._known_roots.read_bytes(), type=Roots)
            # A copy of a home must not reach into the original.
            if os.path.samefile(known.home, home.root):
                return cls(known)
        return home

    def require(self) -> Self:
        if not self.root.is_dir():
            raise HomeNotFound(path=self.roots.home)
        return self

    def prepare(self) -> None:
        for folder in (self.own, self.services, self.grants):
            folder.mkdir(mode=0o700, exist_ok=True)

    @classmethod
    def reported(cls, roots: Roots) -> Self:
        """The home of a running DSH. Its roots are remembered, beside those known before."""
        known = cls.find(roots.home).roots
        others = {*known.other_sessions, known.sessions} - {roots.sessions}
        home = cls(
            msgspec.structs.replace(roots, other_sessions=tuple(sorted(filter(None, others))))
        )
        with suppress(OSError):
            home.prepare()
            write_json(home._known_roots, home.roots)
        return home

    def unreported_root(self) -> Path | None:
        """A profile's patch that seems to move the sessions to where no service has seen them."""
        if self.other_sessions:
            return None
        for patch in (self.root / "cordis.patch.yml", *self.profiles.glob("*/cordis.patch.yml")):
            with suppress(OSError):
                if _MOVED_ROOT.search(patch.read_text("utf-8", "replace")):
                    return patch
        return None

    def folder_of(self, session_id: str, cwd: str | None) -> Path:
        return self.sessions.joinpath(project_key(cwd), escape(session_id))

    def typed(self, path: str) -> str:
        """A path as people type it: relative to the home, or starting with ~."""
        return os.path.normpath(os.path.join(self.root, os.path.expanduser(path.strip())))

    def name_of(self, path: str | Path) -> str:
        """A path as it is shown to people: relative to the home, if it lies there."""
        path = Path(path)
        if path.is_relative_to(self.sessions):
            path = "sessions" / path.relative_to(self.sessions)
        elif path.is_relative_to(self.root):
            path = path.relative_to(self.root)
        return path.as_posix().encode(errors="backslashreplace").decode()


def escape(text: str) -> str:
    """DSH's folder name for an id: each unsafe UTF-16 unit becomes ~XXXX."""
    return "~002E" * len(text) if text in (".", "..") else _escape_units(text)


def unescape(name: str) -> str:
    def text(match: re.Match[str]) -> str:
        return bytes.fromhex(match[0].replace("~", "")).decode("utf-16-be", "replace")

    return _ESCAPED.sub(text, name.encode(errors="replace").decode())


@functools.lru_cache(maxsize=1024)
def project_key(cwd: str | None) -> str:
    if cwd is None:
        return "_no-cwd"
    readable = _escape_units(_SEPARATORS.sub("-", cwd)).lstrip("-")
    return f"--{(readable or 'root')[:251]}--"


def is_named_as_project(folder: str) -> bool:
    """As against `.git`, or the folders that sync tools put everywhere."""
    return _PROJECT_FOLDER.fullmatch(os.path.basename(folder)) is not None


def is_named_as_session(folder: str) -> bool:
    project, name = os.path.split(folder)
    return is_named_as_project(project) and _SESSION_FOLDER.fullmatch(name) is not None


def _escape_units(text: str) -> str:
    def units(match: re.Match[str]) -> str:
        return "~" + match[0].encode("utf-16-be", "surrogatepass").hex("~", 2).upper()

    return _UNSAFE.sub(units, text)


def _long(path: str) -> Path:
    return Path(extended(path) if sys.platform == "win32" else path)


def extended(path: str) -> str:
    """The Windows spelling that lifts the limit of 260 characters, which DSH's paths can pass."""
    if path.startswith("\\\\?\\"):
        return path
    path = ntpath.normpath(path)  # that spelling turns off Windows' own handling of / and ..
    return "\\\\?\\UNC" + path[1:] if path.startswith("\\\\") else "\\\\?\\" + path


def unextended(path: str) -> str:
    return path.replace("\\\\?\\UNC", "\\", 1).removeprefix("\\\\?\\")


def _temp_folder() -> str:
    try:
        return tempfile.gettempdir()
    except FileNotFoundError:  # it takes only one that it can write to, and a sandbox may have none
        return os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp"
