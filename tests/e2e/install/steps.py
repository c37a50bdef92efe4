"""What a user types, outside the checkout."""

import asyncio
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

NAME = "dsh-session-bridge"
NEWER_PAGE = "// the newer page\n"
TOOLS = Path(sys.executable).parent


def run(*command, **options):
    ran = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert ran.returncode == 0, f"{command}\n{ran.stdout}\n{ran.stderr}"
    return ran.stdout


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
        venv = self.root / "user/a venv 环境"
        await self.types(sys.executable, "-m", "venv", "--without-pip", venv)
        self.env["PATH"] = f"{venv / 'bin'}:{self.env['PATH']}"
        pip = (sys.executable, "-m", "pip", "--python", venv / "bin/python")
        return await self.types(*pip, "install", "--no-compile", "--upgrade", spec)

    def manifest(self):
        return json.loads((self.root / "home/profiles/web/package.json").read_bytes())
