"""The console under a finger, a mouse in a hurry, the keyboard and an input method."""

import pytest
from playwright.async_api import CDPSession, Locator, expect

from tests.e2e.page.steps import (
    REFUSED,
    bar,
    button,
    dialog,
    expect_hit,
    is_stored,
    new_sessions,
    open_console,
    open_window,
    preview_of,
    requests_to,
    row,
    rows,
    search,
    toast,
)
from tests.rig.host import Host

pytestmark = pytest.mark.asyncio(loop_scope="module")

CHANGES = "probe", "moveToBin", "startBatch", "delete"
PAST_THE_DEBOUNCE_MS = 600


async def centre_of(target: Locator) -> dict[str, float]:
    await target.wait_for()
    box = await target.bounding_box()
    assert box
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


async def tap(device: CDPSession, point: dict[str, float]) -> None:
    await device.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [point]})
    await device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@pytest.mark.parametrize("has_mouse", [False, True])
async def test_a_tap_never_lands_on_a_button_that_was_hidden(host: Host, has_mouse: bool) -> None:
    kept, binned = await new_sessions(host, f"Tapped {has_mouse}", f"Tapped away {has_mouse}")
    async with open_window(host, allow=REFUSED) as page:
        await open_console(page)
        await row(page, kept).hover()
        hidden = await centre_of(button(row(page, kept), "Move to bin"))
        await page.mouse.move(0, 0)
        device = await page.context.new_cdp_session(page)
        await device.send("Emulation.setTouchEmulationEnabled", {"enabled": not has_mouse})
        asked, preview = requests_to(page, *CHANGES), page.locator(".sb-preview")
        await tap(device, hidden)
        await expect(preview).to_contain_text("About Tapped")
        await tap(device, await centre_of(button(preview, "Close preview")))
        await expect(preview).to_have_count(0)
        await tap(device, await centre_of(row(page, kept).get_by_role("checkbox")))
        await expect(bar(page)).to_contain_text("1 selected")
        await expect(button(row(page, kept), "Move to bin")).to_be_hidden()
        assert asked == []

        await tap(device, await centre_of(row(page, binned)))
        await tap(device, await centre_of(button(preview, "Move to bin")))
        await expect(toast(page, "Moved “Tapped away")).to_be_visible()
    assert is_stored(host, kept)


async def test_a_finger_steps_through_hits_and_folds_on_a_phone(host: Host) -> None:
    (session,) = await new_sessions(host, "Thumbed", prompt="Do ponder")
    async with open_window(host) as page:
        await open_console(page)
        await page.set_viewport_size({"width": 390, "height": 760})
        device = await page.context.new_cdp_session(page)
        await device.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
        await search(page, "thumbed ponder")
        await expect(row(page, session).locator("mark")).to_be_in_viewport(ratio=1)
        await tap(device, await centre_of(row(page, session)))
        await expect_hit(page, "1 of 2", "ponder")
        await tap(device, await centre_of(button(page, "Next match (Enter)")))
        await expect_hit(page, "2 of 2", "ponder")
        await tap(device, await centre_of(page.locator(".sb-step-line")))
        await expect(page.locator(".sb-step-line")).to_have_attribute("aria-expanded", "false")


async def test_a_double_click_on_a_row_only_previews_it(host: Host) -> None:
    (session,) = await new_sessions(host, "Hurried")
    async with open_window(host) as page:
        await open_console(page)
        preview = await preview_of(page, session)
        slides_to = await centre_of(button(row(page, session), "Move to bin"))
        await button(preview, "Close preview").click()
        asked = requests_to(page, *CHANGES)
        await page.mouse.dblclick(slides_to["x"], slides_to["y"], delay=80)
        await expect(preview).to_contain_text("About Hurried")
        assert asked == []


async def test_esc_closes_a_preview_that_covers_the_list(host: Host) -> None:
    (session,) = await new_sessions(host, "Narrow")
    async with open_window(host, viewport={"width": 1024, "height": 768}) as page:
        await open_console(page)
        preview = await preview_of(page, session)
        await expect(row(page, session)).to_be_hidden()
        await expect(preview.get_by_role("region", name="Messages")).to_be_focused()
        await button(preview, "Delete permanently…").click()
        await expect(dialog(page)).to_be_visible()
        await page.keyboard.press("Escape")
        await expect(dialog(page)).to_have_count(0)
        await expect(preview).to_be_visible()
        await page.keyboard.press("Escape")
        await expect(row(page, session).locator(".sb-row-main")).to_be_focused()


async def test_the_focus_stays_in_the_list_when_its_row_goes(host: Host) -> None:
    last, middle, first = await new_sessions(host, "Keyed 1", "Keyed 2", "Keyed 3")
    async with open_window(host) as page:
        await open_console(page)
        await search(page, "Keyed")
        await row(page, first).locator(".sb-row-main").focus()
        for key in ("ArrowDown", *["Tab"] * 4):
            await page.keyboard.press(key)
        await expect(button(row(page, middle), "Move to bin")).to_be_focused()
        await page.keyboard.press("Enter")
        await expect(row(page, last).locator(".sb-row-main")).to_be_focused()

        for key in (*["Tab"] * 5, "Enter"):
            await page.keyboard.press(key)
        await expect(button(dialog(page), "Delete permanently")).to_be_enabled()
        await button(dialog(page), "Delete permanently").press("Enter")
        await expect(row(page, first).locator(".sb-row-main")).to_be_focused()

        await page.keyboard.press("Space")
        await button(bar(page), "Clear selection").press("Enter")
        await expect(row(page, first).locator(".sb-row-main")).to_be_focused()
        await button(page, "Clear search").press("Enter")
        await expect(page.get_by_role("searchbox", name="Search sessions")).to_be_focused()


async def test_an_input_method_neither_searches_nor_presses_keys_half_way(host: Host) -> None:
    wanted, other = await new_sessions(host, "排查内存泄漏", "neicun")
    async with open_window(host, locale="zh-CN") as page:
        await open_console(page, "会话管理")
        preview = await preview_of(page, other)
        box = page.get_by_role("searchbox", name="搜索会话")
        await box.focus()
        device, asked = await page.context.new_cdp_session(page), requests_to(page, "listBin")

        async def compose(text: str) -> None:
            caret = {"selectionStart": len(text), "selectionEnd": len(text)}
            await device.send("Input.imeSetComposition", {"text": text, **caret})
            await page.wait_for_timeout(PAST_THE_DEBOUNCE_MS)

        await compose("nei")
        for key in ("ArrowDown", "Enter", "Escape"):  # they belong to the list of candidates
            pressed = {"type": "rawKeyDown", "key": key, "windowsVirtualKeyCode": 229}
            await device.send("Input.dispatchKeyEvent", pressed)
        await compose("neicun")
        await expect(box).to_have_value("neicun")
        await expect(box).to_be_focused()
        await expect(preview).to_be_visible()

        await device.send("Input.insertText", {"text": "内存"})
        await expect(rows(page)).to_have_count(1)
        await expect(row(page, wanted).locator("mark")).to_have_text("内存")
        await compose("xie")
        await device.send("Input.insertText", {"text": "泄漏"})
        await expect(row(page, wanted).locator("mark")).to_have_text("内存泄漏")
    assert {each["query"] for each in asked} - {""} == {"内存", "内存泄漏"}
