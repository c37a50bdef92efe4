"""The commands that change a home, with DSH stopped."""

import pytest

from tests.support.disk import dsh_files, files_holding, marks
from tests.support.logs import event, prompt, write_session

pytestmark = pytest.mark.slow  # each test starts many processes


def test_a_session_goes_to_the_bin_comes_back_and_is_erased(truth, cli):
    session, before = truth["cases"]["tree_root"], marks(cli.home)
    prefix = session.removeprefix("session-")[:8].upper()
    assert "1 session and 2 subagent sessions" in cli("delete", prefix, "--yes").stdout
    assert session not in cli.ids() and cli.binned() == [session]
    assert session in cli("show", "--bin", prefix).stdout
    cli("bin", "restore", prefix)
    assert marks(cli.home) == before
    cli("delete", session, "--yes")
    assert cli.value("bin", "purge", "--expired")["purged"] == []
    assert cli.value("bin", "purge", "--all", "--dry-run")["total"] == 1
    assert "--yes" in cli("bin", "purge", prefix, status=2).stderr
    cli("bin", "purge", prefix, "--yes")
    assert cli.binned() == [] and cli.refusal("show", session) == "session/not-found"


def test_a_dry_run_prints_the_same_plan_and_no_terminal_needs_yes(truth, cli):
    before, command = dsh_files(cli.home), ("delete", "--archived", "--permanent")
    plan = cli(*command, "--dry-run").stdout
    assert "--yes" in cli(*command, status=2, feed=b"y\n").stderr
    assert dsh_files(cli.home) == before and "erased for good" in plan
    assert cli(*command, "--yes").stdout.startswith(plan)
    assert cli.ids("--archived") == cli.binned() == []


def test_a_filter_leaves_pinned_sessions_unless_told(truth, cli):
    pinned = cli.ids("--pinned")
    assert "--include-pinned" in cli("delete", "--older-than", "1h", "--yes").stderr
    assert cli.ids() == pinned != []
    cli("delete", "--older-than", "1h", "--include-pinned", "--yes")
    assert cli.ids() == []
    cli("bin", "restore", "--all")
    assert set(cli.ids("--subagents")) == set(truth["sessions"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_ids_come_from_standard_input(cli, encoding):
    for name in ("会话-1", "session-2", "session-3"):
        write_session(cli.home, name, prompt("Hello"))
    cli("delete", "--yes", feed="会话-1\r\n\r\n  session-2 \r\n会话-1".encode(encoding))
    assert cli.ids() == ["session-3"]


def test_what_names_no_session_clearly_deletes_nothing(cli):
    for name in ("session-abcd1", "session-abcd2", "session-12345"):
        write_session(cli.home, name, prompt("Hello"))
    assert cli.refusal("delete", "abcd", "--yes") == "session/ambiguous"
    assert cli.refusal("delete", "session-1234", "--yes") == "session/not-found"
    assert cli.refusal("delete", "abcd1", "typo", "--yes") == "session/not-found"
    cli("delete", "--yes", status=2)
    cli("delete", "", "--yes", status=2)
    cli("delete", "-", "--active", "--yes")
    assert len(cli.ids()) == 3


def test_one_of_two_entries_can_be_chosen(cli):
    for words in ("first-words", "second-words"):
        write_session(cli.home, "session-1", prompt(words))
        cli("delete", "session-1", "--yes")
    newer, older = (each["entryId"] for each in cli.value("bin", "list")["items"])
    assert older in cli("bin", "list").stdout
    assert "1 of 2 entries" in cli("bin", "list", "--limit", "1").stderr
    cli("bin", "purge", "session-1", "--entry", newer, "--yes")
    cli("bin", "restore", "session-1", "--entry", older)
    assert "first-words" in cli("show", "session-1").stdout
    assert files_holding("second-words", cli.home) == []


def test_archive_and_unarchive(truth, cli):
    session = next(n for n in cli.ids("--active", "--workspace", "app-0"))
    cli("archive", session)
    assert session in marks(cli.home)["archived"]
    cli("unarchive", session)
    assert session not in marks(cli.home)["archived"]


def test_clean_takes_content_only_when_asked(truth, cli):
    before, orphans = dsh_files(cli.home), truth["junk"]["orphan_subagents"]
    cli("clean", "--orphans", "--dry-run")
    cli("clean", status=2)
    cli("clean", "--only", orphans[1], "--yes", status=2)
    assert dsh_files(cli.home) == before
    cleaned = cli.value("clean", "--no-ghosts", "--yes")["cleaned"]
    assert {name for name, ids in cleaned.items() if ids} == {"staleCaches", "emptyFolders"}
    cli("clean", "--orphans", "--only", orphans[1], "--yes")
    assert {each["id"] for each in cli.value("scan")["orphans"]} == set(orphans[2:])


def test_settings_are_checked_and_kept(cli):
    cli("settings", "bin-days=60", "agentTools=off")
    for wrong in ("binDays=0", "binDays", "binDays=many", "colour=red"):
        cli("settings", wrong, status=2)
    assert {"binDays=60", "agentTools=false"} <= set(cli("settings").stdout.split())


@pytest.mark.parametrize("how", [(), ("--permanent",)])
def test_delete_answers_in_one_shape(cli, how):
    for name, turns in {"kept": 3, "a": 1, "b": 2, "c": 2}.items():
        write_session(cli.home, name, *[event("turn/start")] * turns)
    answers = [cli.value("delete", "--max-turns", n, *how, "--yes") for n in (0, 1, 2)]
    assert answers[0].keys() == answers[1].keys() == answers[2].keys()
    for field in ("succeeded", "removed"):
        assert [sorted(each[field]) for each in answers] == [[], ["a"], ["b", "c"]]
