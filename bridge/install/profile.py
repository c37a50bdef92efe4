"""Put the plugin into a DSH profile, or take it out, as DSH's own plugin manager would."""

import json
import os
import re
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from bridge.contract.errors import InstallFailed
from bridge.disk import files
from bridge.dsh.layout import Home
from bridge.dsh.stores import editing
from bridge.package import NAME, bundle_folder

_BASE_BUNDLES = ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app"]
_CLOCK_SLACK = 5
_LOCK_SECONDS = 5.0
_THROWAWAY = re.compile(
    r"[/\\](archive-v\d+|pipx[/\\]\.cache|[Cc]aches?[/\\]pipx|\.cache[/\\]pipx)[/\\]"
)


def record_interpreter(home: Home) -> None:
    """Unresolved: the link in a virtual environment is what selects that environment."""
    if _THROWAWAY.search(sys.prefix + os.sep):
        reason = "This Python is a temporary one. Use `uv tool install` or `pipx install` first."
        raise InstallFailed(reason=reason)
    files.write_json(home.interpreter, {"version": 1, "python": sys.executable})


def recorded_interpreter(home: Home) -> str | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return str(json.loads(home.interpreter.read_bytes())["python"])
    return None


def add_to_profile(home: Home, profile: str) -> bool:
    """Returns whether it is linked. A copy does not follow an upgrade by itself."""
    folder = _folder_of(home, profile)
    if profile != "web" and not (folder / "package.json").exists():
        raise InstallFailed(reason=f"There is no profile {profile}. Start DSH with it once.")
    with _manifest(folder) as manifest:
        bundles = manifest.setdefault("dsh", {}).setdefault("profile", {}).setdefault("bundles", [])
        if NAME not in bundles:
            bundles.append(NAME)
        manifest.setdefault("dependencies", {})[NAME] = f"link:{bundle_folder().as_posix()}"
        _link(package := folder / "node_modules" / NAME, bundle_folder())
    return package.samefile(bundle_folder())


def remove_from_profile(home: Home, profile: str) -> None:
    folder = _folder_of(home, profile)
    if profile in profiles_with_plugin(home):
        with _manifest(folder) as manifest:
            manifest.get("dependencies", {}).pop(NAME, None)
            bundles = manifest.get("dsh", {}).get("profile", {}).get("bundles", [])
            bundles[:] = [each for each in bundles if each != NAME]
    files.erase(folder / "node_modules" / NAME)
    files.remove_if_empty(folder / "node_modules")


def profiles_with_plugin(home: Home) -> dict[str, bool]:
    """Each profile that names the plugin, and whether it is switched on and can be found."""
    found = {}
    for name in sorted(files.names_in(home.profiles)):
        with suppress(OSError, ValueError, AttributeError, TypeError):
            manifest = json.loads((home.profiles / name / "package.json").read_bytes())
            is_on = NAME in manifest.get("dsh", {}).get("profile", {}).get("bundles", [])
            if is_on or NAME in manifest.get("dependencies", {}):
                found[name] = is_on and (home.profiles / name / "node_modules" / NAME).is_dir()
    return found


def copy_plugin(target: Path) -> None:
    """Put there the files that the npm package has. DSH never finds just some of them."""
    source, draft = bundle_folder(), files.draft_of(target)
    patterns = ["package.json", *json.loads((source / "package.json").read_bytes())["files"]]
    files.erase(draft)
    try:
        for found in (path for pattern in patterns for path in source.glob(pattern)):
            for path in filter(Path.is_file, (found, *found.rglob("*"))):
                files.make_folder((copy := draft / path.relative_to(source)).parent)
                shutil.copyfile(path, copy)
        files.erase(target)
        files.move(draft, target)
    finally:
        files.erase(draft)


def _folder_of(home: Home, profile: str) -> Path:
    if not re.fullmatch(r"\w[\w.-]*", profile):
        raise InstallFailed(reason=f"{profile!r} is not the name of a profile.")
    return home.profiles / profile


def _link(link: Path, target: Path) -> None:
    if link.exists() and link.samefile(target):
        return
    files.erase(link)
    files.make_folder(link.parent)
    try:
        if sys.platform == "win32":
            import _winapi

            _winapi.CreateJunction(str(target), str(link))  # a symlink would need a privilege
        else:
            link.symlink_to(target)
    except OSError:  # FAT, exFAT and network shares have no links
        copy_plugin(link)


@contextmanager
def _manifest(folder: Path) -> Iterator[Any]:
    path = folder / "package.json"
    new = {"name": f"dsh-profile-{folder.name}", "private": True, "dependencies": {}}
    try:
        with (
            _locked(path),
            editing(path, new | {"dsh": {"profile": {"bundles": [*_BASE_BUNDLES]}}}) as manifest,
        ):
            yield manifest
    except (ValueError, AttributeError, TypeError) as error:
        raise InstallFailed(reason=f"{path} is not a profile's manifest: {error}") from None


def _is_abandoned(lock: Path) -> bool:
    import psutil

    made = lock.stat().st_mtime
    try:  # after a restart of the machine, another program can have that pid
        return bool(psutil.Process(int(lock.read_bytes())).create_time() > made + _CLOCK_SLACK)
    except ValueError:  # its owner has not written its pid yet, or never will
        return time.time() > made + _CLOCK_SLACK
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """DSH's own protocol: a file that is created exclusively, and holds its owner's pid."""
    lock, deadline = path.with_name(f"{path.name}.lock"), time.monotonic() + _LOCK_SECONDS
    while True:
        try:
            with files.create(lock, "xb") as file:
                file.write(b"%d\n" % os.getpid())
            break
        except FileExistsError:
            with suppress(OSError):
                if _is_abandoned(lock):
                    lock.unlink()
            if time.monotonic() > deadline:
                raise InstallFailed(reason=f"Another program holds {lock}. Try again.") from None
            time.sleep(0.05)
    try:
        yield
    finally:
        lock.unlink(missing_ok=True)
