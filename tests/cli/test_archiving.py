"""Archiving says what it did, and what it costs."""

from tests.support.disk import marks


def test_only_what_changed_is_counted(truth, cli):
    parent, child = truth["cases"]["tree_root"], truth["cases"]["tree_child"]
    other = next(each for each in cli.ids("--active") if each != parent)
    cli("unarchive", parent)
    assert cli("archive", parent).stdout.strip() == "Archived 1 session."
    again = cli("archive", parent)
    assert again.stdout.strip() == "Archived 0 sessions." and "already archived" in again.stderr

    job = cli.value("unarchive", child, other)
    assert sorted(job["succeeded"]) == sorted([child, other])
    reasons = {each["sessionId"]: each["reason"] for each in job["unchanged"]}
    assert reasons == {child: "with-parent", other: "already"}
    assert cli("unarchive", parent, child, other).stdout.strip() == "Unarchived 2 sessions."


def test_a_pin_that_will_be_lost_is_named(truth, cli):
    pinned = next(each for each in truth["sessions"].values() if each["pinned"] and each["title"])
    assert f"Archiving unpins “{pinned['title']}”." in cli("archive", pinned["id"]).stderr
    assert pinned["id"] not in marks(cli.home)["pinned"]


def test_a_dry_run_names_what_would_change_and_changes_nothing(truth, cli):
    before, active, archived = marks(cli.home), cli.ids("--active"), cli.ids("--archived")
    for action, changing in ("archive", active), ("unarchive", archived):
        shown = cli.value(action, *active, *archived, "--dry-run")["items"]
        assert [row["sessionId"] for row in shown] == changing != []
    assert "unpins" in cli("archive", "--pinned", "--include-pinned", "--dry-run").stdout
    assert marks(cli.home) == before
