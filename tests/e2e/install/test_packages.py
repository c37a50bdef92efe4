"""Each package holds what it should, and nothing else."""

import json
import tarfile
import zipfile

from tests.e2e.install.steps import needs_git, needs_npm, run

PLUGIN = ("client_bundle", "cordis.patch.yml", "host_adapter", "icon.svg", "locale", "package.json")
BUILDING = ("bridge", "LICENSE", "README.md", "pyproject.toml", "requirements.txt")


def tracked(source, *paths):
    return set(run("git", "ls-files", *paths, cwd=source).splitlines())


def members(archive):
    with tarfile.open(archive) as tar:
        return {name.partition("/")[2] for name in tar.getnames()}


@needs_git
def test_the_wheel_holds_the_service_and_the_plugin(source, wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    bundle = {f"bridge/bundle/{name}" for name in tracked(source, *PLUGIN)}
    assert names == tracked(source, "bridge") | bundle


@needs_git
def test_the_sdist_holds_what_builds_the_wheel(source, dist):
    (sdist,) = dist.glob("*.tar.gz")
    assert members(sdist) == tracked(source, *PLUGIN, *BUILDING, ".gitignore") | {"PKG-INFO"}


@needs_git
@needs_npm
def test_the_npm_tarball_holds_the_plugin_and_what_builds_the_wheel(source, dist):
    (tarball,) = dist.glob("*.tgz")
    assert members(tarball) == tracked(source, *PLUGIN, *BUILDING, "README*")


def test_there_is_one_version_and_no_install_script(source, dist):
    manifest = json.loads((source / "package.json").read_bytes())
    assert [f"-{manifest['version']}" in each.name for each in dist.iterdir()] == [True] * 3
    assert not {"prepare", "preinstall", "install", "postinstall"} & set(manifest["scripts"])
