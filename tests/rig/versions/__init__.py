"""Dress the real DSH 0.2.1 as a later version, as far as the adapter and the disk can tell.

    async with running_bridge(root, **dressed_as("0.2.3")) as host:
        side = await order(host, "side", sessionId=session)

`0.2.2.js` and `0.2.3.js` list what each imitates. Neither delivers reminders or has the SQLite
store, and DSH's own page and tools stay those of 0.2.1.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

from tests.rig.host import HOOKS, Host

FOLDER = Path(__file__).resolve().parent
VERSIONS = ("0.2.2", "0.2.3")


def dressed_as(version: str, **config: Any) -> dict[str, Any]:
    """Options for `running_host` or `running_bridge`. `config` goes to that version's plugin."""
    plugin = {"id": "dress", "name": str(FOLDER / f"{version}.js"), "config": config}
    waiting = [{"id": row, "inject": ["dress"]} for row in ("schedule", "session-bridge")]
    hooks = [*HOOKS, FOLDER / "side_hook.cjs"] if version == "0.2.3" else HOOKS
    return {
        "patch": [*waiting, {"insert": [plugin]}],
        "env": {"NODE_OPTIONS": " ".join(f'--require "{hook.as_posix()}"' for hook in hooks)},
    }


async def order(host: Host, name: str, /, **arguments: Any) -> Any:
    """Have the plugin do, or tell, what 0.2.1 has no call for."""
    answer = await (await host.http.post("/api/dress", json=[name, arguments])).json()
    if "error" in answer:
        raise RuntimeError(answer["error"])
    return answer.get("value")
