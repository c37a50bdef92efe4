"""An export as Markdown."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from bridge.contract.reading import Attached, Part
from bridge.contract.text import one_line
from bridge.export import wording
from bridge.export.containing import code, contained, escaped, fenced, quoted
from bridge.export.document import Chapter, Item, Step, Subagent, Unlisted
from bridge.export.parsing import Parser

_LEFT_OUT = "*Thinking, tool arguments and tool output are left out. A full export has them.*"


def as_markdown(chapters: list[Chapter], *, full: bool) -> str:
    parser, pieces = Parser(), list[str]()
    for chapter in chapters:
        pieces += ["---"] if pieces else []
        # Calls that take a line each make one list.
        for is_list, run in groupby(_blocks(chapter, parser, full), _is_line):
            blocks = list(run)
            pieces += ["\n".join(blocks)] if is_list else blocks
    pieces[-1] += "\n"
    return "\n\n".join(pieces)


class _Line(str):
    """An item of a list."""

    __slots__ = ()


def _is_line(block: str) -> bool:
    return isinstance(block, _Line)


def _blocks(chapter: Chapter, parser: Parser, full: bool) -> Iterator[str]:
    yield from (f"# {escaped(chapter.heading)}", escaped(chapter.facts))
    if not full:
        yield _LEFT_OUT
    if chapter.damage:
        yield f"> **{wording.damage_text(chapter.damage)}**"
    # Each answer has one heading, which the work that leads up to it may already have opened.
    is_open = has_answer = False
    for item in chapter.items:
        kind = item.kind if isinstance(item, Part) else None
        if isinstance(item, Part) and kind == "prompts":
            yield _heading("User", item.time)
            is_open = False
        elif isinstance(item, Part | Step) and kind != "gap":
            if not is_open or (kind == "answers" and (has_answer or _is_indented(item))):
                yield _heading("Assistant", item.time)
                is_open, has_answer = True, False
            has_answer |= kind == "answers"
        yield from _item(item, parser)


def _is_indented(item: Part | Step) -> bool:
    """With no heading before it, it would be read as more of the list of calls."""
    return isinstance(item, Part) and item.text.lstrip("\r\n")[:1].isspace()


def _heading(speaker: str, time: int) -> str:
    return " · ".join(filter(None, (f"## {speaker}", wording.moment(time))))


def _item(item: Item, parser: Parser) -> Iterator[str]:
    match item:
        case Step():
            yield from _step(item)
        case Unlisted():
            yield _Line(f"- Tool calls that are not listed, as there are too many: {item.count:,}")
        case Subagent():
            label = escaped(one_line(item.label, 200))
            yield _Line(f"- **{item.role}** {label} ({code(item.session_id)}). {item.whereabouts}")
        case Part(kind="gap"):
            yield f"> **{wording.gap_text(item.text)}**"
        case Part(kind="thinking"):
            yield contained(quoted(f"*Thinking*\n\n{item.text}"), parser)
        case Part(kind="output"):
            yield from ("**The turn ended with an error:**", fenced(item.text))
        case Part():
            if item.text:
                yield contained(item.text, parser)
            yield from _attachments(item.attachments)


def _step(step: Step) -> Iterator[str]:
    call = step.call
    words = [f"- **{escaped(call.tool)}**", call.summary and code(call.summary)]
    yield _Line(" ".join(filter(None, [*words, step.outcome and f"({step.outcome})"])))
    for argument in wording.arguments_of(call):
        yield fenced(argument.text, argument.kind)
    if step.output:
        yield from ("Output:", fenced(step.output))
    yield from _attachments(step.attachments)


def _attachments(attachments: Iterable[Attached]) -> Iterator[str]:
    for each in attachments:
        name = code(each.name) if each.name else "with no name"
        yield _Line(f"- Attached {'image' if each.is_image else 'file'} {name}")
