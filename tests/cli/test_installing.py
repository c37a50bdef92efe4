"""`install`, `uninstall` and `diagnose`, on a profile's files."""

import errno
import json
import os
import subprocess

import pytest

from bridge.dsh.layout import Home
from bridge.install.profile import add_to_profile
from bridge.package import bundle_folder
from tests.cli.command import PROGRAM
from tests.support.disk import tree
from tests.support.logs import prompt, write_session
from tests.support.systems import WINDOWS, WINE

NAME = "dsh-session-bridge"
THEIRS = {
    "name": "dsh-profile-web",
    "description": "我的配置",
    "dependencies": {"another-plugin": "1.0.0"},
    "dsh": {"profile": {"bundles": ["@deepseek-ai/dsh-base", "another-plugin"], "more": [1]}},
}


def write_profile(home, manifest):
    (folder := home / "profiles/web").mkdir(parents=True)
    (folder / "package.json").write_bytes(manifest.encode())
    (folder / "cordis.patch.yml").write_text("- id: theirs\n")
    return folder


def faults(cli):
    checks = cli.value("diagnose")["installation"]
    return {each["name"]: each["remedy"] for each in checks if not each["ok"]}


def test_both_are_safe_to_repeat_and_keep_the_users_settings(cli):
    profile = write_profile(cli.home, json.dumps(THEIRS, indent=2, ensure_ascii=False) + "\n")
    before = tree(profile)
    said = cli("install").stdout
    is_copy = not (profile / "node_modules" / NAME).samefile(bundle_folder())
    assert ("after each upgrade" in said) == is_copy == WINE
    once = (profile / "package.json").read_bytes()
    cli("install")
    assert (profile / "package.json").read_bytes() == once
    assert json.loads(once)["dsh"]["profile"]["bundles"][-2:] == ["another-plugin", NAME]
    assert (profile / "node_modules" / NAME / "host_adapter/index.js").is_file()
    for _ in range(2):
        cli("uninstall")
        assert tree(profile) == before


def test_a_disk_without_links_gets_a_copy_which_the_next_install_renews(cli, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EINVAL, "This disk has no links")

    monkeypatch.setattr("_winapi.CreateJunction" if WINDOWS else "pathlib.Path.symlink_to", refuse)
    profile = write_profile(cli.home, json.dumps(THEIRS, indent=2, ensure_ascii=False) + "\n")
    before, copy = tree(profile), profile / "node_modules" / NAME
    assert not add_to_profile(Home.find(str(cli.home)), "web")
    (copy / "host_adapter/of-an-older-version.js").touch()
    add_to_profile(Home.find(str(cli.home)), "web")
    for name in ("host_adapter", "client_bundle", "locale"):
        assert tree(copy / name) == tree(bundle_folder() / name)
    assert (copy / "bridge/__main__.py").is_file() and not (copy / "tests").exists()
    cli("uninstall")
    assert tree(profile) == before


def test_uninstalling_keeps_the_bin_and_says_where(cli):
    write_session(cli.home, "session-1", prompt("Hello"))
    cli("install")
    cli("delete", "session-1", "--yes")
    assert os.path.join("session-bridge", "bin") in cli("uninstall").stdout
    assert not (cli.home / "session-bridge/index.sqlite").exists()
    assert cli.binned() == ["session-1"]


def test_a_manifest_that_cannot_be_understood_is_left_alone(cli):
    profile = write_profile(cli.home, '{"dsh": ')
    before = tree(profile)
    for options in ((), ("--profile", "../elsewhere"), ("--profile", "typo")):
        assert cli.refusal("install", *options) == "install/failed"
    assert tree(cli.home / "profiles") == {f"web/{name}": each for name, each in before.items()}


def test_the_desktop_profile_is_left_to_the_app(cli):
    assert "Add plugin" in cli("install", "--profile", "desktop").stdout
    assert not (cli.home / "profiles").exists()


def test_diagnose_says_how_to_mend_the_installation(cli):
    remedy = "Run `dsh-sessions install`."
    assert faults(cli) == {"profile": remedy, "interpreter": remedy}
    cli("install")
    assert faults(cli) == {}
    (cli.home / "session-bridge/python.json").write_text('{"python": "no-such-python"}')
    assert faults(cli) == {"interpreter": remedy}


def test_a_service_started_by_hand_serves_commands_and_scripts(cli):
    write_session(cli.home, "session-1", prompt("Hello"))
    assert cli.refusal("cookie") == "service/unavailable"
    with subprocess.Popen([*PROGRAM, "serve"], env=cli.env, stdout=subprocess.PIPE) as service:
        try:
            url = json.loads(service.stdout.readline())["url"]
            assert cli.refusal("serve") == "home/shared"
            assert cli.value("delete", "session-1", "--yes")["moved"]
            assert list(cli.home.glob("session-bridge/grants/*")) == []
            assert json.loads(cli("cookie").stdout)["url"] == url
        finally:
            service.terminate()


@pytest.mark.parametrize(
    "holder", [b"", b"garbage", b"%d\n" % os.getpid()], ids=["empty", "spoilt", "reused"]
)
def test_a_lock_that_a_crash_left_does_not_stop_install(cli, holder):
    """The last holder is a process that is younger than the lock."""
    folder = write_profile(cli.home, json.dumps(THEIRS))
    (lock := folder / "package.json.lock").write_bytes(holder)
    os.utime(lock, (1e9, 1e9))
    cli("install")
    assert NAME in (folder / "package.json").read_text("utf-8") and not lock.exists()
