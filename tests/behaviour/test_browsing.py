import shutil

from tests.support.disk import marks, tree


async def test_the_catalog_agrees_with_the_truth(truth, start):
    sessions = truth["sessions"]
    listed = {key for key, each in sessions.items() if each["kind"] != "subagent"}
    archived = {key for key in listed if sessions[key]["archived"]}
    async with start() as host:
        rows = (await host.call("list", subagents=True, wait=True))["items"]
        tabs = {tab: await host.call("list", tab=tab) for tab in ("all", "active", "archived")}
        found = [await host.call("search", query=n["text"].upper()) for n in truth["needles"]]
        pages = {key: await host.call("preview", sessionId=key, limit=1000) for key in sessions}
    fields = {"title": "title", "firstPrompt": "first_prompt", "kind": "kind", "bytes": "bytes"}
    fields |= {"parentId": "parent", "turns": "turns", "pinned": "pinned", "cwd": "cwd"}
    assert {row["sessionId"]: [row[name] for name in fields] for row in rows} == {
        key: [each[name] for name in fields.values()] for key, each in sessions.items()
    }
    for tab, right in {"all": listed, "active": listed - archived, "archived": archived}.items():
        assert {row["sessionId"] for row in tabs[tab]["items"]} == right
        assert tabs["all"]["counts"][tab] == tabs[tab]["total"] == len(right)
    for needle, result in zip(truth["needles"], found, strict=True):
        right = needle["sessions"] if needle["place"] != "injected" else []
        assert {row["sessionId"] for row in result["items"]} == set(right)
        for row in result["items"]:
            assert row["match"]["text"] == needle["text"]
            if needle["place"] != "tool":
                message = pages[row["sessionId"]]["messages"][row["match"]["messageIndex"]]
                assert needle["text"] in message["text"]
    for key, page in pages.items():
        assert page["total"] == len(page["messages"])
        assert page["total"] == sessions[key]["prompts"] + sessions[key]["replies"]


async def test_usage_adds_up(truth, start):
    async with start() as host:
        usage = await host.call("usage", wait=True)
        largest = await host.call("list", sort="size", limit=3)
    assert usage["logs"] == sum(each["bytes"] for each in truth["sessions"].values())
    assert usage["logs"] == sum(each["logs"] for each in usage["workspaces"])
    assert usage["attachments"] == sum(each["bytes"] for each in truth["attachments"].values())
    kinds = "logs", "attachments", "caches", "bin", "index", "setAside", "other"
    assert usage["total"] == sum(usage[kind] for kind in kinds)
    assert usage["largest"][:3] == largest["items"]


async def test_a_session_whose_folder_is_gone_is_still_a_session(truth, home, start):
    session = truth["sessions"][truth["cases"]["tree_root"]]
    shutil.rmtree(session["cwd"])
    logs = tree(home / "sessions")
    async with start() as host:
        before = marks(home)
        gone = (await host.call("list", filter={"folderGone": True}))["items"]
        junk = await host.call("scanJunk")
        await host.call("moveToBin", sessionId=session["id"])
        restored = await host.call("restore", sessionId=session["id"])
        probe = await host.call("probe", sessionId=session["id"])
    assert session["id"] in {row["sessionId"] for row in gone}
    assert {row["cwd"] for row in gone} == {session["cwd"]}
    assert session["id"] not in str(junk)
    assert (probe["exists"], restored["warnings"], marks(home)) == (True, [], before)
    assert tree(home / "sessions") == logs
