"""Sizes, ages and dates as people type them. What could mean two things is refused."""

import re
import unicodedata
from contextlib import suppress
from datetime import datetime, timedelta

_NUMBER = r"(\d{1,3}(?:,\d{3})+|\d{1,15})(\.\d+)?"
_HOURS = {
    r"h|hrs?|hours?|小时": 1,
    r"d|days?|天": 24,
    r"w|wks?|weeks?|周": 7 * 24,
    r"mos?|months?|个?月": 30 * 24,
    r"y|yrs?|years?|年": 365 * 24,
}
_DATES = ("%Y %m %d", "%Y %m", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %m %d %H:%M")


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip()  # a Chinese keyboard types wide digits


def _amount(match: re.Match[str]) -> float:
    return float(match[1].replace(",", "") + (match[2] or ""))


def size(text: str) -> int:
    """In bytes. A kilobyte is 1024 of them, as in what we print."""
    if match := re.fullmatch(_NUMBER + r"\s*(?:([kmgt])i?)?(?:b|bytes?)?", _tidy(text).lower()):
        return min(int(_amount(match) * 1024 ** " kmgt".index(match[3] or " ")), 2**53)
    raise ValueError(f"{text!r} is not a size. Write it like 50MB or 1.5GB.")


def age(text: str) -> int:
    """The moment that long ago."""
    for unit, hours in _HOURS.items():
        if match := re.fullmatch(rf"{_NUMBER}\s*(?:{unit})(?: ago)?", _tidy(text).lower()):
            seconds = timedelta(hours=hours).total_seconds() * _amount(match)
            return max(0, int((datetime.now().timestamp() - seconds) * 1000))
    raise ValueError(f"{text!r} is not an age. Write it like 12h, 90d, 6w, 3mo or 1y.")


def date(text: str) -> int:
    """The start of that day, in local time, unless a time is given."""
    tidy = _tidy(text)
    with suppress(ValueError, OverflowError, OSError):
        return max(0, int(datetime.fromisoformat(tidy.upper()).timestamp() * 1000))
    words = " ".join(re.sub(r"[-/.,年月日]|(?<=\d)(st|nd|rd|th)\b", " ", tidy.lower()).split())
    for spelling in _DATES:
        with suppress(ValueError, OverflowError, OSError):
            return max(0, int(datetime.strptime(words, spelling).timestamp() * 1000))
    if re.fullmatch(r"\d{1,2} \d{1,2} \d{2,4}", words):
        raise ValueError(f"{text!r} does not say which is the month. Write it like 2026-03-31.")
    raise ValueError(f"{text!r} is not a date. Write it like 2026-03-31.")
