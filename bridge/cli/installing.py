"""The commands that install the plugin, run its service and let scripts in."""

import json
import sys
import time

import click

from bridge.cli.run import Run, runs
from bridge.cli.terminal import counted
from bridge.contract.errors import HomeReadOnly, HomeShared, InstallFailed, ServiceUnavailable
from bridge.contract.methods import COOKIE
from bridge.disk import files
from bridge.dsh.layout import unextended
from bridge.install.profile import (
    add_to_profile,
    profiles_with_plugin,
    record_interpreter,
    remove_from_profile,
)
from bridge.package import bundle_folder
from bridge.state import grants
from bridge.state.services import other_services

_UNLOAD_SECONDS = 8.0

profile_option = click.option("--profile", default="web", show_default=True, help="DSH's profile.")


@click.command()
@profile_option
@runs
def install(run: Run, profile: str) -> None:
    """Put the plugin into a DSH profile. It is safe to repeat.

    \b
    dsh-sessions install
    dsh-sessions install --profile desktop
    """
    files.make_folder(run.home.root)
    run.home.prepare()
    record_interpreter(run.home)
    if profile == "desktop":  # the app owns that profile
        text = f"In DSH, open Plugins, choose Add plugin, and paste:\n{bundle_folder()}"
    else:
        text = f"Installed into the {profile} profile of {run.home.roots.home}."
        if not add_to_profile(run.home, profile):
            text += "\nThis disk has no links, so it is a copy. Run this again after each upgrade."
    answer = {"profile": profile, "bundle": str(bundle_folder()), "python": sys.executable}
    run.show(answer, lambda _: click.echo(text))


@click.command()
@profile_option
@runs
def uninstall(run: Run, profile: str) -> None:
    """Take the plugin out of a DSH profile. The bin and the settings stay.

    \b
    dsh-sessions uninstall
    """
    from bridge.catalog.database import remove_index

    home = run.home.require()
    if profile != "desktop":
        remove_from_profile(home, profile)
    elif profile in profiles_with_plugin(home):
        raise InstallFailed(reason="Remove the plugin on DSH's Plugins page, then run this again.")
    if not (others := list(profiles_with_plugin(home))):
        deadline = time.monotonic() + _UNLOAD_SECONDS
        while other_services(home) and time.monotonic() < deadline:
            time.sleep(0.1)  # a running DSH unloads the plugin within seconds
        for path in (home.reserve, home.interpreter, home.environment, home.grants):
            files.erase(path)
    remove_index(home.index)
    entries, bin_folder = len(files.names_in(home.bin)), unextended(str(home.bin))

    def as_text(_: object) -> None:
        click.echo(f"The plugin is out of the {profile} profile, and the search index is erased.")
        click.echo(f"The bin ({counted(entries, 'entry', 'entries')}) stays in {bin_folder}")
        if others:
            click.echo(f"It is still installed in: {', '.join(others)}")

    run.show({"profile": profile, "bin": bin_folder, "entries": entries}, as_text)


@click.command()
@runs
def cookie(run: Run) -> None:
    """Print the running service's address, and a cookie that lets a script in for a day.

    \b
    dsh-sessions cookie --json
    """
    if not (services := other_services(run.home.require())):
        raise ServiceUnavailable(reason="none is running. Start DSH, or `dsh-sessions serve`.")
    try:
        value = grants.grant(run.home)
    except OSError:
        raise HomeReadOnly(path=run.home.roots.home) from None
    answer = {"url": services[0].url, "cookie": f"{COOKIE}={value}", "pid": services[0].pid}
    run.show(answer, lambda _: click.echo(json.dumps(answer)))


@click.command()
@runs
def serve(run: Run) -> None:
    """Run the service. DSH does this itself; by hand it serves a home whose DSH is stopped.

    \b
    dsh-sessions serve
    """
    for other in other_services(run.home.require()):
        raise HomeShared(pid=other.pid)  # a second service would make both refuse every change
    from bridge.service import main as service

    service.serve(run.home)
