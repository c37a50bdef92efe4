"""Scan for junk, and clean it."""

import asyncio
from contextlib import suppress

import msgspec

from bridge.catalog.catalog import GLANCE_SECONDS
from bridge.catalog.index import SMALL_JOB
from bridge.catalog.workers import cost_of
from bridge.contract.base import Progress
from bridge.contract.cleaning import (
    Cleaned,
    CleaningFailure,
    CleanupJunk,
    Finding,
    Junk,
    JunkName,
    ScanJunk,
)
from bridge.contract.errors import NoLongerJunk, Problem, UnsupportedFormat
from bridge.junk.attachments import Attachments
from bridge.junk.base import Fixed, JunkClass, Survey, take_survey
from bridge.junk.classes import CLASSES
from bridge.removal.site import as_problem
from bridge.state import audit
from bridge.usecases.core import Core
from bridge.usecases.deleting import tidy_after


def _chosen(request: CleanupJunk) -> list[type[JunkClass]]:
    flags = msgspec.to_builtins(request)
    return [each for each in CLASSES if flags[each.name]]


async def _survey(core: Core, *, wait: bool) -> tuple[Survey, Progress]:
    catalog, survey = core.site.catalog, await take_survey(core.site)
    logs = survey.census.logs
    backlog = await asyncio.to_thread(catalog.index.backlog, logs)
    if backlog and (wait or not catalog.index.is_busy_for_long):
        reading = core.spawn(catalog.read(logs))
        if wait or cost_of(backlog) <= SMALL_JOB:
            with suppress(TimeoutError):
                await asyncio.wait_for(asyncio.shield(reading), None if wait else GLANCE_SECONDS)
                backlog = []
    survey.indexed = not backlog
    total = sum(log.size for log in logs)
    return survey, Progress(total - sum(work.size for work in backlog), total)


async def scan_junk(core: Core, request: ScanJunk) -> Junk:
    survey, progress = await _survey(core, wait=request.wait)
    found: dict[str, list[Finding]] = {
        each.name: await each(core.site, core.writer, core.actor).find(survey) for each in CLASSES
    }
    newer = [
        UnsupportedFormat(path=core.site.home.name_of(folder.logs[0].path), reason=folder.fault)
        for folder in survey.snapshot.faulty
        if folder.fault == "newer-format"
    ]
    warnings = survey.warnings + survey.census.warnings
    warnings += [each.notice for each in newer if each.notice not in warnings]
    return Junk(
        **{field.name: found[field.encode_name] for field in _CLASS_FIELDS},
        defaults=[each.name for each in _chosen(CleanupJunk())],
        complete=survey.indexed,
        progress=progress,
        warnings=warnings,
    )


_NAMES = {each.name for each in CLASSES}
_CLASS_FIELDS = [each for each in msgspec.structs.fields(Junk) if each.encode_name in _NAMES]


async def cleanup_junk(core: Core, request: CleanupJunk) -> Cleaned:
    site, indexed = core.site, request.attachments or request.damaged
    classes = [each(site, core.writer, core.actor) for each in _chosen(request)]
    async with core.writer.writing():
        pass  # whatever would refuse every class refuses now, before anything is touched
    survey, _ = await _survey(core, wait=indexed)
    # What cleaning one class turns into junk of another has not been shown to anybody.
    shown = {each.name: _limited(request, each.name, await each.find(survey)) for each in classes}
    is_held = request.attachments and bool(survey.warnings)
    if is_held and not request.damaged:
        await Attachments(site, core.writer, core.actor).find_or_refuse(survey)
    result = Cleaned({each.name: [] for each in CLASSES}, [], 0, [*survey.census.warnings])
    for junk in classes:
        if is_held and junk.name == "attachments":
            survey, _ = await _survey(core, wait=True)  # the damage has been set aside by now
            shown[junk.name] = _limited(request, junk.name, await junk.find(survey))
            result.warnings += survey.warnings
        if shown[junk.name]:
            _add(result, junk.name, shown[junk.name], await _clean(junk, shown[junk.name], indexed))
    after = await tidy_after(
        core, wait=bool(result.cleaned["damaged"] or result.cleaned["orphans"])
    )
    result.freed_bytes += after.freed_bytes
    if ids := [each for cleaned in result.cleaned.values() for each in cleaned]:
        deed = audit.Deed("clean", core.actor, ids, result.freed_bytes)
        await asyncio.to_thread(audit.record, site.home, [deed])
        await site.signal()
    return result


def _limited(request: CleanupJunk, name: JunkName, findings: list[Finding]) -> set[str]:
    ids = {finding.id for finding in findings}
    if request.only is not None:
        ids &= set(request.only)
    if request.only_in is not None:
        ids &= set(request.only_in.get(name, ()))
    return ids


async def _clean(junk: JunkClass, shown: set[str], indexed: bool) -> Fixed:
    try:
        return await junk.clean(shown, indexed=indexed)
    except (Problem, OSError) as error:
        return Fixed(failed=dict.fromkeys(shown, as_problem(junk.home, error)))


def _add(result: Cleaned, name: JunkName, shown: set[str], fixed: Fixed) -> None:
    changed = sorted(shown.difference(fixed.cleaned, fixed.failed))
    result.warnings += [NoLongerJunk(id=each).notice for each in changed]
    for junk_id, problem in fixed.failed.items():
        result.failed.append(
            CleaningFailure(name, junk_id, problem.code, str(problem), problem.details)
        )
    result.cleaned[name] = fixed.cleaned
    result.freed_bytes += fixed.freed_bytes
    result.warnings += fixed.warnings
