"""A Node on every system: the user's, or else the one that Playwright brings."""

import shutil
from pathlib import Path

import playwright

NODE = shutil.which("node") or shutil.which(
    "node", path=Path(playwright.__file__).parent / "driver"
)
