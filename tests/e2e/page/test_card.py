"""The plugin's own card, on DSH's Plugins page."""

import json

from playwright.async_api import expect

from tests.e2e.adapter.steps import service_process, settled
from tests.e2e.page.steps import REFUSED, button
from tests.rig.host import running_host
from tests.rig.page import open_page
from tests.rig.plugin import install_plugin, install_with_prelude, running_bridge


async def open_card(page):
    await button(page, "Plugins").click()
    await page.get_by_text("Session Bridge").first.click()


async def test_an_open_card_notices_that_the_service_has_died(root, home):
    broken = root / "broken"
    await install_with_prelude(home, f"import os; assert not os.path.exists({str(broken)!r})")
    async with (
        running_bridge(root, install=False) as host,
        open_page(host, allow=REFUSED) as page,
    ):
        await open_card(page)
        await expect(page.get_by_text("The service is running.")).to_be_visible()
        broken.touch()
        service_process(home).kill()
        await expect(page.get_by_text("It stopped unexpectedly.")).to_be_visible(timeout=60_000)


async def test_a_wrong_python_setting_is_named(root, home):
    await install_plugin(home)
    row = {"id": "session-bridge", "config": {"python": str(root / "no-such-python")}}
    (home / "profiles/web/cordis.patch.yml").write_text(json.dumps([row]))
    async with running_host(root) as host, open_page(host, allow=REFUSED) as page:
        assert "commands" not in await settled(host)
        await open_card(page)
        await expect(page.locator(".sb-callout")).to_contain_text("The setting config.python")
        await expect(page.locator(".sb-callout")).to_contain_text("no-such-python")
