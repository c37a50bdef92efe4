"""Sizes, ages and dates as people type them. What could mean two things is refused."""

import re
import unicodedata
from contextlib import suppress
from datetime import datetime, time, timedelta

_NUMBER = r"([1-9]\d{0,2}(?:,\d{3}){1,4}|\d{1,15}|(?=\.\d))(\.\d+)?"
_HOURS = {
    r"mins?|minutes?|分钟": 1 / 60,
    r"h|hrs?|hours?|小时": 1,
    r"d|days?|天": 24,
    r"w|wks?|weeks?|周|个?星期": 7 * 24,
    r"mos?|months?|个?月": 30 * 24,
    r"y|yrs?|years?|年": 365 * 24,
}
_DAYS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_DATES = (
    *(day + hour for day in _DAYS for hour in ("", " %H:%M", " %H:%M:%S")),
    *("%Y %m", "%b %Y", "%B %Y"),
)
_DAYS_AGO = {"today": 0, "今天": 0, "yesterday": 1, "昨天": 1}


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip()  # a Chinese keyboard types wide digits


def _amount(match: re.Match[str]) -> float:
    return float(match[1].replace(",", "") + (match[2] or ""))


def count(text: str) -> int:
    if re.fullmatch(r"[0-9]{1,15}", _tidy(text)):
        return int(_tidy(text))
    raise ValueError(f"{text!r} is not a whole number.")


def size(text: str) -> int:
    """In bytes. A kilobyte is 1024 of them, as in what we print."""
    if match := re.fullmatch(_NUMBER + r"\s*(?:([kmgt])i?)?(?:b|bytes?)?", _tidy(text).lower()):
        return min(int(_amount(match) * 1024 ** " kmgt".index(match[3] or " ")), 2**53)
    raise ValueError(f"{text!r} is not a size. Write it like 50MB or 1.5GB.")


def age(text: str) -> int:
    """The moment that long ago."""
    for unit, hours in _HOURS.items():
        if match := re.fullmatch(rf"{_NUMBER}\s*(?:{unit})(?: ago|前)?", _tidy(text).lower()):
            seconds = timedelta(hours=hours).total_seconds() * _amount(match)
            return max(0, int((datetime.now().timestamp() - seconds) * 1000))
    raise ValueError(f"{text!r} is not an age. Write it like 12h, 90d, 6w, 3mo or 1y.")


def date(text: str) -> int:
    """The start of that day, in local time, unless a time is given."""
    readings = _readings(_tidy(text).lower())
    if len(readings) > 1:
        raise ValueError(f"{text!r} does not say which is the month. Write it like 2026-03-31.")
    with suppress(KeyError, ValueError, OverflowError, OSError):
        return min(max(0, int(readings.pop().timestamp() * 1000)), 2**53)
    raise ValueError(f"{text!r} is not a date. Write it like 2026-03-31.")


def _readings(text: str) -> set[datetime]:
    if text in _DAYS_AGO:
        return {datetime.combine(datetime.now() - timedelta(_DAYS_AGO[text]), time())}
    with suppress(ValueError):
        return {datetime.fromisoformat(text.upper())}
    words = " ".join(re.sub(r"[-/.,年月日号]|(?<=\d)(st|nd|rd|th)\b", " ", text).split())
    found = set()
    for spelling in _DATES:
        with suppress(ValueError):
            found.add(datetime.strptime(words, spelling))
    return found
