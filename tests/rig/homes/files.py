"""DSH's folder names, and files with a fixed modification time."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any

import msgspec

Json = dict[str, Any]

START_MS = 1_767_225_600_000  # 2026-01-01T00:00:00Z


def escape(text: str) -> str:
    """The host's path escaping: each unsafe UTF-16 unit becomes ~XXXX."""

    def units(match: re.Match[str]) -> str:
        return "~" + match[0].encode("utf-16-be", "surrogatepass").hex("~", 2).upper()

    return re.sub(r"[^A-Za-z0-9._-]", units, text)


def project_key(cwd: str) -> str:
    readable = escape(re.sub(r"[/\\:]+", "-", cwd)).lstrip("-")
    return f"--{(readable or 'root')[:251]}--"


def write(path: Path, data: bytes, time_ms: int = START_MS) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    os.utime(path, ns=(time_ms * 1_000_000,) * 2)


def write_json(path: Path, value: Any) -> None:
    write(path, msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n")
