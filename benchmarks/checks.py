"""A quick answer counts only if it is the right one."""

from tests.support.truth import found, right


async def check_against_truth(service, truth):
    rows = (await service.call("list", subagents=True, wait=True))["items"]
    assert {
        n["sessionId"]: (n["title"], n["firstPrompt"], n["turns"], n["bytes"]) for n in rows
    } == {
        key: (each["title"], each["first_prompt"], each["turns"], each["bytes"])
        for key, each in truth["sessions"].items()
    }
    for needle in truth["needles"]:
        hits = (await service.call("search", query=needle["text"], wait=True))["items"]
        expected = needle["sessions"] if needle["place"] != "injected" else []
        assert sorted(row["sessionId"] for row in hits) == sorted(expected), needle
    await service.call("setSettings", attachmentGraceHours=0)
    junk = await service.call("scanJunk")
    assert (found(junk), junk["warnings"]) == (right(truth), [])
