"""What a scan and a diagnosis tell, and what they keep to themselves."""

import base64
import json
import os
import random

import pytest

from bridge.contract.errors import DiskError, ReminderRefused, UnreadableLog
from bridge.dsh.layout import Home, Roots
from bridge.usecases.anonymous import anonymous
from tests.rig.homes.blobs import noise_png, store_file, store_image
from tests.support.logs import prompt, write_session

PNG = noise_png(random.Random(1), 8)


async def test_an_unused_upload_can_be_recognised(home, service):
    write_session(home, "talk", prompt("Hello"))
    image, report = store_image(home, PNG), store_file(home, b"%PDF" * 999, ["报告.pdf"])
    drawing = store_file(home, b"<svg/>", ["plan.svg"])
    os.utime(home / report.paths[0], (1_700_000_000, 1_700_000_000))
    await service.call("setSettings", attachmentGraceHours=0)
    found = (await service.call("scanJunk"))["attachments"]
    assert [(n.get("name"), n["mediaType"], n.get("hasPicture")) for n in found] == [
        ("报告.pdf", "application/pdf", None),
        (None, "image/png", True),
        ("plan.svg", "image/svg+xml", None),
    ]
    assert found[0]["storedAt"] == 1_700_000_000_000
    picture = await service.call("previewAttachment", digest=image.digest)
    assert picture["url"] == "data:image/png;base64," + base64.b64encode(PNG).decode()
    for other in (report.digest, drawing.digest, "0" * 64, "no digest"):
        assert await service.call("previewAttachment", digest=other) == {"url": None}


async def test_a_blocked_scan_says_so_and_the_diagnosis_agrees_without_names(home, service):
    write_session(home, "talk", prompt("Hello", store_image(home, PNG).block))
    log = write_session(home, "spoilt", prompt("Hello"), cwd="/home/alice/merger")
    log.write_bytes(b"\0" * 99)
    log.parent.with_name("session.v4.jsonl.zstd").write_bytes(b"")
    await service.call("delete", sessionId="talk", allowUnarchived=True)
    junk, report = await service.call("scanJunk"), await service.call("diagnose")
    assert junk["blocked"] == ["attachments"]
    assert report["index"]["damaged"] == len(junk["damaged"]) == 2
    assert [each["code"] for each in report["problems"]] == [UnreadableLog.code]
    assert "alice" not in json.dumps(report)
    assert "merger" not in json.dumps(report)


@pytest.mark.parametrize(
    "problem",
    [
        UnreadableLog(path="/mnt/alice/old logs/session.jsonl"),
        UnreadableLog(path="session-bridge/set-aside/1/sessions/--alice--/x/session.jsonl"),
        UnreadableLog(path="alice.jsonl"),
        DiskError(reason="[Errno 5] Input/output error: '/mnt/it's alice/x'"),
        DiskError(reason=r"Access is denied: 'C:\\Users\\alice\\x'"),
        DiskError(reason="cannot read sessions/--home-alice--/x"),
        ReminderRefused(title="Call alice", sessionId="one"),
    ],
)
def test_no_notice_gives_the_user_away(tmp_path, problem):
    notice = anonymous(Home(Roots(str(tmp_path))), problem.notice)
    assert "alice" not in repr(notice)
    assert (notice.code, notice.details.keys()) == (problem.code, problem.details.keys())
