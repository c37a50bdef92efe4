"""An export as one HTML file. It has no script: folding is the browser's own."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby

from bridge.contract.reading import Attached, Part
from bridge.contract.text import one_line
from bridge.export import wording
from bridge.export.document import Chapter, Item, Step, Subagent
from bridge.export.images import Images
from bridge.export.parsing import Parser
from bridge.export.prose import as_typed, rendered
from bridge.export.style import STYLE

_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
    "base-uri 'none'; form-action 'none'"
)
_HEAD = f"""<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>{STYLE}</style>"""
_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
_CHANGES = {"+": "ins", "-": "del"}


def as_html(chapters: list[Chapter], images: Images) -> str:
    return "\n".join(_Writer(images).document(chapters))


class _Writer:
    def __init__(self, images: Images) -> None:
        self._images, self._parser = images, Parser()

    def document(self, chapters: list[Chapter]) -> Iterator[str]:
        title = chapters[0].heading if len(chapters) == 1 else f"{len(chapters)} sessions"
        yield from (_HEAD, f"<title>{escape(title)}</title>", "</head>", "<body>")
        if len(chapters) > 1:
            yield f"<nav><h1>{title}</h1><ol>"
            for number, chapter in enumerate(chapters, 1):
                yield f'<li><a href="#s{number}">{escape(chapter.heading)}</a></li>'
            yield "</ol></nav>"
        for number, chapter in enumerate(chapters, 1):
            yield f'<article id="s{number}"><h1>{escape(chapter.heading)}</h1>'
            yield from self._chapter(chapter)
            yield "</article>"
        yield "</body>\n</html>\n"

    def _chapter(self, chapter: Chapter) -> Iterator[str]:
        yield f'<p class="facts">{escape(chapter.facts)}</p>'
        if chapter.damage:
            yield f'<p class="trouble">{escape(wording.damage_text(chapter.damage))}</p>'
        for is_user, run in groupby(chapter.items, _is_prompt):
            items = list(run)
            time = next((n.time for n in items if isinstance(n, Part | Step)), 0)
            speaker = "User" if is_user else "Assistant"
            yield f'<section class="{speaker.lower()}">'
            yield f'<h2 class="speaker">{speaker} <span>{wording.moment(time)}</span></h2>'
            for item in items:
                yield from self._item(item, chapter.entry_id)
            yield "</section>"

    def _item(self, item: Item, entry_id: str | None) -> Iterator[str]:
        match item:
            case Step():
                yield from self._step(item, entry_id)
            case Subagent(chapter=Chapter() as chapter):
                role = "Side conversation" if chapter.is_side else "Subagent"
                yield _fold("subagent", role, item.label, chapter.damage and "damaged")
                yield from (*self._chapter(chapter), "</div></details>")
            case Subagent():
                words = f"{item.role}: {item.label} ({item.session_id}). {item.whereabouts}"
                yield f'<p class="note">{escape(words)}</p>'
            case Part(kind="gap"):
                yield f'<p class="trouble">{escape(wording.gap_text(item.text))}</p>'
            case Part(kind="thinking"):
                yield _fold("thinking", "Thinking", item.text)
                yield rendered(item.text, self._parser) + "</div></details>"
            case Part(kind="output"):
                yield f'<p class="trouble">The turn ended with an error: {escape(item.text)}</p>'
            case Part():
                if (
                    item.text
                ):  # people paste code and logs with no fence, so a prompt stays as typed
                    is_typed = item.kind == "prompts"
                    yield as_typed(item.text) if is_typed else rendered(item.text, self._parser)
                yield from self._attachments(item.attachments, entry_id)

    def _step(self, step: Step, entry_id: str | None) -> Iterator[str]:
        yield _fold("call", step.call.tool, step.call.summary, step.outcome)
        for kind, text in wording.arguments_of(step.call):
            yield f'<pre class="{kind}">{_diff(text) if kind == "diff" else _text(text)}</pre>'
        if step.output:
            yield f'<pre class="output">\n{_text(_COLOURS.sub("", step.output))}</pre>'
        elif not step.attachments:
            lack = "The log has no result." if step.output is None else "No output."
            yield f'<p class="note">{lack}</p>'
        yield "</div></details>"
        yield from self._attachments(step.attachments, entry_id)

    def _attachments(self, attachments: Iterable[Attached], entry_id: str | None) -> Iterator[str]:
        for each in attachments:
            name = escape(wording.attachment_text(each))
            if not each.is_image:
                yield f'<p class="note">{name}. Only its name is in this export.</p>'
            elif url := self._images.url_of(each, entry_id):
                caption = f"<figcaption>{name}</figcaption>" if each.name else ""
                yield f'<figure><img alt="{name}" src="{url}">{caption}</figure>'
            else:
                yield f'<p class="trouble">{name}. It is missing or too large, and is left out.</p>'


def _is_prompt(item: Item) -> bool:
    return isinstance(item, Part) and item.kind == "prompts"


def _fold(kind: str, name: str, summary: str, outcome: str | None = None) -> str:
    badge = f"<em>{escape(outcome)}</em>" if outcome else ""
    line = f"<b>{escape(name)}</b> <span>{escape(one_line(summary, 160))}</span> {badge}"
    return f'<details class="{kind}"><summary>{line}</summary><div>'


def _text(text: str) -> str:
    return escape(text, quote=False)


def _diff(text: str) -> str:
    runs = groupby(text.split("\n"), lambda line: _CHANGES.get(line[:1], "span"))
    return "".join(f"<{tag}>" + _text("\n".join(lines)) + f"</{tag}>" for tag, lines in runs)
