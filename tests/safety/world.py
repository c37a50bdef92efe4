"""A tiny home with one of every kind of trace, and the judge of what became of it."""

import json
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from bridge.dsh.temp import spill_folder_of
from tests.rig.homes.blobs import store_file, store_request_image
from tests.rig.homes.files import write, write_json
from tests.support.disk import files_holding, marks, tree
from tests.support.logs import event, prompt, title, write_image, write_session

HEAD, CHILD, SINGLE, FORK, ORPHAN = "head", "child", "single", "fork", "orphan"
WORDS = {HEAD: "quokkaberry", SINGLE: "numbatplum", ORPHAN: "wombatfig"}
FAMILIES = {HEAD: [HEAD, CHILD], SINGLE: [SINGLE], FORK: [FORK], ORPHAN: [ORPHAN]}
_SHARED_STORES = ("workspace.json", "schedule.json", "session_projcache.json")


@dataclass
class World:
    """`owned` has, for each family, the parts of file names that are its alone."""

    root: Path
    owned: dict[str, list[str]] = field(default_factory=dict)
    junk: list[str] = field(default_factory=list)
    before: dict[str, str] = field(default_factory=dict)
    stores: dict = field(default_factory=dict)

    @property
    def home(self):
        return self.root / "home"

    @property
    def bin(self):
        return self.home / "session-bridge/bin"

    def files(self):
        """All that is DSH's, apart from the stores that sessions share."""
        folders = [self.home / name for name in ("sessions", "storages", "attachments", "cache")]
        return {
            f"{folder.name}/{name}": digest
            for folder in (*folders, self.root / "tmp")
            for name, digest in tree(folder.resolve()).items()
            if name not in (*_SHARED_STORES, ".workspace.json.tmp")  # the next change clears it
        }

    def read_stores(self):
        reminders, legacy = (
            json.loads((self.home / "storages" / name).read_bytes())["tables"]
            for name in _SHARED_STORES[1:]
        )
        return marks(self.home) | reminders | legacy

    def states(self):
        """Each family is "whole", "binned" or "gone". Anything in between fails."""
        assert not list(self.bin.glob("*.*")), "work is unfinished"
        now, expected = self.files(), dict(self.before)
        states = {head: self._state_of(head, now) for head in FAMILIES}
        for head, state in states.items():
            parts = {"whole": [], "binned": _own_paths(head), "gone": self.owned[head]}[state]
            expected = _without(expected, parts)
        assert _without(now, self.junk) == _without(expected, self.junk)
        assert _dropping(self.read_stores(), ["ghost"]) == self._stores_given(states)
        return states

    def changed(self):
        return {head: state for head, state in self.states().items() if state != "whole"}

    def _state_of(self, head, now):
        entries = [path.parents[2] for path in self.bin.glob(f"*/sessions/*/{head}")]
        logs = _only(self.before, [f"/{each}/" for each in FAMILIES[head]])
        if logs.keys() & now.keys():
            assert not entries, f"{head} is in its place and in the bin"
            return "whole"
        if entries:
            (held,) = map(tree, entries)
            blobs = _only(_only(self.before, self.owned[head]), ["attachments/v1"])
            assert (logs | blobs).items() <= held.items()
            return "binned"
        assert files_holding(WORDS[head], self.root, (self.home / "sessions").resolve()) == []
        return "gone"

    def _stores_given(self, states):
        absent = [n for head, state in states.items() if state != "whole" for n in FAMILIES[head]]
        stores = _dropping(self.stores, [*absent, "ghost"])
        erased = [head for head, state in states.items() if state == "gone"]
        return stores | {"sessions": _dropping(self.stores["sessions"], erased)}

    def remove(self):
        shutil.rmtree((self.home / "sessions").resolve())
        shutil.rmtree(self.root)


def make_world(root, sessions=None):
    """With `sessions`, the logs lie there, behind a link."""
    world, home, project = World(root), root / "home", root / "project"
    home.mkdir(parents=True)
    project.mkdir()
    if sessions:
        sessions.mkdir()
        (home / "sessions").symlink_to(sessions)
    (_, shared), (image, own) = write_image(home, b"shared"), write_image(home, b"own")
    upload = store_file(home, b"an upload", ["notes.txt"])
    spill = root / "tmp/dsh-spill-abc123" / spill_folder_of(HEAD) / f"{'a' * 12}-bash.txt"
    write(spill, WORDS[HEAD].encode())

    def session(session_id, *events, **header):
        log = write_session(home, session_id, *events, cwd=str(project), **header)
        write_json(home / f"storages/session_projcache/sessions/{session_id}.json", _record(events))
        return log

    session(HEAD, prompt(WORDS[HEAD]), version=0)
    log = session(HEAD, prompt(WORDS[HEAD], shared, own), event("tool/result", text=str(spill)))
    log.with_name("session.lock").touch()
    session(CHILD, prompt(WORDS[HEAD], upload.block), owner=HEAD)
    session(SINGLE, prompt(WORDS[SINGLE]), title(WORDS[SINGLE]))
    session(FORK, prompt("A second try", shared), parentSession=HEAD, isSeeded=True)
    session(ORPHAN, prompt(WORDS[ORPHAN]), owner="lost")
    _write_stores(home, project)

    world.owned = {head: _own_paths(head) for head in FAMILIES}
    world.owned[HEAD] += [image.name, upload.digest, spill.name]
    world.junk = _plant_junk(home)
    world.before, world.stores = world.files(), world.read_stores()
    return world


def _plant_junk(home):
    write_json(home / "storages/session_projcache/sessions/stale.json", _record([]))
    write(home / "sessions/--damaged--/zeroed/session.v4.jsonl.zstd", b"")
    (home / "sessions/--empty--").mkdir()
    unused = store_file(home, b"never sent", ["unused.txt"])
    return ["stale.json", "zeroed", unused.digest, store_request_image(home, Random(1))]


def _write_stores(home, project):
    def store(name, version, state, **tables):
        unit = {"name": name, "version": version}
        write_json(
            home / f"storages/{name}.json", {"unit": unit, "global": state, "tables": tables}
        )

    def reminder(session_id, words):
        record = {"kind": "at", "title": words, "scheduledAt": "2999-01-01T00:00:00.000Z"}
        return {"sessionId": session_id, "record": record, "status": "active"}

    members = [FORK, HEAD, "ghost", SINGLE]
    state = {"archivedSessionIds": [HEAD, "ghost"], "pinnedSessionIds": [SINGLE, FORK]}
    workspace = {"path": str(project), "title": "Project", "sessionIds": members}
    store("workspace", 2, state, workspaces={"w": workspace})
    tasks = {HEAD: reminder(HEAD, WORDS[HEAD]), FORK: reminder(FORK, "Stay")}
    store("schedule", 1, None, tasks=tasks)
    store("session_projcache", 3, None, sessions={HEAD: {"title": WORDS[HEAD]}, FORK: {}})


def _record(events):
    return {"version": 7, "record": {"rows": {"turnOutline": {"val": list(events)}}}}


def _own_paths(head):
    return [part for each in FAMILIES[head] for part in (f"/{each}/", f"/{each}.json")]


def _only(files, parts):
    return {name: digest for name, digest in files.items() if any(n in name for n in parts)}


def _without(files, parts):
    return {name: digest for name, digest in files.items() if not any(n in name for n in parts)}


def _dropping(value, ids):
    """A store without these ids, as keys or as items, at any depth."""
    if isinstance(value, dict):
        return {key: _dropping(each, ids) for key, each in value.items() if key not in ids}
    if isinstance(value, list | set):
        return type(value)(each for each in value if each not in ids)
    return value
