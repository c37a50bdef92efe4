"""No text spoils the Markdown after it, as a viewer that obeys HTML reads it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bridge.export.containing import code, contained, fenced, quoted
from bridge.export.parsing import Parser

VIEWER = MarkdownIt("commonmark").enable("table")
PIECES = ["```", "````", "~~~", "`", "\n", "\n", "\n\n", "\r", "> ", "- ", "1. ", "  ", "\t", "x"]
PIECES += ["<!--", "<div>", "</div>", "<script>", "<?", "\\", "|", "\n-|-\n", "# ", "\n===", "<b "]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


def spoils(markdown):
    tokens = VIEWER.parse(f"{markdown}\n\n## Next\n")
    kinds = {each.type for token in tokens for each in (token, *(token.children or ()))}
    is_last = [(n.type, n.level) for n in tokens[-3:-2]] == [("heading_open", 0)]
    return not is_last or bool(kinds & {"html_block", "html_inline"})


@settings(max_examples=300)
@given(texts)
def test_no_text_spoils_what_follows(text):
    assert not spoils(contained(text, Parser()))
    assert not spoils(contained(quoted(text), Parser()))
    assert not spoils(code(text))
    assert [each.type for each in VIEWER.parse(fenced(text))] == ["fence"]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("~~~~py\nx\n~~~", "~~~~py\nx\n~~~\n~~~~"),
        ("1. a\n   ```\n   x", "1. a\n   ```\n   x\n   ```"),
        ("> - ```\n>   x", "> - ```\n>   x\n>   ```"),
        ("<!-- a `<b>` Vec<T>", "\\<!-- a `<b>` Vec\\<T>"),
    ],
)
def test_the_mending_is_small(text, wanted):
    assert contained(text, Parser()) == wanted


@pytest.mark.parametrize("text", ["```html\n<div>\n```", "a < b <https://a.example>", "    <p>"])
def test_sound_text_is_unchanged(text):
    assert contained(text, Parser()) == text
