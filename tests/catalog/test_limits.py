"""Logs that are built to exhaust a reader are refused under a cap on memory and time."""

import json
import subprocess
import sys

import pytest
import zstandard

from tests.support.logs import frame, header, write_session

resource = pytest.importorskip("resource")

BOMBS = {
    "one line": b"x",
    "blank lines": b"\n",
    "tiny events": b'{"type":"x"}\n',
    "nesting": b'{"type":"user/message","data":{"x":' + b"[" * 9000 + b"\n",
    "hex": b"0123456789abcdef" * 4000 + b"\n",
}


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20))


@pytest.mark.parametrize("bomb", BOMBS)
def test_a_log_that_expands_to_gigabytes_is_refused_and_can_be_deleted(home, bomb):
    def run(*arguments):
        command = [sys.executable, "-m", "bridge", *arguments, "--json", "--home", home]
        return json.loads(subprocess.check_output(command, preexec_fn=cap))["value"]

    four_gigabytes = zstandard.compress(BOMBS[bomb] * ((64 << 20) // len(BOMBS[bomb]))) * 64
    write_session(home, "bomb").write_bytes(frame(header("bomb")) + four_gigabytes)
    assert run("list")["items"][0]["damage"] in ("over-limit", "corrupt")
    assert run("delete", "bomb", "--permanent", "--yes")["deleted"]
