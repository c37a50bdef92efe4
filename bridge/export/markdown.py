"""An export as Markdown."""

from collections.abc import Iterable, Iterator

from bridge.contract.reading import Attached, Part
from bridge.contract.text import one_line
from bridge.export import wording
from bridge.export.containing import code, contained, escaped, fenced, quoted
from bridge.export.document import Chapter, Item, Step, Subagent, Unlisted
from bridge.export.parsing import Parser

_LEFT_OUT = "*Thinking, tool arguments and tool output are left out. A full export has them.*"


def as_markdown(chapters: list[Chapter], *, full: bool) -> str:
    pieces = list[str]()
    for chapter in chapters:
        pieces += ["\n---\n\n"] if pieces else []
        pieces.append(f"# {escaped(chapter.heading)}\n\n{escaped(chapter.facts)}\n")
        if not full:
            pieces.append(f"\n{_LEFT_OUT}\n")
        if chapter.damage:
            pieces.append(f"\n> **{wording.damage_text(chapter.damage)}**\n")
        pieces.append(chapter.markdown)
    return "".join(pieces)


def markdown_of(items: Iterable[Item], parser: Parser) -> str:
    """Written as they come, since the items of a long session take more memory than their text."""
    body, was_line = bytearray(), False
    for block in _blocks(items, parser):
        is_line = isinstance(block, _Line)
        body += (f"{block}\n" if is_line and was_line else f"\n{block}\n").encode()
        was_line = is_line
    return body.decode()


class _Line(str):
    """An item of a list."""

    __slots__ = ()


def _blocks(items: Iterable[Item], parser: Parser) -> Iterator[str]:
    # Each answer has one heading, which the work that leads up to it may already have opened.
    is_open = has_answer = False
    for item in items:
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
