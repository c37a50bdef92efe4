"""Parse a conversation's Markdown at a bounded cost. Whatever costs more is kept as plain text."""

import time
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

LONGEST_TEXT = 500_000
SECONDS_PER_TEXT = 1.0  # of the processor, so that a busy machine gives the same document
SECONDS_PER_EXPORT = 20.0

_DEEPEST = 40  # past its own limit, the library drops text without a word
_STEPS_PER_LOOK = 64
_LINKS = ("http://", "https://", "mailto:")


class _TooHard(Exception):
    pass


class Parser:
    """One for each export."""

    def __init__(self) -> None:
        self._seconds_left = SECONDS_PER_EXPORT
        self._deadline, self._steps = 0.0, 0

    def parse(self, text: str, *, inline: bool = True, tables: bool = True) -> "list[Token] | None":
        """None if it is too long, too deep or too slow."""
        if len(text) > LONGEST_TEXT or self._seconds_left <= 0:
            return None
        parser, start = library(inline=inline, tables=tables), time.thread_time()
        self._deadline = start + SECONDS_PER_TEXT
        try:
            return parser.parse(text, {"step": self._step})
        except (_TooHard, RecursionError, IndexError):  # the last is a slip of the library's
            return None
        finally:
            self._seconds_left -= time.thread_time() - start

    def _step(self, level: int) -> None:
        self._steps += 1
        is_late = self._steps % _STEPS_PER_LOOK == 0 and time.thread_time() > self._deadline
        if is_late or level > _DEEPEST:
            raise _TooHard


@cache
def library(*, inline: bool = True, tables: bool = True) -> "MarkdownIt":
    """Raw HTML is text to it, and so is a link to anything but the web or a mail address."""
    from markdown_it import MarkdownIt  # only an export pays for loading it

    class Strict(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            return url.lower().startswith(_LINKS)

    parser = Strict("js-default", {"maxNesting": 2 * _DEEPEST})
    # One long definition, used many times, would make the output quadratic.
    parser.disable(["reference", *([] if inline else ["inline"]), *([] if tables else ["table"])])
    parser.block.ruler.before("table", "watch", _watch, {"alt": ["paragraph", "blockquote"]})
    parser.inline.ruler.before("text", "watch", _watch)
    return parser


def _watch(state: Any, *_: object) -> bool:
    """A rule that matches nothing, and is tried at every step."""
    state.env["step"](state.level)
    return False
