"""Acting from the console on sessions that are alive, one or many at a time."""

import pytest
from playwright.async_api import Page, Route, expect

from tests.e2e.page.steps import (
    MARKUP,
    METHODS,
    REFUSED,
    bar,
    button,
    dialog,
    export,
    is_stored,
    keep_busy,
    new_sessions,
    open_console,
    open_window,
    refuse,
    row,
    row_action,
    rows,
    search,
    show_session,
    tab,
    toast,
)
from tests.rig.host import Host
from tests.rig.model import Call, Json, Say
from tests.rig.page import session_row, text_of

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def select_matches(page: Page, query: str, count: int) -> None:
    if await page.get_by_role("searchbox").last.input_value() != query:
        await search(page, query)
    await expect(tab(page, "All")).to_have_text(f"All{count}")
    await rows(page).last.get_by_role("checkbox").check()
    async with page.expect_response(f"{METHODS}selectAll") as answer:
        await button(bar(page), "Select all results").click()
    await (await answer.value).finished()


async def test_rows_are_live_and_their_actions_work(host: Host) -> None:
    (first,) = await new_sessions(host, "Lively")
    async with open_window(host, allow=REFUSED) as page:
        await show_session(page, first)
        await open_console(page)
        (second,) = await new_sessions(host, "Arrived later")
        await expect(row(page, second)).to_contain_text("Arrived later")
        status = row(page, second).get_by_role("img")
        hang = await keep_busy(host, second)
        await expect(status).to_have_accessible_name("Running")
        hang.release.set()
        await expect(status).to_have_accessible_name("Idle")
        question = {"id": "q", "question": "Go on?"}
        host.model.script("#ask", Call("ask_user_question", {"questions": [question]}))
        await host.prompt(second, "#ask", wait=False)
        await expect(status).to_have_accessible_name("Waiting for you")

        await tab(page, "Archived").click()
        await expect(page.get_by_text("No archived sessions")).to_be_visible()
        await tab(page, "All").click()
        await row_action(page, first, "Archive")  # the one behind the console, which stays open
        await expect(tab(page, "Archived")).to_have_text("Archived1")
        await row_action(page, first, "Unarchive")
        await expect(tab(page, "Archived")).to_have_text("Archived0")
        await row_action(page, first, "Open")
        await expect(page.get_by_text("About Lively")).to_be_visible()

        await open_console(page)
        await row(page, first).locator(".sb-row-main").click()
        await expect(page.locator(".sb-preview")).to_contain_text("About Lively")
        await row_action(page, first, "Delete permanently…")
        await button(dialog(page), "Delete permanently").click()
        await expect(row(page, first)).to_have_count(0)
        await expect(page.locator(".sb-preview")).to_have_count(0)
        await expect(tab(page, "All")).to_be_visible()


async def test_markup_stays_text(host: Host) -> None:
    (session,) = await new_sessions(host, MARKUP)
    host.model.script("#last", Say(f"at the very end {MARKUP}"))
    await host.prompt(session, "#last")
    async with open_window(host) as page:
        await open_console(page)
        await search(page, "very end <img")
        await row(page, session).locator("mark").click()
        preview = page.locator(".sb-preview")
        await expect(preview.get_by_role("heading")).to_have_text(MARKUP)
        await expect(preview.locator("article").last).to_contain_text("<b>bold</b> {n}")
        await expect(page.locator(".sb-console").locator("img, b")).to_have_count(0)
        assert await page.title() != "pwned"


async def test_a_bulk_delete_needs_its_ticks_and_spares_the_pinned(host: Host) -> None:
    pinned, busy, *others = await new_sessions(host, *(f"Herd {n}" for n in range(12)))
    await host.rpc("workspace/pinSession", request={"sessionId": pinned})
    await keep_busy(host, busy)
    async with open_window(host) as page:
        await open_console(page)
        await search(page, "Herd")
        await expect(tab(page, "All")).to_have_text("All12")
        await rows(page).nth(1).get_by_role("checkbox").click()
        await rows(page).nth(4).get_by_role("checkbox").click(modifiers=["Shift"])
        await expect(bar(page)).to_contain_text("4 selected")
        await search(page, "Herd 1")
        await expect(bar(page)).to_have_count(0)

        await search(page, "Herd")
        await row(page, busy).get_by_role("checkbox").check()
        await button(bar(page), "Select all results").click()
        await expect(bar(page)).to_contain_text("11 selected")
        await expect(bar(page)).to_contain_text("1 pinned session was left out")
        assert (await text_of(await export(page, bar(page)))).count("About Herd") >= 11

        await button(bar(page), "Delete permanently…").click()
        confirm = button(dialog(page), "Stop and delete")
        for tick in ("Interrupt the 1 session that is running", "this cannot be undone"):
            await expect(confirm).to_be_disabled()
            await dialog(page).get_by_label(tick).check()
        await confirm.click()
        await expect(toast(page, "11 sessions were deleted from this computer")).to_be_visible()
        await expect(rows(page)).to_have_count(1)
    assert [each for each in (pinned, busy, *others) if is_stored(host, each)] == [pinned]


async def test_a_batch_is_archived_and_unarchived(host: Host) -> None:
    await new_sessions(host, "Shelf 1", "Shelf 2")
    async with open_window(host) as page:
        await open_console(page)
        for action, archived in (("Archive", 2), ("Unarchive", 0)):
            await select_matches(page, "Shelf", 2)
            await expect(bar(page)).to_contain_text("2 selected")
            await button(bar(page), action).click()
            await expect(toast(page, f"{action}d 2 sessions.")).to_be_visible()
            await expect(tab(page, "Archived")).to_have_text(f"Archived{archived}")


async def test_one_failure_does_not_stop_the_rest_and_can_be_retried(host: Host) -> None:
    late, idle = await new_sessions(host, "Flock 1", "Flock 2")

    async def start_work_first(route: Route) -> None:
        await keep_busy(host, late)
        await route.continue_()

    async with open_window(host) as page:
        await open_console(page)
        await select_matches(page, "Flock", 2)
        await expect(bar(page)).to_contain_text("2 selected")
        await page.route(f"{METHODS}startBatch", start_work_first, times=1)
        await button(bar(page), "Move to bin").click()
        await button(dialog(page), "Move to bin").click()
        await expect(dialog(page)).to_contain_text("1 session failed")
        await expect(dialog(page)).to_contain_text("Flock 1This session is still working")
        await expect(session_row(page, idle)).to_have_count(0)

        await button(dialog(page), "Retry these").click()
        await dialog(page).get_by_label("Interrupt the 1 session").check()
        await button(dialog(page), "Stop and move to bin").click()
        await expect(toast(page, "Moved 1 session to the bin.")).to_be_visible()
    assert not is_stored(host, late)


async def test_a_slow_job_shows_progress_and_can_be_cancelled_or_lost(host: Host) -> None:
    await new_sessions(host, "Slow 1")
    slowed: Json = {"total": 40, "done": 10, "finished": False}

    async def report(route: Route) -> None:
        answer = await (await route.fetch()).json()
        await route.fulfill(json={"ok": True, "value": answer["value"] | slowed})

    async with open_window(host, allow=REFUSED) as page:
        await open_console(page)
        await page.route(f"{METHODS}job", report)
        await select_matches(page, "Slow", 1)
        await button(bar(page), "Archive").click()
        await expect(dialog(page).get_by_role("progressbar", name="10/40")).to_be_visible()
        async with page.expect_response(f"{METHODS}cancelJob") as cancelled:
            await button(dialog(page), "Cancel the rest").click()
        assert (await cancelled.value).ok
        slowed.update(finished=True, cancelled=True)
        await expect(dialog(page)).to_contain_text("30 sessions were left untouched.")
        await page.keyboard.press("Escape")

        await page.route(f"{METHODS}job", refuse("job/not-found"))
        await select_matches(page, "Slow", 1)
        await button(bar(page), "Unarchive").click()
        await expect(dialog(page)).to_contain_text("The service may have restarted.")
        await expect(button(dialog(page), "Run it again")).to_be_enabled()
