"""Logs that are built to exhaust a reader are refused under a cap on memory and time."""

import json
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest
import zstandard

from tests.support.logs import frame, header, write_session
from tests.support.systems import WINDOWS

CPU_SECONDS, MEMORY = 30, 400 << 20

BOMBS = {
    "one line": b"x",
    "blank lines": b"\n",
    "tiny events": b'{"type":"x"}\n',
    "nesting": b'{"type":"user/message","data":{"x":' + b"[" * 9000 + b"\n",
    "hex": b"0123456789abcdef" * 4000 + b"\n",
}


def cap():
    import resource

    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))


def capped_output(command):
    if not WINDOWS:
        return subprocess.check_output(command, preexec_fn=cap)
    with psutil.Popen(command, stdout=subprocess.PIPE) as process:  # no limits there, so we watch
        while True:
            with suppress(subprocess.TimeoutExpired):
                return process.communicate(timeout=0.05)[0]
            with suppress(psutil.Error):
                for each in (process, *process.children()):  # the first may be only a launcher
                    if each.memory_info().rss > MEMORY or each.cpu_times().user > CPU_SECONDS:
                        each.kill()
                        pytest.fail("it went over the cap")


@pytest.mark.slow
@pytest.mark.parametrize("bomb", BOMBS)
def test_a_log_that_expands_to_gigabytes_is_refused_and_can_be_deleted(home, bomb):
    def run(*arguments):
        command = [sys.executable, "-m", "bridge", *arguments, "--json", "--home", home]
        return json.loads(capped_output(command))["value"]

    four_gigabytes = zstandard.compress(BOMBS[bomb] * ((64 << 20) // len(BOMBS[bomb]))) * 64
    write_session(home, "bomb").write_bytes(frame(header("bomb")) + four_gigabytes)
    assert run("list")["items"][0]["damage"] in ("over-limit", "corrupt")
    assert run("search", "walnut")["total"] == 0
    assert run("delete", "bomb", "--permanent", "--yes")["deleted"]
