"""Take the user's paths, titles and names out of a notice, for a public bug report."""

import os
import re

from bridge.contract.base import Notice
from bridge.dsh.layout import Home

HIDDEN = "…"

# The names that DSH or we gave. Any other part of a path may be the user's.
_GIVEN = re.compile(
    r"<home>|sessions|storages|profiles|attachments|session-bridge|bin|set-aside|backups|\.segments"
    r"|(workspace|schedule|settings|manifest|session_projcache)\.json|index\.sqlite"
    r"|cordis\.patch\.yml|session(\.v\d+)?\.jsonl(\.zstd)?"
    r"|(session-)?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{8}-\d{6}-[0-9a-f]{10}(\.[a-z]+)?"
)
# A path can hold spaces and quotes, so it is taken to run to the end of the text.
_PATH_IN_TEXT = re.compile(r"(?:(?<![\w:/])(?:[A-Za-z]:|~)?|<home>|\bsessions)[/\\]\S.*", re.S)


def anonymous(home: Home, notice: Notice) -> Notice:
    message, details = notice.message, dict(notice.details)
    texts = {name: value for name, value in details.items() if isinstance(value, str) and value}
    for name, text in sorted(texts.items(), key=lambda each: -len(each[1])):
        details[name] = _detail(name, text.replace(os.fspath(home.root), "<home>"))
        message = message.replace(text, details[name])
    return Notice(notice.code, message, details)


def _detail(name: str, text: str) -> str:
    if name in ("title", "name"):
        return HIDDEN
    return _path(text) if name == "path" else _PATH_IN_TEXT.sub(lambda n: _path(n[0]), text)


def _path(path: str) -> str:
    parts = re.split(r"[/\\]+", path)
    return "/".join(part if not part or _GIVEN.fullmatch(part) else HIDDEN for part in parts)
