"""The console acts on what the user chose, and reports what happened."""

import asyncio

import pytest
from playwright.async_api import Route, expect

from tests.e2e.page.steps import (
    METHODS,
    add_subagent,
    bar,
    button,
    dialog,
    is_stored,
    new_sessions,
    open_console,
    open_window,
    pick,
    preview_of,
    requests_to,
    row,
    row_action,
    rows,
    search,
    tab,
    tick,
    ticked,
    toast,
)
from tests.rig.host import Host
from tests.support.service import run_job

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_a_range_is_the_rows_that_the_user_sees_between_two_ticks(host: Host) -> None:
    ids = await new_sessions(host, *(f"Range {n}" for n in range(6)))
    await host.prompt(ids[0], "the oldest is now the last active")
    async with open_window(host) as page:
        await open_console(page)
        await search(page, "Range")
        await tick(page, ids[0])
        await pick(page, "Sort", "Newest")
        await expect(rows(page).last).to_have_attribute("data-session", ids[0])
        await tick(page, ids[1], shift=True)
        await expect(bar(page)).to_contain_text("2 selected")

        await new_sessions(host, "Range 6")  # it moves every row down
        await expect(rows(page)).to_have_count(7)
        assert await ticked(page) == [ids[1], ids[0]]
        await tick(page, ids[4], shift=True)
        await expect(bar(page)).to_contain_text("5 selected")
        assert await ticked(page) == ids[4::-1]


async def test_what_has_left_the_list_has_left_the_selection(host: Host) -> None:
    here, there, doomed = await new_sessions(host, "Leaver 1", "Leaver 2", "Leaver 3")
    async with open_window(host) as page, open_window(host) as other:
        for window in (page, other):
            await open_console(window)
            await tab(window, "Active").click()
        child = await add_subagent(host, there, "Folded")
        await button(row(page, there), "1 subagent").click()
        for session in (here, there, child, doomed):
            await tick(page, session)
        await row_action(page, here, "Archive")
        await expect(bar(page)).to_contain_text("3 selected")
        await row_action(other, there, "Archive")
        await expect(bar(page)).to_contain_text("1 selected")
        await button(bar(page), "Delete permanently…").click()
        await button(dialog(page), "Delete permanently").click()
        await expect(toast(page, "1 session was deleted")).to_be_visible()
    assert [is_stored(host, n) for n in (here, there, child, doomed)] == [True, True, True, False]


async def test_the_bins_selection_follows_its_entries(host: Host) -> None:
    leaves, stays, arrives = await new_sessions(host, "Swap 1", "Swap 2", "Swap 3")
    await run_job(host, "moveToBin", [leaves, stays])
    async with open_window(host) as page:
        await button(page, "Bin").click()
        for session in (leaves, stays):
            await tick(page, session)
        await host.call("moveToBin", sessionId=arrives)
        await expect(row(page, arrives)).to_be_visible()
        await expect(bar(page)).to_contain_text("2 selected")
        await host.call("restore", sessionId=leaves)
        await expect(bar(page)).to_contain_text("1 selected")


async def test_a_double_click_or_a_second_press_restores_once(host: Host) -> None:
    await host.call("purgeBin", all=True)
    ids = await new_sessions(host, *(f"Twice {n}" for n in range(4)))
    for session in ids:
        await host.call("moveToBin", sessionId=session)
    may_answer = asyncio.Event()

    async def hold(route: Route) -> None:
        await may_answer.wait()
        await route.continue_()

    async with open_window(host) as page:
        asked = requests_to(page, "restore", "startBatch")
        await button(page, "Bin").click()
        await row_action(page, ids[3], "Restore")
        await expect(rows(page)).to_have_count(3)
        await expect(button(row(page, ids[2]), "Restore")).to_be_visible()  # under the pointer
        await page.mouse.down(click_count=2)
        await page.mouse.up(click_count=2)

        await page.route(f"{METHODS}restore", hold)
        await page.route(f"{METHODS}startBatch", hold)
        for _ in range(2):
            await row_action(page, ids[0], "Restore")
        may_answer.set()
        await expect(rows(page)).to_have_count(2)

        may_answer.clear()
        await button(page, "Restore all").dblclick()
        await page.keyboard.press("Enter")
        may_answer.set()
        await expect(toast(page, "Restored 2 sessions.")).to_be_visible()
        await expect(page.get_by_text("The bin is empty")).to_be_visible()
        await expect(dialog(page)).to_have_count(0)
    assert [each.get("sessionId") for each in asked] == [ids[3], ids[0], None]


async def test_unarchiving_reports_what_happened(host: Host) -> None:
    *archived, active = await new_sessions(host, *(f"Tally {n}" for n in range(4)))
    child = await add_subagent(host, archived[0], "Underling")
    await run_job(host, "archive", archived)
    async with open_window(host) as page:
        await open_console(page)
        await search(page, child)
        await tick(page, child)
        await button(bar(page), "Unarchive").click()
        await expect(toast(page, "archived")).to_have_text(
            "1 session stays archived until its parent is unarchived."
        )
        await search(page, "Tally")
        for session in (*archived, active):
            await tick(page, session)
        await button(bar(page), "Unarchive").click()
        await expect(
            toast(page, "Unarchived 3 sessions. 1 session was not in the archive.")
        ).to_be_visible()


async def test_the_previews_buttons_follow_a_session_that_left_the_list(host: Host) -> None:
    (session,) = await new_sessions(host, "Followed")
    await run_job(host, "archive", [session])
    async with open_window(host) as page:
        await open_console(page)
        await tab(page, "Archived").click()
        preview = await preview_of(page, session)
        await button(preview, "Unarchive").click()
        await expect(row(page, session)).to_have_count(0)
        await expect(button(preview, "Open")).to_be_visible()
        await expect(button(preview, "Unarchive")).to_have_count(0)
        await button(preview, "Archive").click()
        await expect(button(preview, "Unarchive")).to_be_visible()
        await page.keyboard.press("Escape")  # the button that had the focus is gone
        await expect(preview).to_have_count(0)


async def test_the_pinned_can_all_be_selected_and_a_lost_pin_is_said_first(host: Host) -> None:
    ids = await new_sessions(host, "Pinned one", "Pinned two")
    for session in ids:
        await host.rpc("workspace/pinSession", request={"sessionId": session})
    async with open_window(host) as page:
        await open_console(page)
        await pick(page, "Pin", "Pinned")
        await expect(rows(page)).to_have_count(2)
        await row_action(page, ids[0], "Archive")
        await expect(dialog(page)).to_contain_text("takes the pin from 1 session")
        await button(dialog(page), "Cancel").click()

        await tick(page, ids[0])
        await button(bar(page), "Select all results").click()
        await expect(bar(page)).to_contain_text("2 selected")
        await button(bar(page), "Archive").click()
        await expect(dialog(page).get_by_role("listitem")).to_have_text(
            ["Pinned two", "Pinned one"]
        )
        assert (await host.call("list", filter={"pinned": True}))["total"] == 2
        await button(dialog(page), "Archive and unpin").click()
        await expect(toast(page, "Archived 2 sessions.")).to_be_visible()
        await expect(rows(page)).to_have_count(0)
