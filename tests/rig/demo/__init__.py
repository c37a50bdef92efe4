"""A practice home of believable sessions. All of it is made up; `workspaces/` holds the words."""

import time
from pathlib import Path

from tests.rig.demo.builder import DemoBuilder

__all__ = ["make_demo_home"]


def make_demo_home(root: Path) -> None:
    """Write `home` and `projects` under `root`, with dates that lead up to now."""
    root = root.resolve()
    (root / "home").mkdir(parents=True)
    DemoBuilder(root, now=int(time.time() * 1000)).build()
