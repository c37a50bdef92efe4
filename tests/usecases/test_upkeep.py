"""Expiry, the tidy-up rule, and the settings that steer them."""

import asyncio
import json
import os
import time

import pytest

from bridge.disk import files
from tests.support.disk import eventually, marks, tree
from tests.support.logs import write_session
from tests.support.service import refused, run_job, stopped_service

DAY = 86_400_000


@pytest.fixture
def travel(monkeypatch):
    """Moves the system clock by so many days."""
    shift, real = [0], files.now_ms
    monkeypatch.setattr(files, "now_ms", lambda: real() + shift[0])
    return lambda days: shift.__setitem__(0, shift[0] + int(days * DAY))


async def live_through(days, service, travel):
    for _ in range(days):
        travel(1)
        await service.app.rules.apply()


async def binned(service):
    return sorted(item["sessionId"] for item in (await service.call("listBin"))["items"])


async def put_in_bin(service, session_id):
    write_session(service.home, session_id)
    await service.call("moveToBin", sessionId=session_id)


async def test_entries_expire_after_their_days_and_sessions_never(truth, home, service, travel):
    logs = tree(home / "sessions")
    await put_in_bin(service, "early")
    await live_through(10, service, travel)
    await put_in_bin(service, "late")
    await live_through(19, service, travel)
    assert await binned(service) == ["early", "late"]
    await live_through(1, service, travel)
    assert await binned(service) == ["late"]
    await live_through(335, service, travel)
    assert await binned(service) == []
    assert tree(home / "sessions") == logs


@pytest.mark.parametrize("bin_days", [1, 30])
async def test_a_clock_that_jumps_does_not_empty_the_bin(root, travel, bin_days):
    async with stopped_service(root) as service:
        await service.call("setSettings", binDays=bin_days)
        await put_in_bin(service, "before")
        travel(-9000)
        await put_in_bin(service, "in the past")
        travel(9000)
        await service.app.rules.apply()
    travel(3650)
    async with stopped_service(root) as service:
        await service.app.rules.apply()
        assert (await service.call("purgeBin", expired=True))["purged"] == []
        (root / "home/session-bridge/clock.json").write_text("torn")
        await service.app.rules.apply()
        assert await binned(service) == ["before", "in the past"]
        await live_through(bin_days * 4, service, travel)
        assert await binned(service) == []


async def test_a_dead_clock_battery_costs_no_days(service, travel):
    await put_in_bin(service, "s")
    (before,) = (await service.call("listBin"))["items"]
    for days in (-365, 365) * 10:
        travel(days)
        await service.app.rules.apply()
    (after,) = (await service.call("listBin"))["items"]
    assert after["expiresAt"] == pytest.approx(before["expiresAt"], abs=DAY / 24)


async def test_a_clock_that_was_ahead_once_does_not_stop_expiry(service, travel):
    for days in (0, 365, -365):
        travel(days)
        await service.app.rules.apply()
    await put_in_bin(service, "s")
    await live_through(29, service, travel)
    assert await binned(service) == ["s"]
    await live_through(2, service, travel)
    assert await binned(service) == []


async def test_shortening_names_an_entry_that_is_past_its_time_already(service, travel):
    await put_in_bin(service, "s")
    await live_through(29, service, travel)
    travel(1.1)
    preview = await service.call("previewSettings", binDays=20)
    assert ([each["sessionId"] for each in preview["erased"]], preview["confirm"]) == (["s"], True)


async def test_a_log_folder_that_is_missing_is_refused_by_name(root, service):
    (disk := root / "disk").mkdir()
    await service.call("setSettings", extraLogFolders=[str(disk)])
    for method in ("previewSettings", "setSettings"):
        with refused("settings/no-folder") as caught:
            await service.call(method, extraLogFolders=[str(disk), str(root / "typo")])
        assert "typo" in str(caught.value)
    disk.rmdir()  # one that is merely unplugged does not stand in the way of other changes
    await service.call("setSettings", extraLogFolders=[str(disk)], binDays=40)


async def test_shortening_says_first_what_would_go(service, travel):
    await put_in_bin(service, "s")
    await live_through(5, service, travel)
    shorter = await service.call("previewSettings", binDays=3)
    longer = await service.call("previewSettings", binDays=90)
    assert (shorter["expiring"], shorter["confirm"], longer["confirm"]) == (1, True, False)
    assert await binned(service) == ["s"]
    await service.call("setSettings", binDays=3, binExpiry=False)
    assert (await service.call("purgeBin", expired=True))["purged"] == []
    await service.call("setSettings", binExpiry=True)
    assert (await service.call("listBin"))["expired"] == 1
    assert (await service.call("purgeBin", expired=True))["purged"] == ["s"]


async def test_expiry_runs_at_start(root, travel):
    async with stopped_service(root) as service:
        await put_in_bin(service, "s")
        await live_through(29, service, travel)
    travel(2)
    async with stopped_service(root) as service:
        attendant = service.app.attendant
        attendant.host_connected()
        running = asyncio.create_task(attendant.run())
        await eventually(lambda: not tree(root / "home/session-bridge/bin"))
        running.cancel()


@pytest.mark.parametrize(
    "text", ['{"binDays": 365', '{"bindays": 365}', '{"binDays": 0}', "", "[]", '{"version": 2}']
)
async def test_unreadable_settings_pause_expiry_and_say_why(home, service, travel, text):
    await put_in_bin(service, "s")
    (home / "session-bridge/settings.json").write_text(text)
    await live_through(130, service, travel)
    listing = await service.call("listBin")
    assert [item["expiresAt"] for item in listing["items"]] == [None]
    assert [each["code"] for each in listing["warnings"]] == ["settings/unreadable"]
    for method, body in ("setSettings", {"agentTools": False}), ("purgeBin", {"expired": True}):
        with refused("settings/unreadable"):
            await service.call(method, **body)
    assert not (await service.call("setSettings", reset=True))["binExpiry"]
    assert [n.read_text() for n in home.glob("session-bridge/set-aside/*.json")] == [text]


@pytest.mark.parametrize(
    "saved",
    [b'\xef\xbb\xbf{\r\n\t"binDays": 365\r\n}\r\n', b'{"binDays": "365"}', b'{"binDays": 365.0}'],
)
async def test_settings_as_people_save_them(home, service, saved):
    (home / "session-bridge/settings.json").write_bytes(saved)
    assert (await service.call("getSettings"))["binDays"] == 365


async def test_the_tidy_up_rule_takes_only_untouched_archived_sessions(truth, home, service):
    archived = {key for key, each in truth["sessions"].items() if each["archived"]}
    pinned, *_ = sorted(archived - {truth["cases"]["tree_root"]})
    path = home / "storages/workspace.json"
    document = json.loads(path.read_bytes())
    document["global"]["pinnedSessionIds"].append(pinned)
    path.write_text(json.dumps(document))
    os.utime(path, (0, 0))
    child = truth["sessions"][truth["cases"]["tree_grandchild"]]
    for log in home.glob("sessions/*/*/*.zstd"):
        os.utime(log, (time.time() - 100 * 86_400 * (log.parent.name != child["id"]),) * 2)
    due = sorted(archived - {pinned, truth["cases"]["tree_root"]})

    await service.app.rules.apply()
    preview = await service.call("previewSettings", tidyUp=True)
    assert (sorted(each["sessionId"] for each in preview["tidied"]), preview["confirm"]) == (
        due,
        True,
    )
    assert await binned(service) == []
    await service.call("setSettings", tidyUp=True)
    await service.app.rules.apply()
    assert await binned(service) == due
    assert {item["deletedBy"] for item in (await service.call("listBin"))["items"]} == {"rule"}
    assert pinned in marks(home)["pinned"]
    await service.call("restore", sessionId=due[0])
    await service.app.rules.apply()
    assert await binned(service) == due[1:]


@pytest.mark.parametrize("touch", ["archive", "archive again", "preview", None])
async def test_the_tidy_up_rule_counts_from_the_last_touch(truth, home, service, travel, touch):
    write_session(home, "old")
    await service.call("setSettings", binExpiry=False)
    if touch != "archive":
        await run_job(service, "archive", ["old"])
    await service.app.rules.apply()
    travel(163)
    if touch == "preview":
        await service.call("preview", sessionId="old")
    elif touch:
        for action in ("unarchive", "archive"):
            await run_job(service, action, ["old"])
        os.utime(home / "storages/workspace.json", (files.now_ms() / 1000,) * 2)
    await service.call("setSettings", tidyUp=True)
    await service.app.rules.apply()
    assert ("old" in await binned(service)) == (touch is None)
    travel(91)
    await service.app.rules.apply()
    assert "old" in await binned(service)


@pytest.mark.slow
async def test_two_hundred_entries_can_all_come_back(home, service):
    for number in range(200):
        await put_in_bin(service, f"s{number}")
    job = await run_job(service, "restore", await binned(service))
    assert (len(job["succeeded"]), (await service.call("list"))["total"]) == (200, 200)


async def test_a_cancelled_job_leaves_the_rest_alone(home, service):
    ids = [write_session(home, f"s{number}").parent.name for number in range(100)]
    async with service.app.lock.turn:
        job = await service.call("startBatch", action="delete", sessionIds=ids)
        await service.call("job", **job, wait=True)
        await service.call("cancelJob", **job)
    await service.app.settle()
    state = await service.call("job", **job)
    assert state["finished"] and state["cancelled"] and state["done"] < 100
    left = {row["sessionId"] for row in (await service.call("list"))["items"]}
    assert left == set(ids) - set(state["succeeded"])
