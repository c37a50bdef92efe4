"""Each operation on the tiny home, played in a child process that something goes wrong in."""

import asyncio
import errno
import os
import sys
import tempfile
import traceback
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

import msgspec

from bridge.contract.errors import Problem
from bridge.contract.methods import METHODS
from bridge.disk.logging import silence_libraries
from bridge.dsh.host.stopped import StoppedHost
from bridge.dsh.layout import Home, Roots
from bridge.usecases.app import open_app
from tests.safety.steps import watch
from tests.safety.world import FAMILIES, HEAD, ORPHAN, SINGLE, make_world
from tests.support.rewriting import Rewrite, rewrite

MEMORY = Path("/dev/shm")
CAN_PLAY = sys.platform == "linux" and os.access(MEMORY, os.W_OK)
DONE, REFUSED, BROKEN, KILLED = 0, 1, 2, -9


@dataclass
class Scene:
    """`call` takes the families in `ends` to those states, from where `prelude` left them."""

    call: tuple[str, dict]
    ends: dict[str, str]
    prelude: list[tuple[str, dict]] = field(default_factory=list)
    starts: dict[str, str] = field(default_factory=dict)
    cannot_commit: bool = False

    def allows(self, states):
        return all(
            state in (self.starts.get(head, "whole"), self.ends.get(head))
            for head, state in states.items()
        )

    def is_over(self, states):
        return states == dict.fromkeys(FAMILIES, "whole") | self.ends


_BIN = ("moveToBin", {"sessionId": HEAD})
_BINNED = {HEAD: "binned"}
_NO_GRACE = ("setSettings", {"attachmentGraceHours": 0})
_CLASSES = dict.fromkeys(["orphans", "imageCache", "damaged"], True)
SCENES = {
    "delete": Scene(("delete", {"sessionId": HEAD}), {HEAD: "gone"}),
    "batch": Scene(
        ("startBatch", {"action": "delete", "sessionIds": [SINGLE, ORPHAN]}),
        {SINGLE: "gone", ORPHAN: "gone"},
    ),
    "bin": Scene(_BIN, _BINNED),
    "rollback": Scene(_BIN, {}, cannot_commit=True),
    "restore": Scene(("restore", {"sessionId": HEAD}), {HEAD: "whole"}, [_BIN], _BINNED),
    "purge": Scene(("purgeBin", {"all": True}), {HEAD: "gone"}, [_BIN], _BINNED),
    "clean": Scene(("cleanupJunk", _CLASSES), {ORPHAN: "gone"}),
    "collection": Scene(("cleanupJunk", {"attachments": True, "damaged": True}), {}, [_NO_GRACE]),
}
RECOVERY = Scene(("diagnose", {}), {})  # its steps are those of the start itself


@contextmanager
def stage(*, apart):
    """Gives a maker of worlds in memory. With `apart`, their logs are on another file system."""
    with (
        tempfile.TemporaryDirectory(dir=MEMORY) as near,
        tempfile.TemporaryDirectory() as far,
        # Time that would go into looking for a DSH, and into a reserve that has its own tests.
        patch("bridge.dsh.processes.dsh_process", lambda *_, **__: None),
        patch("bridge.state.reserve.RESERVE_BYTES", 16),
    ):

        @contextmanager
        def fresh_world():
            world = make_world(Path(near, "root"), Path(far, "sessions") if apart else None)
            yield world
            world.remove()

        yield fresh_world


def has_two_file_systems():
    return MEMORY.stat().st_dev != Path(tempfile.gettempdir()).stat().st_dev


def ending_of(child):
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def begin(world, scene, before):
    """Returns the id of a child, which calls `before(kind, path)` ahead of each step."""
    if child := os.fork():
        return child
    try:
        os._exit(asyncio.run(_play(world, scene, before)))
    except BaseException:
        traceback.print_exc()
        os._exit(BROKEN)


async def _play(world, scene, before):
    is_on = scene is RECOVERY

    def step(kind, path):
        if is_on and not path.endswith(".lock"):
            before(kind, path)
            if scene.cannot_commit and path.endswith(".leaving"):
                raise OSError(errno.EIO, "Input/output error")

    watch(step)
    async with _started(world) as call:
        for method, body in [*scene.prelude, ("list", {"wait": True})]:
            await call(method, body)
        is_on = True
        try:
            answer = await call(*scene.call)
        except Problem:
            return REFUSED
        finally:
            is_on = False
    return REFUSED if getattr(answer, "failed", None) else DONE


def restart(world, *calls):
    """Start afresh, as the next command does, and make these calls."""

    async def run():
        async with _started(world) as call:
            for method, body in calls:
                await call(method, body)

    asyncio.run(run())


@asynccontextmanager
async def _started(world):
    home = Home(Roots(str(world.home), temp=str(world.root / "tmp")))
    home.prepare()
    silence_libraries()
    async with open_app(home, StoppedHost(home)) as app:

        async def call(method, body):
            try:
                if method == "rewrite":
                    return await rewrite(app, msgspec.convert(body, Rewrite))
                answer = await app.call(msgspec.convert(body, METHODS[method]), "cli")
            finally:
                await app.settle()
            return await call("job", {"jobId": answer.job_id}) if method == "startBatch" else answer

        await app.resume_if_interrupted()
        yield call


def judge(world, scene):
    """After a restart all is in one state or the other, and can still be deleted completely."""
    restart(world)
    states = world.states()
    assert scene.allows(states), states
    if states[HEAD] == "binned":
        restart(world, ("restore", {"sessionId": HEAD}), ("delete", {"sessionId": HEAD}))
    elif scene.starts or scene.cannot_commit:
        restart(world, ("delete", {"sessionId": HEAD}))
    else:
        return states
    assert world.states() == states | {HEAD: "gone"}
    return states
