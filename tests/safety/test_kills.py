"""Stop each operation at every one of its steps: by SIGKILL, and by a disk that fails there."""

import errno
import itertools
import os
import signal

import pytest

from tests.safety import scenes
from tests.safety.scenes import BROKEN, DONE, KILLED, SCENES, Scene, begin, ending_of, judge, stage
from tests.safety.world import CHILD, HEAD

pytestmark = pytest.mark.skipif(not scenes.CAN_PLAY, reason="it needs fork and /dev/shm")

SLOW = pytest.mark.slow
TOGETHER = [pytest.param(name, False, marks=() if name == "rollback" else SLOW) for name in SCENES]
APART = [pytest.param(name, True, marks=SLOW) for name in ("delete", "bin", "rollback", "restore")]


def kill(_):
    os.kill(os.getpid(), signal.SIGKILL)


def fail(path):
    raise OSError(errno.EIO, "Input/output error", path)


def at_step(number, mishap, note, skipping):
    numbers = itertools.count()

    def before(kind, path):
        if kind not in skipping and next(numbers) == number:
            note.write(f"step {number}, before {kind} {path}".encode())
            mishap(path)

    return before


def at_every_step(name, apart, mishap, skipping, tmp_path):
    """Returns how the child ended and the states after a restart, for each step."""
    if apart and not scenes.has_two_file_systems():
        pytest.skip("the temp folder is on the same file system as /dev/shm")
    scene, results, where = SCENES[name], [], tmp_path / "where"
    with stage(apart=apart) as fresh_world:
        for number in itertools.count():
            with fresh_world() as world, where.open("wb", buffering=0) as note:
                ending = ending_of(begin(world, scene, at_step(number, mishap, note, skipping)))
                try:
                    assert ending != BROKEN
                    states = judge(world, scene)
                    assert ending != DONE or scene.is_over(states), "a false success"
                except Exception as error:
                    error.add_note(where.read_text())
                    raise
            if not where.read_text():
                assert scene.is_over(states)
                print(f"{name}: {number} steps")
                return results
            results.append((ending, states))


@pytest.mark.parametrize(("name", "apart"), TOGETHER + APART)
def test_a_kill_at_any_step_leaves_each_family_whole_or_gone(name, apart, tmp_path):
    # A kill cannot tell the moment before an fsync from the moment after it.
    results = at_every_step(name, apart, kill, {"fsync"}, tmp_path)
    assert len(results) > 10
    assert {ending for ending, _ in results} == {KILLED}
    if SCENES[name].ends:
        assert not SCENES[name].is_over(results[0][1])
        assert SCENES[name].is_over(results[-1][1])


@SLOW
@pytest.mark.parametrize(
    ("name", "apart"), [("delete", False), ("bin", False), ("restore", False), ("restore", True)]
)
def test_a_disk_error_at_any_step_loses_nothing_and_is_never_a_success(name, apart, tmp_path):
    results = at_every_step(name, apart, fail, {"sqlite", "mkdir", "rmdir"}, tmp_path)
    assert any(ending != DONE for ending, _ in results)


@SLOW
@pytest.mark.parametrize("call", ["delete", "purgeBin"])
def test_a_subagents_own_entry_shares_its_parents_fate_after_a_kill(call, tmp_path):
    binned = [CHILD, HEAD] if call == "purgeBin" else [CHILD]
    body = {"sessionIds": [HEAD]} if call == "purgeBin" else {"sessionId": HEAD}
    scene = Scene((call, body), {}, [("moveToBin", {"sessionId": each}) for each in binned])
    survivors = set()
    with stage(apart=False) as fresh_world, (tmp_path / "where").open("wb", buffering=0) as note:
        for number in itertools.count():
            with fresh_world() as world:
                before = at_step(number, kill, note, {"fsync", "mkdir", "rmdir", "sqlite"})
                ending = ending_of(begin(world, scene, before))
                scenes.restart(world)
                logs = {path.parent.name for path in world.home.rglob("session.v4.*")}
                survivors.add(frozenset(logs & {HEAD, CHILD}))
            if ending != KILLED:
                break
    assert (ending, survivors) == (DONE, {frozenset({HEAD, CHILD}), frozenset()})
