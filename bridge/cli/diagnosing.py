"""The `diagnose` command: the service's diagnosis, and a check of the installation."""

import os
import subprocess
from contextlib import suppress

import click
import msgspec

from bridge.cli.run import Run, runs
from bridge.cli.terminal import plain, styled
from bridge.contract.base import Model
from bridge.contract.browsing import List
from bridge.contract.cleaning import Diagnose, Diagnosis, Feature
from bridge.contract.errors import HomeMaybeShared, Problem
from bridge.dsh.layout import Home
from bridge.install.profile import profiles_with_plugin, recorded_interpreter
from bridge.package import version
from bridge.state.services import other_services

_INSTALL = "Run `dsh-sessions install`."
_FEATURES: dict[Feature, str] = {
    "changing": "every change",
    "removing": "deleting, the bin and restoring",
    "removingOpenSessions": "removing a session that DSH has open",
    "removingWithReminders": "removing a session that has reminders",
    "restoringReminders": "restoring reminders, and so binning or stopping a session that has any",
    "freeingUploads": "freeing uploads",
}


class Check(Model):
    name: str
    ok: bool
    found: str
    remedy: str | None = None


def _check(name: str, ok: object, found: str, remedy: str) -> Check:
    return Check(name, bool(ok), found, None if ok else remedy)


@click.command()
@runs
def diagnose(run: Run) -> None:
    """Check the installation, and show DSH's view beside the disk's.

    \b
    dsh-sessions diagnose
    """
    home = run.home.require()
    with suppress(Problem):  # the diagnosis names whatever stands in the way
        run.show_indexing()
        run.call(List(limit=0, wait=True))
    diagnosis = run.call(Diagnose())
    checks = [_profile(home), _interpreter(home), *_running(home, diagnosis)]
    answer = msgspec.to_builtins(diagnosis) | {"installation": checks}
    run.show(answer, lambda _: _print(diagnosis, checks))


def _profile(home: Home) -> Check:
    profiles = profiles_with_plugin(home)
    found = ", ".join(
        n if works else f"{n} (switched off, or its files are gone)"
        for n, works in profiles.items()
    )
    return _check(
        "profile", profiles and all(profiles.values()), found or "not installed", _INSTALL
    )


def _interpreter(home: Home) -> Check:
    if (python := recorded_interpreter(home)) is None:
        has_own = home.environment.is_dir()
        return _check(
            "interpreter", has_own, "the plugin's own" if has_own else "none recorded", _INSTALL
        )
    program = "import bridge.service.main, bridge.package as it; print(it.version())"
    try:
        ran = subprocess.run(
            [python, "-P", "-c", program], capture_output=True, text=True, timeout=60
        )
        theirs = ran.stdout.strip()
    except (OSError, subprocess.TimeoutExpired):
        theirs = ""
    found = f"runs version {theirs}" if theirs else "cannot run the service"
    return _check(
        "interpreter", theirs == version(), f"{os.path.basename(python)} {found}", _INSTALL
    )


def _running(home: Home, diagnosis: Diagnosis) -> list[Check]:
    from bridge.dsh.processes import dsh_process

    if diagnosis.host == "stopped":
        if other_services(home):
            return [Check("service", True, "running, but this command may only read")]
        refusal = dsh_process(home)
        if isinstance(refusal, HomeMaybeShared):
            return [_check("service", False, "not running, and DSH may be", str(refusal))]
        pid = refusal and refusal.details["pid"]
        found = f"not running, although DSH is (process {pid})" if pid else "stopped, as DSH is"
        return [_check("service", not pid, found, "DSH's Sessions page says why. " + _INSTALL)]
    dsh, theirs = diagnosis.versions.get("dsh", "unknown"), diagnosis.versions["bridge"]
    is_supported = not diagnosis.missing_capabilities
    lacking = "".join(f", lacks {name}" for name in diagnosis.missing_capabilities)
    return [
        _check("service", theirs == version(), f"running version {theirs}", "Restart DSH."),
        _check("channel", diagnosis.host == "live", diagnosis.host, "Restart DSH."),
        _check("DSH", is_supported, dsh + lacking, "Upgrade the plugin."),
    ]


def _print(diagnosis: Diagnosis, checks: list[Check]) -> None:
    for check in checks:
        mark = styled("ok   ", fg="green") if check.ok else styled("FAULT", fg="red")
        click.echo(f"{mark} {check.name}: {plain(check.found)}. {check.remedy or ''}".rstrip())
    lines = [
        "",
        f"Versions: {', '.join(f'{name} {each}' for name, each in diagnosis.versions.items())}",
        f"Sessions: {diagnosis.on_disk_count} on disk, {diagnosis.in_memory_count} in memory, "
        f"{len(diagnosis.archived)} archived, {diagnosis.index.damaged} damaged",
        *(["`dsh-sessions scan` names the damage."] if diagnosis.index.damaged else []),
        f"Index: {'complete' if diagnosis.index.complete else 'not complete yet'}",
        *(f"In memory but not on disk: {each}" for each in diagnosis.in_memory_not_on_disk),
        *(
            f"Missing attachment: {n.digest} of {n.session_id}"
            for n in diagnosis.missing_attachments
        ),
        *(f"Off: {_FEATURES[each]}" for each in diagnosis.features_off),
        *(f"Problem: {each.message} [{each.code}]" for each in diagnosis.problems),
    ]
    click.echo(plain("\n".join(lines)))
