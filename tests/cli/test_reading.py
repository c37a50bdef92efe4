"""The commands that only read, with DSH stopped."""

import re
import subprocess
import sys

import pytest
from rich.cells import cell_len

from bridge.cli import main
from tests.cli.command import PROGRAM
from tests.support.disk import dsh_files
from tests.support.logs import output, prompt, reply, title, write_session

ESCAPES = "\x1b]0;owned\x07\x1b[2J\x9b31m\u202e\r"

pytestmark = pytest.mark.slow  # each test starts many processes


def test_reading_gives_the_right_answers_and_changes_nothing(truth, cli):
    before, sessions = dsh_files(cli.home), truth["sessions"]
    (needle,) = (each for each in truth["needles"] if each["text"] == "麒麟")
    assert set(cli.ids("--subagents")) == set(sessions)
    assert set(cli.ids("--archived")) == {n for n in sessions if sessions[n]["archived"]}
    found = cli("search", "麒麟").stdout.splitlines()[1:]
    assert {line.split()[0] for line in found if "麒麟" in line} == set(needle["sessions"])
    assert "麒麟" in cli("show", needle["sessions"][0]).stdout
    assert "█" in cli("usage").stdout
    assert all(each in cli("scan").stdout for each in truth["junk"]["ghost_marks"])
    assert dsh_files(cli.home) == before


def test_filters_narrow_the_list(truth, cli):
    rows = cli.value("list")["items"]
    project = next(each for each in rows if each["workspace"] == "项目 1")

    def where(holds):
        ids = [each["sessionId"] for each in rows if holds(each)]
        assert 0 < len(ids) < len(rows)
        return ids

    in_project = where(lambda each: each["workspace"] == "项目 1")
    assert cli.ids("--workspace", "项目 1") == cli.ids("--workspace", project["cwd"]) == in_project
    assert cli.ids("--larger-than", "50 kB") == where(lambda each: each["totalBytes"] > 51_200)
    early = where(lambda each: each["activeAt"] < 1_775_001_600_000)
    assert cli.ids("--before", "2026-04-01T00:00Z") == early
    assert cli.ids("--older-than", "500y") == []
    assert cli.refusal("list", "--workspace", "") == "workspace/not-found"
    assert "Write it like" in cli("list", "--older-than", "3m", status=2).stderr


def test_tables_align_chinese_text(truth, cli):
    header, *rows = cli("list").stdout.splitlines()
    titles = [each["title"] for each in cli.value("list")["items"]]
    starts = {cell_len(row[: row.rindex(n)]) for row, n in zip(rows, titles, strict=True) if n}
    assert starts == {header.index("TITLE")} and "项目 1" in "".join(rows)


def test_a_session_cannot_send_escape_codes(cli):
    write_session(cli.home, f"id{ESCAPES}x", title(ESCAPES + "T"), prompt(ESCAPES), reply(ESCAPES))
    for command in ("list", "list --ids", "list --json", "search owned", "usage"):
        assert not re.search("[\x07\x1b\x9b\u202e]", said := cli(*command.split()).stdout)
        assert "owned" in said
    for command in ("show id\x1b]0", "delete id\x1b]0 --yes", "bin list"):
        assert not re.search("[\x07\x1b\x9b\u202e]", said := cli(*command.split()).stdout)
        assert "owned" in said
    assert cli.binned() == [f"id{ESCAPES}x"]


def test_export_never_overwrites(cli, root):
    write_session(cli.home, "session-1", title("登录"), prompt("A question"), reply("An answer"))
    printed = cli("export", "session-1").stdout
    assert "A question" in printed and "An answer" in printed
    cli("export", "session-1", "-o", root / "notes.md")
    assert cli.refusal("export", "session-1", "-o", root / "notes.md") == "home/disk-error"
    assert (root / "notes.md").read_bytes().decode() == printed


def test_a_closed_pipe_is_quiet(cli):
    write_session(cli.home, "session-1", *[prompt("word " * 1000)] * 200)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*PROGRAM, "show", "session-1"], env=cli.env, **pipes) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_an_invalid_argument_elsewhere_is_not_taken_for_a_closed_pipe(cli):
    program = """
import errno, os
from bridge.cli.main import main
def refuse(*_): raise OSError(errno.EINVAL, "Invalid argument")
os.replace = refuse
main()
"""
    command = [sys.executable, "-c", program, "install"]
    ran = subprocess.run(command, env=cli.env, capture_output=True, encoding="utf-8")
    assert ran.returncode == 1 and "Invalid argument" in ran.stderr, ran
    assert "Traceback" not in ran.stderr


def test_a_missing_home_is_not_created(cli, root):
    assert cli.refusal("--home", root / "typo", "list") == "home/not-found"
    assert cli.refusal("list", "--home", root / "typo") == "home/not-found"
    assert not (root / "typo").exists()


def test_the_shell_completes_commands_and_options(cli):
    assert "_DSH_SESSIONS_COMPLETE" in cli("completion", "zsh").stdout
    cli.env |= {"_DSH_SESSIONS_COMPLETE": "bash_complete", "COMP_CWORD": "2"}
    cli.env |= {"COMP_WORDS": "dsh-sessions delete --perm"}
    assert cli().stdout.strip() == "plain,--permanent"


def test_every_command_has_an_example():
    commands = [*main.cli.commands.values(), *main.cli.commands["bin"].commands.values()]
    assert [each.name for each in commands if "dsh-sessions " not in each.help] == []


def test_starting_imports_nothing_heavy():
    program = "import sys, bridge.cli.main; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    heavy = {"aiohttp", "asyncio", "filelock", "psutil", "rich.console", "sqlite3", "structlog"}
    assert "click" in loaded and not loaded & heavy


def test_listing_with_dsh_stopped_imports_nothing_that_only_changes_need(truth, cli):
    cli("list")
    command = [sys.executable, "-X", "importtime", "-m", "bridge", "list", "--home", cli.home]
    loaded = set(subprocess.run(command, capture_output=True, encoding="utf-8").stderr.split())
    assert "sqlite3" in loaded and not loaded & {"aiohttp", "filelock", "psutil", "structlog"}


def test_search_takes_phrases_kinds_patterns_and_filters(cli):
    write_session(cli.home, "said", prompt("The login test is flaky"))
    write_session(cli.home, "done", prompt("Go"), output("flaky login: ORD-123456"))
    write_session(cli.home, "binned", prompt("A flaky login"))
    cli("delete", "binned", "--yes")

    def ids(*arguments):
        return cli("search", "--ids", *arguments).stdout.split()

    assert ids("login", "flaky") == ["said", "done"]
    assert ids("flaky login") == ids("flaky", "--in", " Output, tool") == ["done"]
    assert ids("--regex", r"ord-\d{6}$") == ["done"]
    assert ids("flaky", "--newer-than", "1d") == []
    assert ids("flaky", "--after", "2025-12-31", "--in", "prompts") == ["said"]
    _, *rows = (line.split() for line in cli("search", "flaky login").stdout.splitlines())
    assert rows[0][:8] == ["binned", "A", "flaky", "login", "in", "the", "bin", "prompt"]
    assert rows[1][:3] == ["done", "Go", "output"]
    assert cli.refusal("search", "--regex", "(") == "search/bad-pattern"
    assert "They are: prompts" in cli("search", "x", "--in", "logs", status=2).stderr
