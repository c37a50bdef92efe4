"""Whatever state the index is in, answers are right, and erased words go or are reported."""

import asyncio
import errno
import json
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager

import pytest

from bridge.catalog import database, store
from bridge.catalog.index import Index
from bridge.catalog.references import own_uploads, plainly_used
from bridge.catalog.searching import Search, Subject
from bridge.dsh.folders import Log
from bridge.dsh.layout import Home, Roots
from bridge.matching.query import Query
from tests.rig.plugin import REPOSITORY
from tests.safety.disks import fill, run, small_disk
from tests.support.disk import files_holding
from tests.support.logs import append, prompt, reply, title, write_image, write_session
from tests.support.systems import WINDOWS


@pytest.fixture
def home(home):
    """As the index spells it, which on Windows is the long way."""
    return Home(Roots(str(home))).root


def indexed(home):
    index = Index(Home(Roots(str(home))))
    index.read(logs_in(home))
    return index


def logs_in(home):
    return [Log.of(str(path), path.stat()) for path in home.glob("sessions/*/*/session*")]


def found(index, text):
    """By log, the first message that holds it."""
    subjects = {path: Subject(Log(path, b"", 0, 0)) for path in index.facts}
    hits = Search(index, Query(text, "literal")).carry_on(subjects).hits
    return {path: each.message[1] for path, each in hits.items()}


def texts(index, log):
    return [message.text for message in index.messages(str(log), 0, 100)]


def connect(home):
    path = home / "session-bridge/index.sqlite"
    return closing(sqlite3.connect(path, isolation_level=None, check_same_thread=False))


@contextmanager
def locked(home, how="BEGIN EXCLUSIVE"):
    with connect(home) as db:
        db.executescript(how)
        yield db


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.01)
    monkeypatch.setattr(database, "_BUSY_SECONDS_IN_TROUBLE", 0.01)


@pytest.fixture
def secret(home):
    write_session(home, "kept", prompt("keptberry"))
    return write_session(home, "secret", prompt("quince"), title("quince"))


@pytest.mark.parametrize("how", ["BEGIN EXCLUSIVE", "BEGIN; SELECT * FROM logs"])
def test_a_busy_index_is_waited_for_and_kept(home, secret, how):
    index = indexed(home)
    secret.unlink()
    with locked(home, how) as db:
        (release := threading.Timer(0.2, db.rollback)).start()
        assert index.erase_sessions(["secret"]) is None
        release.join()
    assert (files_holding("quince", home), index.trouble) == ([], None)
    assert files_holding("keptberry", home / "session-bridge")


def test_words_go_or_are_reported_when_the_index_stays_locked(home, secret, impatient):
    index = indexed(home)
    secret.unlink()
    with locked(home):
        problem = index.erase_sessions(["secret"])
    assert index.trouble.code == "index/not-writable"
    assert bool(problem) == bool(files_holding("quince", home)) == WINDOWS  # it keeps an open file
    assert len(found(index, "keptberry")) == 1


def test_words_that_had_to_stay_go_when_the_trouble_ends(home, secret, impatient, monkeypatch):
    def refuse(path):
        raise OSError(errno.EROFS, "Read-only file system")

    index = indexed(home)
    secret.unlink()
    with locked(home), monkeypatch.context() as patch:
        patch.setattr(database, "remove_index", refuse)
        assert index.erase_sessions(["secret"]).code == "index/words-remain"
    assert files_holding("quince", home) and not found(index, "quince")
    index.read(logs_in(home))
    index.prune(logs_in(home))
    assert (files_holding("quince", home), index.trouble) == ([], None)


def test_a_full_disk_keeps_no_words_and_is_not_filled_again(root):
    with small_disk(root / "home") as home:
        log = write_session(home, "secret", prompt("quince"))
        write_session(home, "kept", prompt("keptberry"))
        index = indexed(home)
        log.unlink()
        fill(home)
        assert index.erase_sessions(["secret"]) is None
        index.read(logs_in(home))
        assert index.trouble and len(found(index, "keptberry")) == 1
        assert files_holding("quince", home) == []
        assert files_holding("keptberry", home / "session-bridge") == []


def test_rows_that_another_process_wrote_are_erased_wherever_they_lie(home, secret):
    ours, stale = Index(Home(Roots(str(home)))), indexed(home)
    (elsewhere := home / "session-bridge/bin/entry.moving").mkdir(parents=True)
    secret.parent.rename(elsewhere / "secret")
    stale.moved({str(secret.parent): str(elsewhere / "secret")})
    (elsewhere / "secret" / secret.name).unlink()
    namesake = write_session(home, "secret", prompt("otherberry"), cwd="/other")
    indexed(home)
    assert ours.erase_sessions(["secret"]) is None
    assert files_holding("quince", home) == []
    assert str(namesake) in Index(Home(Roots(str(home)))).facts


def test_a_rewritten_log_loses_its_old_words(home, secret):
    index = indexed(home)
    write_session(home, "secret", prompt("[redacted]"))
    assert index.erase_sessions(["secret"]) is None
    assert files_holding("quince", home) == []


async def test_answers_are_right_while_it_is_locked_and_it_recovers(home, service, impatient):
    blob, block = write_image(home, b"a picture")
    old = write_session(home, "old", prompt("pear"))
    await service.indexed()
    index, loop = service.app.catalog.index, asyncio.get_running_loop()
    append(old, reply("a quince"))
    new = write_session(home, "new", prompt("look", block), reply("Quince too"))
    with locked(home, "BEGIN IMMEDIATE"):
        found = await service.call("search", query="quince", wait=True)
        page = await service.call("preview", sessionId="old", offset=1)
        own = await loop.run_in_executor(None, own_uploads, index, [str(new)])
        assert index.trouble.code == "index/not-writable"
    assert {row["sessionId"]: row["match"]["messageIndex"] for row in found["items"]} == {
        "old": 1,
        "new": 1,
    }
    assert ([each["text"] for each in page["messages"]], own) == (["a quince"], {blob.name})
    await service.indexed()
    assert index.trouble is None and files_holding("Quince too", home / "session-bridge")
    said = (home / "session-bridge/service.log").read_text()
    assert (said.count("is not writable"), said.count("writable again")) == (1, 1)


@pytest.mark.parametrize("has_index", [True, False])
def test_a_command_reads_in_a_sandbox_where_nothing_is_writable(home, secret, has_index):
    run(*(sandbox := ("bwrap", "--ro-bind", "/", "/", "--dev", "/dev")), "true")
    if has_index:
        indexed(home)
    write_session(home, "later", prompt("a quince"))
    command = [sys.executable, "-m", "bridge", "search", "quince", "--json", "--home", home]
    found = json.loads(subprocess.check_output([*sandbox, *command], cwd=REPOSITORY))
    assert {row["sessionId"] for row in found["value"]["items"]} == {"secret", "later"}


def test_no_flipped_bit_changes_an_answer_or_keeps_a_word(home, impatient):
    blob, block = write_image(home, b"a picture")
    kept = write_session(home, "kept", prompt("pear", block), reply("plum"), owner="parent")
    gone = write_session(home, "gone", prompt("quince"), title("quince"))
    indexed(home)
    gone.unlink()
    path = home / "session-bridge/index.sqlite"
    sound = path.read_bytes()
    used = [place for place, byte in enumerate(sound) if byte]
    for place in used[::7]:
        spoilt = bytearray(sound)
        spoilt[place] ^= 1 << place % 8
        path.write_bytes(spoilt)
        index = indexed(home)
        assert index.erase_sessions(["gone"]) is None, place
        assert not path.exists() or b"quince" not in path.read_bytes(), place
        assert index.facts[str(kept)].header.owner == "parent", place
        assert plainly_used(index, {blob.name}) == {blob.name}, place
        assert (found(index, "plum"), texts(index, kept)) == ({str(kept): 1}, ["pear", "plum"])


def test_a_corrupt_passage_is_noticed_and_rebuilt(home, secret):
    indexed(home)
    path = home / "session-bridge/index.sqlite"
    path.write_bytes(path.read_bytes().replace(b"keptberry", b"keptberrx"))
    index = indexed(home)
    assert len(found(index, "keptberry")) == 1
    index.read(logs_in(home))
    assert b"keptberry" in path.read_bytes() and b"keptberrx" not in path.read_bytes()


def test_a_change_does_not_wait_for_a_search_to_end(home, secret, impatient, monkeypatch):
    index, execute = indexed(home), sqlite3.connect
    monkeypatch.setattr(store, "_LOGS_AT_ONCE", 1)
    queries, outcomes = [], []

    def between_queries(statement):
        if "WHERE log IN" in statement:
            queries.append(statement)
            if len(queries) == 2:
                secret.unlink()
                outcomes.append(index.erase_sessions(["secret"]))

    def traced(*arguments, **options):
        db = execute(*arguments, **options)
        db.set_trace_callback(between_queries)
        return db

    monkeypatch.setattr(sqlite3, "connect", traced)
    assert len(found(index, "keptberry")) == 1
    assert (outcomes, index.trouble, files_holding("quince", home)) == ([None], None, [])
