"""An HTML export of what the real DSH wrote, in a real browser."""

import asyncio
import base64

from playwright.async_api import async_playwright

from tests.rig.demo.props import bar_chart
from tests.rig.model import Call, Say
from tests.rig.page import _browser
from tests.rig.plugin import running_bridge

ANSWER = """The cart now rounds **per line**, as the invoice does.

| Cart | Before | After |
|---|--:|--:|
| Three lines | $59.97 | $59.96 |

<script>document.title = 'ran'</script> ![chart](https://images.example/chart.png)

```js
const total = lines.map(round"""


async def converse(host):
    session = await host.create_session(await host.create_workspace())
    code = "function total(lines) {\n  return round(sum(lines))\n}\n"
    change = {"old_string": "round(sum(lines))", "new_string": "sum(lines.map(round))"}
    host.model.script("Check the invoice", Say("The invoice rounds each line."))
    host.model.script(
        "off by a cent",
        Call("write", {"file_path": "total.js", "content": code}, "I suspect the *rounding*."),
        Call("read", {"file_path": "nowhere.js"}, ""),
        Call("edit", {"file_path": "total.js", **change}, ""),
        Call("subagent", {"description": "Look at invoices", "prompt": "Check the invoice"}, ""),
        Say(ANSWER, ""),
    )
    data = base64.b64encode(bar_chart([18, 20, 71, 88])).decode()
    image = {"type": "image", "mediaType": "image/png", "data": data}
    file = await host.upload(session, "orders.csv", b"1,2\n")
    await host.prompt(session, "The total is off by a cent.", image, file)
    return session


async def test_a_real_session_reads_well_and_loads_nothing(root):
    async with running_bridge(root) as host:
        session = await converse(host)
        async with asyncio.timeout(30):
            while "The invoice rounds" not in await html_of(host, sessionIds=[session]):
                await asyncio.sleep(0.1)
        host.model.script("And now?", Say("The latest answer."))
        await host.prompt(session, "And now?")
        assert "The latest answer." in await html_of(host, sessionIds=[session])
        entry = (await host.call("moveToBin", sessionId=session, force=True))["entryId"]
        html = await html_of(host, entryIds=[entry])

    async with async_playwright() as playwright:
        browser = await _browser(playwright.chromium)
        page, requests = await browser.new_page(offline=True), []
        page.on("request", lambda request: requests.append(request.url))
        await page.set_content(html)
        assert await page.locator("img").evaluate("image => image.naturalWidth") > 0
        assert await page.locator("td").last.inner_text() == "$59.96"
        shown = await page.locator("body").inner_text()
        assert "orders.csv" in shown and "<script>" in shown and "The invoice rounds" not in shown
        for fold in await page.locator("summary").all():
            await fold.click()
        assert await page.locator(".thinking em").inner_text() == "rounding"
        assert await page.locator("del").inner_text() == "-round(sum(lines))"
        assert await page.locator("summary em").all_inner_texts() == ["failed"]
        assert "The invoice rounds" in await page.locator(".subagent").inner_text()
        assert await page.title() != "ran" and all(n.startswith("data:") for n in requests)
        await browser.close()


async def html_of(host, **chosen):
    exported = await host.call("export", **chosen, format="html")
    assert exported["warnings"] == []
    return exported["html"]
