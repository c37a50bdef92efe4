"""What the page says when the service refuses, hangs or is not there."""

import asyncio

import psutil
import pytest
from playwright.async_api import Route, expect

from tests.e2e.page.steps import (
    METHODS,
    REFUSED,
    ask_to_delete,
    button,
    choose,
    dialog,
    eventually,
    is_stored,
    new_sessions,
    open_console,
    open_settings,
    open_window,
    refuse,
    row,
    show_session,
    tab,
    toast,
)
from tests.rig.host import Host

pytestmark = pytest.mark.asyncio(loop_scope="module")

NO_PYTHON = {
    "phase": "failed",
    "reason": "no-python",
    "detail": "python3: not found",
    "commands": ["pipx install dsh-session-bridge"],
}


async def test_refusals_are_translated_by_code_or_keep_their_message(host: Host) -> None:
    (session,) = await new_sessions(host, "Refused")
    async with open_window(host, locale="zh-CN", allow=REFUSED) as page:
        await choose(page, session, "永久删除…")
        for handler, words in (
            (refuse("session/locked", path="a.log"), "其他程序正在使用 a.log"),
            (refuse("home/shared", pid=12345), "进程 12345"),
            (refuse("made/up"), "The service's own words for made/up"),
        ):
            await page.route(f"{METHODS}delete", handler)
            await button(dialog(page), "永久删除").click()
            await expect(dialog(page).get_by_role("alert")).to_contain_text(words)
    assert is_stored(host, session)


async def test_a_lost_answer_ends_the_wait_and_says_what_is_known(host: Host) -> None:
    (session,) = await new_sessions(host, "Unanswered")
    async with open_window(host) as page:
        shown = await ask_to_delete(page, session)
        await page.clock.install()
        asked = asyncio.Event()
        await page.route(f"{METHODS}delete", lambda _: asked.set())
        await button(shown, "Delete permanently").click()
        await asked.wait()
        await page.clock.fast_forward(31_000)
        await expect(shown).to_contain_text("No answer came within 30 seconds")
        await expect(button(shown, "Delete permanently")).to_be_enabled()

        await host.call("delete", sessionId=session, allowUnarchived=True)  # it did get through
        await expect(shown).to_contain_text("This session is already gone.")


async def test_every_screen_says_why_the_service_is_down_and_recovers(host: Host) -> None:
    (session,) = await new_sessions(host, "Patient")
    status: dict[str, object] = dict(NO_PYTHON)

    async def report(route: Route) -> None:
        if route.request.method == "POST":
            status.clear()
            status["phase"] = "installing"
        await route.fulfill(json=status)

    async with open_window(host, allow=REFUSED) as page:
        await page.route(f"{METHODS}*", refuse("service/unavailable", 503, **NO_PYTHON))
        await page.route("**/api/session-bridge/{status,retry}", report)
        reason = page.get_by_role("alert").filter(has_text="It needs Python 3.11 or newer").last

        for item in ("Delete permanently…", "Move to bin"):
            await choose(page, session, item)
            await expect(reason).to_contain_text("pipx install dsh-session-bridge")
            await expect(dialog(page).get_by_role("button").last).to_be_disabled()
            await page.keyboard.press("Escape")
        await button(page, "Clean invalid sessions").click()
        await expect(reason).to_contain_text("python3: not found")
        await page.keyboard.press("Escape")
        await expect(await open_settings(page)).to_contain_text("It needs Python")
        await page.keyboard.press("Escape")
        await button(page, "Plugins").click()
        await page.get_by_text("Session Bridge").first.click()
        await expect(reason).to_be_visible()

        await button(page, "Bin").click()
        for name in ("Bin", "Usage", "All"):
            await tab(page, name).click()
            await expect(reason).to_be_visible()
        await button(reason, "Retry").click()
        await expect(page.get_by_text("Setting up: installing packages…")).to_be_visible()
        await page.unroute(f"{METHODS}*")
        status["phase"] = "ready"
        await expect(row(page, session)).to_be_visible()


async def test_the_page_carries_on_after_the_service_is_killed(host: Host) -> None:
    (session,) = await new_sessions(host, "Survivor")
    async with open_window(host, allow=REFUSED) as page:
        (address,) = host.home.glob("session-bridge/services/*.json")
        psutil.Process(int(address.stem)).kill()
        await button(await ask_to_delete(page, session), "Delete permanently").click()
        await expect(toast(page, "was deleted")).to_be_visible()


async def test_dsh_works_when_our_modules_do_not_load(host: Host) -> None:
    (session,) = await new_sessions(host, "Unharmed")
    async with open_window(host, allow=["dsh-session-bridge did not load"]) as page:
        broken = {"content_type": "text/javascript", "body": "not JavaScript"}
        await page.route("**/main.js", lambda route: route.fulfill(**broken))
        async with page.expect_console_message(lambda message: "did not load" in message.text):
            await page.reload()
        await show_session(page, session)
        await expect(page.get_by_text("About Unharmed")).to_be_visible()


async def test_an_idle_console_asks_for_nothing(host: Host) -> None:
    await new_sessions(host, "Quiet")
    await host.indexed()
    async with open_window(host) as page:
        await page.clock.install()
        await open_console(page)
        asked: list[str] = []
        page.on("request", lambda request: asked.append(request.url))

        async def is_quiet_for_an_hour() -> bool:
            asked.clear()
            for _ in range(6):
                await page.clock.fast_forward("10:00")
                await asyncio.sleep(0.1)
            return not any("/api/session-maintenance/" in url for url in asked)

        await eventually(is_quiet_for_an_hour)  # once the answers to opening the page are in
