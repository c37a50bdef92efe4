"""Markdown as HTML: harmless, whole, and at a bounded cost."""

import time

import pytest

from bridge.export import parsing
from bridge.export.containing import contained
from bridge.export.prose import rendered

HOSTILE = {
    "quotes": "> " * 5000,
    "lists": "- " * 5000,
    "a million brackets": "[" * 1_000_000,
    "brackets": "[" * 200_000,
    "images": "![" * 100_000,
    "cells": "|a" * 250 + "\n" + "|-" * 250 + "\n" + "x\n" * 250,
    "references": f"[a]: https://a.example/{'x' * 5000}\n\n" + "[a] " * 5000,
}


def html(text):
    return rendered(text, parsing.Parser())


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_markdown_is_quick_and_loses_nothing(name, monkeypatch):
    monkeypatch.setattr(parsing, "SECONDS_PER_TEXT", 0.05)
    text, start = HOSTILE[name] + " the end <b>", time.thread_time()
    for result in (html(text), contained(text, parsing.Parser())):
        assert "the end" in result and len(result) < 40 * len(text)
    assert time.thread_time() - start < 3


@pytest.mark.parametrize(
    "address",
    ["javascript:alert(1)", "JaVa&#83;cript:x", "data:text/html,x", "//a.example", "a.ts"],
)
def test_only_the_web_is_linked(address):
    assert "<a" not in (result := html(f"[a]({address}) ![b]({address}) <{address}>"))
    assert "<img" not in result


def test_an_image_becomes_a_link():
    link = '<a href="https://a.example/x.png">Image: &lt;chart&gt;</a>'
    assert link in html("![<chart>](https://a.example/x.png)")


def test_a_table_drops_no_cell():
    assert "<td>1</td>" in html("| a | b |\n|-|-|\n| 1 | x \\| y |")
    assert "or else" in html("| a | b |\n|-|-|\n| 1 | `x || or else` |")
