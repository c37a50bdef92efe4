"""An export leaves nothing out in silence."""

import base64
import random
import re
import shutil

import pytest

from bridge.export import gathering, images
from tests.rig.homes.blobs import noise_png
from tests.support.logs import (
    append,
    call,
    event,
    output,
    prompt,
    reply,
    thinking,
    title,
    write_image,
    write_session,
)
from tests.support.service import refused

PNG = noise_png(random.Random(1), 4)
FORMS = [{}, {"full": True}, {"format": "html"}]


def started(child, label):
    return event("subagent/catalog", childId=child, label=label)


def write_family(home):
    _, image = write_image(home, PNG)
    file = {"type": "file", "attachment": {"attachmentId": "sha256:" + "1" * 64, "name": "q3.csv"}}
    write_session(
        *(home, "s", prompt("Why?", image, file), thinking("A hunch")),
        *(
            call("bash", command="make", description="Build it"),
            output("```\nboom\n[exit code: 2]"),
        ),
        call("edit", "call-2", file_path="a.py", old_string="same\nold", new_string="same\nnew"),
        *(started("child", "Look around"), reply("| a |\n|---|\n| **b** |")),
        event("turn/end", reason={"kind": "error", "error": {"message": "Out of credit"}}),
    )
    write_session(home, "child", prompt("Look"), reply("Found it"), owner="s")


async def text_of(service, *ids, **options):
    exported = await service.call("export", sessionIds=ids, **options)
    assert (exported["markdown"] is None) != (exported["html"] is None)
    return exported["markdown"] or exported["html"]


async def test_markdown_names_what_it_leaves_out(home, service):
    write_family(home)
    brief, full = await text_of(service, "s"), await text_of(service, "s", full=True)
    for each in ("q3.csv", "**bash** `make` (exit code 2)", "Look around", "Out of credit"):
        assert each in brief and each in full
    for each in ("A hunch", "Build it", "````text\n```\nboom", " same\n-old\n+new", "Found it"):
        assert each not in brief and each in full
    assert "left out" in brief and "left out" not in full


@pytest.mark.parametrize("binned", [False, True])
async def test_html_has_everything(home, service, binned):
    write_family(home)
    chosen = {"sessionIds": ["s"]}
    if binned:
        chosen = {"entryIds": [(await service.call("moveToBin", sessionId="s"))["entryId"]]}
        shutil.move(home / "attachments", home / "elsewhere")
        write_session(home, "s", prompt("A namesake"))
    exported = await service.call("export", **chosen, format="html")
    assert exported["name"] == "Why s.html" and exported["warnings"] == []
    in_order = [base64.b64encode(PNG).decode(), "q3.csv", "A hunch", "boom", "<del>-old</del>"]
    in_order += ["Found it", "<td><strong>b</strong></td>", "Out of credit"]
    assert re.search(".*".join(map(re.escape, in_order)), exported["html"], re.DOTALL)


async def test_no_text_becomes_markup(home, service):
    bad = '"><script>x</script><img src=x onerror=x>'
    named = {"type": "image", "attachment": {"attachmentId": bad, "name": bad}}
    write_session(
        *(home, bad, title(bad), prompt(bad, named), thinking(bad), reply(f"{bad}\n```{bad}")),
        *(call(bad, **{bad: bad}), output(bad), call("write", path=bad, content=bad)),
        *(started(bad, bad), event("turn/end", reason={"kind": "error", "message": bad})),
    )
    html = await text_of(service, bad, format="html")
    assert "<script" not in html and "<img" not in html and "default-src 'none'" in html


@pytest.mark.parametrize("form", FORMS)
async def test_damage_is_stated_in_its_place(home, service, form):
    log = write_session(home, "s", prompt("Before"), call("bash", command="ls"))
    size = log.stat().st_size
    append(log, prompt("Lost"))
    append(log, prompt("After"))
    log.write_bytes((data := log.read_bytes())[:size] + bytes(8) + data[size + 8 :])
    exported = await service.call("export", sessionIds=["s"], **form)
    text = exported["markdown"] or exported["html"]
    assert text.rindex("Before") < text.index("Something is missing") < text.index("After")
    warnings = [(each["code"], each["details"]) for each in exported["warnings"]]
    assert warnings == [("export/damaged", {"sessionId": "s"})]


async def test_images_that_are_left_out_are_counted(home, service, monkeypatch):
    monkeypatch.setattr(images, "MAX_EMBEDDED", 2 * len(PNG))
    missing = {"type": "image", "attachment": {"attachmentId": "0" * 64, "name": "gone.png"}}
    image, drawing = write_image(home, PNG)[1], write_image(home, b"<svg/>")[1]
    write_session(home, "s", prompt("See", missing, drawing, image, image))
    exported = await service.call("export", sessionIds=["s"], format="html")
    assert [each["details"] for each in exported["warnings"]] == [{"count": 3}]
    assert exported["html"].count("<img") == 1 and "gone.png" in exported["html"]


async def test_what_is_left_out_does_not_count_toward_the_limit(home, service, monkeypatch):
    monkeypatch.setattr(gathering, "MAX_CHARACTERS", 1000)
    monkeypatch.setattr(gathering, "MAX_LISTED_CALLS", 2)
    work = [thinking("x" * 2000), call("bash", command="y" * 2000), output("z" * 2000)] * 5
    write_session(home, "s", prompt("w" * 900), *work)
    assert (await text_of(service, "s")).endswith("too many: 3\n")
    for form in FORMS[1:]:
        with refused("request/too-large"):
            await text_of(service, "s", **form)


@pytest.mark.parametrize("form", FORMS[1:])
async def test_each_session_comes_once_however_deep_or_circular(home, service, form):
    for number in range(20):
        write_session(
            home, f"n{number}", title("T"), reply(f"Said {number}."), owner=f"n{(number - 1) % 20}"
        )
    text = await text_of(service, "n0", "n5", **form)
    assert re.findall(r"Said (\d+)", text) == list(map(str, range(20)))


async def test_an_indented_answer_does_not_join_the_list_of_calls(home, service):
    write_session(home, "s", call("bash", command="ls"), reply("    <script>"))
    assert (await text_of(service, "s")).endswith("UTC\n\n    <script>\n")


async def test_something_that_exists_must_be_chosen(service):
    with refused("request/invalid"):
        await service.call("export", sessionIds=[], entryIds=[])
    with refused("session/not-found"):
        await service.call("export", entryIds=["nothing"])


async def test_an_argument_stays_though_the_diff_has_its_value(home, service):
    edit = call("edit", file_path="a", old_string="a", new_string="true", replace_all=True)
    write_session(home, "s", edit)
    text = (await service.call("export", sessionIds=["s"], full=True))["markdown"]
    assert "file_path: a\nreplace_all: true\n" in text and "new_string" not in text
