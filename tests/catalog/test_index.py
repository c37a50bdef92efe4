import asyncio
import json
import random
import shutil
import sqlite3

import pytest

from bridge.catalog import index, reading
from bridge.catalog.indexing import LogToRead, index_logs
from bridge.catalog.store import Store
from bridge.dsh.layout import Home, Roots
from tests.support.disk import eventually, files_holding
from tests.support.logs import append, frame, header, prompt, reply, title, write_session
from tests.support.service import stopped_service


@pytest.fixture
def decoded(monkeypatch):
    """Grows by every batch of lines that is decoded."""
    seen, batches = [], reading.batches

    def counting(*args, **options):
        for batch in batches(*args, **options):
            seen.append(batch)
            yield batch

    monkeypatch.setattr(reading, "batches", counting)
    return seen


async def texts(service, session_id):
    await service.indexed()
    page = await service.call("preview", sessionId=session_id)
    return [message["text"] for message in page["messages"]]


async def test_each_byte_is_read_once(root, home, decoded):
    log = write_session(home, "s", prompt("first"))  # with no title, which is a fact too
    async with stopped_service(root) as service:
        await service.indexed()
        append(log, reply("second"))
        assert await texts(service, "s") == ["first", "second"]
        await service.call("moveToBin", sessionId="s")
        assert (await service.call("listBin", query="second"))["total"] == 1
        await service.call("restore", sessionId="s")
    async with stopped_service(root) as service:
        await service.call("scanJunk")
        assert await texts(service, "s") == ["first", "second"]
    assert (b"".join(decoded).count(b"first"), b"".join(decoded).count(b"second")) == (1, 1)


async def test_a_log_that_was_cut_or_replaced_is_read_again(home, service):
    log = write_session(home, "s", prompt("first"))
    whole = log.read_bytes()
    log.write_bytes(whole + frame(reply("torn"))[:-9])
    assert await texts(service, "s") == ["first"]
    log.write_bytes(whole + frame(reply("after the repair, and longer")))
    assert await texts(service, "s") == ["first", "after the repair, and longer"]
    write_session(home, "s", *(prompt(f"other {n}") for n in range(5)))
    assert await texts(service, "s") == [f"other {n}" for n in range(5)]
    assert (await service.call("search", query="repair"))["total"] == 0


async def test_changes_behind_its_back_show_without_being_asked_for(home, service, monkeypatch):
    monkeypatch.setattr("bridge.catalog.catalog.SWEEP_SECONDS", 0)
    log = write_session(home, "old", title("before"))
    await service.indexed()
    write_session(home, "new", title("fresh"), cwd="/other")
    append(log, title("after"))

    async def titles_are_current():
        return {row["title"] for row in (await service.call("list"))["items"]} == {"after", "fresh"}

    await eventually(titles_are_current)


async def test_a_session_that_vanishes_takes_its_words_out_of_the_index(root, home):
    logs = [write_session(home, word, prompt(f"{word}berry")) for word in ("while", "between")]
    async with stopped_service(root) as service:
        await service.indexed()
        assert files_holding("whileberry", home / "session-bridge")
        shutil.rmtree(logs[0].parent)
        await service.call("list")
        await eventually(lambda: not files_holding("whileberry", home))
    shutil.rmtree(logs[1].parent)
    async with stopped_service(root) as service:
        await service.indexed()
        assert files_holding("betweenberry", home) == []


@pytest.mark.slow
def test_no_erased_word_survives_however_the_rows_have_moved(home):
    rng, store, live, erased = random.Random(1), Store(Home(Roots(str(home)))), {}, []
    for number in range(1500):
        if rng.random() < 0.35 and live:
            erased.append(rng.choice(sorted(live)))
            live.pop(erased[-1]).unlink()
            store.erase(erased[-1:], [])
            continue
        name = rng.choice(sorted(live)) if live and rng.random() < 0.3 else f"w{number:04}w"
        text = name * int(rng.lognormvariate(2, 1.5) + 1)
        live[name] = write_session(home, name, prompt(text), title(text))
        list(index_logs(store, [LogToRead(str(live[name]), 0, True)]))
    data = b"".join(path.read_bytes() for path in home.glob("*/index.sqlite*"))
    assert all(name.encode() in data for name in live)
    assert [name for name in erased if name.encode() in data] == []


def outdate(path):
    with sqlite3.connect(path) as db:
        db.execute("PRAGMA user_version = 99")
    db.close()


def overwrite_middle(path):
    with path.open("r+b") as file:
        file.seek(2048)
        file.write(b"\xff" * 60_000)


@pytest.mark.parametrize(
    "spoil",
    [outdate, overwrite_middle, lambda path: path.write_bytes(b"junk" * 999), lambda p: p.unlink()],
    ids=["outdated", "corrupt pages", "not a database", "missing"],
)
async def test_a_spoilt_index_is_rebuilt_unasked(truth, root, home, spoil):
    needle = truth["needles"][0]
    async with stopped_service(root) as service:
        await service.indexed()
    spoil(home / "session-bridge/index.sqlite")
    async with stopped_service(root) as service:
        found = await service.call("search", query=needle["text"], wait=True)
    assert {row["sessionId"] for row in found["items"]} == set(needle["sessions"])


async def test_one_damaged_log_costs_one_marked_row(home, service):
    write_session(home, "fine", title("Fine"))
    log = write_session(home, "broken", prompt("before"))
    log.write_bytes(log.read_bytes() + b"garbage in the middle" + frame(reply("after")))
    rows = (await service.call("list", wait=True))["items"]
    assert {row["sessionId"]: row["damage"] for row in rows} == {"fine": None, "broken": "corrupt"}
    assert await texts(service, "broken") == ["before", "after"]


async def test_workers_give_the_same_answers(truth, root, monkeypatch, decoded):
    monkeypatch.setattr(index, "SMALL_JOB", 0)
    async with stopped_service(root) as service:
        rows = (await service.call("list", subagents=True, wait=True))["items"]
    assert decoded == []  # none of it in this process
    assert {row["sessionId"]: (row["title"], row["turns"]) for row in rows} == {
        key: (each["title"], each["turns"]) for key, each in truth["sessions"].items()
    }


async def test_reading_and_deleting_do_not_wait_for_the_index(truth, root, home, monkeypatch):
    monkeypatch.setattr("bridge.catalog.catalog.SMALL_JOB", 0)
    monkeypatch.setattr(index, "SMALL_JOB", 0)
    session_id = truth["cases"]["tree_root"]
    async with stopped_service(root) as service:
        loop, release = asyncio.get_running_loop(), asyncio.Event()

        def stalled(*_):
            asyncio.run_coroutine_threadsafe(release.wait(), loop).result()

        monkeypatch.setattr(index.Workers, "run", stalled)
        try:
            listing = await service.call("list", subagents=True)
            await eventually(lambda: service.app.catalog.index.is_busy_for_long)
            page = await service.call("preview", sessionId=session_id)
            deleted = await service.call("delete", sessionId=session_id)
        finally:
            release.set()
        await service.indexed()
    assert (listing["complete"], listing["total"]) == (False, len(truth["sessions"]))
    assert listing["progress"]["done"] < listing["progress"]["total"]
    assert page["title"] == truth["sessions"][session_id]["title"]
    assert len(deleted["removed"]) == 3
    assert files_holding(page["messages"][-1]["text"][:60], home / "session-bridge") == []


async def test_a_log_with_the_same_start_and_end_and_a_line_more_is_read_again(home, service):
    def write(*events):
        log.write_text("".join(json.dumps(each) + "\n" for each in (header("s"), *events)))

    (compressed := write_session(home, "s")).unlink()
    log = compressed.with_suffix("")
    write(prompt("old words"), reply("the same end"))
    assert await texts(service, "s") == ["old words", "the same end"]
    write(prompt("new words"), reply("the same end"), prompt("more"))
    assert await texts(service, "s") == ["new words", "the same end", "more"]
    assert (await service.call("search", query="old words"))["total"] == 0
