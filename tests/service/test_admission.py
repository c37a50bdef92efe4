import os
import time

import pytest

from bridge.contract.methods import MAX_BODY, METHODS, PREFIX
from bridge.state.grants import STALE_SECONDS
from tests.support.disk import dsh_files, files_holding

JSON = {"Content-Type": "application/json"}
ATTEMPTS = {
    "no cookie": ("POST", {"Cookie": ""}, 401),
    "wrong cookie": ("POST", {"Cookie": "session_bridge=" + "0" * 64}, 401),
    "foreign Origin": ("POST", {"Origin": "https://example.com"}, 403),
    "another local Origin": ("POST", {"Origin": "http://127.0.0.1:1"}, 403),
    "null Origin": ("POST", {"Origin": "null"}, 403),
    "foreign Host": ("POST", {"Host": "example.com"}, 403),
    "cross-site fetch": ("POST", {"Sec-Fetch-Site": "cross-site"}, 403),
    "same-site fetch": ("POST", {"Sec-Fetch-Site": "same-site"}, 403),
    "form post": ("POST", {"Content-Type": "application/x-www-form-urlencoded"}, 415),
    "text post": ("POST", {"Content-Type": "text/plain"}, 415),
    "GET": ("GET", {}, 405),
    "preflight": ("OPTIONS", {}, 405),
}


async def send(service, name, body=b"{}", method="POST", **headers):
    headers = {"Cookie": service.cookie, **JSON, **headers}
    reply = await service.http.request(method, PREFIX + name, data=body, headers=headers)
    return reply.status, await reply.json()


async def test_every_method_has_a_use_case(service):
    assert service.app.reads.keys() | service.app.changes.keys() == METHODS.keys()


async def test_every_route_turns_every_intruder_away(truth, home, service):
    before = dsh_files(home)
    for name in METHODS:
        for label, (method, headers, expected) in ATTEMPTS.items():
            status, answer = await send(service, name, method=method, **headers)
            assert (name, label, status, answer["ok"]) == (name, label, expected, False)
    assert dsh_files(home) == before


async def test_nothing_in_the_home_lets_a_reader_in(home, service):
    (grant,) = (home / "session-bridge/grants").iterdir()
    assert (await send(service, "diagnose"))[0] == 200
    assert files_holding(service.cookie.partition("=")[2], home) == []
    assert (await send(service, "diagnose", Cookie=f"session_bridge={grant.name}"))[0] == 401
    assert (await send(service, "no-such-method", Cookie=""))[0] == 401
    os.utime(grant, (time.time() - STALE_SECONDS - 1,) * 2)
    assert (await send(service, "diagnose"))[0] == 401


@pytest.mark.parametrize(
    ("name", "body", "status", "code"),
    [
        ("nothing", b"{}", 404, "request/unknown-method"),
        ("delete", b"{", 400, "request/invalid"),
        ("delete", b"[]", 400, "request/invalid"),
        ("delete", b"{}", 400, "request/invalid"),
        ("delete", b"\xff\xfe", 400, "request/invalid"),
        ("delete", b'{"sessionId":""}', 400, "request/invalid"),
        ("delete", b'{"sessionId":7}', 400, "request/invalid"),
        ("delete", b'{"sessionId":"a","force":"yes"}', 400, "request/invalid"),
        ("delete", b'{"sessionId":"a","forse":true}', 400, "request/invalid"),
        ("list", b'{"limit":-1}', 400, "request/invalid"),
        ("list", b'{"offset":1e99}', 400, "request/invalid"),
        ("list", b'{"filter":{"pined":true}}', 400, "request/invalid"),
        ("search", b'{"query":"  "}', 400, "request/invalid"),
        ("purgeBin", b"{}", 400, "request/invalid"),
        ("purgeBin", b'{"all":true,"sessionIds":[]}', 400, "request/invalid"),
        ("setSettings", b'{"binDays":0}', 400, "request/invalid"),
        ("setSettings", b'{"binCheckMinutes":1441}', 400, "request/invalid"),
        ("runTool", b'{"arguments":' + b"[" * 500_000, 400, "request/invalid"),
        ("delete", b" " * (MAX_BODY + 1), 413, "request/too-large"),
        ("preview", b'{"sessionId":"none"}', 409, "session/not-found"),
        ("job", b'{"jobId":"none"}', 409, "job/not-found"),
    ],
    ids=lambda value: str(value)[:40],
)
async def test_bad_requests_get_a_stable_code(service, name, body, status, code):
    got, answer = await send(service, name, body)
    assert (got, answer["error"]["code"]) == (status, code)
    assert answer["error"].keys() == {"code", "message", "details"}


async def test_a_body_that_powershell_saved_is_accepted(service):
    body = '\ufeff{\r\n"sessionId": "x"\r\n}\r\n'.encode()
    kind = {"Content-Type": "Application/JSON; charset=UTF-8"}
    assert (await send(service, "probe", body, **kind))[1]["value"]["exists"] is False


async def test_an_id_is_never_a_path(truth, root, home, service):
    real = truth["sessions"][truth["cases"]["tree_root"]]
    hostile = [".", "..", "../..", "/", "*", "a\0b", " ", "CON", "\ud83d", "x" * 4096, str(home)]
    hostile += [f"../../{real['directory']}", f"./{real['id']}", real["id"].upper(), "../workspace"]
    before = dsh_files(home)
    for session_id in hostile:
        assert not (await service.call("probe", sessionId=session_id))["exists"]
        assert not (await service.call("moveToBin", sessionId=session_id))["moved"]
        deleted = await service.call("delete", sessionId=session_id, allowUnarchived=True)
        assert not deleted["deleted"]
    assert (await service.call("purgeBin", entryIds=hostile))["purged"] == []
    assert not any((await service.call("cleanupJunk", only=hostile))["cleaned"].values())
    assert dsh_files(home) == before


async def test_a_failure_is_logged_without_what_it_was_reading(home, service, monkeypatch):
    async def fail(*_):
        raise ValueError("secret" + "berry")

    monkeypatch.setitem(service.app.reads, "usage", fail)
    status, answer = await send(service, "usage")
    assert (status, answer["error"]["code"]) == (500, "service/internal")
    assert "ValueError" in (home / "session-bridge/service.log").read_text()
    assert "secretberry" not in str(answer)
    assert files_holding("secretberry", home) == []
