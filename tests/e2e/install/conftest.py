"""The project's packages, built once from a copy, and a user who has none of it yet."""

import os
import shlex
import shutil
import sys

import pytest

from bridge.home.bundle import version
from tests.e2e.install.steps import NEWER_PAGE, TOOLS, User, build, run
from tests.rig.plugin import REPOSITORY


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    """A git repository of the working tree."""
    copy = tmp_path_factory.mktemp("source")
    listed = run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=REPOSITORY)
    for name in listed.split("\0"):
        if (REPOSITORY / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, copy / name)
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    for command in (("init",), ("add", "."), (*author, "commit", "--no-gpg-sign", "-m", "Copy")):
        run("git", *command, cwd=copy)
    return copy


@pytest.fixture
def newer(source, root):
    """The source of version 9.9.9, whose page differs."""
    copy = shutil.copytree(source, root / "newer", ignore=shutil.ignore_patterns(".git"))
    manifest = copy / "package.json"
    manifest.write_text(manifest.read_text().replace(f'"{version()}"', '"9.9.9"', 1))
    with (copy / "client_bundle/main.js").open("a") as main:
        main.write(NEWER_PAGE)
    return copy


@pytest.fixture(scope="session")
def dist(source, tmp_path_factory):
    """The sdist, the wheel that is built from it, and the npm tarball."""
    folder = tmp_path_factory.mktemp("dist")
    build(source, folder)
    run("npm", "pack", "--pack-destination", folder, cwd=source)
    return folder


@pytest.fixture(scope="session")
def wheel(dist):
    return next(dist.glob("*.whl"))


@pytest.fixture(scope="session")
def wheelhouse(source, tmp_path_factory):
    """Everything that an installation needs, fetched once. It stands in for the index."""
    folder = tmp_path_factory.mktemp("wheelhouse")
    wanted = ("-r", source / "requirements.txt", "hatchling", "hatch-requirements-txt", "pip")
    run(sys.executable, "-m", "pip", "download", "--only-binary", ":all:", "-d", folder, *wanted)
    return folder


@pytest.fixture
def user(root, wheelhouse):
    (programs := root / "user/.local/bin").mkdir(parents=True)
    for name in ("uv", "pipx"):
        (programs / name).symlink_to(TOOLS / name)
    # The rig's NODE_OPTIONS are for DSH's own Node, and would reach the pnpm that it starts.
    pnpm = shlex.join([shutil.which("node"), str(REPOSITORY / "node_modules/pnpm/bin/pnpm.cjs")])
    (programs / "pnpm").write_text(f'#!/bin/sh\nNODE_OPTIONS= exec {pnpm} "$@"\n')
    (programs / "pnpm").chmod(0o755)
    env = {
        "HOME": root / "user",
        "DSH_HOME": root / "home",
        "PATH": f"{programs}:{os.environ['PATH']}",
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_INDEX": 1,
        "PIP_FIND_LINKS": wheelhouse,
        "PIPX_DEFAULT_BACKEND": "pip",
        "UV_OFFLINE": 1,
        "UV_FIND_LINKS": wheelhouse,
        "UV_PYTHON": os.path.realpath(sys.executable),
    }
    return User(root, {name: str(value) for name, value in env.items()})
