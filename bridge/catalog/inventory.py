"""Keep the snapshot of the session folders up to date, with as few system calls as will do."""

import os
import threading
from collections.abc import Iterable
from dataclasses import replace

from bridge.catalog.index import Index
from bridge.catalog.snapshot import Project, Snapshot
from bridge.disk import files
from bridge.dsh.folders import Folder, inspect
from bridge.dsh.layout import Home

SEGMENTS = ".segments"  # where a later DSH can keep its sessions in SQLite


class Inventory:
    def __init__(self, home: Home, index: Index) -> None:
        self._root = os.fspath(home.sessions)
        self._index = index
        self._lock = threading.Lock()
        self.snapshot = Snapshot()

    def refresh(self, suspects: Iterable[str] = ()) -> Snapshot:
        """Notice folders that came or went, and look again at the suspect ones.

        It costs one `stat` for each project, since a folder's time moves with its entries.
        """
        with self._lock:
            old = self.snapshot
            exists, names = os.path.isdir(self._root), files.names_in(self._root)
            doubted: dict[str, set[str]] = {}
            unfinished = (folder.path for folder in old.faulty if folder.header is None)
            for path in (*suspects, *unfinished):
                project, name = os.path.split(path)
                doubted.setdefault(project, set()).add(name)
            projects = {}
            for path in (self._root + os.sep + name for name in names if name != SEGMENTS):
                if found := self._refreshed(old.projects.get(path), path, doubted.get(path, set())):
                    projects[path] = found
            new = Snapshot(projects, exists, SEGMENTS in names)
            if _same(old, new):
                old.projects = projects  # only their stamps differ
            else:
                self.snapshot = new
            return self.snapshot

    def sweep(self, suspects: Iterable[str] = ()) -> Snapshot:
        """Also notice every log that changed. The slow part holds no lock."""
        changed = [folder.path for folder in self.snapshot.folders() if folder.has_changed()]
        return self.refresh([*changed, *suspects])

    def _refreshed(self, known: Project | None, path: str, doubted: set[str]) -> Project | None:
        if known is None or files.stamp_at(path) != known.stamp:
            known = self._listed(path, known.folders if known else {})
        if known is None:
            return None
        again = {
            name: self._inspect(path + os.sep + name, in_link=known.is_link)
            for name in doubted & known.folders.keys()
        }
        if all(folder == known.folders[name] for name, folder in again.items()):
            return known
        folders = {name: each for name, each in (known.folders | again).items() if each}
        return replace(known, folders=folders)

    def _listed(self, path: str, known: dict[str, Folder]) -> Project | None:
        try:
            stamp = files.settled_stamp(os.stat(path))
            project = Project(path, stamp, is_link=not files.is_folder(path))
            with os.scandir(path) as listing:
                entries = list(listing)
        except (FileNotFoundError, NotADirectoryError):
            # A link that leads nowhere is a disk that is not mounted.
            is_dangling = os.path.islink(path) and not os.path.exists(path)
            return Project(path, is_closed=True) if is_dangling else None
        except OSError:
            return None if path.endswith("lost+found") else Project(path, is_closed=True)
        for entry in entries:
            if not entry.is_dir():
                project.others += (entry.path,)
            elif folder := known.get(entry.name) or self._inspect(entry.path, project.is_link):
                project.folders[entry.name] = folder
        if project.folders.keys() == known.keys():
            project.folders = known
        return project

    def _inspect(self, path: str, in_link: bool) -> Folder | None:
        folder = inspect(path, self._index.header_of)
        if folder and (in_link or not files.is_folder(path)):
            folder.fault = "link"
        return folder


def _same(old: Snapshot, new: Snapshot) -> bool:
    if (old.exists, old.has_segments) != (new.exists, new.has_segments):
        return False
    return old.projects.keys() == new.projects.keys() and all(
        project.folders is old.projects[path].folders for path, project in new.projects.items()
    )
