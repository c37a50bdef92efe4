"""The dictionaries and the generated types, against the contract. No browser is needed."""

import re
from typing import get_args

import pytest

from bridge.contract import errors
from bridge.contract.base import Actor
from bridge.contract.cleaning import JunkName, Reason
from tests.e2e.page import api_types
from tests.rig.plugin import REPOSITORY

BUNDLE = REPOSITORY / "client_bundle"
ENTRY = re.compile(r"^  '?([^':]+)'?: '(.*)',$", re.MULTILINE)


def dictionary(language: str) -> dict[str, str]:
    files = (BUNDLE / "text" / language).glob("*.js")
    entries = [entry for file in files for entry in ENTRY.findall(file.read_text("utf-8"))]
    assert len(entries) == len(dict(entries)) > 100
    return dict(entries)


def placeholders(text: str) -> set[str]:
    return set(re.findall(r"\{(\w+)", text))


def test_both_languages_have_the_same_keys_and_values() -> None:
    en, zh = dictionary("en"), dictionary("zh")
    assert {key: placeholders(text) for key, text in en.items()} == {
        key: placeholders(text) for key, text in zh.items()
    }


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_error_is_translated_from_details_that_it_has(language: str) -> None:
    words = dictionary(language)
    problems = [each for each in errors.Problem.__subclasses__() if "code" in vars(each)]
    assert {problem.code for problem in problems} - set(words) == set()
    for problem in problems:
        assert placeholders(words[problem.code]) <= placeholders(problem.template), problem.code


def test_every_class_reason_and_actor_has_words() -> None:
    needed = {f"junk.{name}{end}" for name in get_args(JunkName) for end in ("", ".about")}
    needed |= {f"reason.{reason}" for reason in (*get_args(Reason), "newer-format", "link")}
    needed |= {f"bin.by.{actor}" for actor in get_args(Actor)}
    assert needed - set(dictionary("en")) == set()


def test_the_types_of_the_api_are_up_to_date() -> None:
    current = api_types.TARGET.read_text("utf-8") == api_types.declarations()
    assert current, "run `python -m tests.e2e.page.api_types`"
