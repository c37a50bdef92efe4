"""The panel that cleans invalid sessions, and the diagnosis."""

import json
import random
import shutil

import pytest
from playwright.async_api import Locator, Page, expect

from tests.e2e.page.steps import (
    METHODS,
    amend,
    button,
    dialog,
    is_stored,
    new_sessions,
    open_console,
    open_window,
    pick,
    refuse,
    tab,
)
from tests.rig.homes.blobs import noise_png, store_file, store_image
from tests.rig.host import Host
from tests.rig.model import Json
from tests.rig.page import session_row
from tests.support.logs import prompt, write_session

pytestmark = pytest.mark.asyncio(loop_scope="module")

CLASSES = {
    "Ghost entries": ("ghost_marks", True),
    "Stale caches": ("ownerless_cache", True),
    "Empty folders": ("empty_project_dirs", True),
    "Orphaned subagent sessions": ("orphan_subagents", False),
    "Unused attachments": ("orphan_attachments", False),
    "Image cache": ("request_images", False),
}


def junk_class(page: Page, name: str) -> Locator:
    return dialog(page).get_by_role("region", name=name)


async def test_diagnose_can_be_copied_and_names_no_title(own_small: tuple[Host, Json]) -> None:
    host, truth = own_small
    async with open_window(host) as page:
        await page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        await open_console(page)
        await pick(page, "More actions", "Clean invalid sessions")
        await button(dialog(page), "Diagnose").click()
        for words in ("Connected", "In memory only", "What is on disk", "Missing capabilities"):
            await expect(dialog(page)).to_contain_text(words)
        await button(dialog(page), "Copy").click()
        await expect(button(dialog(page), "Copied")).to_be_visible()
        report = await page.evaluate("navigator.clipboard.readText()")
    assert json.loads(report)["onDiskCount"] >= len(truth["sessions"])
    assert not [each for each in truth["sessions"].values() if (each["title"] or "\0") in report]


async def test_only_what_is_ticked_is_cleaned(own_small: tuple[Host, Json]) -> None:
    host, truth = own_small
    junk = truth["junk"]
    await host.call("setSettings", attachmentGraceHours=0)
    async with open_window(host) as page:
        await button(page, "Clean invalid sessions").click()
        for name, (key, ticked) in CLASSES.items():
            await expect(junk_class(page, name)).to_contain_text(f"{len(junk[key])} item")
            await expect(junk_class(page, name).get_by_label(name)).to_be_checked(checked=ticked)

        folders = junk_class(page, "Empty folders")
        await button(folders, "Show items").click()
        spared, removed = (host.home / path for path in junk["empty_project_dirs"])
        await folders.get_by_label(spared.name).uncheck()
        await expect(folders).to_contain_text("1 of 2")

        orphans = junk_class(page, "Orphaned subagent sessions")
        await button(orphans, "Show items").click()
        found = (await host.call("scanJunk"))["orphans"]
        for finding in found:
            await expect(orphans).to_contain_text(finding["firstPrompt"])
        leader = next(finding["follows"] for finding in found if "follows" in finding)
        leaders = [finding["id"] for finding in found if "follows" not in finding]
        ticks = orphans.get_by_role("listitem").get_by_role("checkbox")
        await expect(ticks).to_have_count(len(leaders))
        await ticks.nth(leaders.index(leader)).check()
        family = {each["id"] for each in found if leader in (each["id"], each.get("follows"))}

        await dialog(page).get_by_role("button", name="Clean ").click()
        count = len(junk["ghost_marks"]) + len(junk["ownerless_cache"]) + 1 + len(family)
        await expect(dialog(page)).to_contain_text(f"Cleaned {count} items and freed")
        assert (spared.exists(), removed.exists()) == (True, False)
        assert {each for each in junk["orphan_subagents"] if not is_stored(host, each)} == family

        await button(dialog(page), "Scan again").click()
        await expect(junk_class(page, "Ghost entries")).to_contain_text("None")
        await expect(junk_class(page, "Unused attachments")).to_contain_text(
            f"{len(junk['orphan_attachments'])} items"
        )


async def test_progress_dead_rows_and_failures(own_small: tuple[Host, Json]) -> None:
    host, _ = own_small
    (dead,) = await new_sessions(host, "Removed by hand")
    failure = {"junkClass": "dangling", "id": dead, "code": "junk/changed", "message": ""}
    halfway = {"complete": False, "attachments": [], "progress": {"done": 1, "total": 4}}
    async with open_window(host) as page:
        await expect(session_row(page, dead)).to_be_visible()
        shutil.rmtree(host.session_dir(dead))
        await page.route(f"{METHODS}scanJunk", amend(lambda value: value.update(halfway)))
        await button(page, "Clean invalid sessions").click()
        await expect(junk_class(page, "Dead rows")).to_contain_text("1 item")
        await junk_class(page, "Dead rows").get_by_role("button").click()
        await expect(junk_class(page, "Dead rows")).to_contain_text("Removed by hand")
        await expect(junk_class(page, "Unused attachments")).to_contain_text("25%")
        halfway.clear()
        await expect(dialog(page).get_by_role("progressbar")).to_have_count(0)

        fail = amend(lambda value: value["failed"].append({**failure, "details": {}}))
        await page.route(f"{METHODS}cleanupJunk", fail)
        await dialog(page).get_by_role("button", name="Clean ").click()
        await expect(dialog(page)).to_contain_text("1 item could not be cleaned")
        await expect(dialog(page)).to_contain_text("Removed by handIt has changed since the scan")
        await expect(session_row(page, dead)).to_have_count(0)


async def test_a_recent_upload_that_is_left_out_is_explained(small: tuple[Host, Json]) -> None:
    async with open_window(small[0]) as page:
        await button(page, "Clean invalid sessions").click()
        await expect(junk_class(page, "Unused attachments")).to_contain_text("Recent ones are not")


async def test_usage_leads_to_unused_uploads_and_orphans(own_small: tuple[Host, Json]) -> None:
    host, _ = own_small
    store_file(host.home, b"%PDF" * 500_000, ["Q3 &amp; more.pdf"])
    store_image(host.home, noise_png(random.Random(1), 300))
    await host.call("setSettings", attachmentGraceHours=0)
    async with open_window(host, allow=["503"]) as page:
        await open_console(page)
        await tab(page, "Usage").click()
        by_workspace = page.get_by_role("region", name="By workspace")
        await by_workspace.get_by_role("button", name="Orphaned").click()
        await expect(junk_class(page, "Orphaned subagent sessions")).to_contain_text("items")
        await page.keyboard.press("Escape")

        await page.get_by_role("button", name="Attachments").click()
        await page.get_by_role("button", name="In no session").click()
        uploads = junk_class(page, "Unused attachments")
        await button(uploads, "Show items").click()
        report, image = (uploads.get_by_role("listitem").nth(n) for n in range(2))
        await expect(report).to_contain_text("Q3 &amp; more.pdf")
        await expect(report).to_contain_text("application/pdf")
        await image.scroll_into_view_if_needed()
        await expect(image.locator("img")).to_have_js_property("naturalWidth", 300)

        write_session(host.home, "spoilt", prompt("Hello")).write_bytes(b"\0" * 99)
        await page.route(f"{METHODS}cleanupJunk", refuse("service/unavailable", 503))
        await dialog(page).get_by_role("button", name="Clean ").click()
        await expect(uploads).to_contain_text("Cannot tell")
        await expect(dialog(page)).to_contain_text("the cleaning may not have finished")
