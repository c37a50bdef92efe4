"""Open a rig host in a browser, logged in and past its first-run dialogs (Playwright, Chromium).

    async with running_host() as host, open_page(host) as page:
        menu = await open_session_menu(page, session_id)
        await menu.get_by_role("menuitem", name="Rename").click()

Leaving `open_page` fails on any console error or uncaught exception. That includes
"slot entry crashed", the only trace of a plugin component that threw while rendering.
"""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Literal

from playwright.async_api import (
    Browser,
    BrowserType,
    ConsoleMessage,
    Download,
    Locator,
    Page,
    ViewportSize,
    async_playwright,
)

from tests.rig.host import WAIT_SECONDS, Host
from tests.support.systems import WINE

# With only loopback up, Chromium reports "offline" and the client never connects.
ALWAYS_ONLINE = "Object.defineProperty(Navigator.prototype, 'onLine', { get: () => true })"
BUNDLE_LIST = re.compile(r"\?\?\S+,")  # one script URL can name fifty bundles
NO_EXPLORER_ICON = r"404 .*/open-in-app/icon/explorer"  # DSH asks pwsh for it
LAPTOP: ViewportSize = {"width": 1280, "height": 800}


@asynccontextmanager
async def open_page(
    host: Host,
    *,
    scheme: Literal["light", "dark"] = "light",
    locale: str = "en-US",
    viewport: ViewportSize = LAPTOP,
    allow: Sequence[str] = (),
) -> AsyncIterator[Page]:
    """Yield a ready page. `allow` holds regular expressions for the errors that a test expects."""
    errors: list[str] = []

    def record(text: str) -> None:
        errors.append(BUNDLE_LIST.sub("??…,", text))

    def on_console(message: ConsoleMessage) -> None:
        if message.type == "error" or "slot entry crashed" in message.text:
            record(f"{message.text} ({message.location['url']})")

    async with async_playwright() as playwright:
        browser = await _browser(playwright.chromium)
        try:
            page = await browser.new_page(viewport=viewport, color_scheme=scheme, locale=locale)
            page.set_default_timeout(WAIT_SECONDS * 1000)
            page.on("console", on_console)
            page.on("pageerror", lambda error: record(error.stack or error.message))
            await page.add_init_script(ALWAYS_ONLINE)
            await page.goto(host.login_url)
            await _dismiss_notice(host, page)
            await page.locator('[data-slot="sidebar.workspaces"]').wait_for(state="attached")
            yield page
        except Exception as error:
            error.add_note("\n".join(["Browser errors:", *(errors or ["none"])]))
            raise
        finally:
            await browser.close()
    rules = [*allow, *([NO_EXPLORER_ICON] if WINE else [])]
    unexpected = [text for text in errors if not any(re.search(rule, text) for rule in rules)]
    if unexpected:
        raise AssertionError("\n".join(["The page reported errors:", *unexpected]))


def session_row(page: Page, session_id: str) -> Locator:
    """The sidebar row of a session. The row has no menu until the session's first prompt."""
    return page.locator(f'[data-row-key="session:{session_id}"]')


async def open_session_menu(page: Page, session_id: str) -> Locator:
    """Open the "…" menu of a session's row and return it."""
    row = session_row(page, session_id)
    await row.hover()
    await row.get_by_role("button").first.click()
    menu = page.get_by_role("menu")
    await menu.wait_for()
    return menu


async def text_of(download: Download) -> str:
    """By way of a copy, since the browser's own may be on another system."""
    with tempfile.TemporaryDirectory() as folder:
        await download.save_as(copy := Path(folder, "download"))
        return copy.read_text("utf-8")


async def _browser(chromium: BrowserType) -> Browser:
    if address := os.environ.get("TEST_BROWSER"):  # under Wine, it is Linux's
        return await chromium.connect(address)
    return await chromium.launch(executable_path=find_chromium())


def find_chromium() -> str | None:
    """The browser on PATH; with None, Playwright looks for a download of its own."""
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)


async def _dismiss_notice(host: Host, page: Page) -> None:
    """Close "Preview Notice", which a home shows until it is acknowledged once."""
    namespaces = (await host.rpc("settings/describe"))["namespaces"]
    general = next(entry for entry in namespaces if entry["ns"] == "ui-settings-general")
    if "welcomeNoticeVersion" not in general["value"]:
        notice = page.get_by_role("dialog")
        await notice.get_by_role("button").click()  # its only button, in any language
        await notice.wait_for(state="hidden")
