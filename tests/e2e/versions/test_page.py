"""The sidebar in Chromium, with its menu fed through `contextMenus`."""

import pytest
from playwright.async_api import expect

from tests.e2e.page.steps import (
    ask_to_delete,
    button,
    choose,
    composer,
    is_stored,
    new_sessions,
    open_window,
    show_session,
    toast,
)
from tests.e2e.versions.steps import activity, aimed_at, new_word, plant, reminder, until_no_trace
from tests.rig.model import Say
from tests.rig.page import open_session_menu, session_row
from tests.rig.versions import order

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest.fixture(scope="module")
def version():
    return "0.2.3"


async def test_the_menu_has_each_row_once_with_its_icon(host):
    (session,) = await new_sessions(host, "Any")
    async with open_window(host) as page:
        menu = await open_session_menu(page, session)
        for name in ("Move to bin", "Delete permanently…"):
            item = menu.get_by_role("menuitem", name=name)
            await expect(item).to_have_count(1)
            await expect(item.locator("[data-action]")).to_be_visible()
            await expect(item.locator("svg")).to_be_visible()


async def test_the_dialog_shows_side_conversations_and_deletes_them(host):
    source, kept = await new_sessions(host, word := new_word(), "Kept")
    side = await order(host, "side", sessionId=source)
    nested = await order(host, "side", sessionId=side)
    await plant(host, reminder(word, target=aimed_at(source)))
    async with open_window(host) as page:
        await show_session(page, source)
        await expect(session_row(page, side)).to_have_count(0)
        dialog = await ask_to_delete(page, source)
        await expect(dialog).to_contain_text("2 side conversations")
        await expect(dialog).not_to_contain_text("subagent")
        await page.screenshot(path=host.root / "delete.png", animations="disabled")
        await button(dialog, "Delete permanently").click()
        await expect(toast(page, "was deleted from this computer.")).to_be_visible()
        await expect(session_row(page, source)).to_have_count(0)
        await expect(session_row(page, kept)).to_be_visible()
    assert not any(is_stored(host, each) for each in (source, side, nested))
    await until_no_trace(host, word)


async def test_undo_brings_back_the_row_its_side_and_its_reminders(host):
    (session,) = await new_sessions(host, "Regretted")
    side = await order(host, "side", sessionId=session)
    await plant(host, reminder(sessionId=session), reminder(target=aimed_at(side)))
    async with open_window(host) as page:
        await show_session(page, session)
        await choose(page, session, "Move to bin")
        undo = button(toast(page, "Moved “Regretted” to the bin."), "Undo")
        await expect(undo).to_be_visible()
        await expect(session_row(page, session)).to_have_count(0)
        assert not is_stored(host, session) and not is_stored(host, side)
        await page.screenshot(path=host.root / "binned.png")

        await undo.click()
        await expect(session_row(page, session)).to_contain_text("Regretted")
        await expect(session_row(page, side)).to_have_count(0)
        assert is_stored(host, side)
        assert [await activity(host, each) for each in (session, side)] == [["schedule"]] * 2
        await show_session(page, session)
        host.model.script("#again", Say("Welcome back"))
        await composer(page).fill("#again")
        await button(page, "Send message").click()
        await expect(page.get_by_text("Welcome back")).to_be_visible()
