"""A scripted model on loopback, in place of DeepSeek's.

A script plays one step per model request once its trigger appears in the user's text.
Choose triggers that DSH's injected context cannot contain.
"""

from __future__ import annotations

import asyncio
import json
import uuid
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from aiohttp import web

Json = dict[str, Any]

PIECE = 4  # characters, about a token. DSH logs the pieces too, so words are split in the log
MOST_PIECES = 200  # a long text comes in longer pieces, to keep the tests quick
THINKING = "Hmm, let me ponder."


@dataclass
class Say:
    """The model thinks, answers with text and ends the turn."""

    text: str
    thinking: str = THINKING


@dataclass
class Call:
    """The model thinks, and calls one tool."""

    tool: str
    arguments: Json = field(default_factory=dict)
    thinking: str = THINKING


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

    async def _answer(self, request: web.Request) -> web.StreamResponse:
        body = await request.json()
        self.requests.append(body)
        step = self._next_step(body)
        if isinstance(step, Hang):
            step.reached.set()
            await step.release.wait()
            step = Say("released")
        thinks = body.get("thinking", {}).get("type") != "disabled"
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        with suppress(ConnectionError):  # DSH hangs up when a turn is stopped
            await response.prepare(request)
            for event in _events(step, thinks=thinks):
                await response.write(
                    f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()
                )
        return response


def _user_blocks(body: Json, kind: str) -> list[Json]:
    messages = (message for message in body["messages"] if message["role"] == "user")
    return [block for message in messages for block in message["content"] if block["type"] == kind]


def _events(step: Say | Call, *, thinks: bool) -> Iterator[Json]:
    yield {"type": "message_start", "message": {"usage": {"input_tokens": 1, "output_tokens": 1}}}
    index = 0
    if thinks and step.thinking:
        block = {"type": "thinking", "thinking": "", "signature": ""}
        deltas = _deltas("thinking_delta", "thinking", step.thinking)
        yield from _block(index, block, [*deltas, {"type": "signature_delta", "signature": "mock"}])
        index += 1
    if isinstance(step, Say):
        deltas, stop = _deltas("text_delta", "text", step.text), "end_turn"
        yield from _block(index, {"type": "text", "text": ""}, deltas)
    else:
        arguments = json.dumps(step.arguments, ensure_ascii=False)
        deltas, stop = _deltas("input_json_delta", "partial_json", arguments), "tool_use"
        call = {"type": "tool_use", "id": uuid.uuid4().hex, "name": step.tool, "input": {}}
        yield from _block(index, call, deltas)
    yield {"type": "message_delta", "delta": {"stop_reason": stop}}
    yield {"type": "message_stop"}


def _block(index: int, block: Json, deltas: list[Json]) -> Iterator[Json]:
    yield {"type": "content_block_start", "index": index, "content_block": block}
    yield from ({"type": "content_block_delta", "index": index, "delta": each} for each in deltas)
    yield {"type": "content_block_stop", "index": index}


def _deltas(kind: str, key: str, text: str) -> list[Json]:
    size = max(PIECE, len(text) // MOST_PIECES)
    return [{"type": kind, key: text[n : n + size]} for n in range(0, len(text), size)]
