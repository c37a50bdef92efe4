"""The service may not block its event loop, whether it runs in a test's process or inside DSH."""

import os
import traceback

from blockbuster import BlockBuster, BlockingError

REPORT = "BLOCKING_REPORT"  # the variable that names the file in which each breach is noted


def forbid_blocking() -> BlockBuster:
    """From now until `allow_blocking`, a blocking call on the loop raises, and is noted."""
    BlockingError.__init__ = _note
    blockbuster = BlockBuster("bridge")
    for name, function in blockbuster.functions.items():
        function.can_block_in("logging/__init__.py", "handle")
        function.can_block_in("<frozen importlib._bootstrap>", "_find_and_load")
        function.can_block_in("bridge/disk/logging.py", "_place_of_error")
        function.can_block_in("bridge/service/main.py", "_serve")  # nobody waits for it yet
        function.can_block_in("e2e/safety/trapped.py", ["order_for", "carry_out"])  # a test's own
        if "Lock" not in name and "lock" not in name.split(".")[-2:]:
            function.activate()
    return blockbuster


def allow_blocking(blockbuster: BlockBuster) -> None:
    blockbuster.deactivate()
    # A test's own patch of one of these puts the watched function back when it is undone.
    for function in blockbuster.functions.values():
        function.can_block_in("asyncio/events.py", "_run")


def _note(error: BlockingError, function: str) -> None:
    """Background work logs an error and carries on, so raising alone would fail no test."""
    error.args = (f"Blocking call to {function}",)
    if path := os.environ.get(REPORT):
        with open(path, "a", encoding="utf-8") as report:
            report.writelines([f"{error}\n", *traceback.format_stack(limit=12)[:-2]])
