"""Overlong tool output, which DSH keeps in the system's temp folder. Other homes share it."""

import hashlib
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from bridge.disk import files
from bridge.log.mentions import Mentions

_ROOT = re.compile(r"dsh-(spill|subprocess)-\w{6}")
_COMMAND_LOG = re.compile(r"dsh-subprocess-(\d+-\d+-[0-9a-f]{12})-.*\.log")
_LABEL = re.compile(rf"{_COMMAND_LOG.pattern}\.(session-[0-9a-f]{{12}})")  # the adapter's
_SPILL_BYTES = 4 << 20  # a command's result is far shorter


def spill_folder_of(session_id: str) -> str:
    return "session-" + hashlib.sha256(session_id.encode()).hexdigest()[:12]


class TempOutput:
    """One look at the temp folder. Files go by the names that `Mentions.temp` has for them.

    An owner is a `spill_folder_of`. `command_logs` has only those whose owner no label tells.
    """

    def __init__(self, temp: Path) -> None:
        self.command_logs: dict[str, Path] = {}
        self._spill_folders: defaultdict[str, list[Path]] = defaultdict(list)
        self._labelled: defaultdict[str, dict[str, Path]] = defaultdict(dict)
        self._owners: dict[str, str] = {}
        for root in (temp / name for name in filter(_ROOT.fullmatch, files.names_in(temp))):
            with suppress(PermissionError):  # another user's
                for name in files.names_in(root) if files.is_folder(root) else ():
                    self._add(root / name)
        for name in self._owners:
            self.command_logs.pop(name, None)

    def _add(self, path: Path) -> None:
        if command_log := _COMMAND_LOG.fullmatch(path.name):
            self.command_logs[command_log[1]] = path
        elif label := _LABEL.fullmatch(path.name):
            name, owner = label.groups()
            self._owners[name], self._labelled[owner][name] = owner, path.with_suffix("")
        elif path.name.startswith("session-") and files.is_folder(path):
            self._spill_folders[path.name].append(path)

    def owner_of(self, name: str) -> str | None:
        return name.partition("/")[0] if "/" in name else self._owners.get(name)

    def spilled(self, owner: str) -> dict[str, Path]:
        return self._labelled.get(owner, {}) | {
            f"{owner}/{name[:12]}": folder / name
            for folder in self._spill_folders.get(owner, ())
            for name in files.names_in(folder)
        }

    def find(self, names: set[str]) -> dict[str, Path]:
        known = dict(self.command_logs)
        for owner in filter(None, set(map(self.owner_of, names))):
            known |= self.spilled(owner)
        return {name: known[name] for name in names if name in known}

    def noticed_in(self, names: set[str]) -> set[str]:
        """The command logs that these results name. A result is spilled with its notices."""
        mentions = Mentions()
        for path in self.find({name for name in names if "/" in name}).values():
            with suppress(FileNotFoundError):
                if path.is_file():
                    with path.open("rb") as file:
                        mentions.read(file.read(_SPILL_BYTES))
        return mentions.command_logs

    def erase(self, names: set[str]) -> dict[str, int]:
        """Returns the bytes freed for each."""
        freed = {}
        for name, path in self.find(names).items():
            freed[name] = files.erase(path)
            if "/" in name:
                files.remove_if_empty(path.parent)
            elif owner := self.owner_of(name):
                files.erase(f"{path}.{owner}")
        return freed
