"""Generate a DSH home that the real host opens, and a truth.json with the right answers.

`make_home(folder)` writes `home`, `projects` and `truth.json`; `running_host(folder)` boots on it.
Ids and text depend on the preset and seed alone. The bytes also hold the folder's path, so make
a home again instead of moving it. Blobs have an old mtime but a fresh ctime.
"""

from pathlib import Path

import msgspec

from tests.rig.homes.builder import HomeBuilder
from tests.rig.homes.files import Json, write_json
from tests.rig.homes.presets import PRESETS

__all__ = ["PRESETS", "make_home"]


def make_home(folder: Path, preset: str = "small", seed: int = 1) -> Json:
    """Fill `folder`, which must not hold a home yet, and return the contents of truth.json."""
    folder = folder.resolve()
    (folder / "home").mkdir(parents=True)
    built = HomeBuilder(folder, PRESETS[preset], seed).build()
    truth: Json = msgspec.to_builtins({"preset": preset, "seed": seed, **built})
    write_json(folder / "truth.json", truth)
    return truth
