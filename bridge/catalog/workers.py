"""Spread a large indexing job over processes of low priority. Threads would share one core."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Protocol, TypeVar

from bridge.catalog.database import Database
from bridge.catalog.store import Store
from bridge.disk.logging import log
from bridge.dsh.layout import Home, Roots

MAX_WORKERS = 4
COST_OF_A_LOG = 32_000  # opening one takes about as long as decoding this many bytes

_PORTION = 16 << 20  # about a tenth of a second of work
_STARTING = threading.Lock()


class _Sized(Protocol):
    @property
    def size(self) -> int: ...


_Log = TypeVar("_Log", bound=_Sized)
_Found = TypeVar("_Found")
_Job = Callable[[Store, list[_Log]], _Found]


def cost_of(logs: Sequence[_Sized]) -> int:
    return sum(each.size + COST_OF_A_LOG for each in logs)


class Workers:
    """They live while a pipe is open, so they end with this process however it ends."""

    def __init__(self, roots: Roots, database: Database) -> None:
        self._roots, self._database = roots, database
        self.stop: Callable[[], None] = lambda: None

    def run(
        self, job: _Job[_Log, _Found], logs: list[_Log], done: Callable[[_Found], None]
    ) -> bool:
        """Blocks. False if they die or never start. If they cannot write, they stop early."""
        try:
            self._run(job, logs, done)
        except (futures.BrokenExecutor, OSError, NotImplementedError) as error:
            log.warning("the index's workers ended early", error=error)
            return False
        return True

    def _run(
        self, job: _Job[_Log, _Found], logs: list[_Log], done: Callable[[_Found], None]
    ) -> None:
        import multiprocessing  # most commands can skip it

        context = multiprocessing.get_context("spawn")
        if sys.platform == "win32":
            windowless = Path(sys.base_exec_prefix, "pythonw.exe")
            context.set_executable(str(windowless) if windowless.exists() else sys.executable)
        # The largest logs are started first, so that the workers end together.
        logs = sorted(logs, key=lambda each: each.size, reverse=True)
        step = min(len(logs), cost_of(logs) // _PORTION + 1)
        portions = (logs[start::step] for start in range(step))
        theirs, ours = context.Pipe(duplex=False)
        self.stop, count = ours.close, min(MAX_WORKERS, os.cpu_count() or 1, step)
        with theirs, ExitStack() as stack:
            with _safe_path():
                pool = futures.ProcessPoolExecutor(count, context, _start, (theirs,))
                stack.enter_context(pool)
                stack.enter_context(ours)
                started = [pool.submit(_work, self._roots, job, each) for each in portions]
            for each in futures.as_completed(started):
                found, reason = each.result()
                done(found)
                if reason:
                    return self._database.report(reason)
            pool.shutdown()


@contextmanager
def _safe_path() -> Iterator[None]:
    """For processes that are started meanwhile, or they would import from the current folder."""
    with _STARTING:
        before = os.environ.get("PYTHONSAFEPATH", "")
        os.environ["PYTHONSAFEPATH"] = "1"
        try:
            yield
        finally:
            os.environ["PYTHONSAFEPATH"] = before


def _start(lifeline: Any) -> None:
    def end_with_it() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(0)

    threading.Thread(target=end_with_it, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # or numpy would start a thread for each core
    if sys.platform == "win32":
        import psutil

        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(10)


def _work(roots: Roots, job: _Job[_Log, _Found], logs: list[_Log]) -> tuple[_Found, str | None]:
    """And why the index is not writable, if it is not."""
    store = Store(Home(roots))
    found = job(store, logs)
    trouble = store.database.trouble
    return found, trouble.details["reason"] if trouble else None
