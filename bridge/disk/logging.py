"""The service's log: events, ids and sizes. Never a session's words, a cookie or a token."""

import logging
import traceback
from collections.abc import Callable, MutableMapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MAX_BYTES = 1 << 20


def _nothing(event: str, **facts: object) -> None: ...


@dataclass
class _Log:
    """Silent until it has a file. A command has none, and so is spared the import of structlog."""

    info: Callable[..., object] = _nothing
    warning: Callable[..., object] = _nothing
    error: Callable[..., object] = _nothing


log = _Log()


def silence_libraries() -> None:
    """What they log can hold a URL or a header."""
    logging.root.handlers = [logging.NullHandler()]


def start_logging(path: Path) -> None:
    from logging.handlers import RotatingFileHandler

    import structlog

    silence_libraries()
    logging.raiseExceptions = False  # a full disk must not stop the work
    file = logging.getLogger("bridge")
    file.setLevel(logging.INFO)
    file.handlers = [RotatingFileHandler(path, "a", MAX_BYTES, 1, "utf-8", True)]
    logger = structlog.wrap_logger(
        file,
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("iso"),
            _place_of_error,
            structlog.processors.JSONRenderer(),
        ],
    )
    log.info, log.warning, log.error = logger.info, logger.warning, logger.error


def _place_of_error(_: object, __: str, event: MutableMapping[str, Any]) -> dict[str, Any]:
    """An exception's message can quote what was being read, so only its type and place are kept."""
    if not isinstance(error := event.get("error"), BaseException):
        return dict(event)
    frames = traceback.extract_tb(error.__traceback__)[-6:]
    places = [f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames]
    return {**event, "error": type(error).__name__, "at": places}
