"""Break each operation off at every step in which DSH takes part."""

import itertools
from contextlib import AsyncExitStack

import pytest

from tests.e2e.safety.traps import (
    FOR_GOOD,
    Subject,
    Trap,
    files_of,
    outcome,
    recovered,
    trapped_bridge,
)

# The method, its options, and the states before and after it.
OPERATIONS = {
    "delete": ({"force": True, **FOR_GOOD}, "whole", "gone"),
    "moveToBin": ({"force": True}, "whole", "binned"),
    "restore": ({}, "binned", "whole"),
}
# A gate and a flush leave a dead DSH nothing to get wrong, and no rename uses the channel.
STEPS = {"kill": "", "kill-both": "(?!gate|flush|rename blob)", "drop": "(?!rename)"}


@pytest.mark.parametrize(
    ("mishap", "method"),
    [
        *(("kill", method) for method in OPERATIONS),
        ("kill-both", "delete"),
        ("kill-both", "restore"),
        ("drop", "delete"),
        ("drop", "restore"),
    ],
)
async def test_a_family_is_whole_or_gone_after_a_break_at_any_step(truth, root, mishap, method):
    """`kill` is of the service, `kill-both` of DSH too, and `drop` cuts the channel."""
    options, start, end = OPERATIONS[method]
    others, results = files_of(root / "home", truth), []
    async with AsyncExitStack() as stack:
        host = await stack.enter_async_context(trapped_bridge(root))
        workspace = await host.create_workspace()
        for number in itertools.count():
            subject = await Subject.make(host, workspace, f"word{number}x", working=True)
            if start == "binned":
                await host.call("moveToBin", sessionId=subject.id, force=True)
            trap = Trap(host, mishap, at=STEPS[mishap], skip=number)
            answer = await outcome(host.call(method, sessionId=subject.id, **options))
            if (step := trap.remove()) and mishap == "kill-both":
                await stack.aclose()
                host = await stack.enter_async_context(trapped_bridge(root))
            await recovered(host)
            print(step, answer, state := await subject.state(host))
            assert state in ((end,) if answer == "ok" else (start, end))
            assert (await host.sessions()).keys() >= truth["sessions"].keys()
            if not step:
                break
            results.append(state)
    assert answer == "ok"
    assert len(results) > 3
    assert results[-1] == end
    assert files_of(root / "home", truth) == others
