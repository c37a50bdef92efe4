"""Have the scripted model call a tool, and play the person who is asked."""

import asyncio
import uuid

from tests.e2e.adapter.steps import new_session
from tests.rig.host import WAIT_SECONDS
from tests.rig.model import Call, Hang
from tests.support.disk import eventually

FULL_ACCESS = "danger-full-access"
ASKING = ("approval/request", "user-questions/request")


def unique():
    return f"#{uuid.uuid4().hex}"


async def sessions(host, *titles, mode=None):
    """A caller in that permission mode, then one session for each title, in a new workspace."""
    workspace = unique()[1:9]
    ids = [await new_session(host, title, workspace) for title in ("The caller", *titles)]
    if mode:
        line = f"/permission {mode}"
        await host.rpc("commands/execute", agentId=ids[0], line=line, submittedAttachments=[])
    return ids


async def keep_busy(host, session):
    host.model.script(trigger := unique(), hang := Hang())
    await host.prompt(session, trigger, wait=False)
    await asyncio.wait_for(hang.reached.wait(), WAIT_SECONDS)


class Turn:
    """One call of a tool by the model."""

    def __init__(self, host, tool, **arguments):
        self.host, self.trigger = host, unique()
        self._events, self._requests = len(host.events.items), len(host.model.requests)
        host.model.script(self.trigger, Call(tool, arguments))

    async def begin(self, session):
        self._session = session
        await self.host.prompt(session, self.trigger, wait=False)
        return self

    async def begin_in_subagent(self, parent):
        task = {"description": "Tidy up", "prompt": self.trigger}
        self.host.model.script(delegating := unique(), Call("subagent", task))
        self._session = parent
        await self.host.prompt(parent, delegating, wait=False)
        return self

    async def question(self):
        return await self.host.events.wait_for(_is_asking, since=self._events)

    @property
    def was_asked(self):
        return any(map(_is_asking, self.host.events.items[self._events :]))

    async def ended(self):
        await self.host.event("api-session/status", self._session, False, since=self._events)

    async def result(self):
        """The text that the model was given."""
        text = await eventually(self._result)
        await self.ended()
        return text

    def _result(self):
        for request in self.host.model.requests[self._requests :]:
            said = (each["content"] for each in request["messages"] if each["role"] == "user")
            blocks = [block for content in said for block in content]
            for position, block in enumerate(blocks):
                if block["type"] == "text" and block["text"].endswith(self.trigger):
                    for later in blocks[position:]:
                        if later["type"] == "tool_result":
                            return "".join(part["text"] for part in later["content"])
        return None


def _is_asking(item):
    return item.get("event") in ASKING


async def unasked(host, session, tool, **arguments):
    turn = await Turn(host, tool, **arguments).begin(session)
    text = await turn.result()
    assert not turn.was_asked
    return text


def choosing(label, **more):
    return {"answers": [{"id": "session_delete", "selected": [label], **more}]}
