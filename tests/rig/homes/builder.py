"""A whole home: families of sessions, special cases and junk."""

from __future__ import annotations

import hashlib
import itertools
import random
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from tests.rig.homes.author import Author
from tests.rig.homes.blobs import Blob, png
from tests.rig.homes.corpus import Corpus
from tests.rig.homes.files import START_MS, Json, project_key, write, write_json
from tests.rig.homes.log import Log, Session
from tests.rig.homes.presets import Preset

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
        self.author = Author(self.rng, Corpus(self.rng, words))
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
        self._write_registry(junk["ghost_marks"])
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
        data = png(self.rng, side) if number % 2 else self.rng.randbytes(side * side)
        digest = hashlib.sha256(data).hexdigest()
        leaf, ref = (
            f"{digest[:2]}/{digest}",
            {"attachmentId": f"sha256:{digest}", "bytes": len(data)},
        )
        if number % 2:
            ref |= {"mediaType": "image/png", "width": side, "height": side}
            paths = [f"objects/{leaf}"]
        else:
            names = [f"notes-{number}.bin", "副本.bin"][: 2 if number % 4 else 1]
            ref["name"] = names[0]
            paths = [f"file-objects/{leaf}", *(f"files/{leaf}/{name}" for name in names)]
        paths = [f"attachments/v1/{path}" for path in paths]
        original, *aliases = (self.home / path for path in paths)
        write(original, data)
        original.chmod(0o400)
        for alias in aliases:
            alias.parent.mkdir(parents=True, exist_ok=True)
            alias.hardlink_to(original)
        block = {"type": "image" if number % 2 else "file", "attachment": ref}
        return Blob(digest, block, paths, len(data))

    def _root(self, version: int = 4) -> Log:
        name = next(self._numbers) if self.rng.random() < 0.1 else self.author.uuid()
        project = self.rng.choices(self.projects, range(len(self.projects), 0, -1))[0]
        created_at = START_MS + self.rng.randrange(180 * 86_400_000)
        log = Log(Session(f"session-{name}", str(project), created_at), version)
        if version == 4:
            log.add("permission/preset", {"preset": "workspace-write"})
            log.add("sandbox/mode", {"mode": "workspace-write"})
            log.add("approval/policy", {"policy": "ask"})
            log.flush()
        return log

    def _subagent(self, parent: Log, steps: int) -> Log:
        above = parent.session
        session = Session(self.author.uuid(), above.cwd, parent.time, "subagent", above.id)
        session.depth = above.depth + 1
        facts = {"mode": "continuable", "label": self.author.corpus.exactly("en", 20)}
        child = {"childId": session.id, "childCreatedAt": session.created_at}
        parent.add("subagent/catalog", {"version": 0, **child, **facts})
        parent.flush()
        log = Log(session)
        log.add("subagent/descriptor", {"version": 3, "provider": "spawn", **facts})
        self.author.converse(log, steps)
        return log

    def _fork(self, parent: Log, steps: int) -> Log:
        above = parent.session
        session = replace(above, id=f"session-{self.author.uuid()}", kind="fork", parent=above.id)
        session.created_at, session.generations = parent.time, []
        session.attachments, session.needles = [*above.attachments], [*above.needles]
        log = Log(session)
        log.inherit(parent)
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
            self._write_cache(log, stale=cache == "stale")
        if case:
            self.cases[case] = log.session.id

    def _write_cache(self, log: Log, *, stale: bool = False) -> Path:
        """The rows that a listing shows; a stale record dates from before the first prompt."""
        session = log.session
        prompted_at = None if stale else session.last_prompt_at
        values = {
            "title": None if stale else session.title,
            "sessionListMetadata": {"blank": prompted_at is None, "lastPromptAt": prompted_at},
        }
        seq = 0 if stale else log.seq - 1
        identity = {"formatVersion": log.version, "createdAt": session.created_at}
        record = {
            "identity": {
                **identity,
                "cwd": session.cwd,
                "isSeeded": session.kind == "fork",
                "inheritedEventCount": log.inherited,
            },
            "rows": {key: {"ver": 1, "seq": seq, "val": value} for key, value in values.items()},
        }
        path = self.home / "storages/session_projcache/sessions" / f"{session.id}.json"
        write_json(path, {"version": 7, "record": record})
        return path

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
            junk["ownerless_cache"].append(self._write_cache(self._root()).stem)
            empty = f"sessions/{project_key(f'/removed/project-{number}')}"
            (self.home / empty).mkdir()
            junk["empty_project_dirs"].append(empty)
        variant = self.rng.randbytes(32).hex()
        junk["request_images"] = [f"cache/attachments/request-images/{variant[:2]}/{variant}"]
        write(self.home / junk["request_images"][0], png(self.rng, 32))
        return junk

    def _write_registry(self, ghosts: list[str]) -> None:
        """Every ghost holds a workspace slot; the first is pinned and the rest are archived."""
        rows = [session for session in self.sessions.values() if session.kind != "subagent"]
        rows.sort(key=lambda session: -session.created_at)
        stamp = datetime.fromtimestamp(START_MS / 1000, UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")
        workspaces = {}
        for project in self.projects:
            project.mkdir(parents=True, exist_ok=True)
            members = [session.id for session in rows if session.cwd == str(project)]
            workspaces[self.author.uuid()] = {
                "path": str(project),
                "title": project.name,
                "sessionIds": members + (ghosts if project == self.projects[0] else []),
                "createdAt": stamp,
                "updatedAt": stamp,
            }
        state = {
            "initialized": True,
            "workspaceIds": list(workspaces),
            "archivedSessionIds": [session.id for session in rows if session.archived] + ghosts[1:],
            "pinnedSessionIds": [session.id for session in rows if session.pinned] + ghosts[:1],
        }
        unit = {"name": "workspace", "version": 2}
        document = {"unit": unit, "global": state, "tables": {"workspaces": workspaces}}
        write_json(self.home / "storages/workspace.json", document)
