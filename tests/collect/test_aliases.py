"""The names of an upload whose bytes another session keeps."""

import json
import stat

import pytest

from bridge.dsh import quarantine
from tests.rig.homes.blobs import store_file
from tests.support.disk import files_holding
from tests.support.logs import event, prompt, write_session

SECRET = "zqlawsuit.txt"


@pytest.fixture
def blob(home):
    blob = store_file(home, b"same", [SECRET, "café.txt"])
    write_session(home, "doomed", prompt("See", blob.block))
    write_session(home, "kept", prompt("See", named(blob, "café.txt")))
    return blob


def named(blob, name):
    return {"type": "file", "attachment": blob.block["attachment"] | {"name": name}}


def names(home):
    return {path.name for path in home.glob("attachments/v1/files/*/*/*")}


async def delete(service, **options):
    answer = await service.call("delete", sessionId="doomed", allowUnarchived=True, **options)
    await service.app.settle()
    return [each["code"] for each in answer["warnings"]]


async def test_only_the_name_goes(home, blob, service):
    assert await delete(service) == []
    assert (files_holding(SECRET, home), names(home)) == ([], {"café.txt"})
    kept = home / blob.paths[-1]
    assert (kept.read_bytes(), kept.stat().st_mode & stat.S_IWUSR) == (b"same", 0)


async def test_a_name_that_the_session_never_gave_stays(home, blob, service):
    (home / blob.paths[1]).with_name("abandoned.txt").hardlink_to(home / blob.paths[0])
    await delete(service)
    assert names(home) == {"abandoned.txt", "café.txt"}


async def test_the_name_leaves_anothers_bin_entry_too(home, blob, service):
    await service.call("moveToBin", sessionId="kept")
    await delete(service)
    assert files_holding(SECRET, home) == []
    await service.call("restore", sessionId="kept")
    assert names(home) == {"café.txt"}


@pytest.mark.parametrize("by", ["fork", "letter-case", "path", "hex-dump", "store", "option"])
async def test_a_name_in_use_stays(home, blob, service, by):
    events = {
        "fork": [prompt("See", blob.block)],
        "letter-case": [prompt("See", named(blob, SECRET.upper()))],
        "path": [event("tool/result", text=str(home / blob.paths[1]))],
        "hex-dump": [prompt("0123456789abcdef" * 100), prompt("See", blob.block)],
    }
    write_session(home, "third", *events.get(by, ()))
    if by == "store":
        (home / "storages").mkdir(exist_ok=True)
        (home / "storages/notes.json").write_text(json.dumps([blob.digest]))
    await delete(service, keepAttachments=by == "option")
    assert names(home) == {SECRET, "café.txt"}


async def test_a_name_waits_for_an_unreadable_log(home, blob, service):
    (log := write_session(home, "third", prompt("See"))).write_bytes(b"spoilt" * 9)
    assert await delete(service) == ["attachments/unreadable-log"]
    assert SECRET in names(home)
    log.unlink()
    await service.app.leftovers.collect()
    assert names(home) == {"café.txt"}


async def test_an_upload_at_the_last_moment_keeps_its_name(home, blob, service, monkeypatch):
    def after_an_upload(*arguments, erase=quarantine.erase_aliases):
        (home / blob.paths[1]).chmod(0o400)
        return erase(*arguments)

    monkeypatch.setattr(quarantine, "erase_aliases", after_an_upload)
    assert await delete(service) == ["attachments/in-use"]
    assert names(home) == {SECRET, "café.txt"}
