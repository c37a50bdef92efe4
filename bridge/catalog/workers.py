"""Spread a large indexing job over processes of low priority. Threads would share one core."""

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from bridge.catalog.indexing import Work
from bridge.catalog.reading import Facts
from bridge.catalog.store import Store

MAX_WORKERS = 4
COST_OF_A_LOG = 32_000  # opening one takes about as long as decoding this many bytes

_PORTION = 8 << 20  # under a tenth of a second of work
_PACKAGE_ROOT = str(Path(__file__).parents[2])


def cost_of(work: list[Work]) -> int:
    return sum(each.size + COST_OF_A_LOG for each in work)


def _portions(work: list[Work]) -> deque[list[Work]]:
    """The largest logs first, so that the workers end together."""
    portions, room = deque[list[Work]](), 0
    for each in sorted(work, key=lambda each: each.size, reverse=True):
        if room <= 0:
            portions.append([])
            room = _PORTION
        portions[-1].append(each)
        room -= cost_of([each])
    return portions


class Workers:
    def __init__(self) -> None:
        self._processes: list[subprocess.Popen[bytes]] = []
        self._is_stopped = False

    def run(self, store: Store, work: list[Work], done: Callable[[dict[str, Facts]], None]) -> None:
        """Blocks. What a worker that fails leaves undone is simply not reported."""
        portions = _portions(work)
        count = min(MAX_WORKERS, os.cpu_count() or 1, len(portions))
        with ThreadPoolExecutor(count) as threads:
            for _ in range(count):
                threads.submit(self._run_one, store, portions, done)

    def _run_one(
        self, store: Store, portions: deque[list[Work]], done: Callable[[dict[str, Facts]], None]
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
            with suppress(IndexError, EOFError, OSError, pickle.UnpicklingError), process.stdin:
                pickle.dump((store.path, store.root), process.stdin)
                while not self._is_stopped:
                    pickle.dump([*map(tuple, portions.popleft())], process.stdin)
                    process.stdin.flush()
                    done(pickle.load(process.stdout))
        self._processes.remove(process)

    def stop(self) -> None:
        self._is_stopped = True  # for a worker that is still starting
        for process in list(self._processes):
            process.kill()
