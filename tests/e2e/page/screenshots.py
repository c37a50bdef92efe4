"""Make the manual's pictures from the practice home: `python -m tests.e2e.page.screenshots`."""

import asyncio
import tempfile
from pathlib import Path

from playwright.async_api import Page, expect

from tests.e2e.page.steps import dialog, open_console, open_window, row, row_action
from tests.rig.demo import make_demo_home
from tests.rig.host import Host
from tests.rig.plugin import REPOSITORY, running_bridge

IMAGES = REPOSITORY / "docs" / "images"
LANGUAGES = {  # the locale, the console, the delete action, and the session to show
    "en": ("en-US", "Sessions", "Delete permanently…", "Why did the product page get slow?"),
    "zh": ("zh-CN", "会话管理", "永久删除…", "排查内存泄漏"),
}


async def save(page: Page, name: str) -> None:
    await page.mouse.move(0, 0)
    await page.screenshot(path=IMAGES / name, animations="disabled")


async def photograph(host: Host, language: str) -> None:
    locale, console, delete, title = LANGUAGES[language]
    session = (await host.call("list", query=title))["items"][0]["sessionId"]
    async with open_window(host, locale=locale) as page:
        await open_console(page, console)
        await row(page, session).locator(".sb-row-main").click()
        await page.locator(".sb-message").first.wait_for()
        await expect(page.locator(".sb-picture-to-come")).to_have_count(0)
        await save(page, f"console.{language}.png")

        await row_action(page, session, delete)
        await dialog(page).locator("summary").first.click()
        await save(page, f"delete.{language}.png")


async def main() -> None:
    with tempfile.TemporaryDirectory(prefix="demo-") as folder:
        make_demo_home(Path(folder))
        async with running_bridge(Path(folder)) as host:
            await host.indexed()
            for language in LANGUAGES:
                await photograph(host, language)


if __name__ == "__main__":
    asyncio.run(main())
