import re
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[1]
PAGES = [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [each for each in targets if not (page.parent / each).exists()] == []


def test_every_promise_names_tests_that_exist():
    page = (REPOSITORY / "docs/safety.md").read_text("utf-8")
    named = re.findall(r"`(?:tests/)?([\w/]+\.py)(?:::(\w+))?`", page)
    assert named
    for path, test in named:
        assert f"def {test or 'test_'}" in (REPOSITORY / "tests" / path).read_text("utf-8")
