"""Full disks, read-only homes and files that another program holds, with DSH stopped."""

import asyncio
import errno
import json
import os
import subprocess
import sys
import time

import pytest

from bridge.bin.entry import Entry
from bridge.disk import files
from bridge.dsh.layout import Home, Roots
from bridge.dsh.lease import lease
from bridge.state.reserve import RESERVE_BYTES, keep_reserve
from tests.rig.plugin import REPOSITORY
from tests.safety.disks import fill, room, run, small_disk
from tests.safety.world import CHILD, HEAD, SINGLE, make_world
from tests.support.disk import eventually
from tests.support.logs import append, event, prompt, write_session
from tests.support.service import refused, run_job, stopped_service

BULK = 1 << 20


@pytest.fixture(params=["tmpfs", "ext4"])
def disk(root, request):
    with small_disk(root / "disk", request.param) as folder:
        yield folder


@pytest.fixture
def bulky(disk):
    """A world on the small disk, in which the head's log is worth deleting."""
    world = make_world(disk / "world")
    (log,) = world.home.glob(f"sessions/*/{HEAD}/session.v4.*")
    append(log, prompt(os.urandom(BULK).hex()))
    world.before = world.files()
    return world


def hold(monkeypatch, operation, part, *, times, number=errno.EBUSY):
    """As on Windows while another program has a file open. Returns the failures still to come."""
    really, left = getattr(os, operation), [number] * times

    def failing(path, *arguments, **options):
        if part in os.fspath(path).replace(os.sep, "/") and left:
            raise OSError(left.pop(), "The file is in use", os.fspath(path))
        return really(path, *arguments, **options)

    monkeypatch.setattr(os, operation, failing)
    monkeypatch.setattr(files, "_RETRY_SECONDS", (0,) * len(files._RETRY_SECONDS))
    return left


async def test_a_full_disk_is_freed_by_a_permanent_delete(disk, bulky):
    async with stopped_service(bulky.root) as service:
        await service.indexed()
        await asyncio.to_thread(keep_reserve, Home(Roots(str(bulky.home))))
        fill(disk)
        with refused("home/disk-full"):
            await service.call("moveToBin", sessionId=HEAD)
        assert bulky.changed() == {}
        deleted = await service.call("delete", sessionId=HEAD)
        await service.app.settle()
        assert bulky.changed() == {HEAD: "gone"}
        assert min(deleted["freedBytes"], room(disk)) >= BULK

        fill(disk)  # and again, though that delete gave back less than the reserve
        await service.call("delete", sessionId=SINGLE, allowUnarchived=True)
        await service.app.settle()
    assert bulky.changed() == {HEAD: "gone", SINGLE: "gone"}


async def test_the_index_outlives_a_slow_delete_on_a_full_disk(root, monkeypatch):
    erase = Entry.erase_contents
    monkeypatch.setattr(Entry, "erase_contents", lambda entry: time.sleep(0.1) or erase(entry))
    with small_disk(root / "home", megabytes=100) as home:
        bulk = event("tool/result", text=os.urandom(12 << 20).hex().upper())
        write_session(home, "s", prompt(os.urandom(2 << 20).hex().upper()), bulk)
        async with stopped_service(root) as service:
            await service.indexed()
            await asyncio.to_thread(keep_reserve, Home(Roots(str(home))))
            fill(home)
            assert (await service.call("delete", sessionId="s", allowUnarchived=True))["deleted"]
            await service.app.settle()
        assert (home / "session-bridge/index.sqlite").exists()


async def test_a_full_disk_with_no_reserve_says_what_to_do(disk, bulky):
    async with stopped_service(bulky.root) as service:
        await service.call("purgeBin", all=True)
        await service.app.settle()
        (bulky.home / "session-bridge/reserve").unlink()
        fill(disk)
        with refused("home/disk-full") as refusal:
            await service.call("delete", sessionId=HEAD)
        assert bulky.changed() == {}
        assert "Free 5 MB" in str(refusal.value)
        os.truncate(disk / "filler", (disk / "filler").stat().st_size - 5_000_000)
        await service.call("delete", sessionId=HEAD)
        await service.app.settle()
    assert bulky.changed() == {HEAD: "gone"}


async def test_a_full_disk_is_freed_by_emptying_the_bin_with_no_reserve(disk, bulky):
    async with stopped_service(bulky.root) as service:
        await service.call("moveToBin", sessionId=HEAD)
        fill(disk)
        assert (await service.call("purgeBin", all=True))["freedBytes"] >= BULK
        await service.app.settle()
    assert bulky.changed() == {HEAD: "gone"}


def test_the_reserve_never_takes_the_last_room(root):
    with small_disk(root / "disk", megabytes=3) as disk:
        home = Home(Roots(str(disk)))
        home.prepare()
        keep_reserve(home)
        keep_reserve(home)
        assert 0 < home.reserve.stat().st_size <= room(disk) < RESERVE_BYTES


def test_a_read_only_home_is_read_and_never_changed(root):
    def command(*words):
        words = [sys.executable, "-m", "bridge", *words, "--json", "--home", world.home]
        return json.loads(subprocess.run(words, cwd=REPOSITORY, capture_output=True).stdout)

    with small_disk(root / "disk") as disk:
        world = make_world(disk / "world")
        run("mount", "-o", "remount,ro", disk)
        assert HEAD in [each["sessionId"] for each in command("list")["value"]["items"]]
        for words in (["delete", HEAD], ["delete", HEAD, "--permanent"], ["clean"]):
            assert "home/read-only" in json.dumps(command(*words, "--yes"))
        assert world.changed() == {}


async def test_nothing_changes_unless_the_registry_is_backed_up(world):
    async with stopped_service(world.root) as service:
        (world.home / "session-bridge/backups").write_text("in the way")
        for method in ("delete", "moveToBin"):
            with refused("home/backup-failed"):
                await service.call(method, sessionId=HEAD)
    assert world.changed() == {}


@pytest.mark.parametrize("number", [errno.EPERM, errno.EBUSY])
@pytest.mark.parametrize("operation", ["rename", "unlink"])
async def test_a_file_that_is_held_for_a_moment_is_waited_for(
    world, monkeypatch, operation, number
):
    async with stopped_service(world.root) as service:
        left = hold(monkeypatch, operation, f"--/{HEAD}", times=2, number=number)
        await service.call("delete", sessionId=HEAD)
        await service.app.settle()
    assert (left, world.changed()) == ([], {HEAD: "gone"})


@pytest.mark.parametrize("method", ["delete", "moveToBin"])
@pytest.mark.parametrize("held", [f"--/{HEAD}", f"--/{CHILD}", ".moving"])
async def test_a_folder_that_is_held_for_good_stays_whole(world, monkeypatch, method, held):
    async with stopped_service(world.root) as service:
        left = hold(monkeypatch, "rename", held, times=7)
        with refused("session/locked"):
            await service.call(method, sessionId=HEAD)
    assert (left, world.changed()) == ([], {})


async def test_a_log_that_cannot_be_erased_is_reported_and_goes_once_it_can(world, monkeypatch):
    async with stopped_service(world.root) as service:
        left = hold(monkeypatch, "unlink", f"--/{HEAD}/session.v4", times=100_000)
        for _ in range(2):
            with refused("session/locked"):
                await service.call("delete", sessionId=HEAD)
        job = await run_job(service, "delete", [HEAD, SINGLE])
        assert (job["succeeded"], job["failed"][0]["code"]) == ([SINGLE], "session/locked")
        attending = asyncio.create_task(service.app.attendant.run())
        left.clear()
        await eventually(lambda: not os.listdir(world.bin))  # with no further request
        await eventually(lambda: not os.listdir(world.home / "session-bridge/pending"))
        attending.cancel()
    assert world.changed() == {HEAD: "gone", SINGLE: "gone"}


async def test_a_restore_that_cannot_move_a_folder_leaves_the_entry_whole(world, monkeypatch):
    async with stopped_service(world.root) as service:
        await service.call("moveToBin", sessionId=HEAD)
        hold(monkeypatch, "rename", f"--/{CHILD}", times=7)
        with refused("session/locked"):
            await service.call("restore", sessionId=HEAD)
        assert world.changed() == {HEAD: "binned"}
        await service.call("restore", sessionId=HEAD)
    assert world.changed() == {}


async def test_a_blob_that_cannot_be_erased_holds_up_no_other_delete(world, monkeypatch):
    async with stopped_service(world.root) as service:
        left = hold(monkeypatch, "unlink", "-quarantine/", times=100_000)
        deleted = await service.call("delete", sessionId=HEAD)
        await service.app.settle()
        assert (await service.call("delete", sessionId=SINGLE, allowUnarchived=True))["deleted"]
        problems = (await service.call("diagnose"))["problems"]
        left.clear()
        await service.app.resume_if_interrupted()
    assert deleted["deleted"]
    assert [each["code"] for each in problems] == ["session/locked"]
    assert world.changed() == {HEAD: "gone", SINGLE: "gone"}


async def test_a_lease_that_another_process_holds_stops_the_change(world):
    (folder,) = world.home.glob(f"sessions/*/{HEAD}")
    async with stopped_service(world.root) as service:
        holding = lease(folder)
        await asyncio.to_thread(holding.__enter__)
        with refused("home/shared"):
            await service.call("delete", sessionId=HEAD)
        await asyncio.to_thread(holding.__exit__, None, None, None)
    assert world.changed() == {}


@pytest.mark.skipif(sys.platform == "win32", reason="there a file that is open is denied too")
@pytest.mark.parametrize("number", [errno.EACCES, errno.EPERM])
async def test_a_missing_permission_is_named_as_such(world, monkeypatch, number):
    async with stopped_service(world.root) as service:
        hold(monkeypatch, "rename", f"--/{HEAD}", times=100, number=number)
        with refused("home/no-permission"):
            await service.call("delete", sessionId=HEAD)
    assert world.changed() == {}
