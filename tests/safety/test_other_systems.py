"""What Windows and macOS do differently, as far as it can be played on any system."""

import ast
import asyncio
import errno
import hashlib
import os
import stat
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import bridge
from bridge.disk import files
from bridge.dsh import processes
from bridge.dsh.layout import Home, Roots, extended, unextended
from bridge.dsh.semaphore import holding_semaphore
from bridge.state.services import other_services
from tests.rig.homes.files import write_json
from tests.rig.plugin import REPOSITORY
from tests.safety.world import HEAD
from tests.support.logs import prompt, write_image, write_session
from tests.support.service import run_job, stopped_service

LOCK = "C:\\Users\\Zoë\\.dsh\\sessions\\--C-项目--\\Session-1\\session.lock"
WAIT_TIMEOUT = 0x102


class Kernel:
    """Named semaphores as kernel32 keeps them: each lives until its last handle is closed."""

    def __init__(self):
        self.handles, self.counts = {}, {}
        self.CreateSemaphoreW = lambda *arguments: self._create(*arguments)  # it takes attributes

    def _create(self, _, initial, most, name):
        assert (initial, most) == (1, 1)
        self.counts.setdefault(name, initial)
        self.handles[handle := max(self.handles, default=2**40) + 4] = name
        return handle

    def WaitForSingleObject(self, handle, milliseconds):
        name = self.handles[handle.value]
        assert milliseconds == 0
        was_free, self.counts[name] = self.counts[name], 0
        return 0 if was_free else WAIT_TIMEOUT

    def ReleaseSemaphore(self, handle, count, _):
        self.counts[self.handles[handle.value]] += count

    def CloseHandle(self, handle):
        if (name := self.handles.pop(handle.value)) not in self.handles.values():
            del self.counts[name]


def test_the_semaphore_has_the_name_that_dsh_gives_it_and_excludes_a_second_holder():
    kernel = Kernel()
    name = "Local\\dsh-session-lock-" + hashlib.sha256(LOCK.lower().encode()).hexdigest()
    with holding_semaphore(kernel, extended(LOCK)) as first:
        with holding_semaphore(kernel, LOCK.upper()) as second:
            assert (first, second) == (True, False)
        assert kernel.counts == {name: 0}  # the one that lost gave nothing back
    assert (kernel.handles, kernel.counts) == ({}, {})


def test_the_semaphore_is_given_back_after_an_error():
    kernel = Kernel()
    with pytest.raises(KeyError), holding_semaphore(kernel, LOCK):
        watcher = kernel.CreateSemaphoreW(None, 1, 1, *kernel.counts)
        raise KeyError
    assert (list(kernel.handles), list(kernel.counts.values())) == ([watcher], [1])


def test_a_semaphore_that_cannot_be_made_counts_as_held():
    kernel = SimpleNamespace(CreateSemaphoreW=lambda *_: None)
    with holding_semaphore(kernel, LOCK) as held:
        assert not held


@pytest.mark.parametrize(
    ("given", "long", "plain"),
    [
        ("C:\\a b\\.dsh", "\\\\?\\C:\\a b\\.dsh", "C:\\a b\\.dsh"),
        ("\\\\nas\\share\\dsh", "\\\\?\\UNC\\nas\\share\\dsh", "\\\\nas\\share\\dsh"),
        ("\\\\?\\C:\\a", "\\\\?\\C:\\a", "C:\\a"),
        ("C:/a/../b/", "\\\\?\\C:\\b", "C:\\b"),  # Windows does not tidy a long path itself
    ],
)
def test_long_paths_on_windows(given, long, plain):
    assert (extended(given), unextended(long)) == (long, plain)


async def test_uploads_stay_read_only_through_the_bin_and_can_still_be_deleted(world):
    def writable():
        found = list(files.files_under(world.home / "attachments"))
        assert found
        return {path for path, info in found if info.st_mode & stat.S_IWUSR}

    before = writable()
    async with stopped_service(world.root) as service:
        for method in ("moveToBin", "restore", "delete"):
            await service.call(method, sessionId=HEAD)
            await service.app.settle()
            assert await asyncio.to_thread(writable) <= before, method
    assert world.changed() == {HEAD: "gone"}


class Mac:
    """Notes each way of syncing that worked. `errors` says how the others fail."""

    def __init__(self):
        self.done, self.errors = [], {}

    def fcntl(self, _, command):
        name = {51: "flush", 85: "barrier"}[command]
        if name in self.errors:
            raise OSError(self.errors[name], "No")
        self.done.append(name)


@pytest.fixture
def mac(monkeypatch):
    fcntl, mac = pytest.importorskip("fcntl", reason="only POSIX can play macOS"), Mac()
    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(fcntl, "fcntl", mac.fcntl)
    monkeypatch.setattr(os, "fsync", lambda _: mac.done.append("fsync"))
    return mac


@pytest.mark.parametrize(
    ("one_of_many", "refused", "used"),
    [
        (False, [], "flush"),
        (False, ["flush"], "fsync"),
        (True, [], "barrier"),
        (True, ["barrier"], "flush"),
        (True, ["barrier", "flush"], "fsync"),
    ],
)
def test_macos_syncs_as_well_as_the_file_system_can(root, mac, one_of_many, refused, used):
    mac.errors = dict.fromkeys(refused, errno.ENOTSUP)
    files.write_json(root / "file", 1, one_of_many=one_of_many)
    assert mac.done == [used, used]  # the draft, and the folder that it was renamed in


def test_a_flush_that_fails_on_macos_is_no_success(root, mac):
    mac.errors = {"flush": errno.EIO}
    with pytest.raises(OSError, match="No"):
        files.write_json(root / "file", 1)
    assert os.listdir(root) == []


def test_many_files_share_one_flush_on_macos(root, mac):
    for path in (paths := [root / str(number) for number in range(20)]):
        path.touch()
    files.sync(paths)
    assert mac.done == ["fsync"] * 20 + ["flush"]


async def test_a_batch_needs_no_flush_for_each_session_on_macos(root, home, mac):
    ids = [f"session-{number}" for number in range(40)]
    for each in ids:
        write_session(home, each, prompt("Look", write_image(home, each.encode())[1]))
        record = home / f"storages/session_projcache/sessions/{each}.json"
        write_json(record, {"version": 7, "record": {"rows": {}}})
    async with stopped_service(root) as service:
        for action in ("moveToBin", "restore", "delete"):
            mac.done.clear()
            assert len((await run_job(service, action, ids))["succeeded"]) == len(ids)
            await service.app.settle()
            assert 0 < mac.done.count("flush") < len(ids) / 2, action


def test_a_folder_is_removed_once_a_deleted_file_in_it_is_closed(root, monkeypatch):
    rmdir, failures = os.rmdir, [OSError(errno.ENOTEMPTY, "The directory is not empty")]

    def as_on_windows(path):
        if failures:
            raise failures.pop()
        rmdir(path)

    (root / "folder").mkdir()
    monkeypatch.setattr(os, "rmdir", as_on_windows)
    files.erase(root / "folder")
    assert not (root / "folder").exists()


async def test_the_bin_works_where_there_are_no_hard_links(world, monkeypatch):
    def as_on_exfat(*_, **__):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", as_on_exfat)
    async with stopped_service(world.root) as service:
        await service.call("moveToBin", sessionId=HEAD)
        assert world.changed() == {HEAD: "binned"}
        await service.call("restore", sessionId=HEAD)
        assert world.changed() == {}
        await service.call("delete", sessionId=HEAD)
        await service.app.settle()
    assert world.changed() == {HEAD: "gone"}


@pytest.mark.parametrize(
    ("command", "is_dsh"),
    [
        (["C:\\Program Files\\DeepSeek Harness\\DeepSeek Harness.exe"], True),
        (["C:\\nodejs\\node.exe", "C:\\npm\\node_modules\\@deepseek-ai\\dsh\\lib\\bin.js"], True),
        (["C:\\Python\\python.exe", "C:\\Python\\Scripts\\dsh.exe", "web"], True),
        (["/Applications/DeepSeek Harness.app/Contents/MacOS/DeepSeek Harness"], True),
        (["node", "--no-warnings", "/opt/homebrew/bin/dsh", "web"], True),
        (["/Library/Python.framework/Python.app/Contents/MacOS/Python", "/venv/bin/dsh"], True),
        (["C:\\Python\\python.exe", "C:\\Python\\Scripts\\dsh-sessions.exe"], False),
        (["vim", "/usr/local/bin/dsh"], False),
        ([], False),
    ],
)
def test_dsh_is_known_by_its_command_line(command, is_dsh):
    assert processes._is_dsh(SimpleNamespace(cmdline=lambda: command)) == is_dsh


def test_no_posix_only_call_is_made_without_asking_for_the_platform():
    """mypy checks the names that Windows lacks. These are there, but raise."""
    raising = {"add_signal_handler", "start_unix_server", "dir_fd", "preexec_fn", "pass_fds"}
    for path in Path(bridge.__file__).parent.rglob("*.py"):
        nodes = ast.walk(ast.parse(path.read_bytes()))
        names = {getattr(node, "attr", None) or getattr(node, "arg", None) for node in nodes}
        assert not names & raising, path


def test_a_killed_service_is_not_taken_for_a_living_one(home):
    program = f"""
import sys
from bridge.dsh.layout import Home, Roots
from bridge.state.services import advertised
(home := Home(Roots({str(home)!r}))).prepare()
with advertised(home, "http://127.0.0.1:1"):
    print(flush=True)
    sys.stdin.read()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], cwd=REPOSITORY, **pipes) as service:
        service.stdout.readline()
        assert len(other_services(Home(Roots(str(home))))) == 1
        service.kill()
        service.communicate()
    assert other_services(Home(Roots(str(home)))) == []
    assert os.listdir(home / "session-bridge/services") == []
