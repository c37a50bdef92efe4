"""`export` and `show`, in the test's own process."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from bridge.cli.main import cli
from tests.support.logs import call, event, output, prompt, reply, thinking, write_session


@pytest.fixture
def run(home):
    def invoke(*arguments, status=0):
        ran = CliRunner().invoke(cli, [*map(str, arguments), "--home", str(home)], color=True)
        assert ran.exit_code == status, ran.output
        return ran

    return invoke


def test_show_prints_the_transcript(home, run, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    calls = [call("bash", "a", command="make\x1b[2J"), call("read", "b", file_path="a.py")]
    outputs = [output("boom\x1b]0;\n[exit code: 2]", "a"), output("No such file", "b", failed=True)]
    failure = event("turn/end", reason={"kind": "error", "message": "Out of credit"})
    write_session(home, "session-1", prompt("Why?"), thinking("Hunch"), *calls, *outputs, failure)
    write_session(home, "child", prompt("Look around"), owner="session-1")
    brief, full = run("show", "session-1").stdout, run("show", "session-1", "--full").stdout
    for each in ("> bash make", "< read a.py", "No such file", "Out of credit", "Look around"):
        assert each in brief and each in full
    assert all(each in full and each not in brief for each in ("Hunch", "boom"))
    assert "exit code 2" in brief and "\x1b" not in brief + full


def test_show_goes_page_by_page_and_its_limit_counts_messages(home, run):
    turns = [(prompt(f"Q{n}."), call("bash", command="ls"), reply(f"A{n}.")) for n in range(50)]
    write_session(
        home, "session-1", *(each for turn in turns for each in turn), reply("x" * 30_000)
    )
    whole, start = run("show", "session-1").stdout, run("show", "session-1", "--limit", 3).stdout
    assert whole.count("> bash ls") == 50 and "x" * 30_000 in whole
    assert start.endswith("Q1.\n")
    value = json.loads(run("show", "session-1", "--limit", 2, "--json").stdout)["value"]
    assert [each["text"] for each in value["messages"]] == ["Q0.", "A0."] and value["total"] == 101
    full = json.loads(run("show", "session-1", "--limit", 2, "--json", "--full").stdout)["value"]
    assert len(full.pop("parts")) == 3 and full == value


def test_the_format_follows_the_name_and_warnings_go_to_standard_error(home, root, run):
    image = {"type": "image", "attachment": {"attachmentId": "0" * 64}}
    write_session(home, "session-1", prompt("Why?", image))
    ran = run("export", "session-1", "-o", root / "a.HTML")
    assert "export/image-left-out" in ran.stderr and ran.stdout == f"{root / 'a.HTML'}\n"
    run("export", "session-1", "-o", root / "a.HTML", "--format", "md", status=1)
    assert (root / "a.HTML").read_bytes().startswith(b"<!doctype html>")
    run("export", "session-1", "-o", root / "b.html", "--format", "md")
    assert (root / "b.html").read_bytes().startswith(b"# Why?")


def test_the_bin_is_read_even_if_the_id_is_in_use_again(home, run):
    write_session(home, "session-1", prompt("Earlier"))
    run("delete", "session-1", "--yes")
    write_session(home, "session-1", prompt("Later"))
    for command in ("show", "export"):
        assert "Earlier" in run(command, "session-1", "--bin").stdout
        assert "Later" in run(command, "session-1").stdout


def test_only_an_export_loads_the_markdown_library():
    program = (
        "import sys, bridge.cli.main, bridge.service.main; print('markdown_it' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b"False"
