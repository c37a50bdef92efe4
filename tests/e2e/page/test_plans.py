"""A dialog names all that will go, and no more goes than it named."""

import asyncio
import json
from pathlib import Path

import psutil
import pytest
from playwright.async_api import Locator, Page, Route, expect

from tests.e2e.page.steps import (
    MARKUP,
    METHODS,
    REFUSED,
    add_subagent,
    ask_to_delete,
    bar,
    button,
    choose,
    dialog,
    is_stored,
    keep_busy,
    new_sessions,
    open_console,
    open_window,
    row,
    row_action,
    run_in_terminal,
    search,
    show_session,
    toast,
)
from tests.rig.host import WAIT_SECONDS, Host
from tests.rig.page import session_row
from tests.support.systems import needs_shell

pytestmark = pytest.mark.asyncio(loop_scope="module")

CHANGED = "This changed after it was shown"


def named(page: Page, heading: str) -> Locator:
    """The items under one of the dialog's warnings, if they are in sight."""
    warning = dialog(page).locator(".sb-callout", has_text=heading)
    return warning.get_by_role("listitem")


async def binned(host: Host) -> set[str]:
    return {item["sessionId"] for item in (await host.call("listBin"))["items"]}


async def ask_as_a_batch(page: Page, session: str, action: str) -> None:
    await open_console(page)
    await search(page, session)
    await row(page, session).get_by_role("checkbox").check()
    await button(bar(page), action).click()


async def ask_to_erase(page: Page, session: str) -> None:
    await button(page, "Bin").click()
    await row_action(page, session, "Delete permanently…")


@pytest.mark.parametrize("way", ["one", "batch", "bin"])
async def test_a_subagent_in_the_bin_is_named_before_it_is_erased(host: Host, way: str) -> None:
    (parent,) = await new_sessions(host, f"Parent {way}")
    child = await add_subagent(host, parent, "Count the pots")
    await host.call("moveToBin", sessionId=child)
    async with open_window(host) as page:
        if way == "one":
            await ask_to_delete(page, parent)
        elif way == "batch":
            await ask_as_a_batch(page, parent, "Delete permanently…")
        else:
            await choose(page, parent, "Move to bin")  # no question: the child stays where it is
            await expect(toast(page, "Moved “Parent bin”")).to_be_visible()
            await ask_to_erase(page, parent)
        await expect(dialog(page)).to_contain_text("and 1 more in the bin, permanently?")
        await expect(named(page, "1 more session lies in the bin")).to_contain_text("the pots")
        await button(dialog(page), "Delete permanently").click()
        await expect(toast(page, "from this computer")).to_be_visible()
    assert not {parent, child} & await binned(host)
    assert not is_stored(host, parent)


async def test_a_kept_subagent_leaves_the_plan(host: Host) -> None:
    (parent,) = await new_sessions(host, "Leaving alone")
    child = await add_subagent(host, parent, "Stay behind")
    async with open_window(host) as page:

        async def keep_it() -> None:
            await expect(dialog(page)).to_contain_text("1 subagent session goes with it")
            await dialog(page).get_by_text("More options").click()
            await dialog(page).get_by_label("Keep the subagent sessions").check()
            await expect(dialog(page)).not_to_contain_text("goes with it")
            await expect(dialog(page).get_by_label("Keep the subagent sessions")).to_be_checked()

        await ask_to_delete(page, parent)
        await keep_it()
        await button(dialog(page), "Cancel").click()
        await ask_as_a_batch(page, parent, "Delete permanently…")
        await keep_it()
        await button(dialog(page), "Delete permanently").click()
        await expect(toast(page, "1 session was deleted")).to_be_visible()
    assert [is_stored(host, each) for each in (parent, child)] == [False, True]


@needs_shell
@pytest.mark.parametrize("way", ["one", "batch"])
async def test_a_command_in_a_terminal_is_not_ended_without_a_tick(host: Host, way: str) -> None:
    (session,) = await new_sessions(host, f"Training run {way}")
    command = await run_in_terminal(host, session)
    (title,) = (await host.call("probe", sessionId=session))["terminals"]
    async with open_window(host) as page:
        if way == "one":
            await choose(page, session, "Move to bin")
            await expect(dialog(page)).to_contain_text("Not finished: a terminal.")
        else:
            await ask_as_a_batch(page, session, "Move to bin")
        await expect(named(page, "1 terminal may be running a command")).to_have_text(title)
        await expect(button(dialog(page), "Stop and move to bin")).to_be_disabled()
        assert command.is_running()

        await dialog(page).get_by_role("checkbox").check()
        await button(dialog(page), "Stop and move to bin").click()
        await expect(toast(page, "to the bin.")).to_be_visible()
    _, alive = await asyncio.to_thread(psutil.wait_procs, [command], WAIT_SECONDS)
    assert alive == []


async def test_a_queued_prompt_is_named_and_comes_back_with_undo(host: Host) -> None:
    (session,) = await new_sessions(host, "Backlog")
    await keep_busy(host, session)
    await host.prompt(session, f"And then {MARKUP}", wait=False)
    async with open_window(host) as page:
        await ask_to_delete(page, session)
        await expect(named(page, "will be deleted too")).to_have_text(f"And then {MARKUP}")
        await expect(dialog(page).locator("img, b")).to_have_count(0)
        await page.keyboard.press("Escape")

        await choose(page, session, "Move to bin")
        await expect(named(page, "stays in the queue")).to_have_text(f"And then {MARKUP}")
        await expect(button(dialog(page), "Stop and move to bin")).to_be_disabled()
        await dialog(page).get_by_label("Stop the work").check()
        await button(dialog(page), "Stop and move to bin").click()
        await button(toast(page, "Moved “Backlog”"), "Undo").click()
        await show_session(page, session)
        await expect(page.get_by_text(f"And then {MARKUP}")).to_be_visible()
    assert "And then" not in json.dumps(host.model.requests)


async def test_an_entry_with_a_spoilt_record_is_shown_restored_or_erased(host: Host) -> None:
    kept, erased = await new_sessions(host, "Salvaged", "Written off")
    for session in (kept, erased):
        entry = (await host.call("moveToBin", sessionId=session))["entryId"]
        manifest = host.home / "session-bridge/bin" / entry / "manifest.json"
        manifest.write_bytes(manifest.read_bytes()[:40])
    async with open_window(host) as page:
        await button(page, "Bin").click()
        for session, title in ((kept, "Salvaged"), (erased, "Written off")):
            await expect(row(page, session)).to_contain_text(f"{title}Damaged record")
        await row_action(page, kept, "Restore")
        await expect(toast(page, "Restored “Salvaged”")).to_be_visible()

        await row_action(page, erased, "Delete permanently…")
        await expect(dialog(page).locator(".sb-subject")).to_have_text("Written off")
        await button(dialog(page), "Delete permanently").click()
        await expect(row(page, erased)).to_have_count(0)
    assert is_stored(host, kept)
    assert not manifest.parent.exists()


@pytest.mark.parametrize("way", ["one", "batch"])
async def test_a_plan_that_grows_in_its_dialog_is_asked_about_again(host: Host, way: str) -> None:
    (parent,) = await new_sessions(host, "Growing")
    async with open_window(host, allow=REFUSED) as page:
        if way == "one":
            await ask_to_delete(page, parent)
        else:
            await ask_as_a_batch(page, parent, "Delete permanently…")
        confirm = button(dialog(page), "Delete permanently")
        await expect(confirm).to_be_enabled()
        child = await add_subagent(host, parent, "A latecomer")
        await confirm.click()
        await expect(dialog(page).get_by_role("alert")).to_contain_text(CHANGED)
        await expect(dialog(page)).to_contain_text("1 subagent session goes with it")

        await confirm.hover()
        await page.mouse.down(click_count=2)  # the late half of a double click
        await page.mouse.up(click_count=2)
        await expect(confirm).to_be_enabled()
        assert is_stored(host, parent) and is_stored(host, child)

        await confirm.click()
        await expect(toast(page, "deleted from this computer")).to_be_visible()
    assert not is_stored(host, parent) and not is_stored(host, child)


async def bin_apart(host: Host, title: str) -> tuple[Path, Path]:
    """The entries of a session and of its subagent, which went to the bin before it."""
    (parent,) = await new_sessions(host, title)
    child = await add_subagent(host, parent, "Binned first")
    moved = [await host.call("moveToBin", sessionId=each) for each in (child, parent)]
    below, above = (host.home / "session-bridge/bin" / each["entryId"] for each in moved)
    return above, below


async def test_an_erase_that_would_take_more_than_it_showed_asks_again(host: Host) -> None:
    await host.call("purgeBin", all=True)
    above, below = await bin_apart(host, "Half synced")
    away = below.rename(host.root / below.name)
    async with open_window(host, allow=REFUSED) as page:
        await button(page, "Bin").click()
        await button(page, "Empty bin…").click()
        await expect(dialog(page).locator(".sb-subject")).to_have_text("Half synced")
        away.rename(below)
        await button(dialog(page), "Delete permanently").click()
        await expect(dialog(page).get_by_role("alert")).to_contain_text(CHANGED)
        await expect(named(page, "1 more session lies in the bin")).to_be_visible()
        assert above.exists() and below.exists()
        await button(dialog(page), "Delete permanently").click()
        await expect(page.get_by_text("The bin is empty")).to_be_visible()


async def test_cleaning_the_expired_names_all_that_it_takes(host: Host) -> None:
    above, below = await bin_apart(host, "Long gone")
    manifest = json.loads((above / "manifest.json").read_bytes())
    manifest["deletedAt"] -= 40 * 86_400_000
    (above / "manifest.json").write_text(json.dumps(manifest))
    async with open_window(host) as page:
        await button(page, "Bin").click()
        await button(page, "Clean expired now").click()
        await expect(dialog(page)).to_contain_text("Delete 1 session, and 1 more in the bin")
        await expect(dialog(page).locator(".sb-subject")).to_have_text("Long gone")
        await expect(named(page, "1 more session lies in the bin")).to_be_visible()
        assert above.exists() and below.exists()
        await button(dialog(page), "Delete permanently").click()
        await expect(toast(page, "Deleted from this computer")).to_be_visible()
    assert not above.exists() and not below.exists()


async def test_a_move_with_no_question_asks_one_if_its_plan_grew(host: Host) -> None:
    (parent,) = await new_sessions(host, "Hasty")

    async def grow_first(route: Route) -> None:
        await add_subagent(host, parent, "Just in time")
        await route.continue_()

    async with open_window(host, allow=REFUSED) as page:
        await page.route(f"{METHODS}moveToBin", grow_first, times=1)
        await choose(page, parent, "Move to bin")
        await expect(dialog(page).get_by_role("alert")).to_contain_text(CHANGED)
        await expect(dialog(page)).to_contain_text("1 subagent session goes with it")
        await button(dialog(page), "Move to bin").click()
        await expect(session_row(page, parent)).to_have_count(0)
