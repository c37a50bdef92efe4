"""The console's list, search, preview and usage, against the truth about a generated home."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

import pytest
from playwright.async_api import Page, expect

from tests.e2e.page.steps import (
    METHODS,
    amend,
    bar,
    button,
    eventually,
    expect_hit,
    export,
    open_console,
    open_window,
    pick,
    row,
    rows,
    search,
    tab,
)
from tests.rig.host import Host
from tests.rig.model import Json
from tests.rig.page import text_of
from tests.support.sizes import family_bytes

pytestmark = pytest.mark.asyncio(loop_scope="module")

TALL = {"width": 1280, "height": 5000}  # every row of the small home is in sight


def top_level(truth: Json) -> list[Json]:
    return [session for session in truth["sessions"].values() if session["kind"] != "subagent"]


def ids_of(sessions: Iterable[Json]) -> list[str]:
    return [session["id"] for session in sessions]


async def listed(page: Page, truth: Json) -> list[str]:
    """The rows' ids, less the blank sessions that DSH makes when a page opens."""
    ids = await rows(page).evaluate_all("rows => rows.map(row => row.dataset.session)")
    return [each for each in ids if each in truth["sessions"]]


async def expect_rows(
    page: Page, truth: Json, ids: list[str], by: Callable[[Json], int] = lambda _: 0
) -> None:
    """These sessions and no others, in falling order of `by`; ties may come in any order."""

    async def matches() -> bool:
        found = await listed(page, truth)
        values = [by(truth["sessions"][each]) for each in found]
        return sorted(found) == sorted(ids) and values == sorted(values, reverse=True)

    await eventually(matches)


async def test_tabs_sorts_and_filters(small: tuple[Host, Json]) -> None:
    host, truth = small
    sessions = top_level(truth)
    archived = [each for each in sessions if each["archived"]]
    async with open_window(host, viewport=TALL) as page:
        await open_console(page)
        await expect_rows(page, truth, ids_of(sessions))
        for each in sessions:
            name = each["title"] or each["first_prompt"] or "New Session"
            await expect(row(page, each["id"])).to_contain_text(name[:40])
        await expect(tab(page, "All")).to_have_text(f"All{await rows(page).count()}")

        await pick(page, "Sort", "Largest")
        await expect_rows(page, truth, ids_of(sessions), lambda each: family_bytes(truth, each))

        await pick(page, "Turns", "At most 1 turn")
        await expect_rows(page, truth, ids_of(each for each in sessions if each["turns"] <= 1))
        await button(page, "Clear filters").click()
        await pick(page, "Pin", "Pinned")
        await expect_rows(page, truth, ids_of(each for each in sessions if each["pinned"]))
        await pick(page, "Pin", "Any")
        await button(page, "Folder is gone").click()
        gone = (each for each in sessions if not Path(each["cwd"]).exists())
        await expect_rows(page, truth, ids_of(gone))
        await button(page, "Clear filters").first.click()
        await pick(page, "Age", "Idle for over 1 day")
        await expect_rows(page, truth, ids_of(sessions))
        await expect(tab(page, "All")).to_have_text(f"All{len(sessions)}")  # but no new blank

        await tab(page, "Active").click()
        await expect_rows(page, truth, ids_of(each for each in sessions if not each["archived"]))
        await tab(page, "Archived").click()
        await pick(page, "Sort", "Newest")
        await page.reload()
        await open_console(page)
        await expect(tab(page, "Archived")).to_have_text(f"Archived{len(archived)}")
        await expect_rows(page, truth, ids_of(archived), lambda each: each["created_at"])
        await expect(rows(page).first).to_contain_text("Archived")
        await expect(rows(page).first.locator("time")).to_have_attribute("title", re.compile("20"))


async def test_search_finds_the_words_and_opens_the_preview_there(small: tuple[Host, Json]) -> None:
    host, truth = small
    preview = ".sb-preview"
    async with open_window(host) as page:
        await open_console(page)
        for needle in truth["needles"]:
            await search(page, needle["text"].upper())
            if needle["place"] == "injected":
                await expect(page.get_by_text("No sessions match")).to_be_visible()
                await button(page, "Clear search and filters").click()
                await expect(page.get_by_role("searchbox").last).to_have_value("")
                continue
            await expect_rows(page, truth, needle["sessions"])
            await rows(page).first.locator("mark", has_text=needle["text"]).click()
            await expect_hit(page, r"\d of \d", needle["text"].split()[0])

        session = truth["sessions"][truth["cases"]["tree_root"]]
        await search(page, session["id"])
        await row(page, session["id"]).locator(".sb-row-main").click()
        prompts = page.locator(f'{preview} [data-kind="prompts"]')
        await expect(prompts.first).to_contain_text(session["first_prompt"])
        file = await export(page, page.locator(preview))
        assert file.suggested_filename.endswith(".md")
        assert session["first_prompt"] in await text_of(file)


async def test_subagents_unfold_and_the_keyboard_reaches_everything(
    small: tuple[Host, Json],
) -> None:
    host, truth = small
    cases = truth["cases"]
    async with open_window(host) as page:
        await open_console(page)
        first = rows(page).first.locator(".sb-row-main")
        await first.focus()
        for key in ("Space", "ArrowDown", "ArrowDown", "Shift+Space"):
            await page.keyboard.press(key)
        await expect(bar(page)).to_contain_text("3 selected")

        await page.keyboard.press("End")
        total = (await host.call("list", limit=0))["total"]
        last = page.locator(f'[aria-posinset="{total}"] .sb-row-main')
        await expect(last).to_be_focused()
        assert await rows(page).count() < total
        await page.keyboard.press("Enter")
        await button(page, "Close preview").focus()
        await page.keyboard.press("Escape")
        await expect(page.locator(".sb-preview")).to_have_count(0)
        await expect(last).to_be_focused()
        await page.keyboard.press("Home")
        await expect(first).to_be_focused()

        await tab(page, "All").press("ArrowRight")
        await expect(tab(page, "Active")).to_be_focused()
        await expect(bar(page)).to_have_count(0)
        await page.keyboard.press("ArrowLeft")

        await page.set_viewport_size(TALL)
        for parent, child in (("tree_root", "tree_child"), ("tree_child", "tree_grandchild")):
            await expect(row(page, cases[child])).to_have_count(0)
            await row(page, cases[parent]).get_by_role("button", expanded=False).last.click()
            await expect(row(page, cases[child])).to_contain_text("Subagent")


async def test_usage_leads_to_the_sessions_behind_it(small: tuple[Host, Json]) -> None:
    host, truth = small
    largest = max(top_level(truth), key=lambda each: family_bytes(truth, each))
    workspace = next(each for each in (await host.call("usage"))["workspaces"] if each["title"])
    members = await host.call("list", filter={"workspaceId": workspace["workspaceId"]})
    async with open_window(host, viewport=TALL) as page:
        await open_console(page)
        await tab(page, "Usage").click()
        await page.get_by_role("region", name="Largest").get_by_role("button").first.click()
        await expect_rows(page, truth, [largest["id"]])

        await tab(page, "Usage").click()
        by_workspace = page.get_by_role("region", name="By workspace")
        await by_workspace.get_by_role("button", name=workspace["title"]).click()
        await expect(button(page, f"Workspace: {workspace['title']}")).to_be_visible()
        ids = [each["sessionId"] for each in members["items"]]
        await expect_rows(page, truth, [each for each in ids if each in truth["sessions"]])

        await tab(page, "Usage").click()
        await page.get_by_role("region", name="By kind").get_by_role("button", name="Bin").click()
        await expect(page.get_by_text("The bin is empty")).to_be_visible()


async def test_the_list_is_usable_while_it_is_being_indexed(small: tuple[Host, Json]) -> None:
    host, _ = small
    partial = {"complete": False, "progress": {"done": 3, "total": 4}}
    async with open_window(host) as page:
        await page.route(f"{METHODS}list", amend(lambda value: value.update(partial)))
        await open_console(page)
        await expect(page.get_by_role("progressbar", name="75%")).to_be_visible()
        await expect(rows(page).first).to_be_visible()
        partial.clear()
        await expect(page.get_by_role("progressbar")).to_have_count(0)
