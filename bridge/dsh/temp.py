"""Overlong tool output, which DSH keeps in the system's temp folder. Other homes share it."""

import hashlib
import re
from collections import defaultdict
from pathlib import Path

from bridge.disk import files

_ROOT = re.compile(r"dsh-(spill|subprocess)-\w{6}")
_COMMAND_LOG = re.compile(r"dsh-subprocess-(\d+-\d+-[0-9a-f]{12})-.*\.log")


def spill_folder_of(session_id: str) -> str:
    return "session-" + hashlib.sha256(session_id.encode()).hexdigest()[:12]


class TempOutput:
    """One look at the temp folder. Files go by the names that `Mentions.temp` has for them."""

    def __init__(self, temp: Path) -> None:
        self.command_logs: dict[str, Path] = {}
        self._spill_folders: defaultdict[str, list[Path]] = defaultdict(list)
        for root in (temp / name for name in filter(_ROOT.fullmatch, files.names_in(temp))):
            try:
                names = files.names_in(root) if files.is_folder(root) else []
            except PermissionError:
                continue  # another user's
            for name in names:
                if command_log := _COMMAND_LOG.fullmatch(name):
                    self.command_logs[command_log[1]] = root / name
                elif name.startswith("session-") and files.is_folder(root / name):
                    self._spill_folders[name].append(root / name)

    def spilled(self, folder_name: str) -> dict[str, Path]:
        return {
            f"{folder_name}/{name[:12]}": folder / name
            for folder in self._spill_folders.get(folder_name, ())
            for name in files.names_in(folder)
        }

    def find(self, names: set[str]) -> dict[str, Path]:
        known = dict(self.command_logs)
        for folder_name in {name.partition("/")[0] for name in names}:
            known |= self.spilled(folder_name)
        return {name: known[name] for name in names if name in known}
