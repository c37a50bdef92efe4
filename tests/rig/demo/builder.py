"""Turn the stories into a DSH home, and leave junk in it."""

import os
import random
import uuid
from functools import partial
from pathlib import Path

from tests.rig.demo.props import NEVER_SENT, UPLOADS
from tests.rig.demo.stories import Story, load_workspaces
from tests.rig.demo.teller import Teller
from tests.rig.homes.blobs import Blob, store_file, store_image, store_request_image
from tests.rig.homes.files import project_key, write, write_json
from tests.rig.homes.lineage import start_fork, start_root, start_subagent
from tests.rig.homes.log import Log, Session
from tests.rig.homes.storages import write_cache, write_registry

MINUTE, DAY = 60_000, 86_400_000


class DemoBuilder:
    def __init__(self, root: Path, now: int) -> None:
        self.home, self.projects, self.now = root / "home", root / "projects", now
        self.rng = random.Random(1)
        self.sessions: list[Session] = []
        self.blobs = {name: self._store(name, make()) for name, make in UPLOADS.items()}

    def build(self) -> None:
        workspaces = {}
        for workspace in load_workspaces():
            project = workspaces[self._uuid()] = self.projects / workspace.name
            if not workspace.folder_gone:
                write(project / "README.md", f"# {workspace.name}\n".encode(), self.now)
            for story in workspace.sessions:
                self._tell(story, self._root(project, story.days_ago))
        ghosts = [self._session_id() for _ in range(3)]
        write_registry(self.home, workspaces, self.sessions, ghosts)
        self._leave_junk(next(iter(workspaces.values())))

    def _tell(self, story: Story, log: Log) -> None:
        for turn in story.turns:
            log.time += self.rng.randrange(MINUTE, 4 * MINUTE)
            author = Teller(self.rng, turn, partial(self._delegate, log))
            attachment = self.blobs[turn.upload].block if turn.upload else None
            author.turn(log, "", len(turn.calls) + 1, attach=attachment)
        author.title(log, story.title, "user", [])
        for child in story.subagents:
            self._delegate(log, child)
        for fork in story.forks:
            self._tell(fork, start_fork(self._session_id(), log))
        if not story.orphaned:
            log.session.archived, log.session.pinned = story.archived, story.pinned
            log.save(self.home)
            write_cache(self.home, log)
            self.sessions.append(log.session)

    def _delegate(self, parent: Log, story: Story) -> str:
        log = start_subagent(self._uuid(), parent, story.title)
        self._tell(story, log)
        return log.session.id

    def _leave_junk(self, project: Path) -> None:
        """What deleting by hand, abandoned uploads and an older DSH leave behind."""
        for days_ago in (33, 71):
            write_cache(self.home, self._root(project, days_ago))
        for name in ("scratch", "hackathon"):
            (self.home / "sessions" / project_key(str(self.projects / name))).mkdir()
        for name, make in NEVER_SENT.items():
            self._store(name, make())
        for _ in range(3):
            store_request_image(self.home, self.rng)
        unit = {"name": "session_projcache", "version": 3}
        legacy = {"unit": unit, "global": None, "tables": {"sessions": {}}}
        write_json(self.home / "storages/session_projcache.json", legacy)
        # Damage that hides no references: an unreadable log would hold up attachment collection.
        logless = self.home / "sessions" / project_key(str(project)) / self._session_id()
        write(logless / ".DS_Store", bytes(6148))
        os.utime(logless, ((self.now - DAY) / 1000,) * 2)  # a new folder might still be filling

    def _root(self, project: Path, days_ago: float) -> Log:
        # The head start leaves time for the conversation itself to end before now.
        created_at = self.now - round(days_ago * DAY) - self.rng.randrange(30 * MINUTE, 90 * MINUTE)
        return start_root(self._session_id(), project, created_at)

    def _store(self, name: str, data: bytes) -> Blob:
        if name.endswith(".png"):
            return store_image(self.home, data)
        return store_file(self.home, data, [name])

    def _session_id(self) -> str:
        return f"session-{self._uuid()}"

    def _uuid(self) -> str:
        return str(uuid.UUID(int=self.rng.getrandbits(128), version=4))
