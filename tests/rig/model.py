"""A scripted model on loopback, in place of DeepSeek's.

A script plays one step per model request once its trigger appears in the user's text.
Choose triggers that DSH's injected context cannot contain.
"""

from __future__ import annotations

import asyncio
import json
import uuid
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from aiohttp import web

Json = dict[str, Any]


@dataclass
class Say:
    """The model answers with text and ends the turn."""

    text: str


@dataclass
class Call:
    """The model calls one tool."""

    tool: str
    arguments: Json = field(default_factory=dict)


@dataclass
class Hang:
    """The model sets `reached`, then stays silent until `release` is set."""

    reached: asyncio.Event = field(default_factory=asyncio.Event)
    release: asyncio.Event = field(default_factory=asyncio.Event)


Step = Say | Call | Hang


class MockModel:
    """A DeepSeek Messages endpoint that plays scripts and otherwise says "ok"."""

    def __init__(self) -> None:
        self.url = ""
        self.title: Step = Say("Mock title")  # the answer to requests that offer no tools
        self.fallback: Step = Say("ok")  # the answer when no script has a step to play
        self.requests: list[Json] = []
        self._scripts: dict[str, deque[Step]] = {}

    def script(self, trigger: str, *steps: Step) -> None:
        """Play one step per request while `trigger` is the newest trigger in the user's text."""
        self._scripts[trigger] = deque(steps)

    def tool_results(self) -> list[Json]:
        """The tool results that the model saw in its latest conversation request."""
        latest = next(body for body in reversed(self.requests) if body.get("tools"))
        return _user_blocks(latest, "tool_result")

    @asynccontextmanager
    async def serve(self) -> AsyncIterator[None]:
        app = web.Application(client_max_size=64 << 20)
        app.router.add_post("/v1/messages", self._answer)
        runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
        await runner.setup()
        try:
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            self.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
            yield
        finally:
            await runner.cleanup()

    def _next_step(self, body: Json) -> Step:
        if not body.get("tools"):
            return self.title
        for block in reversed(_user_blocks(body, "text")):
            for trigger, steps in self._scripts.items():
                if trigger in block["text"]:
                    return steps.popleft() if steps else self.fallback
        return self.fallback

    async def _answer(self, request: web.Request) -> web.Response:
        body = await request.json()
        self.requests.append(body)
        step = self._next_step(body)
        if isinstance(step, Hang):
            step.reached.set()
            await step.release.wait()
            step = Say("released")
        return web.Response(text=_event_stream(step), content_type="text/event-stream")


def _user_blocks(body: Json, kind: str) -> list[Json]:
    messages = (message for message in body["messages"] if message["role"] == "user")
    return [block for message in messages for block in message["content"] if block["type"] == kind]


def _event_stream(step: Say | Call) -> str:
    block: Json
    if isinstance(step, Say):
        block, stop = {"type": "text", "text": step.text}, "end_turn"
    else:
        call_id = uuid.uuid4().hex
        block = {"type": "tool_use", "id": call_id, "name": step.tool, "input": step.arguments}
        stop = "tool_use"
    events: list[Json] = [
        {"type": "message_start", "message": {"usage": {"input_tokens": 1, "output_tokens": 1}}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}},
        {"type": "message_stop"},
    ]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
