"""Any sequence of archive, pin, bin, restore, purge and restart agrees with a simple model."""

import asyncio
import json
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.rig.plugin import running_bridge
from tests.support.disk import marks, tree
from tests.support.logs import prompt, write_session
from tests.support.service import refused, run_job, stopped_service

IDS = list("abcde")
CHILDREN = {"a": ["a1"], "c": ["c1", "c2"]}
MOST_STARTS = 3  # the real DSH takes seconds for each
sessions = st.sampled_from(IDS)


def make_small_home(root):
    home, project = root / "home", str(root)
    for each in IDS:
        write_session(home, each, prompt(each), cwd=project)
        for child in CHILDREN.get(each, ()):
            write_session(home, child, cwd=project, owner=each)
    times = dict.fromkeys(("createdAt", "updatedAt"), "2026-01-01T00:00:00.000Z")
    workspace = {"path": project, "title": "w", "sessionIds": IDS, **times}
    state = {"initialized": True, "workspaceIds": ["w"]}
    document = {
        "unit": {"name": "workspace", "version": 2},
        "global": state | {"archivedSessionIds": [], "pinnedSessionIds": []},
        "tables": {"workspaces": {"w": workspace}},
    }
    (home / "storages").mkdir()
    (home / "storages/workspace.json").write_text(json.dumps(document))


class Bin(RuleBasedStateMachine):
    def __init__(self, start):
        super().__init__()
        self.folder, self.runner = tempfile.TemporaryDirectory(), asyncio.Runner()
        self.root = Path(self.folder.name).resolve()
        self.home, self.start, self.stack = self.root / "home", start, AsyncExitStack()
        make_small_home(self.root)
        self.logs = tree(self.home / "sessions")
        self.place = dict.fromkeys(IDS, "listed")
        self.archived, self.pinned, self.starts = set(), [], 0
        self.restart()

    def call(self, method, **body):
        return self.runner.run(self.host.call(method, **body))

    def at(self, place, ids=IDS):
        return [each for each in ids if self.place[each] == place]

    def teardown(self):
        self.runner.run(self.stack.aclose())
        self.runner.close()
        self.folder.cleanup()

    @precondition(lambda self: self.starts < MOST_STARTS)
    @rule()
    def restart(self):
        self.starts += 1
        self.runner.run(self.stack.aclose())
        self.host = self.runner.run(self.stack.enter_async_context(self.start(self.root)))

    @rule(each=sessions, archive=st.booleans())
    def archive(self, each, archive):
        self.runner.run(run_job(self.host, "archive" if archive else "unarchive", [each]))
        if self.place[each] == "listed":
            self.archived = self.archived | {each} if archive else self.archived - {each}
            self.pinned = [other for other in self.pinned if other != each or not archive]

    @rule(each=sessions)
    def pin(self, each):
        if self.place[each] != "listed" or each in (*self.archived, *self.pinned):
            return
        self.pinned.insert(0, each)
        if self.start is running_bridge:
            self.runner.run(self.host.rpc("workspace/pinSession", request={"sessionId": each}))
        else:
            document = json.loads((path := self.home / "storages/workspace.json").read_bytes())
            document["global"]["pinnedSessionIds"].insert(0, each)
            path.write_text(json.dumps(document))

    @rule(ids=st.lists(sessions, min_size=1, unique=True))
    def move_to_bin(self, ids):
        job = self.runner.run(run_job(self.host, "moveToBin", ids))
        assert sorted(job["succeeded"]) == sorted(self.at("listed", ids))
        self.place |= dict.fromkeys(job["succeeded"], "binned")

    @rule(each=sessions)
    def restore(self, each):
        if self.place[each] == "binned":
            assert self.call("restore", sessionId=each)["restored"][0] == each
            self.place[each] = "listed"
        else:
            with refused("session/not-found"):
                self.call("restore", sessionId=each)

    @rule(each=sessions)
    def purge(self, each):
        purged = self.call("purgeBin", sessionIds=[each])["purged"]
        assert purged == self.at("binned", [each])
        self.place |= dict.fromkeys(purged, "gone")

    @invariant()
    def agrees(self):
        listed = self.at("listed")
        stored = {n for each in listed for n in (each, *CHILDREN.get(each, ()))}
        assert marks(self.home) == {
            "workspaces": {str(self.root): listed},
            "archived": self.archived & set(listed),
            "pinned": self.at("listed", self.pinned),
        }
        kept = {name: digest for name, digest in self.logs.items() if name.split("/")[1] in stored}
        assert tree(self.home / "sessions") == kept
        assert {n["sessionId"] for n in self.call("list", subagents=True)["items"]} == stored
        assert sorted(n["sessionId"] for n in self.call("listBin")["items"]) == self.at("binned")
        if self.start is running_bridge:
            assert self.runner.run(self.host.sessions()).keys() == stored


@pytest.mark.slow
def test_with_dsh_stopped():
    limits = settings(max_examples=25, stateful_step_count=25)
    run_state_machine_as_test(lambda: Bin(stopped_service), settings=limits)


@pytest.mark.needs_dsh
def test_inside_the_real_dsh():
    quiet = {"suppress_health_check": list(HealthCheck), "phases": [Phase.generate]}
    limits = settings(max_examples=3, stateful_step_count=25, **quiet)
    run_state_machine_as_test(lambda: Bin(running_bridge), settings=limits)
