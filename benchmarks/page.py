"""The console in a real browser, on 10,000 sessions. Times are taken inside the page."""

import asyncio
import statistics

from tests.e2e.page.steps import button, dialog, open_window, rows
from tests.support.service import run_job

UNTIL = """async (button, [selector, wanted]) => {
  const started = performance.now()
  button.click()
  while (Boolean(document.querySelector(selector)) !== wanted)
    await new Promise(requestAnimationFrame)
  return (performance.now() - started) / 1000
}"""
WATCH_LONG_TASKS = """() => {
  window.longTasks = []
  const note = (list) => longTasks.push(...list.getEntries())
  new PerformanceObserver(note).observe({ type: 'longtask' })
}"""
BUSY_SINCE = """(since) => {
  const work = [...longTasks, ...performance.getEntriesByType('resource')]
  const ends = work.map((each) => each.startTime + each.duration)
  return (Math.max(since, ...ends) - since) / 1000
}"""


async def run(report, host, batch, list_seconds):
    async with open_window(host) as page:
        await page.evaluate(WATCH_LONG_TASKS)
        await asyncio.sleep(3 * list_seconds)
        opening = await button(page, "Sessions").evaluate(UNTIL, [".sb-row", True])
        report.race("Console, click to rows", opening, "`session/list`", list_seconds, 10)

        times = []
        for _ in range(5):
            await asyncio.sleep(2)
            session = await rows(page).last.get_attribute("data-session")
            row = page.locator(selector := f'.sb-row[data-session="{session}"]')  # hovering scrolls
            await row.hover()
            await row.get_by_role("button", name="Delete permanently").click()
            confirm = dialog(page).get_by_role("button", name="Delete")
            await confirm.click(trial=True)
            times.append(await confirm.evaluate(UNTIL, [selector, False]))
        ours = statistics.median(times)
        report.race("Console, confirm to row gone", ours, "`session/list`", list_seconds, 10)

        await page.evaluate("performance.setResourceTimingBufferSize(100000)")
        await run_job(host, "delete", batch)
        ended = await page.evaluate("performance.now()")
        await asyncio.sleep(5 * list_seconds)
        busy = await page.evaluate(BUSY_SINCE, ended)
        report.limit("DSH's page is idle after a batch of 1,000", busy, 2 * list_seconds)
