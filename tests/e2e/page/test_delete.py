"""The session menu, and the dialog that deletes permanently."""

from pathlib import Path

import pytest
from playwright.async_api import Page, expect

from tests.e2e.page.steps import (
    MARKUP,
    METHODS,
    amend,
    ask_to_delete,
    button,
    choose,
    composer,
    dialog,
    eventually,
    in_module,
    is_stored,
    keep_busy,
    new_sessions,
    open_window,
    show_session,
    toast,
)
from tests.rig.host import Host
from tests.rig.model import Call
from tests.rig.page import open_session_menu, session_row
from tests.rig.plugin import running_bridge

pytestmark = pytest.mark.asyncio(loop_scope="module")

STORES = [
    "dsh.conversation.{}",
    "dsh.sidebar-right.v1.{}",
    "dsh.sidebar-browser.v1.{}",
    "dsh.user-questions.drafts.v1.{}",
    "dsh.schedule.task-tab.v1.{}",
    'dsh.terminal.binding.v1.["{}","tab"]',
]


async def stored_keys(page: Page, session: str) -> list[str]:
    return [key for key in await page.evaluate("Object.keys(localStorage)") if session in key]


async def until_forgotten(page: Page, session: str) -> None:
    async def forgotten() -> bool:
        return not await stored_keys(page, session)

    await eventually(forgotten)


async def test_the_row_leaves_every_window_for_good(tmp_path: Path) -> None:
    async with running_bridge(tmp_path) as host:
        doomed, kept = await new_sessions(host, "Doomed", "Kept")
        async with open_window(host) as page, open_window(host) as other:
            await show_session(other, doomed)
            await expect(other.get_by_text("About Doomed")).to_be_visible()
            await button(await ask_to_delete(page, doomed), "Delete permanently").click()
            await expect(toast(page, "“Doomed” was deleted from this computer.")).to_be_visible()
            for window in (page, other):
                await expect(session_row(window, doomed)).to_have_count(0)
            await expect(other.get_by_text("About Doomed")).to_have_count(0)
            assert not is_stored(host, doomed)

            await page.reload()
            await expect(session_row(page, kept)).to_be_visible()
            await expect(session_row(page, doomed)).to_have_count(0)
    async with running_bridge(tmp_path) as host, open_window(host) as page:
        await expect(session_row(page, kept)).to_be_visible()
        await expect(page.get_by_text("Doomed")).to_have_count(0)
        assert doomed not in await host.sessions()


async def test_the_dialog_shows_what_goes_and_what_stays(host: Host) -> None:
    session, twin = await new_sessions(host, MARKUP, "Twin")
    await host.rpc("session/rename", request={"sessionId": twin, "title": MARKUP})
    fork = await host.fork(session)
    await host.rpc("session/rename", request={"sessionId": fork, "title": "A second try"})
    reminder = {"title": "Water the plants", "prompt": "Now", "after_seconds": 86_400}
    task = {"description": "Count the pots", "prompt": "How many pots?"}
    host.model.script("#plan", Call("schedule_create", reminder), Call("subagent", task))
    await host.prompt(session, "#plan", await host.upload(session, "pots.txt", b"x" * 2048))
    probed = await host.call("probe", sessionId=session)
    (child,) = (brief["sessionId"] for brief in probed["descendants"])

    async with open_window(host) as page:
        shown = await ask_to_delete(page, session)
        await expect(shown.locator(".sb-subject")).to_have_text(MARKUP)
        for fact in (
            session,
            f"About {MARKUP}",
            probed["cwd"],
            f"Workspace{probed['workspace']['title']}",
            "Created",
            "with its subagents",
            "2.0KB of that is 1 upload that nothing else uses",
            "1 other session has the same title",
            "About Twin",
            "1 subagent session goes with it",
            "1 fork stays, with its own copy of the history",
            "Water the plants",
        ):
            await expect(shown).to_contain_text(fact)
        await expect(shown.locator("img, b")).to_have_count(0)

        await shown.get_by_text("More options").click()
        await shown.get_by_label("Keep the subagent sessions").check()
        await shown.get_by_label("Keep the attachments").check()
        async with page.expect_request(f"{METHODS}delete") as sent:
            await button(shown, "Delete permanently").click()
        assert (await sent.value).post_data_json["keepAttachments"] is True
        await expect(toast(page, "was deleted")).to_be_visible()
        assert [is_stored(host, each) for each in (session, child)] == [False, True]
        await show_session(page, fork)
        await expect(page.get_by_text(f"About {MARKUP}").first).to_be_visible()


async def test_the_item_comes_last_and_esc_or_the_mask_cancels(host: Host) -> None:
    (session,) = await new_sessions(host, "Spared")
    async with open_window(host) as page:
        menu = await open_session_menu(page, session)
        *_, plain, danger = await menu.get_by_role("menuitem").all()
        await expect(plain).to_have_text("Move to bin")
        await expect(danger).to_have_text("Delete permanently…")
        await expect(plain.locator("xpath=preceding-sibling::*")).to_have_role("separator")
        colour = await plain.evaluate("item => getComputedStyle(item).color")
        await expect(danger).not_to_have_css("color", colour)

        await danger.click()
        await expect(button(dialog(page), "Cancel")).to_be_focused()
        await page.keyboard.press("Escape")
        await expect(dialog(page)).to_have_count(0)
        await expect(session_row(page, session)).to_be_focused()

        await expect(await ask_to_delete(page, session)).to_contain_text(session)
        await page.mouse.click(1270, 790)
        await expect(dialog(page)).to_have_count(0)
    assert is_stored(host, session)


async def test_stopping_the_session_on_screen_leaves_the_page_usable(host: Host) -> None:
    busy, other = await new_sessions(host, "Busy", "Other")
    async with open_window(host) as page:
        await show_session(page, busy)
        await keep_busy(host, busy)
        shown = await ask_to_delete(page, busy)
        await expect(shown).to_contain_text("This session is still working")
        await expect(button(shown, "Stop and delete")).to_be_disabled()
        await shown.get_by_label("Stop the work that is running").check()
        await button(shown, "Stop and delete").click()
        await expect(toast(page, "was deleted")).to_be_visible()
        await expect(page.get_by_text("About Busy")).to_have_count(0)
        await expect(page.get_by_text("Choose a workspace to start")).to_be_visible()

        await show_session(page, other)
        await composer(page).click()
        await page.keyboard.type("Still there?")
        since = len(host.events.items)
        await button(page, "Send message").click()
        await host.event("api-session/status", other, False, since=since)
    assert not is_stored(host, busy)


async def test_drafts_outlive_the_bin_but_not_a_delete(host: Host) -> None:
    binned, deleted = await new_sessions(host, "Binned", "Deleted")
    async with open_window(host) as page:
        for session in (binned, deleted):
            await show_session(page, session)
            await composer(page).fill("unsent words")
            await page.wait_for_function(
                "key => localStorage[key]?.includes('unsent')", arg=f"dsh.conversation.{session}"
            )
        await choose(page, binned, "Move to bin")
        await expect(toast(page, "Moved")).to_be_visible()
        await button(await ask_to_delete(page, deleted), "Delete permanently").click()
        await until_forgotten(page, deleted)
        assert f"dsh.conversation.{binned}" in await stored_keys(page, binned)

        # The purge happens while this browser shows no DSH.
        keys = [store.format(binned) for store in STORES]
        await page.evaluate("keys => keys.forEach(key => localStorage[key] ??= '{}')", keys)
        await page.goto("about:blank")
        await host.call("purgeBin", sessionIds=[binned])
        await page.go_back()
        await until_forgotten(page, binned)
        assert await stored_keys(page, deleted) == []


async def test_a_row_that_could_not_be_withdrawn_asks_for_a_reload(host: Host) -> None:
    (session,) = await new_sessions(host, "Sticky")
    async with open_window(host, locale="zh-CN", scheme="dark") as page:
        await page.route(f"{METHODS}delete", amend(lambda v: v.update(needsRestart=[session])))
        await choose(page, session, "永久删除…")
        await button(dialog(page), "永久删除").click()
        await expect(toast(page, "已从这台电脑上删除“Sticky”")).to_contain_text("刷新页面即可")
        async with page.expect_event("load"):
            await button(page, "刷新页面").click()


async def test_context_menus_take_the_place_of_the_slot(host: Host) -> None:
    (session,) = await new_sessions(host, "Newer menus")
    async with open_window(host) as page:
        menu = await open_session_menu(page, session)
        await expect(menu).to_contain_text("Move to bin")
        await in_module(
            page,
            "dsh/runtime.js",
            """const register = (menu) => { window.menu = menu; return () => delete window.menu }
            window.withdraw = module.dsh.root.provide('contextMenus', { register })""",
        )
        await expect(menu).not_to_contain_text("Move to bin")
        await page.keyboard.press("Escape")

        items = "sessionId => menu.resolve({ sessionId })"
        described = await page.evaluate(f"{items}.map(i => [i.label, i.danger])", session)
        assert described == [["Move to bin", False], ["Delete permanently…", True]]
        await page.evaluate(f"{items}[1].run()", session)
        await expect(dialog(page)).to_contain_text(session)
        await page.keyboard.press("Escape")

        await page.evaluate("withdraw()")
        await expect(await open_session_menu(page, session)).to_contain_text("Move to bin")
        assert await page.evaluate("window.menu") is None
