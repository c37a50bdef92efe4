"""The events of a conversation."""

from __future__ import annotations

import random
import re
import uuid
from typing import Any, Protocol

import msgspec

from tests.rig.homes.files import Json
from tests.rig.homes.log import Log

MODEL = {"provider": "deepseek-official", "model": "deepseek-flash"}


def text_block(text: str) -> Json:
    return {"type": "text", "text": text}


class Voice(Protocol):
    """Supplies the words of a conversation, as the author comes to each part."""

    system_prompt: str
    tools: list[Json]

    def prompt(self, language: str) -> str: ...
    def reasoning(self, language: str) -> str | None: ...
    def remark(self, language: str) -> str | None: ...
    def tool_arguments(self) -> Json: ...
    def tool_output(self) -> str: ...
    def answer(self, language: str) -> str: ...


class Author:
    """Writes conversations with the events, and the frame boundaries, of a real session."""

    def __init__(self, rng: random.Random, voice: Voice) -> None:
        self.rng, self.voice = rng, voice

    def uuid(self) -> str:
        return str(uuid.UUID(int=self.rng.getrandbits(128), version=4))

    def message(self, role: str, content: list[Json], source: Json) -> Json:
        return {"content": content, "source": source, "role": role, "id": self.uuid()}

    def title(self, log: Log, title: str, source: str, prompt_seqs: list[int]) -> None:
        data = {"title": title, "messageSeqs": prompt_seqs, "source": {"kind": source}}
        log.add("session/title", data)
        log.flush()
        log.session.title = title

    def converse(self, log: Log, steps: int) -> None:
        language = self.rng.choice(("en", "zh"))
        while steps > 0:
            length = min(steps, 1 + int(self.rng.expovariate(1 / 8)))
            self.turn(log, language, length)
            steps -= length

    def turn(
        self,
        log: Log,
        language: str,
        steps: int,
        *,
        attach: Json | None = None,
        plant: dict[str, str] | None = None,
        close: bool = True,
    ) -> None:
        """One prompt, `steps - 1` tool calls and an answer. `plant` adds text by place."""
        session, extra = log.session, plant or {}
        session.turns += 1
        prompt = self.voice.prompt(language) + extra.get("human", "")
        source = {"kind": "user"} | ({} if session.depth else {"rpcId": self.uuid()})
        message = self.message("user", [text_block(prompt), *filter(None, [attach])], source)
        inbox = {"target": "next-turn", "start": 0}
        log.add("agent/inbox/spliced", {**inbox, "inserted": [message]})
        log.add("turn/start", {"turn": session.turns})
        log.add("agent/inbox/spliced", {**inbox, "removedCount": 1, "inserted": []})
        log.flush()
        for step in range(1, steps + 1):
            at = {"turn": session.turns, "step": step}
            log.add("step/start", at)
            if step == 1:
                self._open_turn(log, at, message, extra.get("injected", ""))
            else:
                log.flush()
            if step < steps:
                self._use_tool(log, at, language, extra.get("tool", ""))
            elif close:
                answer = self.voice.answer(language) + extra.get("assistant", "")
                self._assistant(log, at, language, [text_block(answer)])
                log.add("step/end", at)
                log.add("turn/end", {"turn": session.turns, "reason": {"kind": "completed"}})
                log.flush()
        session.open_step = not close

    def _open_turn(self, log: Log, at: Json, message: Json, injected: str) -> None:
        session, first = log.session, log.session.first_prompt is None
        if first:
            content = [text_block(self.voice.system_prompt)]
            system = self.message("system", content, {"kind": "system-prompt"})
            log.add("system/message", {**at, "message": system}, surfaceOp="append")
        context = f"Time sampled for turn {session.turns}: {log.time}{injected}"
        sections = [{"name": "time-context", "text": context}]
        source = {"kind": "time-context", "form": "snapshot", "sections": sections}
        messages = [message, self.message("user", [text_block(context)], source)]
        self.rng.shuffle(messages)  # so that "the first user/message" is sometimes wrong
        for each in messages:
            seq = log.add("user/message", each, surfaceOp="append")
            if each is message:
                prompt_seq, session.last_prompt_at = seq, log.time
        session.prompts += 1
        if first:
            header = {"config": MODEL, "tools": self.voice.tools}
            log.add("request/header", {"header": header, "reason": "initial"})
        log.flush()
        if first:
            session.first_prompt = prompt = message["content"][0]["text"]
            self.title(log, prompt[:24].strip(), "fallback", [prompt_seq])

    def _use_tool(self, log: Log, at: Json, language: str, planted: str) -> None:
        call_id = f"call_{self.rng.randbytes(12).hex()}"
        arguments = msgspec.json.encode(self.voice.tool_arguments()).decode()
        call = {"name": "bash", "arguments": arguments}
        remark = [text_block(text)] if (text := self.voice.remark(language)) else []
        self._assistant(log, at, language, [*remark, {"type": "tool-call", "id": call_id, **call}])
        call_seq = log.add("tool/call", {**at, "callId": call_id, **call})
        log.flush()
        output = [text_block(self.voice.tool_output() + planted)]
        result = self.message("tool", output, {"kind": "tool", "callId": call_id})
        data = {**at, "message": result | {"toolCallId": call_id, "isError": False}}
        log.add("tool/result", data, sourceEventSeqs=[call_seq], surfaceOp="append")
        log.add("step/end", at)
        log.flush()

    def _assistant(self, log: Log, at: Json, language: str, blocks: list[Json]) -> None:
        """The stream repeats the content twice: cut into deltas, then as finished blocks."""
        if reasoning := self.voice.reasoning(language):
            blocks = [{"type": "reasoning", "text": reasoning}, *blocks]
        stream: list[Json] = []

        def chunk(**fields: Any) -> None:
            stream.append({"type": "chunk", "time": log.time, "chunk": fields})

        for index, block in enumerate(blocks):
            chunk(type="block-start", index=index, blockType=block["type"])
            whole = block.get("text") or block["arguments"]
            deltas = re.findall(r"(?s).{1,24}", whole)
            run = {"type": f"{block['type']}-chunks", "time0": log.time, "index": index}
            run["dt"] = [20] * (len(deltas) - 1)
            if block["type"] == "tool-call":
                stream.append({**run, "id": block["id"], "name": block["name"], "args": deltas})
            else:
                stream.append({**run, "texts": deltas})
            chunk(type="block-end", index=index, block=block)
        usage = {"inputTokens": log.seq * 90, "outputTokens": 400}
        chunk(type="usage", usage=usage)
        ending = "tool-calls" if blocks[-1]["type"] == "tool-call" else "stop"
        chunk(type="finish", reason={"kind": ending})
        message = self.message("assistant", blocks, {"kind": "model", **MODEL})
        data = {**at, "message": message, "usage": usage, "stream": stream}
        log.add("assistant/message", data, surfaceOp="append")
        log.session.replies += any(block["type"] == "text" for block in blocks)

    def old_turn(self, log: Log, extra: str = "") -> None:
        """The only turn of a v0 log, where injected context has the source kind "plugin"."""
        session, at = log.session, {"turn": 1, "step": 1}
        session.first_prompt = self.voice.prompt("en")
        session.turns = session.prompts = session.replies = 1
        log.add("turn/start", {"turn": 1})
        log.add("step/start", at)
        for text, source in (
            (f"Earlier context.{extra}", {"kind": "plugin", "plugin": "time-context"}),
            (session.first_prompt, {"kind": "user"}),
        ):
            message = self.message("user", [text_block(text)], source)
            prompt_seq = log.add("user/message", message, surfaceOp="append")
        session.last_prompt_at = log.time
        answer = self.message("assistant", [text_block("Done.")], {"kind": "model", **MODEL})
        log.add("assistant/message", {**at, "message": answer}, surfaceOp="append")
        log.add("step/end", at)
        log.add("turn/end", {"turn": 1, "reason": {"kind": "completed"}})
        self.title(log, "An old session", "fallback", [prompt_seq])
