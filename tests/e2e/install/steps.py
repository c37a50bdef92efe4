"""What a user types, outside the checkout."""

import asyncio
import json
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.e2e.adapter.steps import service_process
from tests.support.systems import WINDOWS

NAME = "dsh-session-bridge"
NEWER_PAGE = "// the newer page\n"
VENV_PYTHON = "Scripts/python.exe" if WINDOWS else "bin/python"
PREFIX_PYTHON = "python.exe" if WINDOWS else "bin/python3"

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="no git, as under Wine")
needs_npm = pytest.mark.skipif(not shutil.which("npm"), reason="no npm, as under Wine")


def run(program, *arguments, **options):
    # Windows would search our own PATH, and only for an .exe.
    found = shutil.which(program, path=options.get("env", os.environ)["PATH"])
    command = [found or program, *map(str, arguments)]
    ran = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert ran.returncode == 0, f"{command}\n{ran.stdout}\n{ran.stderr}"
    return ran.stdout


def add_program(folder, name, *command):
    """The rig's NODE_OPTIONS are for DSH's own Node, and would reach the pnpm that it starts."""
    words = list(map(str, command))
    if WINDOWS:
        line = subprocess.list2cmdline(words)
        (folder / f"{name}.cmd").write_text(f"@set NODE_OPTIONS=\n@{line} %*\n")
    else:
        (folder / name).write_text(f'#!/bin/sh\nNODE_OPTIONS= exec {shlex.join(words)} "$@"\n')
        (folder / name).chmod(0o755)


def put_python(prefix, folder):
    """Install the Python at `prefix` in `folder`, in place of any that is there."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    if WINDOWS:
        if folder.exists():
            shutil.rmtree(folder)
        unneeded = shutil.ignore_patterns("site-packages", "test", "*.pdb", "include", "pip.ini")
        shutil.copytree(prefix, folder, ignore=unneeded, dirs_exist_ok=True)  # Lib and lib
    else:
        folder.unlink(missing_ok=True)
        folder.symlink_to(prefix)


def service_python(home):
    """On Windows an environment's Python is a launcher, and the service is its child."""
    service = service_process(home)
    return Path((service.parent() if WINDOWS else service).cmdline()[0])


def version_of(python):
    return run(python, "-c", "import sys; print(*sys.version_info[:2], sep='.')").strip()


def build(source, folder):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, source)


async def page_code(host):
    """The address of the page's first module, and its text."""
    main = (await (await host.http.get("/api/session-bridge/ui")).json())["main"]
    return main, await (await host.http.get(f"/{main}")).text()


@dataclass
class User:
    root: Path
    env: dict[str, str]

    async def types(self, *command):
        return await asyncio.to_thread(run, *command, env=self.env, cwd=self.root / "user")

    async def installs(self, tool, spec):
        """Afterwards `dsh-sessions` is on the PATH."""
        if tool != "pip":
            return await self.types(
                *{"pipx": ["pipx"], "uv": ["uv", "tool"]}[tool], "install", spec
            )
        python = (venv := self.root / "user/a venv 环境") / VENV_PYTHON
        if not venv.exists():
            await self.types(self.env["UV_PYTHON"], "-m", "venv", venv)
        self.env["PATH"] = f"{python.parent}{os.pathsep}{self.env['PATH']}"
        return await self.types(python, "-m", "pip", "install", "--no-compile", "--upgrade", spec)

    def manifest(self):
        return json.loads((self.root / "home/profiles/web/package.json").read_bytes())
