"""A whole home: families of sessions, special cases and junk."""

from __future__ import annotations

import itertools
import random
from pathlib import Path

from tests.rig.homes.author import Author
from tests.rig.homes.blobs import Blob, noise_png, store_file, store_image, store_request_image
from tests.rig.homes.corpus import Corpus, CorpusVoice
from tests.rig.homes.files import START_MS, Json, project_key
from tests.rig.homes.lineage import start_fork, start_root, start_subagent
from tests.rig.homes.log import Log, Session
from tests.rig.homes.presets import Preset
from tests.rig.homes.storages import write_cache, write_registry

SAME_TITLES = ("Fix the build", "修复登录问题")
NEEDLES = (  # (text, place); none of these can come out of Corpus
    ("quixotic-zeppelin", "human"),
    ("鹦鹉螺号", "human"),
    ("麒麟", "assistant"),  # shorter than a trigram
    ('Jackdaw "100%" C:\\quartz_', "assistant"),  # escaped in JSON, special in FTS5 and LIKE
    ("xylophone-output", "tool"),
    ("jukebox-context", "injected"),
)


class HomeBuilder:
    def __init__(self, folder: Path, preset: Preset, seed: int) -> None:
        self.home, self.preset = folder / "home", preset
        self.rng = random.Random(seed)
        words = 1_000_000 if preset.steps + preset.huge_steps > 10_000 else 100_000
        self.corpus = Corpus(self.rng, words)
        self.author = Author(self.rng, CorpusVoice(self.rng, self.corpus))
        names = (f"项目 {n}" if n % 3 == 1 else f"app-{n}" for n in range(preset.workspaces))
        self.projects = [folder / "projects" / name for name in names]
        self.sessions: dict[str, Session] = {}
        self.blobs = [self._blob(n) for n in range(preset.blobs)]
        self.cases: dict[str, str] = {}
        self._numbers = itertools.count(1)

    def build(self) -> Json:
        self._plant_cases()
        junk = self._plant_junk()
        count = self.preset.sessions - len(self.sessions)
        shares = [self.rng.lognormvariate(0, self.preset.spread) for _ in range(count)]
        scale = self.preset.steps / sum(shares)
        budgets = [max(1, round(share * scale)) for share in shares]
        while budgets:
            self._family(budgets)
        for project in self.projects:
            project.mkdir(parents=True, exist_ok=True)
        workspaces = {self.author.uuid(): project for project in self.projects}
        write_registry(self.home, workspaces, self.sessions.values(), junk["ghost_marks"])
        users: dict[str, list[str]] = {blob.digest: [] for blob in self.blobs}
        for session in self.sessions.values():
            for digest in session.attachments:
                users[digest].append(session.id)
        junk["orphan_attachments"] = [digest for digest, ids in users.items() if not ids]
        return {
            "sessions": self.sessions,
            "attachments": {
                blob.digest: {
                    "bytes": blob.bytes,
                    "paths": blob.paths,
                    "sessions": users[blob.digest],
                }
                for blob in self.blobs
            },
            "needles": [
                {"text": text, "place": place, "sessions": self._holding(text)}
                for text, place in NEEDLES
            ],
            "junk": junk,
            "cases": self.cases,
        }

    def _holding(self, needle: str) -> list[str]:
        return [session.id for session in self.sessions.values() if needle in session.needles]

    def _blob(self, number: int) -> Blob:
        """Odd numbers are images; even ones are files, hard-linked under one or two names."""
        side = self.rng.randrange(16, 200)
        if number % 2:
            return store_image(self.home, noise_png(self.rng, side))
        names = [f"notes-{number}.bin", "副本.bin"][: 2 if number % 4 else 1]
        return store_file(self.home, self.rng.randbytes(side * side), names)

    def _root(self, version: int = 4) -> Log:
        name = next(self._numbers) if self.rng.random() < 0.1 else self.author.uuid()
        project = self.rng.choices(self.projects, range(len(self.projects), 0, -1))[0]
        created_at = START_MS + self.rng.randrange(180 * 86_400_000)
        return start_root(f"session-{name}", project, created_at, version)

    def _subagent(self, parent: Log, steps: int) -> Log:
        log = start_subagent(self.author.uuid(), parent, self.corpus.exactly("en", 20))
        self.author.converse(log, steps)
        return log

    def _fork(self, parent: Log, steps: int) -> Log:
        log = start_fork(f"session-{self.author.uuid()}", parent)
        self.author.converse(log, steps)
        return log

    def _family(self, budgets: list[int]) -> None:
        """A root session, at times with attachments, a new title, subagents and a fork."""
        root = self._root()
        self.author.converse(root, budgets.pop())
        if self.rng.random() < 0.3:
            common = self.blobs[4 : len(self.blobs) * 3 // 4]  # the last quarter stays orphaned
            self._attach(root, self.rng.choice(common))
        if self.rng.random() < 0.15:
            self.author.title(root, self.rng.choice(SAME_TITLES), "user", [])
        family = [root]
        if self.rng.random() < 0.2:
            for _ in range(min(len(budgets), self.rng.randint(1, 4))):
                family.append(self._subagent(self.rng.choice(family), budgets.pop()))
        if budgets and self.rng.random() < 0.08:
            family.append(self._fork(root, budgets.pop()))
        for log in family:
            if log.session.kind != "subagent":
                roll = self.rng.random()
                log.session.archived, log.session.pinned = roll < 0.35, roll > 0.93
            self._save(log, self.rng.choices(("fresh", "stale", "missing"), (90, 3, 7))[0])

    def _attach(self, log: Log, blob: Blob) -> None:
        self.author.turn(log, "en", 1, attach=blob.block)
        log.session.attachments.append(blob.digest)

    def _save(self, log: Log, cache: str = "fresh", *, case: str | None = None) -> None:
        log.save(self.home)
        log.session.cache = cache
        self.sessions[log.session.id] = log.session
        if cache != "missing":
            write_cache(self.home, log, stale=cache == "stale")
        if case:
            self.cases[case] = log.session.id

    def _plant_cases(self) -> None:
        """Sessions that every preset has; truth.json names them under "cases"."""
        author, (by_path, in_old_log, shared, exclusive) = self.author, self.blobs[:4]
        self._save(self._root(), case="blank")

        author.turn(log := self._root(), "en", 2, close=False)
        self._save(log, case="open_step")

        author.turn(log := self._root(), "zh", 2)
        log.frames.append(log.frames[-1][:40])
        log.session.torn = True
        self._save(log, case="torn_tail")

        path = self.home / by_path.paths[-1]
        author.turn(log := self._root(), "en", 2, plant={"tool": f"\n{path}"})
        log.session.attachments.append(by_path.digest)
        self._save(log, case="attachment_by_path_only")

        author.old_turn(log := self._root(version=0))
        self._save(log, "missing", case="v0_only")

        author.old_turn(old := self._root(version=0), f" sha256:{in_old_log.digest}")
        old.save(self.home)
        new = Log(Session(old.session.id, old.session.cwd, old.session.created_at))
        for name in ("generations", "bytes", "raw_bytes", "frames"):
            setattr(new.session, name, getattr(old.session, name))
        author.turn(new, "en", 1)
        new.session.attachments.append(in_old_log.digest)
        self._save(new, case="attachment_in_old_generation")

        self._attach(root := self._root(), shared)
        fork = self._fork(root, 1)
        self._attach(root, exclusive)
        child = self._subagent(root, 2)
        self._save(self._subagent(child, 1), case="tree_grandchild")
        self._save(child, case="tree_child")
        self._save(fork, case="tree_fork")
        root.session.archived = True
        self._save(root, case="tree_root")

        for text, place in NEEDLES * 2:
            author.turn(log := self._root(), "zh", 2, plant={place: f" {text} "})
            log.session.needles.append(text)
            self._save(log)

        if self.preset.huge_steps:
            author.converse(log := self._root(), self.preset.huge_steps)
            self._attach(log, shared)
            self._save(log, case="huge")

    def _plant_junk(self) -> Json:
        junk: Json = {"orphan_subagents": [], "ownerless_cache": [], "empty_project_dirs": []}
        count = 2 + self.preset.sessions // 200
        junk["ghost_marks"] = [self._root().session.id for _ in range(count)]
        for number in range(count):
            orphan = self._subagent(self._root(), 2)  # its parent is never saved
            for log in (self._subagent(orphan, 1), orphan):
                self._save(log)
                junk["orphan_subagents"].append(log.session.id)
            junk["ownerless_cache"].append(write_cache(self.home, self._root()).stem)
            empty = f"sessions/{project_key(f'/removed/project-{number}')}"
            (self.home / empty).mkdir()
            junk["empty_project_dirs"].append(empty)
        junk["request_images"] = [store_request_image(self.home, self.rng)]
        return junk
