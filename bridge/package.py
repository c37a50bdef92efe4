"""The DSH plugin that this package carries, and the one version number in its manifest."""

import functools
import json
from pathlib import Path

NAME = "dsh-session-bridge"


def bundle_folder() -> Path:
    """Inside the package when it was installed from a wheel, and otherwise the repository."""
    package = Path(__file__).parent
    return package / "bundle" if (package / "bundle").is_dir() else package.parent


@functools.cache
def version() -> str:
    return str(json.loads((bundle_folder() / "package.json").read_bytes())["version"])
