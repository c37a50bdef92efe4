"""Keep out of the service's memory what its libraries would load, and it never uses: 10 MB."""

import os
import sys


def slim_down() -> None:
    """Before the service is imported."""
    for renderer in ("rich.console", "rich.pretty"):  # structlog takes them if they are there
        sys.modules[renderer] = None  # type: ignore[assignment]
    os.environ["SSL_CERT_FILE"] = os.devnull  # aiohttp reads every certificate as it is imported
