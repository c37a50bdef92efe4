"""The preview: all that was said and done, its hits, and what it must never load."""

import base64
import re
import uuid

import pytest
from playwright.async_api import Locator, Page, Route, expect

from tests.e2e.page.steps import (
    MARKUP,
    METHODS,
    REFUSED,
    add_subagent,
    amend,
    button,
    dialog,
    expect_hit,
    export,
    new_sessions,
    open_console,
    open_window,
    pick,
    preview_of,
    requests_to,
    row,
    row_action,
    search,
    tab,
)
from tests.rig.demo.props import bar_chart
from tests.rig.host import Host
from tests.rig.model import Call, Say
from tests.rig.page import text_of
from tests.support import logs
from tests.support.systems import WINE

pytestmark = pytest.mark.asyncio(loop_scope="module")

RICH = [logs.prompt("go"), logs.reply("It is **bold**"), logs.call("bash", command="make all")]


async def written(host: Host, *events: object, **more: object) -> str:
    """A session that DSH has not made. A page needs some workspace to start in."""
    await new_sessions(host)
    logs.write_session(host.home, session := f"session-{uuid.uuid4()}", *events, **more)
    await host.indexed()
    return session


async def read(page: Page, session: str, query: str | None = None) -> Locator:
    await search(page, query or session)
    return await preview_of(page, session)


def line(preview: Locator, text: str) -> Locator:
    return preview.locator(".sb-step-line", has_text=text)


async def test_a_real_turn_is_drawn_searched_and_still_there_on_coming_back(host: Host) -> None:
    (session,) = await new_sessions(host, "Real work")
    host.model.script(
        "#work",
        Call("write", {"file_path": "notes.txt", "content": "a quokka\n"}, "Is a quokka shy?"),
        Call("read", {"file_path": "absent.txt"}),
        Call("read", {"file_path": "notes.txt"}),
        Say("## Done\n\nThe **happy** quokka:\n\n```py\nprint(1)\n```"),
    )
    data = base64.b64encode(bar_chart([20, 90])).decode()
    image = {"type": "image", "mediaType": "image/png", "data": data}
    await host.prompt(session, "#work", image, await host.upload(session, "ledger.csv", b"1,2"))
    child = await add_subagent(host, session, "Count the wombats")
    async with open_window(host) as page:
        await open_console(page)
        preview = await preview_of(page, session)
        await expect(preview.get_by_role("heading", name="Done")).to_be_visible()
        await expect(preview.locator(".md-code-block")).to_contain_text("print(1)")
        await expect(preview.locator(".sb-file")).to_contain_text("ledger.csv")
        await expect(preview.locator("img")).to_have_attribute("src", re.compile("^data:image/"))
        await preview.locator("img").click()
        await expect(page.get_by_role("dialog").locator("img")).to_be_visible()
        await page.keyboard.press("Escape")
        await expect(line(preview, "absent.txt")).to_contain_text("Failed")
        await expect(line(preview, "notes.txt").filter(has_text="Failed")).to_have_count(0)
        subagent = preview.locator('[data-kind="subagent"]')
        await line(subagent, "Count the wombats").click()
        await expect(subagent.locator(".sb-bubble")).to_contain_text("Count the wombats")

        await search(page, "quokka")
        await expect_hit(page, "1 of 4", "quokka")
        await page.keyboard.press("Enter")
        await expect_hit(page, "2 of 4", "quokka")
        await expect(preview.locator("[data-diff]")).to_contain_text("a quokka")
        await button(preview, "Next match (Enter)").dblclick()
        await expect_hit(page, "4 of 4", "quokka")
        await page.keyboard.press("Shift+Enter")
        await expect_hit(page, "3 of 4", "quokka")

        await pick(page, "Age", "Newer than 7 days")
        await button(preview, "Open").click()
        await expect(preview).to_have_count(0)
        await open_console(page)
        await expect(page.get_by_role("searchbox", name="Search sessions")).to_have_value("quokka")
        await expect(button(page, "Age: Newer than 7 days")).to_be_visible()
        await expect_hit(page, "3 of 4", "quokka")
        assert "quokka" not in await page.evaluate("JSON.stringify(localStorage)")

        await read(page, session, '"happy quokka"')
        await expect_hit(page, "1 of 1", "happy quokka")

        await read(page, child, "wombats")
        await expect(row(page, child)).to_contain_text(re.compile("project-.*Within “Real work”"))
        await button(preview, "Within “Real work”").click()
        await expect(preview.get_by_role("heading").first).to_have_text("Real work")
        await row_action(page, child, "Open its parent")
        await expect(page.get_by_text("About Real work")).to_be_visible()

        await host.call("moveToBin", sessionId=session)
        await open_console(page)
        await tab(page, "Bin").click()
        await read(page, session, "ledger.csv")
        await expect(preview.locator("img")).to_have_attribute("src", re.compile("^data:image/"))
        await line(subagent, "Count the wombats").click()
        await expect(subagent.locator(".sb-bubble")).to_contain_text("Count the wombats")


@pytest.mark.skipif(WINE, reason="DSH has no shell under Wine")
async def test_a_command_appears_as_it_is_run_and_in_chinese(host: Host) -> None:
    (session,) = await new_sessions(host, "命令")
    command = {"command": "printf '内%s泄漏' 存; seq 40", "description": "Count"}
    host.model.script("#shell", Call("bash", command), Say("好了"))
    async with open_window(host, locale="zh-CN") as page:
        await open_console(page, "会话管理")
        preview = await preview_of(page, session)
        await expect(preview).to_contain_text("About 命令")
        await host.prompt(session, "#shell")
        await expect(preview).to_contain_text("好了")
        await line(preview, "seq 40").click()
        await expect(preview.locator("[data-terminal]")).to_contain_text("展开其余 24 行")
        await page.get_by_role("searchbox", name="搜索会话").fill("内存")
        await expect(row(page, session).locator(".sb-kind")).to_have_text("输出")
        await expect_hit(page, "第 1 处，共 1 处", "内存")


async def test_nothing_is_loaded_and_nothing_runs(host: Host) -> None:
    bait = f"{host.model.url}/bait"
    text = f"""![inline]({bait}/1.png) ![named][ref] ![ref] [![in a link]({bait}/2.png)]({bait})

[ref]: {bait}/3.png

![local](/bait/a b.png)

| ![cell]({bait}/4.png) |
|---|

!![twice]({bait}/5.png) \\\\![slash]({bait}/6.png) <{bait}/auto> `{bait}/code`

<img src="{bait}/7.png"><iframe src="{bait}"></iframe><style>@import "{bait}";</style>

{MARKUP} [run](javascript:document.title='pwned') $\\includegraphics{{{bait}/8.png}}$

```rust
let v = vec![1](2);
```

the end"""
    events = logs.prompt(text), logs.thinking(text), logs.reply(text)
    session = await written(host, *events, logs.call("web", url=bait), logs.output(text))
    async with open_window(host) as page:
        await open_console(page)
        asked: list[str] = []
        page.on("request", lambda request: asked.append(request.url))
        await page.set_viewport_size({"width": 1280, "height": 3000})
        preview = await read(page, session)
        for name in ("Thinking", "web"):
            await line(preview, name).click()
        answer = preview.locator('[data-kind="answers"]')
        await expect(answer.get_by_role("link", name="inline")).to_be_visible()
        await expect(answer.locator(".shiki")).to_be_visible()
        assert await answer.locator("pre").text_content() == "let v = vec![1](2);"
        await expect(preview.locator('img, iframe, style, b, [href^="java"]')).to_have_count(0)
        await page.wait_for_timeout(500)
        origin = page.url.split("/")[2]
        assert [url for url in asked if "bait" in url or url.split("/")[2] != origin] == []
        assert await page.title() != "pwned"


async def test_a_long_log_is_paged_both_ways_from_the_hit_that_the_row_showed(host: Host) -> None:
    events = [logs.reply(f"Line {n}.") | {"time": logs.CREATED_AT + n} for n in range(3500)]
    events[2000] = logs.prompt("Line of the aardvark") | {"time": logs.CREATED_AT + 2000}
    session = await written(host, *events)
    async with open_window(host) as page:
        await open_console(page)
        asked = requests_to(page, "transcript")
        preview = await read(page, session, "aardvark line")
        await expect_hit(page, r"2,001 of 3,\d\d\d\+?$", "aardvark")
        assert len(asked) < 12

        async def scroll_until(text: str, by: int) -> None:
            """Whenever a page arrives, what was in sight stays there."""
            await preview.locator(".sb-messages").hover()
            seen = []
            while not await preview.get_by_text(text, exact=True).count():
                await page.mouse.wheel(0, by)
                await page.wait_for_timeout(30)
                seen.append(await page.evaluate(FIRST_IN_SIGHT))
            numbers = [int(each) for each in seen if each]
            assert numbers == sorted(numbers, reverse=by < 0)

        await scroll_until("Line 1700.", -1000)
        await scroll_until("Line 2600.", 1500)
        assert await preview.locator("article").count() <= 480

        await button(page, "Clear search").click()
        await expect(preview.locator(".sb-hits")).to_have_count(0)
        await page.wait_for_function(f"({FIRST_IN_SIGHT})() > 2400")

        for key, text in ("End", "Line 3499."), ("Home", "Line 0."):
            await preview.locator(".sb-messages").press(key)
            await expect(preview.get_by_text(text, exact=True)).to_be_in_viewport()


FIRST_IN_SIGHT = """() => {
    const { top } = document.querySelector('.sb-messages').getBoundingClientRect()
    const items = [...document.querySelectorAll('.sb-message')]
    const first = items.find(each => each.getBoundingClientRect().bottom > top)
    return first?.innerText.match(/(\\d+)\\./)?.[1]
}"""


async def test_clipped_text_errors_damage_and_unmarked_subagents(host: Host) -> None:
    failure = logs.event("turn/end", reason={"kind": "error", "error": {"message": "No credit"}})
    long = "filler line\n" * 3000
    lost = {"type": "image", "attachment": {"attachmentId": f"sha256:{'0' * 64}", "name": "a.png"}}
    events = [logs.prompt("Look", lost), logs.reply(f"{long}the tail"), failure]
    session = await written(host, *events, logs.call("read"), logs.output(f"{long}a narwhal"))
    with next(host.home.glob(f"sessions/*/{session}/*.zstd")).open("ab") as log:
        log.write(b"not a frame" * 9)
    await written(host, logs.prompt("Unannounced errand"), owner=session)
    async with open_window(host) as page:
        await open_console(page)
        preview = await read(page, session)
        await expect(preview.locator(".sb-turn-error")).to_contain_text("No credit")
        await expect(preview.locator('[data-kind="gap"]')).to_contain_text("cannot be read")
        await expect(preview.locator(".sb-file")).to_have_text("a.pngCannot be shown")
        await expect(line(preview, "Unannounced errand")).to_be_attached()
        await expect(preview).not_to_contain_text("the tail")
        await button(preview, "Show all").click()
        await expect(preview).to_contain_text("the tail")
        await search(page, "narwhal")
        await expect_hit(page, "1 of 1", "narwhal")


@pytest.mark.parametrize("stand_in", ["undefined", "() => { throw new Error('changed') }"])
async def test_a_dsh_without_the_primitives_costs_only_the_looks(host: Host, stand_in: str) -> None:
    edit = logs.call("edit", "2", file_path="a.c", old_string="before", new_string="after")
    session = await written(host, *RICH, logs.output("built"), edit, logs.output("edited", "2"))

    async def without(route: Route) -> None:
        names = ("MarkdownText", "CodeBlock", "DiffBlock", "TerminalBlock")
        changes = ", ".join(f"{name}: {stand_in}" for name in names)
        source = await (await route.fetch()).text()
        changed = re.sub("const ui = (.*)", rf"const ui = {{ ...\1, {changes} }}", source)
        await route.fulfill(body=changed, content_type="text/javascript")

    async with open_window(host, allow=["changed"]) as page:
        await page.route("**/dsh/runtime.js", without)
        await page.reload()
        await open_console(page)
        preview = await read(page, session)
        for name in ("make all", "a.c"):
            await line(preview, name).click()
        for text in ("It is **bold**", "$ make all built", "- before + after", "edited"):
            await expect(preview).to_contain_text(text)


async def test_export_has_three_forms_reaches_the_bin_and_says_what_it_lacks(host: Host) -> None:
    (session,) = await new_sessions(host, "Exported")
    async with open_window(host) as page:
        await open_console(page)
        await row(page, session).hover()
        plain = await text_of(await export(page, row(page, session)))
        preview = await preview_of(page, session)
        full = await text_of(await export(page, preview, "Markdown, with"))
        assert ("ponder" in plain, "ponder" in full) == (False, True)

        await button(preview, "Move to bin").click()
        await tab(page, "Bin").click()
        await row(page, session).get_by_role("checkbox").check()
        warnings = [
            {"code": "export/damaged", "message": "", "details": {"sessionId": session}},
            {"code": "export/image-left-out", "message": "", "details": {"count": 2}},
        ]
        await page.route(f"{METHODS}export", amend(lambda value: value.update(warnings=warnings)))
        file = await export(page, page.locator(".sb-bar"), "HTML")
        assert file.suggested_filename.endswith(".html")
        assert "About Exported" in await text_of(file)
        await expect(dialog(page)).to_contain_text("“Exported” is damaged")
        await expect(dialog(page)).to_contain_text("2 images are only named")


WATCH_THE_CONSOLE = """() => {
    const note = () => (window.drawn += document.querySelector('.sb-console')?.textContent)
    new MutationObserver(note).observe(document.body, { childList: true, subtree: true })
}"""


async def test_what_was_removed_while_the_console_was_closed_is_never_drawn(host: Host) -> None:
    sessions = await new_sessions(host, "Hush binned", "Hush deleted", "Hush purged")
    await host.call("moveToBin", sessionId=sessions[2])
    async with open_window(host, allow=REFUSED) as page:
        await open_console(page)
        for session, method in zip(sessions, ("moveToBin", "delete", "purgeBin"), strict=True):
            await tab(page, "Bin" if method == "purgeBin" else "All").click()
            preview = await read(page, session)
            await expect(preview).to_contain_text("About Hush")
            await button(page, "Plugins").click()
            await expect(preview).to_have_count(0)
            if method == "purgeBin":
                (entry,) = (await host.call("listBin", query=session))["items"]
                await host.call(method, entryIds=[entry["entryId"]])
            else:
                await host.archive(session)
                await host.call(method, sessionId=session)
            await page.evaluate(WATCH_THE_CONSOLE)
            await page.evaluate("window.drawn = ''")
            await open_console(page)
            await expect(preview).to_have_count(0)
            assert "Hush" not in await page.evaluate("window.drawn")


@pytest.mark.parametrize("length", [1, 100])
async def test_an_erased_subagent_leaves_the_fold_that_shows_it(host: Host, length: int) -> None:
    child = f"session-{uuid.uuid4()}"
    session = await written(host, logs.event("subagent/catalog", childId=child, label="Errand"))
    logs.write_session(host.home, child, *[logs.reply("Hush")] * length, owner=session)
    async with open_window(host, allow=REFUSED) as page:
        await open_console(page)
        preview = await read(page, session)
        await line(preview, "Errand").click()
        await expect(preview).to_contain_text("Hush")
        await host.call("delete", sessionId=child, allowUnarchived=True)
        await expect(preview).to_contain_text("no longer on this computer")
        await expect(preview).not_to_contain_text("Hush")


async def test_hits_are_counted_as_a_session_goes_on(host: Host) -> None:
    (session,) = await new_sessions(host, "A pangolin")
    async with open_window(host) as page:
        await open_console(page)
        preview = await read(page, session, "pangolin")
        await expect_hit(page, "1 of 1", "pangolin")
        await host.prompt(session, "Another pangolin")
        await expect_hit(page, "1 of 2", "pangolin")
        await button(preview, "Next match (Enter)").click()
        await expect_hit(page, "2 of 2", "pangolin")


async def test_a_subagent_and_its_call_are_one_line_that_a_hit_unfolds(host: Host) -> None:
    events = [
        logs.call("subagent", "1", description="Left", prompt="Find an ocelot"),
        logs.call("subagent", "2", description="Right", prompt="Rest"),
        logs.event("subagent/catalog", childId="right", label="Right"),
        logs.event("subagent/catalog", childId="left", label="Left"),
        logs.output("Found", "1"),
        logs.output("Bitten by an ocelot", "2", failed=True),
    ]
    session = await written(host, *events)
    async with open_window(host, allow=REFUSED) as page:
        await open_console(page)
        preview = await read(page, session)
        await expect(line(preview, "")).to_have_text(["SubagentLeft", "SubagentRightFailed"])
        await search(page, "ocelot")
        await expect_hit(page, "1 of 2", "ocelot")
        await page.keyboard.press("Enter")
        await expect_hit(page, "2 of 2", "ocelot")
        await expect(preview.locator('[data-kind="subagent"]').last).to_contain_text("Bitten")
