"""The agent's tools. Text in a web page can steer an agent, so a person decides what matters."""

import asyncio
import json
import os
from dataclasses import dataclass, field
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta

from bridge.catalog.catalog import Catalog
from bridge.contract.agent import Caller, Question, RunTool, ToolStep
from bridge.contract.base import Actor, Id, Model, Notice
from bridge.contract.errors import (
    BadRequest,
    CannotAsk,
    Declined,
    PlanChanged,
    QuestionLost,
    SessionNotFound,
    SessionSelf,
    ToolsOff,
)
from bridge.contract.removing import BatchPlan
from bridge.dsh.host.base import Host
from bridge.dsh.layout import Home
from bridge.engine.operation import Change, going_on
from bridge.engine.plan import Consent, Plan
from bridge.state.settings import settings_or_none
from bridge.usecases.agent_find import FindArguments, find
from bridge.usecases.agent_questions import YES, approval, choice
from bridge.usecases.deleting import Deleting, Removal
from bridge.usecases.freeing import Freeing
from bridge.usecases.planning import Planning

MAX_TICKETS = 100
APPROVED = "allowed-once"

T = TypeVar("T")


class DeleteArguments(Model, forbid_unknown_fields=True):
    session_ids: Annotated[list[Id], Meta(min_length=1, max_length=50)]
    permanent: bool = False
    force: bool = False


@dataclass
class AgentTools:
    _home: Home
    _host: Host
    _catalog: Catalog
    _deleting: Deleting
    _planning: Planning
    _freeing: Freeing
    _tickets: dict[str, tuple[object, str]] = field(default_factory=dict)  # terms, fingerprint

    async def run(self, request: RunTool, _: Actor) -> ToolStep:
        settings = await asyncio.to_thread(settings_or_none, self._home)
        if not settings or not settings.agent_tools:
            raise ToolsOff
        if request.tool == "session_delete":
            return await self._delete(request, _parsed(request, DeleteArguments))
        wanted = _parsed(request, FindArguments)
        return ToolStep(await find(self._home, self._host, self._catalog, request.caller, wanted))

    async def _delete(self, request: RunTool, arguments: DeleteArguments) -> ToolStep:
        caller, reply = request.caller, request.reply
        asked = Removal("delete" if arguments.permanent else "moveToBin", arguments.session_ids)
        terms = caller.session_id, arguments

        async def allowed_plan() -> Plan:
            _require_allowed(plan := await self._deleting.plan(asked), caller, arguments)
            return plan

        if reply is None:
            shown = await self._planning.describe(allowed_plan)
            # Under full access DSH rejects approvals unseen, so we ask in another way.
            unattended = caller.approval_policy == "never"
            if not unattended or arguments.permanent or arguments.force:
                return ToolStep(ask=self._question(shown, terms, arguments, unattended))
            fingerprint = shown.fingerprint
        else:
            agreed, fingerprint = self._tickets.pop(reply.ticket, (None, ""))
            if reply.answer not in (APPROVED, YES):
                raise CannotAsk if reply.answer == "unavailable" else Declined
            if agreed is None:
                raise QuestionLost
            if agreed != terms:
                raise PlanChanged
        consent = Consent("agent", arguments.force, fingerprint)
        if not all(map(consent.covers, (await allowed_plan()).items)):
            raise PlanChanged
        changes = await self._deleting.remove(asked, consent)
        warnings = (await self._freeing.after(changes, arguments.permanent))[1]
        return _result(changes, warnings, arguments)

    def _question(
        self, plan: BatchPlan, terms: object, arguments: DeleteArguments, unattended: bool
    ) -> Question:
        for outdated in list(self._tickets)[:-MAX_TICKETS]:
            del self._tickets[outdated]
        self._tickets[ticket := os.urandom(16).hex()] = terms, plan.fingerprint
        how = {"permanent": arguments.permanent, "force": arguments.force}
        if unattended:
            return Question(ticket, choice=choice(plan, **how))
        return Question(ticket, approval(plan, **how))


def _parsed(request: RunTool, kind: type[T]) -> T:
    given = request.arguments or {}
    if isinstance(given, dict):  # models write null for what they mean to leave out
        given = {name: value for name, value in given.items() if value is not None}
    try:
        return msgspec.convert(given, kind)
    except msgspec.ValidationError as error:
        raise BadRequest(reason=error) from None


def _require_allowed(plan: Plan, caller: Caller, arguments: DeleteArguments) -> None:
    for item in plan.items:
        if caller.session_id in item.ids:
            raise SessionSelf(sessionId=item.id)
    if caller.subagent:
        raise CannotAsk
    for item in plan.items:
        if not item.sessions[0].folder:
            raise SessionNotFound(sessionId=f"{item.id} (session_find gives whole ids)")
        if problem := item.refusal or (None if arguments.force else item.busy):
            raise problem


def _result(changes: list[Change], warnings: list[Notice], arguments: DeleteArguments) -> ToolStep:
    errors = [change.error for change in changes if change.error]
    if errors and len(errors) == len(changes):
        raise errors[0]
    done = [change.item.id for change in going_on(changes)]
    result = {"deletedPermanently" if arguments.permanent else "movedToBin": done}
    if errors:
        result["failed"] = [f"{error.code}: {error}" for error in errors]
    if warnings:  # only codes: their details can name paths and titles
        result["warnings"] = sorted({each.code for each in warnings})
    return ToolStep(json.dumps(result, ensure_ascii=False))
