"""The project's packages, built once from a copy, and a user who has none of it yet."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from bridge.package import version
from tests.e2e.install.steps import (
    NEWER_PAGE,
    PREFIX_PYTHON,
    VENV_PYTHON,
    User,
    add_program,
    build,
    run,
)
from tests.rig.plugin import REPOSITORY
from tests.support.node import NODE
from tests.support.systems import WINDOWS

PNPM = (NODE, REPOSITORY / "node_modules/pnpm/bin/pnpm.cjs")
DOWNLOAD = ("-m", "pip", "download", "--only-binary", ":all:", "-d")


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    """A copy of the working tree. Where there is git, it is a repository."""
    ignored = [line.rstrip("/") for line in (REPOSITORY / ".gitignore").read_text().split()]
    copy = tmp_path_factory.mktemp("source") / "main"
    shutil.copytree(REPOSITORY, copy, ignore=shutil.ignore_patterns(".git", *ignored))
    if shutil.which("git"):
        author = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
        commit = (*author, "commit", "--no-gpg-sign", "-m", "Copy")
        for command in (("init",), ("add", "."), commit):
            run("git", *command, cwd=copy)
    return copy


@pytest.fixture
def newer(source, root):
    """The source of version 9.9.9, whose page differs."""
    copy = shutil.copytree(source, root / "newer", ignore=shutil.ignore_patterns(".git"))
    manifest = copy / "package.json"
    manifest.write_text(manifest.read_text().replace(f'"{version()}"', '"9.9.9"', 1))
    with (copy / "client_bundle/main.js").open("a", newline="") as main:
        main.write(NEWER_PAGE)
    return copy


@pytest.fixture(scope="session")
def dist(source, tmp_path_factory):
    """The sdist, the wheel that is built from it, and the npm tarball."""
    folder = tmp_path_factory.mktemp("dist")
    build(source, folder)
    packer = ("npm",) if shutil.which("npm") else PNPM
    run(*packer, "pack", "--pack-destination", folder, cwd=source)
    return folder


@pytest.fixture(scope="session")
def wheel(dist):
    return next(dist.glob("*.whl"))


@pytest.fixture(scope="session")
def wheelhouse(source, tmp_path_factory):
    """Everything that an installation needs, fetched once. It stands in for the index."""
    folder = tmp_path_factory.mktemp("wheelhouse")
    wanted = ("-r", source / "requirements.txt", "hatchling", "hatch-requirements-txt", "pip")
    run(sys.executable, *DOWNLOAD, folder, *wanted)
    return folder


@pytest.fixture(scope="session")
def newer_python(source, wheelhouse, tmp_path_factory):
    """The folder in $NEWER_PYTHON, or else of a Python 3.15, which has no stringzilla."""
    if sys.version_info >= (3, 15):
        pytest.skip("the other tests run on the newest Python")
    folder = tmp_path_factory.mktemp("python")
    prefix = Path(os.environ.get("NEWER_PYTHON") or folder / "python")
    if not prefix.exists():
        if not shutil.which("micromamba"):
            pytest.skip("needs micromamba, or the folder of a newer Python in NEWER_PYTHON")
        channel = ("--override-channels", "-c", "conda-forge")
        run("micromamba", "create", "-qy", "-p", prefix, *channel, "python=3.15")
    run(prefix / PREFIX_PYTHON, "-m", "venv", folder / "venv")
    run(folder / "venv" / VENV_PYTHON, *DOWNLOAD, wheelhouse, "-r", source / "requirements.txt")
    return prefix


@pytest.fixture
def user(root, wheelhouse):
    (programs := root / "user/.local/bin").mkdir(parents=True)
    add_program(programs, "uv", find_uv_bin())
    add_program(programs, "pipx", sys.executable, "-m", "pipx")
    add_program(programs, "pnpm", *PNPM)
    env = {
        "HOME": root / "user",
        "DSH_HOME": root / "home",
        "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_INDEX": 1,
        "PIP_FIND_LINKS": wheelhouse,
        "PIPX_DEFAULT_BACKEND": "pip",
        "npm_config_update_notifier": "false",
        "UV_OFFLINE": 1,
        "UV_FIND_LINKS": wheelhouse,
        "UV_PYTHON": os.path.realpath(sys.executable),
    }
    if WINDOWS:
        env |= {name: os.environ[name] for name in ("SYSTEMROOT", "PATHEXT", "COMSPEC")}
        env |= dict.fromkeys(("USERPROFILE", "APPDATA", "LOCALAPPDATA"), root / "user")
        env |= dict.fromkeys(("TEMP", "TMP"), root / "tmp")
        env |= {"PIPX_HOME": root / "user/pipx", "PYTHONUTF8": 1}
        (root / "tmp").mkdir()
    return User(root, {name: str(value) for name, value in env.items()})
