"""Run `dsh-sessions` as a user does, in a process of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
PROGRAM = [sys.executable, "-m", "bridge"]


class Command:
    """`command("list")` runs it with no terminal, and checks its exit status."""

    def __init__(self, home):
        self.home = home
        self.env = os.environ | {"DSH_HOME": str(home), "PYTHONPATH": str(REPOSITORY)}

    def __call__(self, *arguments, status=0, feed=b""):
        ran = subprocess.run(
            [*PROGRAM, *map(str, arguments)], env=self.env, input=feed, capture_output=True
        )
        ran.stdout, ran.stderr = ran.stdout.decode(), ran.stderr.decode()
        assert (ran.returncode, "Traceback" in ran.stderr) == (status, False), ran
        return ran

    def value(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)["value"]

    def refusal(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", status=1, **options).stdout)["error"]["code"]

    def ids(self, *arguments):
        return self("list", "--ids", *arguments).stdout.splitlines()

    def binned(self):
        return [each["sessionId"] for each in self.value("bin", "list")["items"]]
