import pytest

from tests.support.logs import append, event, prompt, reply, title, write_session
from tests.support.service import refused


async def ids(service, method="list", **body):
    return [row["sessionId"] for row in (await service.call(method, **body))["items"]]


async def test_sorting_paging_and_filters(truth, service):
    await service.indexed()
    listed = {key: each for key, each in truth["sessions"].items() if each["kind"] != "subagent"}

    def active_at(key):
        return max(listed[key]["last_prompt_at"] or 0, listed[key]["created_at"])

    latest = sorted(listed, key=active_at, reverse=True)
    assert await ids(service) == latest
    assert await ids(service, offset=5, limit=3) == latest[5:8]
    created = [listed[key]["created_at"] for key in await ids(service, sort="created")]
    assert created == sorted(created, reverse=True)
    assert await ids(service, filter={"activeBefore": active_at(latest[9])}) == latest[10:]
    assert await ids(service, filter={"maxTurns": 0}) == [truth["cases"]["blank"]]
    pinned = [key for key in latest if listed[key]["pinned"]]
    assert await ids(service, filter={"pinned": True}) == pinned
    in_project = [key for key in latest if listed[key]["cwd"].endswith("app-0")]
    assert await ids(service, filter={"workspace": " APP-0"}) == in_project
    children = await ids(service, subagents=True, filter={"parentId": truth["cases"]["tree_root"]})
    assert children == [truth["cases"]["tree_child"]]
    selection = await service.call("selectAll")
    assert [each["sessionId"] for each in selection["items"]] == [
        n for n in latest if n not in pinned
    ]
    assert selection["pinnedLeftOut"] == len(pinned) > 0
    with refused("workspace/not-found"):
        await service.call("list", filter={"workspace": "app"})


@pytest.mark.parametrize(
    ("query", "matched"),
    [
        ("登", "登"),
        ("登录", "登录"),
        (" STRASSE ", "Straße"),
        ('"100%"', '"100%"'),
        ("a*b", "a*b"),
        ("this AND that", "this and that"),
        ("_", "_"),
        ("привет", "ПРИВЕТ"),
        ("%%", None),
        ("a*", "a*"),
        ("hello goodbye", None),
    ],
)
async def test_a_query_is_plain_text_in_any_letter_case(home, service, query, matched):
    text = 'Maße, Straße: 修复登录 "100%" a*b x_y this and that ПРИВЕТ hello'
    write_session(home, "s", prompt("start"), reply(text), reply("goodbye"))
    write_session(home, "t", prompt("axb 100 xzy"))
    found = (await service.call("list", query=query, fullText=True))["items"]
    assert [(row["sessionId"], row["match"]["text"]) for row in found] == [("s", matched)] * bool(
        matched
    )


async def test_pages_of_a_long_conversation_join_up(home, service):
    texts = [f"{n} " + "word " * 400 for n in range(300)]
    log = write_session(home, "long", *map(reply, texts[:200]))
    await service.indexed()
    append(log, *map(reply, texts[200:]))
    pages = [
        await service.call("preview", sessionId="long", offset=n, limit=7) for n in range(0, 308, 7)
    ]
    assert [message["text"] for page in pages for message in page["messages"]] == texts
    (row,) = (await service.call("search", query="257 word", wait=True))["items"]
    assert row["match"]["messageIndex"] == 257


async def test_repeated_and_unknown_events_are_read_like_any_others(home, service):
    repeat = [prompt("one"), reply("two"), event("plugin/own", anything=[1])]
    write_session(home, "s", *repeat, *repeat, reply("three"))
    markdown = (await service.call("export", sessionIds=["s"]))["markdown"]
    assert "one" in markdown and markdown.endswith("three\n")
    assert (await service.call("scanJunk"))["damaged"] == []


async def test_a_title_stays_text_in_an_export_and_its_file_name(home, service):
    write_session(home, "../s", title("../../<b>x</b>\n\x1b[31m CON: *a*"), prompt("hi"))
    exported = await service.call("export", sessionIds=["../s"])
    assert not set(exported["name"]) & set("/\\<>:*\x1b\n")
    assert not exported["name"].startswith(".")
    assert exported["markdown"].startswith("# ../../\\<b\\>x\\</b\\> \\[31m CON: \\*a\\*\n")


@pytest.mark.slow
async def test_a_family_of_1400_ranks_first_and_goes_in_one_delete(home, service):
    write_session(home, "single", prompt("".join(map(str, range(9000)))))
    write_session(home, "n0")
    for number in range(1, 1401):
        write_session(home, f"n{number}", owner=f"n{number - 1}")
    assert (await service.call("usage"))["largest"][0]["sessionId"] == "n0"
    deleted = await service.call("delete", sessionId="n0", allowUnarchived=True)
    assert len(deleted["removed"]) == 1401
    assert await ids(service, subagents=True) == ["single"]


async def test_sessions_that_own_each_other_do_not_hang_anything(home, service):
    write_session(home, "a", owner="b")
    write_session(home, "b", owner="a")
    assert sorted(await ids(service, subagents=True, sort="size")) == ["a", "b"]
    assert (await service.call("delete", sessionId="a", allowUnarchived=True))["removed"] == [
        "a",
        "b",
    ]


async def test_prefixes(home, service):
    for name in ("session-abcd1", "session-abcd2", "session-12345", "ffff0000"):
        write_session(home, name)
    resolved = await service.call("resolveIds", prefixes=["ABCD1 ", "ffff", "session-12345"])
    assert resolved["sessionIds"] == ["session-abcd1", "ffff0000", "session-12345"]
    with refused("session/ambiguous"):
        await service.call("resolveIds", prefixes=["abcd"])
    with refused("session/not-found"):
        await service.call("resolveIds", prefixes=["session-1234"])
