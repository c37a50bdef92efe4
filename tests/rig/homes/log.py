"""A session's log, and the facts about it that tests compare with."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import zstandard

from tests.rig.homes.files import Json, escape, project_key, write


@dataclass
class Session:
    """One entry of truth.json. A fork's values include what it inherited."""

    id: str
    cwd: str
    created_at: int
    kind: str = "root"  # root, fork or subagent
    parent: str | None = None
    depth: int = 0
    title: str | None = None
    first_prompt: str | None = None
    last_prompt_at: int | None = None
    turns: int = 0  # turn/start events
    prompts: int = 0  # user/message events whose source.kind is "user"
    replies: int = 0  # assistant/message events with a text block
    open_step: bool = False
    torn: bool = False
    archived: bool = False
    pinned: bool = False
    cache: str = "fresh"  # fresh, stale or missing
    directory: str = ""
    generations: list[int] = field(default_factory=list)
    bytes: int = 0
    raw_bytes: int = 0
    frames: int = 0
    attachments: list[str] = field(default_factory=list)
    needles: list[str] = field(default_factory=list)


class Log:
    """One generation of a session's log, in memory, framed as the host frames it."""

    _compressor = zstandard.ZstdCompressor(level=3, write_checksum=True)

    def __init__(self, session: Session, version: int = 4) -> None:
        self.session, self.version = session, version
        self.seq, self.time = 0, session.created_at
        self.frames: list[bytes] = []
        self.raw_bytes = self.inherited = 0
        header: Json = {"type": "session", "version": version, "id": session.id}
        header |= {"createdAt": session.created_at, "cwd": session.cwd}
        if session.parent:
            header["parentSession"] = session.parent
        if version >= 2:
            header["isSeeded"] = session.kind == "fork"
        if session.kind == "subagent":
            header["origin"] = "subagent"
        header |= {"delegationDepth": session.depth, "agentPreset": "standard"}
        self._batch = bytearray(msgspec.json.encode(header) + b"\n")
        self.flush()

    def add(self, kind: str, data: Json, **envelope: Any) -> int:
        self.time += 250
        event = {"type": kind, "seq": self.seq, "time": self.time, "data": data, **envelope}
        self._batch += msgspec.json.encode(event) + b"\n"
        self.seq += 1
        return self.seq - 1

    def flush(self) -> None:
        stream = self._compressor.compressobj()  # as the host: no content size, 2 MiB window
        self.frames.append(stream.compress(self._batch) + stream.flush())
        self.raw_bytes += len(self._batch)
        self._batch.clear()

    def inherit(self, parent: Log) -> None:
        """Copy the parent's events into one frame, as a fork does."""
        reader = zstandard.ZstdDecompressor().decompressobj(read_across_frames=True)
        self._batch += reader.decompress(b"".join(parent.frames[1:]))
        self.seq = self.inherited = parent.seq
        self.add("session/end-seed", {"inherited": True})
        self.flush()

    def save(self, home: Path) -> None:
        session, data = self.session, b"".join(self.frames)
        session.directory = f"sessions/{project_key(session.cwd)}/{escape(session.id)}"
        name = f"session.v{self.version}.jsonl.zstd" if self.version else "session.jsonl.zstd"
        write(home / session.directory / name, data, self.time)
        write(home / session.directory / "session.lock", b"", session.created_at)
        session.generations.append(self.version)
        session.bytes += len(data)
        session.raw_bytes += self.raw_bytes
        session.frames += len(self.frames)
