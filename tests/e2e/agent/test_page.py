"""What the person sees."""

import pytest

from bridge.usecases.agent_questions import YES
from tests.e2e.adapter.steps import is_stored
from tests.e2e.agent.steps import FULL_ACCESS, Turn, sessions
from tests.rig.page import open_page, session_row

pytestmark = pytest.mark.asyncio(loop_scope="module")

MARKUP = "![x](/x.png) **bold** $x$ \\(y\\) <!--"


async def test_the_approval_is_in_the_pages_language(host):
    caller, *ids = await sessions(host, "Old test", "旧的测试")
    async with open_page(host, locale="zh-CN") as page:
        await session_row(page, caller).click()
        turn = await Turn(host, "session_delete", sessionIds=ids).begin(caller)
        panel = page.locator("[data-approval-key]")
        text = await panel.inner_text()
        assert ("移到回收站？" in text, text.count("\n• ")) == (True, 2)
        await panel.get_by_role("button").last.click()
        assert "movedToBin" in await turn.result()


async def test_the_question_is_in_both_languages_and_shows_titles_as_they_are(host):
    caller, *ids = await sessions(host, MARKUP, "旧的测试", mode=FULL_ACCESS)
    async with open_page(host) as page:
        await session_row(page, caller).click()
        turn = await Turn(host, "session_delete", sessionIds=ids, permanent=True).begin(caller)
        question = await page.get_by_role("heading", name="cannot be undone").inner_text()
        assert "无法撤销" in question
        await page.mouse.move(900, 100)
        await page.wait_for_timeout(900)
        for title in (MARKUP, "旧的测试"):
            await page.get_by_role("listitem").filter(has_text=f"“{title}”").wait_for()
        await page.get_by_text(YES).click()
        await page.get_by_role("button", name="Submit").click()
        assert "deletedPermanently" in await turn.result()
    assert not any(is_stored(host, each) for each in ids)
