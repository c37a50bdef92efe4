import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.dsh.layout import Home, Roots, escape, project_key, unescape


@given(st.text(min_size=1))
def test_any_id_is_one_harmless_folder_name(session_id):
    name = escape(session_id)
    assert name not in (".", "..")
    assert not set(name) & set("/\\\0:")
    assert unescape(name) == session_id


def test_project_keys_are_dsh_s():
    assert project_key("/p/项目 a") == "--p-~9879~76EE~0020a--"
    assert project_key("C:\\work\\app") == "--C-work-app--"
    assert project_key("/") == "--root--"
    assert project_key(None) == "_no-cwd"


@pytest.mark.parametrize("spelling", ["~/my 家", "~/my 家/", "  ~/my 家 ", "~/x/../my 家"])
def test_dsh_home_as_people_set_it(root, monkeypatch, spelling):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(root))
    monkeypatch.setenv("DSH_HOME", spelling)
    assert Home.find().roots.home == str(root / "my 家")


def test_moved_roots_are_remembered_but_not_by_a_copy_of_the_home(root, home):
    Home.reported(Roots(str(home), sessions=str(root / "elsewhere")))
    shutil.copytree(home, root / "copy")
    assert Home.find(str(home)).sessions.name == "elsewhere"
    assert Home.find(str(root / "copy")).sessions.parts[-2:] == ("copy", "sessions")
