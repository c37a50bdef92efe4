"""Put a plan into words and figures, for dialogs, approvals and dry runs."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from msgspec.structs import asdict

from bridge.bin.contents import logs_of
from bridge.bin.entry import Entry, Member
from bridge.catalog.catalog import Catalog
from bridge.catalog.references import own_uploads
from bridge.catalog.sizes import Uploads
from bridge.catalog.snapshot import Snapshot
from bridge.contract.base import Brief, Tally
from bridge.contract.errors import HomeShared, Problem, SessionNotFound
from bridge.contract.removing import (
    BatchPlan,
    Descendant,
    Failure,
    PlannedFamily,
    Probed,
    Trace,
    WorkspaceName,
)
from bridge.disk import files
from bridge.dsh import reminders
from bridge.dsh.blobs import find_blobs
from bridge.dsh.host.base import Host
from bridge.dsh.layout import Home
from bridge.dsh.originals import kept_by_originals
from bridge.dsh.records import size_of_records
from bridge.dsh.registry import Registry
from bridge.dsh.temp import TempOutput, spill_folder_of
from bridge.engine.plan import Item, Plan
from bridge.engine.runner import Planner
from bridge.state.services import other_services
from bridge.state.settings import settings_or_none
from bridge.usecases.viewing import Overview, overview_of

MAX_NAMESAKES = 20
CONFIRM_TWICE_ABOVE = 10


def failure(session_id: str, problem: Problem) -> Failure:
    return Failure(session_id, problem.code, str(problem), problem.details)


@dataclass
class Planning:
    _home: Home
    _host: Host
    _catalog: Catalog

    async def describe(self, planner: Planner) -> BatchPlan:
        overview = await overview_of(self._home, self._host, self._catalog)
        return await asyncio.to_thread(self._described, await planner(), overview)

    async def probe(self, planner: Planner) -> Probed:
        """The plan for one session, with what helps to tell it from others."""
        overview = await overview_of(self._home, self._host, self._catalog)
        return await asyncio.to_thread(self._probed, await planner(), overview)

    def _described(self, plan: Plan, overview: Overview) -> BatchPlan:
        going = [item for item in plan.items if not item.refusal]
        uploads = self._known_uploads(plan)
        items = [self._family(item, overview.registry, uploads) for item in going]
        logs, attachments = sum(n.bytes for n in going), self._uploads(plan, going, overview)
        return BatchPlan(
            items=items,
            refused=[failure(item.id, item.refusal) for item in plan.items if item.refusal],
            count=len(items),
            subagents=sum(item.subagents for item in items),
            side_conversations=sum(item.side_conversations for item in items),
            running=sum(item.running for item in items),
            pinned=sum(item.pinned for item in items),
            bytes=logs,
            total_bytes=logs + attachments.bytes
            if attachments
            else sum(n.total_bytes for n in items),
            attachments=attachments,
            temp=self._temp(going),
            confirm_twice=len(items) > CONFIRM_TWICE_ABOVE,
            bin_days=self._bin_days(),
            warnings=[each for item in going for each in item.warnings],
            fingerprint=plan.fingerprint,
        )

    def _known_uploads(self, plan: Plan) -> Uploads:
        return Uploads() if plan.keep_attachments else self._catalog.sizes.uploads()

    def _family(self, item: Item, registry: Registry, uploads: Uploads) -> PlannedFamily:
        everyone = [
            _descendant(self._catalog.brief(each.id, each.folder), each.is_side)
            for each in item.sessions
        ]
        everyone += [_binned(entry, member) for entry in item.entries for member in entry.members]
        head, *descendants = everyone
        sides = sum(each.kind == "side" for each in descendants)
        for each in descendants:
            each.entry_id = None if each.entry_id == head.entry_id else each.entry_id
        members = [member for entry in item.entries for member in entry.members]
        tasks = [task for each in item.sessions for task in each.reminders.values()]
        tasks += [task for each in members for task in each.reminders.values()]
        return PlannedFamily(
            *(head.session_id, head.title, head.first_prompt, head.created_at, head.bytes),
            subagents=len(descendants) - sides,
            side_conversations=sides,
            total_bytes=item.bytes + uploads.only_in(_logs_of([item])),
            running=bool(item.busy),
            pinned=bool(item.sessions) and item.id in registry.pinned,
            entry_id=head.entry_id,
            descendants=descendants,
            reminders=list(map(reminders.describe, tasks)),
            terminals=[title for each in item.sessions for title in each.work.terminals.values()],
            queued_prompts=[n for each in item.sessions for n in each.work.queued_prompts.values()],
        )

    def _probed(self, plan: Plan, overview: Overview) -> Probed:
        (item,), registry, snapshot = plan.items, overview.registry, overview.view.snapshot
        head, family = item.sessions[0], self._family(item, registry, self._known_uploads(plan))
        refusals: list[Problem] = [HomeShared(pid=n.pid) for n in other_services(self._home)]
        if item.refusal and not isinstance(item.refusal, SessionNotFound):
            refusals.append(item.refusal)
        workspace = registry.workspaces.get(workspace_id := registry.workspace_of.get(head.id, ""))
        named = WorkspaceName(workspace_id, workspace.title, workspace.path) if workspace else None
        same_title = self._same_title(snapshot, family)
        return Probed(
            session_id=head.id,
            exists=head.exists,
            title=family.title,
            first_prompt=family.first_prompt,
            cwd=head.cwd,
            created_at=head.created_at or None,
            bytes=head.bytes,
            total_bytes=family.total_bytes,
            workspace=named,
            archived=head.id in registry.archived,
            pinned=family.pinned,
            state=head.resident.state if head.resident else "idle",
            traces=self._traces(item, registry),
            descendants=family.descendants,
            forks=[
                self._catalog.brief(session_id, n)
                for session_id, n in snapshot.by_id.items()
                if n.header and n.header.parent_session == head.id and not n.header.owner
            ],
            same_title=same_title,
            reminders=family.reminders,
            terminals=family.terminals,
            queued_prompts=family.queued_prompts,
            attachments=self._uploads(plan, [item], overview),
            blockers=[each.notice for each in (*refusals, item.busy) if each],
            warnings=item.warnings,
            can_stop=bool(item.busy) and not refusals,
            confirm_bin=bool(item.busy or same_title or refusals),
            bin_days=self._bin_days(),
            fingerprint=item.fingerprint,
        )

    def _same_title(self, snapshot: Snapshot, brief: Brief) -> list[Brief]:
        found = [
            (session_id, folder)
            for session_id, folder in snapshot.by_id.items()
            if (outline := self._catalog.outline_of(folder))
            and brief.title
            and outline.title == brief.title
            and session_id != brief.session_id
            and not snapshot.owner_of(session_id)
        ]
        found.sort(key=lambda each: each[1].logs[0].modified_at, reverse=True)
        return [self._catalog.brief(*each) for each in found[:MAX_NAMESAKES]]

    def _traces(self, item: Item, registry: Registry) -> list[Trace]:
        sessions, temp = item.sessions, self._temp([item])
        records = [path for each in sessions for path in each.records]
        traces = [
            Trace("log", len(_logs_of([item])), item.bytes),
            Trace("cache", len(records), size_of_records(self._home, records)),
            Trace("workspace", sum(each.id in registry.workspace_of for each in sessions), 0),
            Trace("archive", sum(each.id in registry.archived for each in sessions), 0),
            Trace("pin", sum(each.id in registry.pinned for each in sessions), 0),
            Trace("reminder", sum(len(each.reminders) for each in sessions), 0),
            Trace("memory", sum(each.resident is not None for each in sessions), 0),
            Trace("temp", temp.count, temp.bytes),
        ]
        return [trace for trace in traces if trace.count]

    def _uploads(self, plan: Plan, items: list[Item], overview: Overview) -> Tally | None:
        """As far as the index knows. The collector checks again before any of them goes."""
        if plan.keep_attachments:
            return Tally()
        index, is_complete = self._catalog.index, overview.view.complete
        if not is_complete or (digests := own_uploads(index, _logs_of(items))) is None:
            return None
        blobs = find_blobs(self._home.attachments, digests).values()
        return Tally(len(blobs), sum(blob.bytes for blob in blobs))

    def _temp(self, items: list[Item]) -> Tally:
        temp, kept = TempOutput(self._home.temp), kept_by_originals(self._home)
        items = [item for item in items if item.id not in kept]
        owners = (spill_folder_of(each) for item in items for each in item.ids)
        spilled = {name: path for owner in owners for name, path in temp.spilled(owner).items()}
        index, named = self._catalog.index, set[str]()
        with suppress(OSError):
            named |= temp.noticed_in(set(spilled))
            for _, mentions in index.mentions(_logs_of(items) & index.facts.keys()):
                named |= mentions.command_logs
        paths = [*spilled.values(), *(n for name, n in temp.command_logs.items() if name in named)]
        return Tally(len(paths), sum(map(files.size_of, paths)))

    def _bin_days(self) -> int | None:
        settings = settings_or_none(self._home)
        return settings.bin_days if settings and settings.bin_expiry else None


def _descendant(brief: Brief, is_side: bool, entry_id: str | None = None) -> Descendant:
    return Descendant(**asdict(brief), kind="side" if is_side else "subagent", entry_id=entry_id)


def _binned(entry: Entry, member: Member) -> Descendant:
    brief = Brief(member.id, member.title, None, member.created_at, member.bytes)
    if member is entry.members[0]:
        brief.title, brief.first_prompt = entry.manifest.title, entry.manifest.first_prompt
    return _descendant(brief, member.is_side, entry.id)


def _logs_of(items: list[Item]) -> set[str]:
    in_place = (n.folder.logs for item in items for n in item.sessions if n.folder)
    binned = (logs_of(n, member) for item in items for n in item.entries for member in n.members)
    return {log.path for logs in (*in_place, *binned) for log in logs}
