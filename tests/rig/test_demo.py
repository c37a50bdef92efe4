"""The practice home is one that the real DSH accepts."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import pytest

from tests.rig.demo import make_demo_home
from tests.rig.demo.stories import Story, load_workspaces
from tests.rig.host import running_host
from tests.rig.model import Json


@pytest.mark.needs_dsh
async def test_every_session_lists_with_its_title_and_opens(tmp_path: Path) -> None:
    await asyncio.to_thread(make_demo_home, tmp_path)
    workspaces = await asyncio.to_thread(load_workspaces)
    expected = [title for workspace in workspaces for title in titles(workspace.sessions)]
    async with running_host(tmp_path) as host:
        rows = list((await host.sessions()).values())
        assert sorted(map(title_of, rows)) == sorted(expected)
        assert max(row["updatedAt"] for row in rows) < time.time() * 1000

        for row in rows:
            async with host.stream("session/follow", request={"address": address(row)}) as stream:
                assert stream.items[0]["type"] == "snapshot", (title_of(row), stream.items[0])


def titles(stories: Sequence[Story]) -> Iterator[str]:
    for story in stories:
        if not story.orphaned:
            yield story.title
        started = [n.subagent for turn in story.turns for n in turn.steps if n.subagent]
        yield from titles([*started, *story.subagents, *story.forks])


def title_of(row: Json) -> str:
    return row["projections"]["values"]["title"]


def address(row: Json) -> Json:
    if row.get("origin") != "subagent":
        return {"kind": "session", "sessionId": row["sessionId"]}
    ids = {"parentSessionId": row["parentSessionId"], "childSessionId": row["sessionId"]}
    return {"kind": "subagent", "mode": "continuable", **ids}
