"""Scan for junk, and clean it."""

import asyncio
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from typing import get_args

import msgspec

from bridge.catalog.catalog import GLANCE_SECONDS, Catalog
from bridge.catalog.index import SMALL_JOB
from bridge.catalog.workers import cost_of
from bridge.contract.base import Actor, Progress
from bridge.contract.cleaning import (
    Cleaned,
    CleaningFailure,
    CleanupJunk,
    Finding,
    Junk,
    JunkName,
    Picture,
    PreviewAttachment,
    ScanJunk,
)
from bridge.contract.errors import NoLongerJunk, Problem, UnsupportedFormat
from bridge.dsh.host.base import Host
from bridge.dsh.layout import Home
from bridge.dsh.problems import as_problem
from bridge.engine.lock import WriterLock
from bridge.engine.operation import Change
from bridge.engine.pages import Pages
from bridge.engine.plan import Item
from bridge.engine.runner import Runner
from bridge.junk.base import JunkClass
from bridge.junk.survey import Survey, take_survey
from bridge.junk.uploads import picture_of
from bridge.state import audit
from bridge.usecases.background import Background
from bridge.usecases.freeing import Freeing

_NAMES = get_args(JunkName)
_FIELDS = {each.encode_name: each.name for each in msgspec.structs.fields(Junk)}


def _chosen(request: CleanupJunk) -> list[JunkName]:
    flags = msgspec.to_builtins(request)
    return [name for name in _NAMES if flags[name]]


@dataclass
class Cleaning:
    _home: Home
    _host: Host
    _catalog: Catalog
    _classes: list[JunkClass]
    _runner: Runner
    _lock: WriterLock
    _freeing: Freeing
    _pages: Pages
    _background: Background

    async def _survey(self, *, wait: bool) -> tuple[Survey, Progress]:
        index, survey = (
            self._catalog.index,
            await take_survey(self._home, self._host, self._catalog),
        )
        logs = survey.census.logs
        backlog = await asyncio.to_thread(index.backlog, logs)
        if backlog and (wait or not index.is_busy_for_long):
            reading = asyncio.shield(self._background.spawn(self._catalog.read(logs)))
            if wait or cost_of(backlog) <= SMALL_JOB:
                with suppress(TimeoutError):
                    await asyncio.wait_for(reading, None if wait else GLANCE_SECONDS)
                    backlog = []
        survey.indexed = not backlog
        total = sum(log.size for log in logs)
        return survey, Progress(total - sum(each.size for each in backlog), total)

    async def scan(self, request: ScanJunk) -> Junk:
        survey, progress = await self._survey(wait=request.wait)
        found: dict[str, list[Finding]] = {_FIELDS[name]: [] for name in _NAMES}
        warnings, blocked = [], []
        for junk in self._classes:
            try:
                found[_FIELDS[junk.name]] += await junk.find(survey)
            except Problem as doubt:
                warnings.append(doubt.notice)
                blocked.append(junk.name)
        warnings += survey.census.warnings
        for folder in (each for each in survey.snapshot.faulty if each.fault == "newer-format"):
            path = self._home.name_of(folder.logs[0].path)
            if (newer := UnsupportedFormat(path=path, reason=folder.fault).notice) not in warnings:
                warnings.append(newer)
        return Junk(
            **found,
            defaults=_chosen(CleanupJunk()),
            blocked=list(dict.fromkeys(blocked)),
            complete=survey.indexed,
            progress=progress,
            warnings=warnings,
        )

    async def count_damaged(self) -> int:
        """As many as a scan would list. It raises if a scan would."""
        survey = await take_survey(self._home, self._host, self._catalog)
        return sum([len(await n.find(survey)) for n in self._classes if n.name == "damaged"])

    async def preview_attachment(self, request: PreviewAttachment) -> Picture:
        return await self._catalog.query(lambda: picture_of(self._home.attachments, request.digest))

    async def clean(self, request: CleanupJunk, actor: Actor) -> Cleaned:
        classes = [each for each in self._classes if each.name in _chosen(request)]
        await self._lock.recover()  # whatever would refuse every class refuses now
        survey, _ = await self._survey(wait=any(each.reads_logs for each in classes))
        # What cleaning one class turns into junk of another has not been shown to anybody.
        shown: dict[JunkClass, set[str]] = {}
        for junk in classes:
            with suppress(Problem) if request.damaged else nullcontext():
                shown[junk] = _limited(request, junk.name, await junk.find(survey))
        result = Cleaned({name: [] for name in _NAMES}, [], 0, [*survey.census.warnings])
        changes = []
        for junk in classes:
            try:
                if junk not in shown:  # the damage that held it up has been set aside by now
                    survey, _ = await self._survey(wait=True)
                    shown[junk] = _limited(request, junk.name, await junk.find(survey))
            except Problem as doubt:
                result.warnings.append(doubt.notice)
            if shown.get(junk):
                changes += await self._clean(junk, shown[junk], actor, result)
        result.freed_bytes, warnings = await self._freeing.after(changes)
        result.warnings += [each for each in warnings if each not in result.warnings]
        if ids := [each for cleaned in result.cleaned.values() for each in cleaned]:
            deed = audit.Deed("clean", actor, ids, result.freed_bytes)
            await asyncio.to_thread(audit.record, self._home, [deed])
            await self._pages.signal()
        return result

    async def _clean(
        self, junk: JunkClass, shown: set[str], actor: Actor, result: Cleaned
    ) -> list[Change]:
        try:
            changes = await junk.clean(self._runner, shown, actor)
        except (Problem, OSError) as error:
            changes = [
                Change(Item(each), actor, error=as_problem(self._home, error)) for each in shown
            ]
        errors = {each: n.error for n in changes for each in junk.findings_in(n.item)}
        errors |= {each: NoLongerJunk(id=each) for each in sorted(shown - errors.keys())}
        for junk_id, problem in errors.items():
            if isinstance(problem, NoLongerJunk):
                result.warnings.append(problem.notice)
            elif problem:
                facts = problem.code, str(problem), problem.details
                result.failed.append(CleaningFailure(junk.name, junk_id, *facts))
            else:
                result.cleaned[junk.name].append(junk_id)
        return changes


def _limited(request: CleanupJunk, name: JunkName, findings: list[Finding]) -> set[str]:
    ids = {finding.id for finding in findings}
    if request.only is not None:
        ids &= set(request.only)
    if request.only_in is not None:
        ids &= set(request.only_in.get(name, ()))
    return ids
