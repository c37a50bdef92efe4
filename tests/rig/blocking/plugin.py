"""A pytest plugin: a test fails if the service blocked its event loop meanwhile."""

import os
from pathlib import Path

import pytest

from tests.rig.blocking.loop_rules import REPORT


@pytest.fixture(autouse=True, scope="session")
def blocking_report(tmp_path_factory):
    os.environ[REPORT] = str(tmp_path_factory.mktemp("blocking") / "report.txt")


def _fail_if_blocked():
    if REPORT in os.environ and (report := Path(os.environ[REPORT])).exists():
        calls = report.read_text("utf-8")
        report.unlink()
        pytest.fail(f"The service blocked its event loop.\n{calls}", pytrace=False)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    finally:
        _fail_if_blocked()


# A fixture's service runs on after the test.
pytest_runtest_teardown = pytest_runtest_call
