"""Have commit a1de84a write the archive. It imports that commit's modules: see README.md."""

import asyncio
import errno
import itertools
import os
import re
import shutil
import signal
import sys
import tarfile
import tempfile
from pathlib import Path
from unittest.mock import AsyncMock

import msgspec
from bridge.app.app import open_app
from bridge.home.layout import Home, Roots
from bridge.host.stopped import StoppedHost
from bridge.removal.writer import Writer

from bridge.contract.methods import METHODS
from tests.rig.homes.blobs import store_file
from tests.rig.homes.files import write, write_json
from tests.safety.steps import watch
from tests.support.logs import frame, prompt, title, write_image, write_session

# For each session: the call, and the steps after which and before which it is killed.
KILLS = {
    "erased": ("delete", r"rmdir .*\.purging$", ""),
    "moving": ("moveToBin", r"rename .*/moving-child$", ""),
    "moving-copied": ("moveToBin", "", r"rename .*\.leaving$"),
    "leaving": ("moveToBin", r"rename .*\.leaving$", ""),
    "leaving-copied": ("moveToBin", r"rmdir .*/leaving-copied-child$", r"remove .*/copied/"),
    "restoring": ("restore", r"rename .*/restoring$", ""),
    "restoring-copied": ("restore", r"rename .*/spent/", ""),
    "purging": ("delete", r"rename .*\.purging$", ""),
    "purging-binned": ("purgeBin", r"rename .*\.purging$", ""),
}
BINNED_FIRST = ["binned", "restoring", "restoring-copied", "purging-binned"]
NAMES = ["kept", "binned", *KILLS]
LEFT_OUT = re.compile(r"session-bridge/(index\.sqlite.*|reserve|writer\.lock)$")


def fill(home):
    def store(name, version, state, **tables):
        unit = {"name": name, "version": version}
        document = {"unit": unit, "global": state, "tables": tables}
        write_json(home / f"storages/{name}.json", document)

    def session(session_id, *events, **header):
        write_session(home, session_id, *events, cwd="/", **header)
        record = {"rows": {"title": {"ver": 1, "seq": 1, "val": f"Title of {session_id}."}}}
        path = home / f"storages/session_projcache/sessions/{session_id}.json"
        write_json(path, {"version": 7, "record": record})

    shared, tasks = write_image(home, b"shared")[1], {}
    for name in NAMES:
        words = f"Words of {name}."
        image = write_image(home, f"Image. {words}".encode())[1]
        upload = store_file(home, f"Upload. {words}".encode(), ["notes.txt"])
        session(name, prompt(words), version=0)
        session(name, prompt(words, shared, image), title(f"Title of {name}."))
        session(f"{name}-child", prompt(words, upload.block), owner=name)
        record = {"kind": "at", "title": words, "scheduledAt": "2999-01-01T00:00:00.000Z"}
        tasks[f"task-{name}"] = {"sessionId": name, "record": record, "status": "active"}
    state = {"archivedSessionIds": NAMES[1::2], "pinnedSessionIds": NAMES[::-1]}
    store("workspace", 2, state, workspaces={"w": {"path": "/", "title": "W", "sessionIds": NAMES}})
    store("schedule", 1, None, tasks=tasks)
    write(home / "sessions/--root--/damaged/session.v4.jsonl.zstd", frame(prompt("No header")))


async def call(root, method, body):
    home = Home(Roots(str(root / "home"), temp=str(root / "tmp")))
    home.prepare()
    async with open_app(home, StoppedHost(home)) as app:
        await app.call(msgspec.convert(body, METHODS[method]), "cli")
        await app.settle()


def call_and_die(root, name, method, after, before):
    has_passed = not after

    def step(kind, path):
        nonlocal has_passed
        if has_passed and re.match(before, f"{kind} {path}"):
            os.kill(os.getpid(), signal.SIGKILL)
        has_passed = has_passed or bool(re.match(after, f"{kind} {path}"))

    def rename_on_one_disk(source, target, rename=os.rename):
        if ("/bin/" in str(source)) != ("/bin/" in str(target)):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        rename(source, target)

    if not (child := os.fork()):
        watch(step)
        if name.endswith("-copied"):
            os.rename = rename_on_one_disk
        body = {"sessionIds": [name]} if method == "purgeBin" else {"sessionId": name}
        options = {"allowUnarchived": True} if method == "delete" else {}
        asyncio.run(call(root, method, body | options))
        os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL, name


def anonymous(member):
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return None if LEFT_OUT.search(member.name) else member


def make(root, archive):
    Writer._recover = AsyncMock()
    fill(root / "home")
    shutil.copytree(root / "home", root / "before")
    settings = {"binDays": 45, "tidyUpDays": 120, "attachmentGraceHours": 2, "agentTools": False}
    for method, body in itertools.chain(
        [("setSettings", settings), ("cleanupJunk", {"damaged": True})],
        (("moveToBin", {"sessionId": name}) for name in BINNED_FIRST),
    ):
        asyncio.run(call(root, method, body))
    for name, kill in KILLS.items():
        call_and_die(root, name, *kill)
    with tarfile.open(archive, "w:gz") as tar:
        for name in ("before", "home"):
            tar.add(root / name, name, filter=anonymous)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        make(Path(folder), sys.argv[1])
