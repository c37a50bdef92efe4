"""The `settings` command."""

import click
import msgspec

from bridge.cli.browsing import name_of
from bridge.cli.run import Run, runs, yes_option
from bridge.cli.terminal import plain, print_table, short_id
from bridge.contract.base import Brief
from bridge.contract.settings import (
    Consequences,
    GetSettings,
    PreviewSettings,
    SetSettings,
    Settings,
)

_NAMES = {
    field.name.replace("_", ""): field.encode_name for field in msgspec.structs.fields(Settings)
}
_SWITCH = {"on": "true", "yes": "true", "off": "false", "no": "false"}


@click.command()
@click.argument("changes", metavar="[NAME=VALUE]...", nargs=-1)
@click.option("--reset", is_flag=True, help="Start from the defaults, with expiry off.")
@yes_option
@runs
def settings(run: Run, changes: tuple[str, ...], reset: bool, yes: bool) -> None:
    """Show the settings, or change some.

    \b
    dsh-sessions settings
    dsh-sessions settings binDays=60 agentTools=off
    """
    if not changes and not reset:
        return run.show(run.call(GetSettings()), _print_settings)
    if changes and reset:
        raise click.UsageError("Reset first, and then change what you like.")
    try:
        given = dict(map(_parse, changes))
        request = msgspec.convert(given | {"reset": reset}, SetSettings, strict=False)
    except msgspec.MsgspecError as error:
        raise click.UsageError(plain(str(error))) from None
    if changes:
        effect = run.call(msgspec.convert(given, PreviewSettings, strict=False))
        if effect.confirm and (effect.erased or effect.tidied):
            run.confirm(lambda: _print_effect(effect), "Change the settings?", yes=yes)
    run.show(run.call(request), _print_settings)


def _parse(change: str) -> tuple[str, object]:
    typed, _, value = (part.strip() for part in change.partition("="))
    if (name := _NAMES.get(typed.lower().replace("-", "").replace("_", ""))) is None:
        raise click.UsageError(
            f"There is no setting {typed!r}. There are: {', '.join(_NAMES.values())}."
        )
    if name == "extraLogFolders":
        return name, [folder.strip() for folder in value.split(";") if folder.strip()]
    return name, _SWITCH.get(value.lower(), value)


def _print_settings(stored: Settings) -> None:
    for name, value in msgspec.to_builtins(stored).items():
        text = ";".join(value) if isinstance(value, list) else msgspec.json.encode(value).decode()
        click.echo(plain(f"{name}={text}"))


def _print_effect(effect: Consequences) -> None:
    along = [n for each in effect.erased for n in each.descendants if n.entry_id]
    _print_named("These would be erased from the bin now:", [*effect.erased, *along])
    _print_named("These would be moved to the bin:", effect.tidied)


def _print_named(heading: str, sessions: list[Brief]) -> None:
    if sessions:
        click.echo(heading)
        print_table(("ID", "TITLE"), [(short_id(n.session_id), name_of(n)) for n in sessions])
