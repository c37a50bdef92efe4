import random
import sqlite3
from contextlib import closing

import pytest

from bridge.catalog import index, searching
from bridge.log import sections, transcript
from tests.support.logs import (
    CREATED_AT,
    append,
    call,
    output,
    prompt,
    reply,
    thinking,
    title,
    write_session,
)

FILE = {
    "type": "file",
    "attachment": {"attachmentId": "sha256:" + "1" * 64, "name": "q3-budget.csv"},
}


async def search(service, query, **more):
    return (await service.call("search", query=query, wait=True, **more))["items"]


async def ids(service, query, **more):
    return [row["sessionId"] for row in await search(service, query, **more)]


def write_one_of_each(home):
    said = {"output": output, "thinking": thinking, "answers": reply, "prompts": prompt}
    for kind, make in (
        *said.items(),
        ("title", title),
        ("tools", lambda n: call("bash", command=n)),
    ):
        write_session(home, kind, prompt("Begin"), make("The walnut is cracked"))


async def test_every_kind_is_searched_and_the_best_come_first(home, service):
    write_one_of_each(home)
    write_session(home, "apart", prompt("A walnut"), prompt("Cracked"))
    rows = await search(service, "cracked WALNUT")
    assert [row["sessionId"] for row in rows[:4]] == ["title", "prompts", "apart", "answers"]
    kinds = {row["sessionId"]: row["match"] and row["match"]["kind"] for row in rows}
    assert kinds == {n: n for n in kinds} | {"title": None, "apart": "prompts"} and len(kinds) == 7
    assert all("walnut" in row["snippet"] for row in rows)
    assert await ids(service, "walnut", kinds=["output"]) == ["output"]
    assert len(await ids(service, r"wal.ut\s+is", mode="regex")) == 6
    assert len(await ids(service, "begin walnut")) == 6
    assert await ids(service, "walnut pecan") == []


async def test_what_chooses_sessions_to_delete_matches_as_it_did(home, service):
    write_one_of_each(home)
    write_session(home, "file", prompt("Look", FILE), reply("A **bold** word"))

    async def listed(query, **more):
        found = await service.call("selectAll", query=query, fullText=True, **more)
        return {each["sessionId"] for each in found["items"]}

    assert await listed("WALNUT is") == {"title", "prompts", "answers"}
    assert (
        await listed("is walnut") == await listed("q3-budget") == await listed("bold word") == set()
    )
    assert await listed("**bold**") == await listed("q3-budget", mode="words") == {"file"}
    assert len(await listed("is walnut", mode="words")) == 6


async def test_a_hit_names_its_parent_and_its_bin_entry(home, service):
    write_session(home, "parent", title("The parent"))
    write_session(home, "child", output("walnut"), owner="parent")
    (row,) = await search(service, "walnut")
    assert (row["top"]["title"], row["entryId"]) == ("The parent", None)
    entry = (await service.call("moveToBin", sessionId="parent"))["entryId"]
    (row,) = await search(service, "walnut")
    assert (row["sessionId"], row["top"]["sessionId"], row["entryId"]) == ("child", "parent", entry)
    assert await search(service, "walnut", includeBin=False) == []
    (item,) = (await service.call("listBin", query="walnut", mode="words"))["items"]
    assert (item["matchedId"], item["match"]["kind"]) == ("child", "output")
    page = await service.call("transcript", sessionId="child", entryId=entry, query="WALNUT")
    assert [(each["text"], each["marks"]) for each in page["parts"]] == [("walnut", ["walnut"])]
    await service.call("purgeBin", all=True)
    assert await search(service, "walnut") == []


async def test_filters_narrow_a_search(home, service):
    write_session(home, "old", prompt("walnut"))
    write_session(home, "new", prompt("walnut") | {"time": CREATED_AT + 9000})
    assert await ids(service, "walnut", filter={"activeAfter": CREATED_AT + 9000}) == ["new"]
    assert await ids(service, "walnut", filter={"activeBefore": CREATED_AT + 9000}) == ["old"]


async def test_results_come_as_they_are_found_and_keep_their_order(home, service, monkeypatch):
    monkeypatch.setattr(searching, "MOMENT_SECONDS", 0)
    for number in range(5):
        write_session(home, f"s{number}", output("walnut"))
    await service.call("list", wait=True)
    answers = [await service.call("list", query="walnut", mode="words") for _ in range(5)]
    assert [(n["total"], n["unsearched"], n["complete"]) for n in answers] == [
        (found, 5 - found, found == 5) for found in range(1, 6)
    ]
    assert all(each["items"] == answers[-1]["items"][: each["total"]] for each in answers)


async def test_a_log_that_left_under_a_search_is_found_once_it_is_back(home, service, monkeypatch):
    folder, opened = write_session(home, "s", output("walnut")).parent, searching.LogFile

    def while_away(*given, **more):
        folder.rename(home / "away")
        try:
            return opened(*given, **more)
        finally:
            (home / "away").rename(folder)

    with monkeypatch.context() as patch:
        patch.setattr(searching, "LogFile", while_away)
        assert await ids(service, "walnut") == []
    assert await ids(service, "walnut") == ["s"]


@pytest.fixture
def decoded(monkeypatch):
    """The sections that searches decode. Any backlog gets its sieves."""
    seen, parts_of = [], searching.parts_of
    monkeypatch.setattr(index, "UNSIEVED", 0)
    monkeypatch.setattr(
        searching, "parts_of", lambda *given: seen.append(given) or parts_of(*given)
    )
    return seen


def noise(rng, count):
    words = [rng.randbytes(4).hex() for _ in range(300)]
    return [output(" ".join(rng.choices(words, k=12_000))) for _ in range(count)]


async def test_sieves_spare_the_decoding_and_follow_a_growing_log(home, service, decoded):
    rng = random.Random(1)
    log = write_session(home, "long", *noise(rng, 20), output("a quixotic plan"), *noise(rng, 20))
    assert log.stat().st_size > 5 * sections.SECTION
    assert (await ids(service, "zygomorphic"), decoded) == ([], [])
    assert (await ids(service, "quixotic"), len(decoded)) == (["long"], 1)
    append(log, output("zygomorphic"))
    assert await ids(service, "zygomorphic quixotic") == ["long"]
    file = home / "session-bridge/index.sqlite"
    assert b"quixotic" not in file.read_bytes()
    assert file.stat().st_size < log.stat().st_size / 5

    (hit,) = (await service.call("findInSession", sessionId="long", query="quixotic"))["items"]
    page = await service.call("transcript", sessionId="long", at=hit["at"], limit=1)
    assert page["parts"][0]["text"] == "a quixotic plan"

    await service.call("delete", sessionId="long", allowUnarchived=True)
    with closing(sqlite3.connect(file)) as db:
        assert db.execute("SELECT count(*) FROM sieves").fetchone() == (0,)


async def test_a_spoilt_sieve_hides_nothing(home, service, decoded):
    write_session(home, "s", output("quixotic"))
    assert await ids(service, "quixotic") == ["s"]
    with closing(sqlite3.connect(home / "session-bridge/index.sqlite")) as db, db:
        assert db.execute("UPDATE sieves SET sieve = zeroblob(68)").rowcount == 1
    assert await ids(service, "QUIXOTIC") == ["s"]


async def test_a_transcript_pages_both_ways_and_clips_what_is_long(home, service):
    edit = call("edit", "e", file_path="a.py", old_string="x", new_string="y")
    events = [
        prompt("Go", FILE),
        thinking("Hm"),
        edit,
        output("z" * 30_000, "e", failed=True),
        reply("Done"),
    ]
    write_session(home, "s", *events)
    write_session(home, "child", title("Helper"), owner="s")
    first = await service.call("transcript", sessionId="s", limit=3)
    rest = await service.call("transcript", sessionId="s", at=first["later"])
    back = await service.call("transcript", sessionId="s", at=rest["earlier"], backwards=True)
    assert (first["earlier"], rest["later"], back["parts"]) == (None, None, first["parts"])
    assert await service.call("transcript", sessionId="s", backwards=True, limit=2) == rest
    assert [each["title"] for each in first["subagents"]] == ["Helper"]
    asked, _, called, result, _ = parts = first["parts"] + rest["parts"]
    assert [each["kind"] for each in parts] == ["prompts", "thinking", "tools", "output", "answers"]
    assert asked["attachments"][0]["name"] == "q3-budget.csv"
    assert called["call"]["diff"] == {"path": "a.py", "old": "x", "new": "y"}
    assert (result["callId"], result["failed"], result["clipped"]) == ("e", True, True)
    whole = await service.call("transcript", sessionId="s", at=result["at"], limit=1, whole=True)
    assert len(whole["parts"][0]["text"]) == 30_000


async def test_the_pages_of_one_long_section_decode_it_once(home, service, monkeypatch):
    seen, parts_of = [], transcript.parts_of
    monkeypatch.setattr(
        transcript, "parts_of", lambda *given: seen.append(given) or parts_of(*given)
    )
    texts = [f"walnut {n}" for n in range(2500)]
    append(log := write_session(home, "fork"), *map(output, texts))

    async def pages(method, key, **more):
        page = await service.call(method, sessionId="fork", **more)
        rest = await pages(method, key, **more | {"at": page["later"]}) if page["later"] else []
        return page[key] + rest

    parts = await pages("transcript", "parts", limit=1000)
    hits = await pages("findInSession", "items", query="walnut")
    assert ([each["text"] for each in parts], len(seen)) == (texts, 2)
    assert [each["at"] for each in hits] == [each["at"] for each in parts]

    first = await service.call("transcript", sessionId="fork", limit=1)
    log.unlink()
    write_session(home, "fork", output("other"), output("words"))
    assert [n["text"] for n in await pages("transcript", "parts", at=first["later"])] == ["words"]
