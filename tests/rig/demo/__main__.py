"""Run the real DSH, with the plugin, on a practice home that is erased at the end."""

import argparse
import asyncio
import shlex
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from tests.rig.demo import make_demo_home
from tests.rig.host import Host
from tests.rig.model import Say
from tests.rig.plugin import running_bridge

ANSWER = "This is a practice home, so my answer is scripted. 这里是练习环境，回答是预设的。"
INSTRUCTIONS = """
DSH is running on a practice home of made-up sessions. Open:

    {url}

In the sidebar, open a session's "…" menu and choose "Delete permanently…".
The command line works on the same home:

    {command}

Enter restarts DSH on this home. Ctrl-C stops it and erases the home."""


async def serve(root: Path) -> None:
    task = asyncio.current_task()
    assert task is not None
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # Only the first signal counts, so that a second one cannot cut the clean-up short.
        asyncio.get_running_loop().add_signal_handler(
            number, lambda: task.cancelling() or task.cancel()
        )
    first_start = True
    while True:
        print("Starting DSH…", flush=True)
        async with running_bridge(root, install=first_start) as host:
            host.model.fallback, host.model.title = Say(ANSWER), Say("Practice chat")
            if first_start:  # the unsent uploads are seconds old, and should count as junk
                await host.call("setSettings", attachmentGraceHours=0)
            print(instructions(host), flush=True)
            await enter_pressed()
        first_start = False


def instructions(host: Host) -> str:
    command = [Path(sys.executable).with_name("dsh-sessions"), "list", "--home", host.home]
    return INSTRUCTIONS.format(url=host.login_url, command=shlex.join(map(str, command)))


async def enter_pressed() -> None:
    """Without a terminal, this waits for ever."""
    loop, pressed = asyncio.get_running_loop(), asyncio.Event()

    def read_line() -> None:
        if sys.stdin.readline():
            pressed.set()

    if sys.stdin.isatty():
        loop.add_reader(sys.stdin, read_line)
    try:
        await pressed.wait()
    finally:
        loop.remove_reader(sys.stdin)


def main() -> None:
    argparse.ArgumentParser(prog="scripts/demo", description=__doc__).parse_args()
    with tempfile.TemporaryDirectory(prefix="dsh-demo-") as folder:
        make_demo_home(Path(folder))
        with suppress(asyncio.CancelledError):
            asyncio.run(serve(Path(folder)))
    print("\nStopped. The practice home is erased.")


if __name__ == "__main__":
    main()
