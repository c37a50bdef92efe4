"""The search box: its modes and kinds, results that are still coming, and the bin."""

import pytest
from playwright.async_api import expect

from tests.e2e.page.steps import (
    METHODS,
    amend,
    bar,
    button,
    expect_hit,
    new_sessions,
    open_console,
    open_window,
    pick,
    preview_of,
    requests_to,
    row,
    rows,
    search,
    tab,
    tick,
    ticked,
)
from tests.rig.host import Host
from tests.rig.model import Json, Say

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_words_kinds_order_and_regular_expressions(host: Host) -> None:
    titled, thought = await new_sessions(host, "The login test is flaky", "Other")
    host.model.script("#think", Say("Fine", thinking="A flaky test, of the login: E4711"))
    await host.prompt(thought, "#think")
    async with open_window(host, allow=["status of 400"]) as page:
        await open_console(page)
        await search(page, "flaky login test")
        await expect(rows(page)).to_have_count(2)
        await expect(rows(page).first).to_have_attribute("data-session", titled)
        await expect(row(page, thought).locator(".sb-kind")).to_have_text("Thinking")
        await pick(page, "Sort: Best match", "Last active")
        await expect(rows(page).first).to_have_attribute("data-session", thought)

        await pick(page, "In: Everything", "Thinking")
        await expect(rows(page)).to_have_count(1)
        await tick(page, thought)
        async with page.expect_response(f"{METHODS}selectAll") as answer:
            await button(bar(page), "Select all results").click()
        assert len((await (await answer.value).json())["value"]["items"]) == 1
        assert await ticked(page) == [thought]

        await button(page, "Use a regular expression").click()
        await search(page, r"E\d{4}")
        await preview_of(page, thought)
        await expect_hit(page, "1 of 1", "E4711")
        await search(page, r"E\d{4}(")
        await expect(page.locator(".sb-search-problem")).to_contain_text("is not valid: missing )")
        await expect(page.locator(".sb-console .sb-callout")).to_have_count(0)
        await expect(rows(page)).to_have_count(1)
        await expect_hit(page, "1 of 1", "E4711")
        await search(page, r"E\d{4}(x)")
        await expect(page.get_by_text("No sessions match")).to_be_visible()
        await expect(page.locator(".sb-search-problem")).to_have_count(0)


async def test_it_asks_again_until_all_is_searched_or_the_query_changes(host: Host) -> None:
    (session,) = await new_sessions(host, "Slowly found")
    stage: Json = {"unsearched": 7, "complete": False, "items": [], "total": 0}
    async with open_window(host) as page:
        await open_console(page)
        await page.route(f"{METHODS}list", amend(lambda value: value.update(stage)))
        asked = requests_to(page, "list")
        await search(page, "slowly")
        await expect(page.locator(".sb-search")).to_contain_text("7 to go")
        await expect(page.get_by_text("Searching…")).to_be_visible()
        await expect(page.get_by_text("No sessions match")).to_have_count(0)
        del stage["items"], stage["total"]
        await expect(row(page, session)).to_be_visible()

        await search(page, "found")
        asked.clear()
        await page.wait_for_timeout(1000)
        assert [each["query"] for each in asked[:3]] == ["found"] * 3
        stage.clear()
        await expect(page.locator(".sb-search")).not_to_contain_text("to go")


async def test_hits_in_the_bin_are_one_click_away(host: Host) -> None:
    kept, binned = await new_sessions(host, "Okapi kept", "Okapi discarded")
    await host.call("moveToBin", sessionId=binned)
    async with open_window(host) as page:
        await open_console(page)
        for query, count in (("okapi", 1), ("discarded okapi", 0)):
            await tab(page, "All").click()
            await search(page, query)
            await expect(row(page, kept)).to_have_count(count)
            await button(page, "Show 1 match in the bin").click()
            await expect(row(page, binned)).to_be_visible()
