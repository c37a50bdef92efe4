import os
import subprocess
import sys

import psutil
import pytest

from bridge.catalog import index, workers
from bridge.dsh.folders import Log
from bridge.dsh.layout import Home, Roots
from tests.rig.plugin import REPOSITORY
from tests.support.disk import eventually
from tests.support.logs import prompt, write_session
from tests.support.service import stopped_service
from tests.support.systems import WINDOWS

PARENT = """import sys
from bridge.catalog import workers
from bridge.catalog.indexing import LogToRead, index_all
from bridge.dsh.layout import Roots

def done(_):
    print(flush=True)
    input()

workers.Workers(Roots(sys.argv[1]), None).run(index_all, [LogToRead(sys.argv[2], 0, True)], done)
"""


def fail(*_):
    raise ZeroDivisionError


def die(*_):
    os._exit(1)


@pytest.fixture
def log(home, monkeypatch):
    monkeypatch.setattr(index, "SMALL_JOB", 0)
    return write_session(home, "s", prompt("Hello"))


def test_a_workers_error_reaches_the_caller(home, log, monkeypatch):
    monkeypatch.setattr(workers, "_work", fail)
    with pytest.raises(ZeroDivisionError):
        index.Index(Home(Roots(str(home)))).read([Log.of(str(log), log.stat())])


async def test_a_worker_that_dies_is_logged_and_its_work_is_done(root, home, log, monkeypatch):
    monkeypatch.setattr(workers, "_work", die)
    async with stopped_service(root) as service:
        assert (await service.call("list", wait=True))["items"][0]["firstPrompt"] == "Hello"
    assert "BrokenProcessPool" in (home / "session-bridge/service.log").read_text()


async def test_workers_have_low_priority_and_end_with_a_killed_parent(home, log):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with psutil.Popen(
        [sys.executable, "-c", PARENT, home, log], cwd=REPOSITORY, **pipes
    ) as started:
        started.stdout.readline()
        family = started.children(recursive=True)
        (worker,) = (each for each in family if "--multiprocessing-fork" in each.cmdline())
        priority = worker.nice()
        worker.parent().kill()
    low = psutil.BELOW_NORMAL_PRIORITY_CLASS if WINDOWS else min(19, psutil.Process().nice() + 10)
    assert priority == low

    def has_ended():
        try:
            return worker.status() == psutil.STATUS_ZOMBIE or not worker.is_running()
        except psutil.NoSuchProcess:
            return True

    await eventually(has_ended)


def test_workers_import_nothing_from_the_current_folder(root, home, log, monkeypatch):
    (root / "multiprocessing.py").write_text("open('imported', 'w')")
    monkeypatch.chdir(root)
    index.Index(Home(Roots(str(home)))).read([Log.of(str(log), log.stat())])
    assert not (root / "imported").exists()
