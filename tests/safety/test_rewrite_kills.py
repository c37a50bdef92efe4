"""Stop a rewrite at every one of its steps: by SIGKILL, and by a disk that fails there."""

import itertools

import pytest

from tests.safety import scenes
from tests.safety.scenes import BROKEN, DONE, Scene, begin, ending_of, restart, stage
from tests.safety.test_kills import at_step, fail, kill
from tests.safety.world import CHILD, HEAD, WORDS
from tests.support.disk import content_of, files_holding
from tests.support.logs import append, line, prompt

pytestmark = pytest.mark.skipif(not scenes.CAN_PLAY, reason="it needs fork and /dev/shm")

OLD, NEW = WORDS[HEAD], "bilbymelon"
SAME = Scene(("rewrite", {"sessionId": HEAD}), {})
ALTERED = Scene(("rewrite", {"sessionId": HEAD, "old": OLD, "new": NEW}), {})
RECORDS = [f"storages/session_projcache/sessions/{each}.json" for each in (HEAD, CHILD)]


def logs_of(world):
    """The family's three, each with its lines, time and mode."""
    folders = [path for each in (HEAD, CHILD) for path in world.home.glob(f"sessions/*/{each}")]
    logs = (log for folder in folders for log in folder.glob("session*.zstd"))
    return {log: (content_of(log), log.stat().st_mtime_ns, log.stat().st_mode) for log in logs}


def altered(logs):
    return {
        log: (content.replace(OLD.encode(), NEW.encode()), *rest)
        for log, (content, *rest) in logs.items()
    }


def broken_off(scene, mishap, skipping, apart, tmp_path):
    """Gives a world, its logs as they were and the child's ending, for each step and for none."""
    if apart and not scenes.has_two_file_systems():
        pytest.skip("the temp folder is on the same file system as /dev/shm")
    where = tmp_path / "where"
    with stage(apart=apart) as fresh_world:
        for number in itertools.count():
            with fresh_world() as world, where.open("wb", buffering=0) as note:
                old = logs_of(world)
                ending = ending_of(begin(world, scene, at_step(number, mishap, note, skipping)))
                print(where.read_text())
                assert ending != BROKEN
                yield world, old, ending
            if not where.read_text():
                assert ending == DONE
                return


def assert_nothing_else_changed(world, logs):
    changing = {*RECORDS, *(log.relative_to(world.home).as_posix() for log in logs)}
    now, before = (
        {name: digest for name, digest in files.items() if name not in changing}
        for files in (world.files(), world.before)
    )
    assert before.items() <= now.items()
    assert all(name.endswith("/session.lock") for name in now.keys() - before.keys())
    assert world.read_stores() == world.stores
    assert not list(world.bin.glob("*"))


@pytest.mark.parametrize(
    ("scene", "mishap", "apart"),
    [
        (SAME, kill, False),
        (ALTERED, kill, False),
        pytest.param(ALTERED, kill, True, marks=pytest.mark.slow),
        pytest.param(ALTERED, fail, False, marks=pytest.mark.slow),
        pytest.param(ALTERED, fail, True, marks=pytest.mark.slow),
    ],
)
def test_a_break_at_any_step_leaves_the_family_old_or_new(scene, mishap, apart, tmp_path):
    skipping, results = {"fsync"} if mishap is kill else {"sqlite"}, []
    for world, old, ending in broken_off(scene, mishap, skipping, apart, tmp_path):
        new = altered(old) if scene is ALTERED else old
        assert all(logs_of(world)[log] in (old[log], new[log]) for log in old), "before recovery"
        restart(world)
        now = logs_of(world)
        assert now in ((new,) if ending == DONE else (old, new))
        assert_nothing_else_changed(world, old)
        places = [world.home / "session-bridge", (world.home / "sessions").resolve()]
        if now == old:
            assert files_holding(NEW, world.root, *places) == []
            assert all(world.files()[name] == world.before[name] for name in RECORDS)
        else:
            assert files_holding(OLD, *places, world.home / "storages/session_projcache") == []
        results.append((ending, now == new))
    assert len(results) > 15
    broken = {is_new for ending, is_new in results if ending != DONE}
    assert broken == ({True} if scene is SAME else {False, True})


@pytest.mark.parametrize(
    ("opened", "apart"),
    [(HEAD, False), pytest.param(HEAD, True, marks=pytest.mark.slow), (CHILD, False)],
)
def test_what_dsh_appends_between_a_kill_and_its_recovery_is_kept(opened, apart, tmp_path):
    later, results = prompt("Carry on"), set()
    for world, old, _ in broken_off(ALTERED, kill, {"fsync", "mkdir", "sqlite"}, apart, tmp_path):
        (current,) = world.home.glob(f"sessions/*/{opened}/session.v4.jsonl.zstd")
        append(current, later)
        carried_on = content_of(current)
        restart(world)
        assert content_of(current) == carried_on
        assert carried_on.endswith(line(later))
        assert_nothing_else_changed(world, old)
        results.add(tuple(NEW.encode() in content for content, *_ in logs_of(world).values()))
    # The head is swapped first, so only its subagent can be left behind.
    left_behind = {(True, True, False)} if opened == CHILD else set()
    assert results == {(False, False, False), (True, True, True), *left_behind}
