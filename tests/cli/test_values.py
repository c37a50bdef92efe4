"""Sizes, ages and dates as people type them."""

import time
from datetime import datetime

import pytest

from bridge.cli.values import age, count, date, size

MB, DAY = 1 << 20, 86_400


@pytest.mark.parametrize(
    ("expected", "spellings"),
    [
        (50 * MB, ["50MB", "50mb", "50 M", "50MiB", " 50 Mb ", "５０ＭＢ", "51,200KB", "50\xa0MB"]),
        (512 * MB, ["0.5GB", ".5g", "536870912", "536,870,912 bytes"]),
    ],
)
def test_sizes(expected, spellings):
    assert {size(each) for each in spellings} == {expected}


@pytest.mark.parametrize(
    ("seconds", "spellings"),
    [
        (90 * DAY, ["90d", "90D", "90 days", "90 days ago", "3mo", "3 months", "90天前", "3个月"]),
        (14 * DAY, ["2w", "2 weeks", "2周", "336h"]),
        (1800, ["30min", "0.5 hours"]),
    ],
)
def test_ages(seconds, spellings):
    for each in spellings:
        before, moment, after = time.time(), age(each) / 1000, time.time()
        assert before - 1 <= moment + seconds <= after + 1


@pytest.mark.parametrize(
    ("expected", "spellings"),
    [
        (datetime(2026, 3, 31), ["2026-03-31", "2026/3/31", "2026.03.31", "20260331"]),
        (datetime(2026, 3, 31), ["2026年3月31日", "31 Mar 2026", "March 31st, 2026"]),
        (datetime(2026, 3, 31), ["31.03.2026", "3/31/2026"]),
        (datetime(2026, 3, 1), ["2026-03", "Mar 2026", "2026年3月"]),
        (datetime(2026, 3, 31, 14, 5), ["2026-03-31T14:05", "2026/03/31 14:05:00"]),
    ],
)
def test_dates(expected, spellings):
    assert {date(each) for each in spellings} == {expected.timestamp() * 1000}


@pytest.mark.parametrize(
    ("parse", "spellings"),
    [
        (size, ["", "MB", "-5MB", "1,5GB", "0,500GB", "1e9", "nan", "5 PB"]),
        (age, ["", "90", "3m", "-1d", "1,5y", "old"]),
        (date, ["", "2026", "01/02/2026", "26-03-31", "2026-02-30", "soon"]),
        (count, ["", "-1", "1.5", "9" * 30]),
    ],
)
def test_what_could_mean_two_things_or_nothing_is_refused(parse, spellings):
    for each in spellings:
        with pytest.raises(ValueError, match=r"Write it like|whole number"):
            parse(each)
