"""Our own readers never stand in the way of a removal, or of DSH's writes."""

import asyncio
import errno
import os
import random
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from bridge.disk import files
from bridge.dsh.host.stopped import StoppedHost
from bridge.log import file as log_file
from bridge.log.file import LogFile
from tests.rig.host import RpcError
from tests.support.disk import eventually, files_holding
from tests.support.logs import frame, prompt, reply, write_session
from tests.support.systems import WINDOWS


def is_open(path):
    if not WINDOWS:
        us = psutil.Process()
        with suppress(psutil.NoSuchProcess):
            return any(n.path == path for each in (us, *us.children()) for n in each.open_files())
        return False
    import _winapi

    try:  # sharing it with nobody
        handle = _winapi.CreateFile(path, _winapi.GENERIC_READ, 0, 0, _winapi.OPEN_EXISTING, 0, 0)
    except PermissionError:
        return True
    _winapi.CloseHandle(handle)
    return False


@pytest.fixture
def patch(service):
    """Undone before the service's own patches of the same functions are."""
    with pytest.MonkeyPatch.context() as patches:
        yield patches.setattr


@pytest.fixture
def windows_rule(patch):
    """No folder is renamed while a file in it is open. Wine does not keep this rule either."""
    rename = os.rename

    def as_on_windows(source, target):
        if any(is_open(path) for path, _ in files.files_under(source)):
            raise PermissionError(errno.EACCES, "Access is denied", os.fspath(source))
        rename(source, target)

    patch(os, "rename", as_on_windows)


@pytest.mark.parametrize(
    ("method", "options"), [("moveToBin", {}), ("delete", {"allowUnarchived": True})]
)
@pytest.mark.slow
async def test_a_log_is_removed_while_it_is_indexed_and_previewed(
    home, service, windows_rule, method, options
):
    noise = random.Random(1).randbytes(20_000)
    turns = frame(prompt("quince"), reply(" ".join(map(str, noise))))
    with write_session(home, "large", prompt("Hello")).open("ab") as log:
        log.writelines(turns for _ in range(2000))
    index = service.app.catalog.index
    assert not (await service.call("list"))["complete"]
    preview = asyncio.create_task(service.call("preview", sessionId="large", limit=1, wait=True))
    await eventually(lambda: index.is_busy_for_long)
    await asyncio.sleep(0.3)
    assert (await service.call(method, sessionId="large", **options))["removed"] == ["large"]
    with suppress(RpcError):
        assert (await preview)["damage"] is None
    await service.indexed()
    if method == "delete":
        assert await asyncio.to_thread(files_holding, "quince", home) == []
    else:
        await service.call("restore", sessionId="large")
        assert (await service.call("list", wait=True))["items"][0]["damage"] is None


@pytest.mark.skipif(not WINDOWS, reason="only Windows needs turns")
@pytest.mark.parametrize("remove", [files.erase, lambda path: files.move(path, path.parent / "b")])
async def test_a_removal_outwaits_a_reader_that_is_held_up(home, windows_rule, patch, remove):
    log, is_reading = write_session(home, "a", prompt("Hello")), threading.Event()

    def slowly(*arguments):
        file = open(*arguments)  # noqa: SIM115
        is_reading.set()
        threading.Event().wait(2)  # longer than all the tries of a busy file
        return file

    patch(log_file, "open", slowly, raising=False)
    (reader := threading.Thread(target=LogFile, args=[str(log)])).start()
    is_reading.wait()
    await asyncio.to_thread(remove, log.parent)
    reader.join()
    assert not log.exists()


def test_a_log_that_was_replaced_is_not_read_on(home):
    log = write_session(home, "a", prompt("Hello"))
    file = LogFile(str(log), piece=8)
    assert file.read(8) == log.read_bytes()[:8]
    write_session(home, "b", prompt("Hello")).replace(log)
    with pytest.raises(FileNotFoundError):
        file.read(8)


async def test_a_store_is_touched_only_while_its_writes_are_paused(truth, home, service, patch):
    """On Windows even a `stat` opens the file, and so can make DSH's write of it fail."""
    (home / "storages/other/rows").mkdir(parents=True)
    (home / "storages/other/rows/a.json").write_text("{}")
    paused, pauses, unpaused = threading.local(), set(), set()

    @contextmanager
    def pause(store):
        pauses.add(store)
        paused.store = store
        try:
            yield
        finally:
            paused.store = None

    def watch(owner, name):
        function = getattr(owner, name)

        def watched(path, *arguments, **options):
            parts = str(path).partition(f"{os.sep}storages{os.sep}")[2].split(os.sep)
            is_replaced = parts[-1].endswith(".json") and parts != ["session_projcache.json"]
            if is_replaced and getattr(paused, "store", None) != parts[0].removesuffix(".json"):
                unpaused.add(os.fspath(path))
            return function(path, *arguments, **options)

        patch(owner, name, watched)

    async def as_dsh_would(*_):
        return []

    head = truth["cases"]["tree_root"]
    service.app.home.pause_writes = pause
    for edit in ("edit_registry", "edit_records", "edit_reminders"):
        patch(StoppedHost, edit, as_dsh_would)
    for owner, name in (os, "stat"), (os, "lstat"), (os, "link"), (os, "unlink"), (Path, "open"):
        watch(owner, name)
    await service.call("probe", sessionId=head)
    for method in ("list", "usage", "scanJunk", "diagnose", "cleanupJunk"):
        await service.call(method)
    for method in ("moveToBin", "restore"):
        await service.call(method, sessionId=head)
    await service.call("delete", sessionId=head, allowUnarchived=True)
    await service.app.settle()
    assert (unpaused, pauses) == (set(), {"workspace", "schedule", "session_projcache", "other"})


async def test_a_mark_in_capitals_does_not_take_the_session_along(home, service):
    """It could only where the disk ignores letter case."""
    log = write_session(home, "abc", prompt("Hello"), cwd=None)
    (home / "storages").mkdir()
    (home / "storages/workspace.json").write_text(
        '{"unit": {"name": "workspace", "version": 2}, "tables": {},'
        ' "global": {"archivedSessionIds": ["ABC"]}}'
    )
    with suppress(RpcError):
        await service.call("delete", sessionId="ABC")
    assert log.exists()
