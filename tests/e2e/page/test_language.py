"""DSH remembers the language that is chosen, so this has a DSH of its own."""

import pytest
from playwright.async_api import expect

from tests.e2e.page.steps import button, open_window, rows

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_words_and_times_follow_a_change_of_language(own_small) -> None:
    async with open_window(own_small[0]) as page:
        await button(page, "Sessions").click()
        await expect(rows(page).nth(2)).to_contain_text("ago")
        await page.get_by_text("More", exact=True).last.click()
        for label in ("Settings", "English", "中文"):
            await page.get_by_text(label, exact=True).first.click()
        await expect(page.locator(".sb-heading h1")).to_have_text("会话管理")
        await expect(rows(page).nth(2).locator("time")).to_contain_text("前")
