"""Say what a removal would take, from the very plan that would be carried out."""

import asyncio

from msgspec.structs import asdict

from bridge.catalog.references import own_uploads
from bridge.contract.base import Brief, Tally
from bridge.contract.errors import HomeShared, Problem, SessionNotFound
from bridge.contract.removing import (
    BatchPlan,
    Descendant,
    Failure,
    PlanBatch,
    PlannedFamily,
    Probe,
    Probed,
    Trace,
    WorkspaceName,
)
from bridge.disk import files
from bridge.dsh import reminders
from bridge.dsh.blobs import find_blobs
from bridge.dsh.records import size_of_records
from bridge.dsh.temp import TempOutput, spill_folder_of
from bridge.removal.plan import Family, Plan, along_when, plan_removal
from bridge.removal.purge import binned_below
from bridge.removal.site import Site
from bridge.state.services import other_services
from bridge.usecases.core import Core

MAX_NAMESAKES = 20
CONFIRM_TWICE_ABOVE = 10


async def probe(core: Core, request: Probe) -> Probed:
    complete = (await core.overview()).view.complete
    plan = await plan_removal(core.site, [request.session_id])
    return await asyncio.to_thread(_probed, core.site, plan, complete)


def _probed(site: Site, plan: Plan, complete: bool) -> Probed:
    (family,), registry, catalog = plan.families, plan.registry, site.catalog
    head, folders = family.head, plan.snapshot.by_id
    brief, (cwd, created_at, _) = catalog.brief(head.id, head.folder), head.origin
    workspace = registry.workspaces.get(workspace_id := registry.workspace_of.get(head.id, ""))
    refusals = [HomeShared(pid=each.pid) for each in other_services(site.home)] + [family.refusal]
    named = WorkspaceName(workspace_id, workspace.title, workspace.path) if workspace else None
    same_title = _same_title(site, plan, brief)
    return Probed(
        session_id=head.id,
        exists=head.exists,
        title=brief.title,
        first_prompt=brief.first_prompt,
        cwd=cwd,
        created_at=created_at or None,
        bytes=head.bytes,
        total_bytes=family.bytes,
        workspace=named,
        archived=head.id in registry.archived,
        pinned=head.id in registry.pinned,
        state=head.resident.state if head.resident else "idle",
        traces=_traces(site, plan, family),
        descendants=_descendants(site, family),
        forks=[
            catalog.brief(session_id, folder)
            for session_id, folder in folders.items()
            if (header := folder.header) and header.parent_session == head.id and not header.owner
        ],
        same_title=same_title,
        reminders=[
            reminders.describe(task) for each in family.members for task in each.reminders.values()
        ],
        attachments=_own_attachments(site, [family]) if complete else None,
        blockers=[each.notice for each in (*refusals, family.busy) if each],
        warnings=family.warnings,
        can_stop=bool(family.busy) and not any(refusals),
        confirm_bin=bool(family.busy or same_title or any(refusals)),
        bin_days=site.bin_days(),
    )


def _descendants(site: Site, family: Family) -> list[Descendant]:
    """Those in the bin too, since a permanent delete takes them."""
    found = [(site.catalog.brief(n.id, n.folder), n.is_side) for n in family.members[1:]]
    for entry in binned_below(site.bin.contents().entries, family.ids):
        for each in entry.members:
            title = entry.manifest.title if each is entry.members[0] else None
            found.append((Brief(each.id, title, None, each.created_at, each.bytes), each.is_side))
    return [
        Descendant(**asdict(brief), kind="side" if is_side else "subagent")
        for brief, is_side in found
    ]


def _same_title(site: Site, plan: Plan, brief: Brief) -> list[Brief]:
    found = [
        (session_id, folder)
        for session_id, folder in plan.snapshot.by_id.items()
        if (outline := site.catalog.outline_of(folder))
        and brief.title
        and outline.title == brief.title
        and session_id != brief.session_id
        and not plan.snapshot.owner_of(session_id)
    ]
    found.sort(key=lambda each: each[1].logs[0].modified_at, reverse=True)
    return [site.catalog.brief(*each) for each in found[:MAX_NAMESAKES]]


def _traces(site: Site, plan: Plan, family: Family) -> list[Trace]:
    members, registry, temp = family.members, plan.registry, TempOutput(site.home.temp)
    records = [path for member in members for path in member.records]
    spilled = [path for n in family.ids for path in temp.spilled(spill_folder_of(n)).values()]
    traces = [
        Trace("log", sum(len(each.folder.logs) for each in members if each.folder), family.bytes),
        Trace("cache", len(records), size_of_records(site.home, records)),
        Trace("workspace", sum(each in registry.workspace_of for each in family.ids), 0),
        Trace("archive", sum(each in registry.archived for each in family.ids), 0),
        Trace("pin", sum(each in registry.pinned for each in family.ids), 0),
        Trace("reminder", sum(len(each.reminders) for each in members), 0),
        Trace("memory", sum(each.resident is not None for each in members), 0),
        Trace("temp", len(spilled), sum(map(files.size_of, spilled))),
    ]
    return [trace for trace in traces if trace.count]


def _own_attachments(site: Site, families: list[Family]) -> Tally | None:
    """As far as the index knows. The collector checks again before any of them goes."""
    folders = (member.folder for family in families for member in family.members)
    logs = {log.path for folder in folders if folder for log in folder.logs}
    if (digests := own_uploads(site.catalog.index, logs)) is None:
        return None
    own = find_blobs(site.home.attachments, digests).values()
    return Tally(len(own), sum(blob.bytes for blob in own))


async def plan_batch(core: Core, request: PlanBatch) -> BatchPlan:
    complete = (await core.overview()).view.complete
    along = along_when(keep_subagents=request.keep_subagents)
    plan = await plan_removal(core.site, request.session_ids, along)
    counting = complete and not request.keep_attachments
    return await asyncio.to_thread(summarize, core.site, plan, with_attachments=counting)


def summarize(site: Site, plan: Plan, *, with_attachments: bool) -> BatchPlan:
    going, refused = [], []
    for family in plan.families:
        if family.refusal or not family.head.has_trace:
            problem = family.refusal or SessionNotFound(sessionId=family.head.id)
            refused.append(failure(family.head.id, problem))
        else:
            going.append(family)
    items = [_planned(site, plan, family) for family in going]
    return BatchPlan(
        items=items,
        refused=refused,
        count=len(items),
        subagents=sum(item.subagents for item in items),
        side_conversations=sum(item.side_conversations for item in items),
        running=sum(item.running for item in items),
        pinned=sum(item.pinned for item in items),
        bytes=sum(item.total_bytes for item in items),
        attachments=_own_attachments(site, going) if with_attachments else None,
        temp=Tally(),
        warnings=[],
        fingerprint="",
        confirm_twice=len(items) > CONFIRM_TWICE_ABOVE,
        bin_days=site.bin_days(),
    )


def _planned(site: Site, plan: Plan, family: Family) -> PlannedFamily:
    brief = site.catalog.brief(family.head.id, family.head.folder)
    return PlannedFamily(
        *(brief.session_id, brief.title, brief.first_prompt, brief.created_at, brief.bytes),
        subagents=len(family.members) - 1 - family.side_conversations,
        side_conversations=family.side_conversations,
        total_bytes=family.bytes,
        running=bool(family.busy),
        pinned=family.head.id in plan.registry.pinned,
        entry_id=None,
        descendants=[],
        reminders=[],
        terminals=[],
        queued_prompts=[],
    )


def failure(session_id: str, problem: Problem) -> Failure:
    return Failure(session_id, problem.code, str(problem), problem.details)
