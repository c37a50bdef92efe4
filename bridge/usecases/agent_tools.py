"""The agent's tools. Text in a web page can steer an agent, so a person decides what matters."""

import asyncio
import json
import os
from datetime import UTC, datetime
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta

from bridge.contract.agent import Caller, Question, RunTool, ToolStep
from bridge.contract.base import Count, Id, Model, Query
from bridge.contract.browsing import Filter, Row, Selector
from bridge.contract.errors import (
    BadRequest,
    CannotAsk,
    Declined,
    PlanChanged,
    SessionNotFound,
    SessionSelf,
    ToolsOff,
)
from bridge.contract.text import one_line
from bridge.disk import files
from bridge.removal.clock import DAY_MS
from bridge.removal.journal import Intent
from bridge.removal.plan import Plan, plan_removal
from bridge.usecases.agent_questions import YES, approval, choice
from bridge.usecases.core import Core
from bridge.usecases.deleting import remove_sessions, tidy_after
from bridge.usecases.listing import Sessions
from bridge.usecases.probing import summarize

MAX_TICKETS = 100
APPROVED = "allowed-once"

_TABS: dict[bool | None, Literal["all", "active", "archived"]] = {
    None: "all",
    False: "active",
    True: "archived",
}

T = TypeVar("T")


class DeleteArguments(Model, forbid_unknown_fields=True):
    session_ids: Annotated[list[Id], Meta(min_length=1, max_length=50)]
    permanent: bool = False
    force: bool = False


class FindArguments(Model, forbid_unknown_fields=True):
    query: Query = ""
    older_than_days: Annotated[float, Meta(ge=0, le=20_000)] | None = None
    larger_than_bytes: Count | None = None
    archived: bool | None = None
    limit: Annotated[int, Meta(ge=1, le=50)] = 20


async def run_tool(core: Core, request: RunTool) -> ToolStep:
    settings = await asyncio.to_thread(core.site.settings)
    if not settings or not settings.agent_tools:
        raise ToolsOff
    if request.tool == "session_find":
        return ToolStep(await _find(core, request.caller, _parsed(request, FindArguments)))
    return await _delete(core, request, _parsed(request, DeleteArguments))


def _parsed(request: RunTool, kind: type[T]) -> T:
    given = request.arguments or {}
    if isinstance(given, dict):  # models write null for what they mean to leave out
        given = {name: value for name, value in given.items() if value is not None}
    try:
        return msgspec.convert(given, kind)
    except msgspec.ValidationError as error:
        raise BadRequest(reason=error) from None


async def _find(core: Core, caller: Caller, arguments: FindArguments) -> str:
    overview = await core.overview(wait=True)
    days, resident = arguments.older_than_days, overview.residents.get(caller.session_id)

    def find() -> tuple[list[Row], int]:
        sessions = Sessions(core.site, overview)
        snapshot, workspace = sessions.snapshot, sessions.workspace_of(caller.session_id)
        before = None if days is None else max(0, files.now_ms() - int(days * DAY_MS))
        where = Filter(workspace or "", None, before, arguments.larger_than_bytes)
        selector = Selector(_TABS[arguments.archived], filter=where)
        left = set(sessions.matching(selector))
        left -= {caller.session_id, snapshot.tops.get(caller.session_id)}
        for word in set(arguments.query.split()):
            if left:
                left &= set(sessions.matching(Selector(query=word, full_text=True)))
        ids = sorted(left)
        if workspace is None:  # ungrouped sessions belong together only if they share a folder
            cwd = resident.cwd if resident else None
            ids = [
                n for n in ids if cwd and (header := snapshot.header_of(n)) and header.cwd == cwd
            ]
        ids = sessions.in_tab(ids, selector)
        return [sessions.row(each) for each in ids[: arguments.limit]], len(ids)

    rows, total = await asyncio.to_thread(find)
    return json.dumps({"total": total, "sessions": list(map(_found, rows))}, ensure_ascii=False)


def _found(row: Row) -> dict[str, object]:
    """No message text: it would be copied into the caller's log, and outlive a delete."""
    moment = datetime.fromtimestamp(min(row.active_at / 1000, 2**34), UTC)
    flags = {"archived": row.archived, "pinned": row.pinned, "running": row.state != "idle"}
    return {
        "sessionId": row.session_id,
        "title": row.title and one_line(row.title, 80),
        "lastActive": f"{moment:%Y-%m-%d}",
        "bytes": row.total_bytes,
        **{name: True for name, holds in flags.items() if holds},
    }


async def _delete(core: Core, request: RunTool, arguments: DeleteArguments) -> ToolStep:
    caller, reply = request.caller, request.reply
    if reply is None:
        await core.overview()
        plan = await plan_removal(core.site, arguments.session_ids)
        _require_allowed(plan, caller, arguments)
        # Under full access DSH rejects approvals unseen, and only what can be undone goes unasked.
        unattended = caller.approval_policy == "never"
        if not unattended or arguments.permanent or arguments.force:
            return ToolStep(ask=await _question(core, plan, caller, arguments, unattended))
        agreed: object = _terms(plan, caller, arguments)
    else:
        agreed = core.tickets.pop(reply.ticket, None)
        if reply.answer not in (APPROVED, YES):
            raise CannotAsk if reply.answer == "unavailable" else Declined

    def check(plan: Plan) -> None:
        _require_allowed(plan, caller, arguments)
        if _terms(plan, caller, arguments) != agreed:
            raise PlanChanged

    intent = Intent("agent", arguments.permanent, arguments.force)
    outcomes = await remove_sessions(core, arguments.session_ids, intent, check=check)
    await tidy_after(core, wait=any(outcome.has_leftovers for outcome in outcomes))
    await core.site.signal()
    errors = [outcome.error for outcome in outcomes if outcome.error]
    if errors and len(errors) == len(outcomes):
        raise errors[0]
    done = [outcome.ids[0] for outcome in outcomes if not outcome.error]
    result = {"deletedPermanently" if arguments.permanent else "movedToBin": done}
    if errors:
        result["failed"] = [f"{error.code}: {error}" for error in errors]
    return ToolStep(json.dumps(result, ensure_ascii=False))


def _require_allowed(plan: Plan, caller: Caller, arguments: DeleteArguments) -> None:
    for family in plan.families:
        if caller.session_id in family.ids:
            raise SessionSelf(sessionId=family.head.id)
    if caller.subagent:
        raise CannotAsk
    for family in plan.families:
        if not family.head.folder:
            raise SessionNotFound(sessionId=f"{family.head.id} (session_find gives whole ids)")
        if problem := family.refusal or (None if arguments.force else family.busy):
            raise problem


def _terms(plan: Plan, caller: Caller, arguments: DeleteArguments) -> object:
    return caller.session_id, arguments.permanent, arguments.force, frozenset(plan.ids)


async def _question(
    core: Core, plan: Plan, caller: Caller, arguments: DeleteArguments, unattended: bool
) -> Question:
    summary = await asyncio.to_thread(summarize, core.site, plan, with_attachments=False)
    for outdated in list(core.tickets)[:-MAX_TICKETS]:
        del core.tickets[outdated]
    core.tickets[ticket := os.urandom(16).hex()] = _terms(plan, caller, arguments)
    how = {"permanent": arguments.permanent, "force": arguments.force}
    if unattended:
        return Question(ticket, choice=choice(summary, **how))
    return Question(ticket, approval(summary, **how))
