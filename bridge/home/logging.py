"""The service's log: events, ids and sizes. Never a session's words, a cookie or a token."""

import logging
import traceback
from logging.handlers import RotatingFileHandler
from pathlib import Path

import structlog
from structlog.typing import EventDict, WrappedLogger

MAX_BYTES = 1 << 20


def start_logging(path: Path | None) -> None:
    """With no path, nothing is logged."""
    logging.raiseExceptions = False  # a full disk must not stop the work
    # What libraries log can hold a URL or a header, so it goes nowhere.
    logging.root.handlers = [logging.NullHandler()]
    ours = logging.getLogger("bridge")
    ours.setLevel(logging.INFO)
    ours.handlers = [RotatingFileHandler(path, "a", MAX_BYTES, 1, "utf-8", True)] if path else []
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("iso"),
            _place_of_error,
            structlog.processors.JSONRenderer(),
        ],
        logger_factory=lambda *_: ours,
    )


def _place_of_error(_: WrappedLogger, __: str, event: EventDict) -> EventDict:
    """An exception's message can quote what was being read, so only its type and place are kept."""
    if isinstance(error := event.get("error"), BaseException):
        frames = traceback.extract_tb(error.__traceback__)[-6:]
        event["error"] = type(error).__name__
        event["at"] = [f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames]
    return event
