"""The commands that find and clean junk."""

import re
from collections.abc import Callable

import click
import msgspec

from bridge.cli.run import Run, dry_run_option, runs, yes_option
from bridge.cli.terminal import counted, plain, styled, when
from bridge.contract.cleaning import Cleaned, CleanupJunk, Finding, Junk, JunkName, ScanJunk
from bridge.contract.text import one_line, size_text

CLASSES: dict[JunkName, str] = {
    "ghosts": "archive, pin and workspace marks whose session has no log",
    "dangling": "sessions in DSH's memory whose files are gone",
    "staleCaches": "cache records with no session",
    "emptyFolders": "empty folders under sessions/",
    "orphans": "subagent sessions and side conversations whose parent is gone",
    "attachments": "uploads that nothing refers to",
    "imageCache": "resized images, which DSH makes again",
    "legacyCache": "the single cache file of an old DSH",
    "damaged": "what DSH cannot use; it is set aside or mended, never erased",
}
_CAUSES = {
    "no-header": "its log has no readable header, so DSH leaves it out",
    "one-frame": "its log was compressed again as one frame, so DSH leaves it out",
    "corrupt": "part of its log cannot be decoded",
    "misplaced": "its place contradicts its header, which makes DSH list no session at all",
    "stray": "it does not belong there, and can make DSH list no session at all",
    "two-workspaces": "it is listed in two workspaces, which stops DSH from starting",
}
_SHOWN = 20


def _field(name: str) -> str:
    return re.sub(r"[A-Z]", lambda capital: "_" + capital[0].lower(), name)


def _flag(name: str) -> str:
    return _field(name).replace("_", "-")


def _print_junk(junk: Junk, *, everything: bool = True) -> None:
    found: dict[JunkName, list[Finding]] = {name: getattr(junk, _field(name)) for name in CLASSES}
    for name, findings in ((name, each) for name, each in found.items() if each):
        size = size_text(sum(each.bytes + each.upload_bytes for each in findings))
        how = "" if everything or name in junk.defaults else f" (clean --{_flag(name)})"
        click.echo(f"{styled(name, bold=True)}: {len(findings):,}, {size}: {CLASSES[name]}{how}")
        shown = findings if everything or name == "damaged" else findings[:_SHOWN]
        for each in shown:
            about = _about(each)
            click.echo(
                f"  {one_line(each.id, 400)}" + (f": {one_line(about, 90)}" if about else "")
            )
        if len(shown) < len(findings):
            click.echo(f"  and {len(findings) - len(shown):,} more")
    for name in junk.blocked:
        click.echo(f"{styled(name, bold=True)}: cannot tell")
    if not any(found.values()) and not junk.blocked:
        click.echo("No junk.")


def _about(finding: Finding) -> str | None:
    if finding.stored_at is None:
        return _CAUSES.get(finding.reason) or finding.title or finding.first_prompt
    name = finding.name and one_line(finding.name, 40)
    facts = name, size_text(finding.bytes), when(finding.stored_at), finding.media_type
    return ", ".join(filter(None, facts))


@click.command()
@runs
def scan(run: Run) -> None:
    """Find junk, and whatever stops DSH from working. It changes nothing.

    \b
    dsh-sessions scan
    """
    run.show_indexing()
    run.show(run.call(ScanJunk()), lambda junk: _print_junk(junk, everything=False))


def _class_options(command: Callable[..., None]) -> Callable[..., None]:
    for name, text in reversed(CLASSES.items()):
        flag, is_default = _flag(name), getattr(CleanupJunk(), _field(name))
        spelling = f"--{flag}/--no-{flag}" if is_default else f"--{flag}"
        about = f"{text[0].upper()}{text[1:]}.{' [default: on]' if is_default else ''}"
        command = click.option(spelling, is_flag=True, default=is_default, help=about)(command)
    return command


@click.command()
@_class_options
@click.option("--only", multiple=True, metavar="ID", help="Only this item. It can be repeated.")
@dry_run_option
@yes_option
@runs
def clean(run: Run, only: tuple[str, ...], dry_run: bool, yes: bool, **chosen: bool) -> None:
    """Clean junk. The classes that remove content need their flag.

    \b
    dsh-sessions clean
    dsh-sessions clean --orphans --attachments --dry-run
    dsh-sessions clean --damaged
    """
    run.show_indexing()
    junk = run.call(ScanJunk())
    for field, is_chosen in chosen.items():
        findings = getattr(junk, field) if is_chosen else []
        setattr(junk, field, [n for n in findings if not only or {n.id, n.follows} & set(only)])
    shown = {name: [each.id for each in getattr(junk, _field(name))] for name in CLASSES}
    for missing in sorted(set(only).difference(*shown.values())):
        raise click.UsageError(f"{missing!r} is in none of the chosen classes. See `scan`.")
    if dry_run:
        return run.show(junk, _print_junk)
    if junk.damaged and not run.as_json:
        click.echo("Attachments named only in the unreadable part of a damaged log may go later.")
    run.confirm(lambda: _print_junk(junk), "Clean these?", yes=yes or not any(shown.values()))
    cleaned = run.call(msgspec.structs.replace(CleanupJunk(only_in=shown), **chosen))
    run.fail_if(cleaned.failed)
    run.show(cleaned, _print_cleaned)


def _print_cleaned(cleaned: Cleaned) -> None:
    items = counted(sum(map(len, cleaned.cleaned.values())), "item")
    click.echo(f"Cleaned {items}, freeing {size_text(cleaned.freed_bytes)}.")
    for each in cleaned.failed:
        click.echo(plain(f"{each.id}: {each.message} [{each.code}]"), err=True)
