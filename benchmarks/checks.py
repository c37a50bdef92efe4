"""A quick answer counts only if it is the right one."""

JUNK = {
    "ghosts": "ghost_marks",
    "staleCaches": "ownerless_cache",
    "emptyFolders": "empty_project_dirs",
    "orphans": "orphan_subagents",
    "attachments": "orphan_attachments",
    "imageCache": "request_images",
}


async def check_against_truth(service, truth):
    rows = (await service.call("list", subagents=True, wait=True))["items"]
    assert {
        n["sessionId"]: (n["title"], n["firstPrompt"], n["turns"], n["bytes"]) for n in rows
    } == {
        key: (each["title"], each["first_prompt"], each["turns"], each["bytes"])
        for key, each in truth["sessions"].items()
    }
    for needle in truth["needles"]:
        found = (await service.call("search", query=needle["text"]))["items"]
        right = needle["sessions"] if needle["place"] in ("human", "assistant") else []
        assert sorted(row["sessionId"] for row in found) == sorted(right), needle
    await service.call("setSettings", attachmentGraceHours=0)
    junk = await service.call("scanJunk")
    for name, key in JUNK.items():
        assert sorted(each["id"] for each in junk[name]) == sorted(truth["junk"][key]), name
    assert junk["damaged"] == junk["dangling"] == junk["warnings"] == []
