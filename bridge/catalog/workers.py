"""Spread a large indexing job over processes of low priority. Threads would share one core."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from bridge.catalog.indexing import Work
from bridge.catalog.reading import Facts
from bridge.catalog.store import Store

MAX_WORKERS = 4
COST_OF_A_LOG = 32_000  # opening one takes about as long as decoding this many bytes

_PACKAGE_ROOT = str(Path(__file__).parents[2])


def cost_of(work: list[Work]) -> int:
    return sum(each.size + COST_OF_A_LOG for each in work)


class Workers:
    def __init__(self) -> None:
        self._processes: list[subprocess.Popen[bytes]] = []

    def run(self, store: Store, work: list[Work], done: Callable[[dict[str, Facts]], None]) -> None:
        """Blocks. What a worker that fails leaves undone is simply not reported."""
        shares: list[list[Work]] = [[] for _ in range(min(MAX_WORKERS, os.cpu_count() or 1))]
        loads = [0] * len(shares)
        for each in sorted(work, key=lambda each: each.size, reverse=True):
            lightest = loads.index(min(loads))
            shares[lightest].append(each)
            loads[lightest] += cost_of([each])
        with ThreadPoolExecutor(len(shares)) as threads:
            for share in filter(None, shares):
                threads.submit(self._run_one, store, share, done)

    def _run_one(
        self, store: Store, share: list[Work], done: Callable[[dict[str, Facts]], None]
    ) -> None:
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.BELOW_NORMAL_PRIORITY_CLASS | subprocess.CREATE_NO_WINDOW
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "bridge.catalog.indexing"],
            env={**os.environ, "PYTHONPATH": _PACKAGE_ROOT},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=flags,
        ) as process:
            assert process.stdin and process.stdout
            self._processes.append(process)
            with suppress(EOFError, OSError, pickle.UnpicklingError):
                pickle.dump((store.path, store.root, [*map(tuple, share)]), process.stdin)
                process.stdin.close()
                while True:
                    done(pickle.load(process.stdout))
        self._processes.remove(process)

    def stop(self) -> None:
        for process in list(self._processes):
            process.kill()
