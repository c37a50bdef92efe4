"""The bin, undo, and the settings that govern them."""

import json
import os

import pytest
from playwright.async_api import expect

from tests.e2e.page.steps import (
    METHODS,
    REFUSED,
    amend,
    bar,
    button,
    choose,
    composer,
    dialog,
    is_stored,
    keep_busy,
    new_sessions,
    open_console,
    open_settings,
    open_window,
    pick,
    row,
    row_action,
    rows,
    search,
    show_session,
    tab,
    toast,
)
from tests.rig.host import Host
from tests.rig.model import Json, Say
from tests.rig.page import session_row
from tests.support.logs import write_session
from tests.support.service import run_job

pytestmark = pytest.mark.asyncio(loop_scope="module")

SIDEBAR = "rows => rows.map(row => row.dataset.rowKey)"


async def test_undo_brings_the_row_back_and_the_conversation_goes_on(host: Host) -> None:
    _, session, _ = await new_sessions(host, "Before", "Regretted", "After")
    async with open_window(host) as page, open_window(host) as other:
        await show_session(page, session)
        await expect(session_row(other, session)).to_be_visible()
        order = await other.locator("[data-row-key]").evaluate_all(SIDEBAR)
        await choose(page, session, "Move to bin")
        await expect(session_row(other, session)).to_have_count(0)
        await expect(page.get_by_text("About Regretted")).to_have_count(0)
        await button(toast(page, "Moved “Regretted” to the bin."), "Undo").click()
        for window in (page, other):
            await expect(session_row(window, session)).to_contain_text("Regretted")
        assert await other.locator("[data-row-key]").evaluate_all(SIDEBAR) == order

        await show_session(page, session)
        host.model.script("#again", Say("Welcome back"))
        await composer(page).fill("#again")
        await button(page, "Send message").click()
        await expect(page.get_by_text("Welcome back")).to_be_visible()
    assert "About Regretted" in json.dumps(host.model.requests[-1])


async def test_running_work_and_a_shared_title_get_the_dialog_first(host: Host) -> None:
    twin, _, busy = await new_sessions(host, "Twin", "Twin", "Working")
    await keep_busy(host, busy)
    async with open_window(host) as page:
        await choose(page, twin, "Move to bin")
        await expect(dialog(page)).to_contain_text("1 other session has the same title")
        await expect(dialog(page)).to_contain_text("for 30 days, until")
        assert is_stored(host, twin)
        await button(dialog(page), "Move to bin").click()
        await expect(session_row(page, twin)).to_have_count(0)

        await choose(page, busy, "Move to bin")
        await expect(button(dialog(page), "Stop and move to bin")).to_be_disabled()
        await dialog(page).get_by_label("Stop the work").check()
        await button(dialog(page), "Stop and move to bin").click()
        await expect(toast(page, "Moved “Working”")).to_be_visible()


async def test_the_bin_tab_previews_searches_restores_and_purges(host: Host) -> None:
    await host.call("purgeBin", all=True)
    ids = await new_sessions(host, *"ABCDEF", prompt="The word is {}xolotl")
    async with open_window(host, allow=REFUSED) as page:
        await button(page, "Bin").click()
        await expect(page.get_by_text("The bin is empty")).to_be_visible()
        for session in ids:
            await host.call("moveToBin", sessionId=session)
        await expect(tab(page, "Bin")).to_have_text("Bin6")
        for words in ("Deleted just now", "30 days left", "project-", "The word is Axolotl"):
            await expect(row(page, ids[0])).to_contain_text(words)

        await search(page, "bxolotl")
        await expect(rows(page)).to_have_count(1)
        await row(page, ids[1]).locator(".sb-row-main").click()
        await expect(page.locator(".sb-preview")).to_contain_text("The word is Bxolotl")
        await button(page.locator(".sb-preview"), "Restore").click()
        await expect(session_row(page, ids[1])).to_be_visible()
        await expect(page.locator(".sb-preview")).to_have_count(0)
        await search(page, "")

        await row_action(page, ids[0], "Delete permanently…")
        await button(dialog(page), "Delete permanently").click()
        await expect(rows(page)).to_have_count(4)
        for session in ids[2:4]:
            await row(page, session).get_by_role("checkbox").check()
        await button(bar(page), "Restore").click()
        await expect(toast(page, "Restored 2 sessions.")).to_be_visible()
        await expect(bar(page)).to_have_count(0)

        await button(page, "Empty bin…").click()
        await expect(dialog(page)).to_contain_text("Delete 2 sessions permanently?")
        await button(dialog(page), "Delete permanently").click()
        await expect(page.get_by_text("The bin is empty")).to_be_visible()
    assert [each for each in ids if is_stored(host, each)] == ids[1:4]


async def test_a_refused_restore_says_why(host: Host) -> None:
    (session,) = await new_sessions(host, "Reborn")
    workspace = (await host.call("probe", sessionId=session))["workspace"]["id"]
    await host.call("moveToBin", sessionId=session)
    await host.rpc("session/create", request={"workspaceId": workspace, "sessionId": session})
    async with open_window(host, allow=REFUSED) as page:
        await button(page, "Bin").click()
        await row_action(page, session, "Restore")
        await expect(toast(page, "Nothing was overwritten.")).to_be_visible()
        await expect(row(page, session)).to_be_visible()


async def test_one_undo_brings_a_large_batch_back(own_small: tuple[Host, Json]) -> None:
    host, truth = own_small
    async with open_window(host) as page:
        await open_console(page)
        await pick(page, "Age", "Idle for over 1 day")
        await rows(page).last.get_by_role("checkbox").check()
        await button(bar(page), "Select all results").click()
        await expect(bar(page)).to_contain_text("left out")
        in_sidebar = page.locator('[data-row-key^="session:"]')
        before = await in_sidebar.evaluate_all(SIDEBAR)
        await button(bar(page), "Move to bin").click()
        await button(dialog(page), "Move to bin").click()
        await expect(toast(page, "sessions to the bin")).to_be_visible()
        binned = {item["sessionId"] for item in (await host.call("listBin"))["items"]}
        assert len(binned) > 20
        gone = next(key for key in before if key.removeprefix("session:") in binned)
        await expect(page.locator(f'[data-row-key="{gone}"]')).to_have_count(0)

        await button(page, "Undo").click()
        await expect(toast(page, f"Restored {len(binned)} sessions.")).to_be_visible()
        await expect(page.locator(f'[data-row-key="{gone}"]')).to_be_visible()
        await expect(tab(page, "Bin")).to_have_text("Bin0")
    assert all(is_stored(host, session) for session in truth["sessions"])


async def test_settings_show_what_they_would_take_before_they_are_saved(
    own_small: tuple[Host, Json],
) -> None:
    host, _ = own_small
    untouched = ["untouched-1", "untouched-2"]
    for each in untouched:
        os.utime(write_session(host.home, each), (0, 0))
    await run_job(host, "archive", untouched)
    tidied = (await host.call("previewSettings", tidyUp=True, tidyUpDays=5))["tidied"]
    async with open_window(host) as page:
        settings = await open_settings(page)
        await settings.get_by_label("Minutes between checks").fill("120")
        await settings.get_by_role("switch", name="Let agents").click()
        await button(settings, "Save").click()
        await expect(toast(page, "Settings saved.")).to_be_visible()
        saved = await host.call("getSettings")
        assert (saved["binCheckMinutes"], saved["agentTools"]) == (120, False)

        await settings.get_by_role("switch", name="Tidy up").click()
        await settings.get_by_label("Days untouched").fill("5")
        await button(settings, "Save").click()
        await expect(dialog(page)).to_contain_text(f"would move {len(tidied)} sessions to the bin")
        await button(dialog(page), "Cancel").click()
        await button(settings, "Discard changes").click()
        assert await host.call("getSettings") == saved

        erased = [tidied[0] | {"descendants": []}] * 3
        old_entries = amend(lambda value: value.update(erased=erased, confirm=True))
        await page.route(f"{METHODS}previewSettings", old_entries)
        await settings.get_by_label("Days in the bin").fill("7")
        await button(settings, "Save").click()
        await expect(dialog(page)).to_contain_text("3 entries in the bin would expire now")
        await button(dialog(page), "Save").click()
        await expect(dialog(page)).to_have_count(0)
        assert (await host.call("getSettings"))["binDays"] == 7

        await button(settings, "Clean expired now").click()
        await expect(toast(page, "There was nothing to delete.")).to_be_visible()
        await button(settings, "Open console").click()
        await expect(tab(page, "All")).to_be_visible()


async def test_unreadable_settings_pause_expiry_and_can_be_reset(
    own_small: tuple[Host, Json],
) -> None:
    host, _ = own_small
    (host.home / "session-bridge" / "settings.json").write_text("{ broken")
    async with open_window(host, allow=REFUSED) as page:
        await button(page, "Bin").click()
        await expect(page.get_by_text("so expiry is paused")).to_be_visible()
        await pick(page, "More actions", "Settings")
        await button(dialog(page), "Reset settings").click()
        await expect(dialog(page).get_by_role("switch", name="Empty the bin")).not_to_be_checked()
        await expect(page.get_by_text("so expiry is paused")).to_have_count(0)
