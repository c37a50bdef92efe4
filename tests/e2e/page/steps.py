"""What a user does in the page, in words that the tests share."""

import asyncio
import re
import shlex
import sys
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
from playwright.async_api import Download, Locator, Page, Request, Response, Route, expect

from tests.rig.host import WAIT_SECONDS, Host
from tests.rig.model import Call, Hang, Json
from tests.rig.page import open_page, open_session_menu, session_row
from tests.support.disk import files_holding

METHODS = "**/api/session-maintenance/"
REFUSED = [r"status of (409|503)"]  # Chromium logs every refusal as an error
MARKUP = '<img src=x onerror="document.title=`pwned`"><b>bold</b> {n}'


@asynccontextmanager
async def open_window(host: Host, **options: Any) -> AsyncIterator[Page]:
    """`open_page`, once the plugin is in it and DSH's new blank session has moved the rows."""
    async with open_page(host, **options) as page:
        await page.locator(".sb-footer").wait_for()
        await page.locator('[data-row-key^="session:"][aria-selected="true"]').wait_for()
        yield page
        await page.unroute_all(behavior="ignoreErrors")  # a poll may still be in a handler


async def new_sessions(host: Host, *titles: str, prompt: str = "About {}") -> list[str]:
    """One answered session for each title, in a new workspace, which a page opens unfolded."""
    workspace = await host.create_workspace(f"project-{uuid.uuid4().hex[:6]}")
    ids = []
    for title in titles:
        ids.append(session := await host.create_session(workspace))
        await host.prompt(session, prompt.format(title))
        await host.rpc("session/rename", request={"sessionId": session, "title": title})
    return ids


async def keep_busy(host: Host, session: str) -> Hang:
    """Start a turn that lasts until it is stopped or released."""
    hang, trigger = Hang(), f"#{uuid.uuid4().hex}"
    host.model.script(trigger, hang)
    await host.prompt(session, trigger, wait=False)
    await asyncio.wait_for(hang.reached.wait(), WAIT_SECONDS)
    return hang


async def add_subagent(host: Host, session: str, title: str) -> str:
    async def below() -> set[str]:
        probed = await host.call("probe", sessionId=session)
        return {each["sessionId"] for each in probed["descendants"]}

    before, trigger = await below(), f"#{uuid.uuid4().hex}"
    host.model.script(trigger, Call("subagent", {"description": title, "prompt": title}))
    await host.prompt(session, trigger)
    (child,) = await below() - before

    async def has_settled() -> bool:
        """The subagent's end wakes its parent once more."""
        is_told = files_holding("subagent-settled", host.session_dir(session))
        return bool(is_told) and not (await host.call("probe", sessionId=session))["blockers"]

    await eventually(has_settled)
    return child


async def run_in_terminal(host: Host, session: str) -> psutil.Process:
    """Start a command that does not end, in a new tab of the session's Terminal."""
    name, command = uuid.uuid4().hex, [Path(sys.executable).as_posix(), "-c", "input()"]
    command.append(name)  # to know its process by

    async def find() -> psutil.Process | None:
        for process in psutil.Process(host.process.pid).children(recursive=True):
            with suppress(psutil.Error):
                if process.cmdline()[-1:] == [name]:
                    return process
        return None

    await host.rpc("terminal/create", agentId=session, request={"id": name, "cols": 80, "rows": 24})
    async with host.http.ws_connect("/api/remote.mux") as socket:
        opening = {"type": "open", "streamId": name, "endpoint": "terminal/attach"}
        await socket.send_json({**opening, "payload": {"args": {"agentId": session, "id": name}}})
        await socket.receive()
        typed = {"type": "write", "sequence": 1, "data": f"{shlex.join(command)}\r"}
        await socket.send_json({"type": "item", "streamId": name, "value": typed})
        await eventually(find)
    return await find()


def is_stored(host: Host, session: str) -> bool:
    return any(host.home.glob(f"sessions/*/{session}"))


async def eventually(check: Callable[[], Awaitable[object]]) -> None:
    async with asyncio.timeout(WAIT_SECONDS):
        while not await check():
            await asyncio.sleep(0.1)


def button(scope: Page | Locator, name: str) -> Locator:
    return scope.get_by_role("button", name=name, exact=True)


def dialog(page: Page) -> Locator:
    """The topmost of the plugin's dialogs."""
    return page.locator(".sb-dialog").last


def toast(page: Page, text: str) -> Locator:
    return page.get_by_role("alert").filter(has_text=text)


def composer(page: Page) -> Locator:
    return page.locator('[contenteditable="true"]')


async def choose(page: Page, session: str, item: str) -> None:
    """Pick an item of a sidebar row's menu."""
    menu = await open_session_menu(page, session)
    await menu.get_by_role("menuitem", name=item).click()


async def ask_to_delete(page: Page, session: str) -> Locator:
    await choose(page, session, "Delete permanently…")
    return dialog(page)


async def show_session(page: Page, session: str) -> None:
    await session_row(page, session).click()
    await expect(session_row(page, session)).to_have_attribute("aria-selected", "true")


async def open_console(page: Page, name: str = "Sessions") -> None:
    await button(page, name).click()
    await page.locator(".sb-tabs .sb-count").first.wait_for()


def tab(page: Page, name: str) -> Locator:
    return page.get_by_role("tab", name=name)


def rows(page: Page) -> Locator:
    return page.locator(".sb-row")


def row(page: Page, session: str) -> Locator:
    return page.locator(f'.sb-row[data-session="{session}"]')


async def row_action(page: Page, session: str, name: str) -> None:
    await row(page, session).hover()
    await button(row(page, session), name).click()


async def tick(page: Page, session: str, *, shift: bool = False) -> None:
    await row(page, session).get_by_role("checkbox").click(modifiers=["Shift"] if shift else [])


async def ticked(page: Page) -> list[str]:
    found = rows(page).filter(has=page.get_by_role("checkbox", checked=True))
    return list(await found.evaluate_all("rows => rows.map(row => row.dataset.session)"))


async def preview_of(page: Page, session: str) -> Locator:
    await row(page, session).locator(".sb-row-title").click(position={"x": 30, "y": 10})
    return page.locator(".sb-preview")


def requests_to(page: Page, *methods: str) -> list[Json]:
    """A list that grows by the body of each request for one of these methods."""
    bodies: list[Json] = []

    def record(request: Request) -> None:
        if request.url.rpartition("/")[2] in methods:
            bodies.append(request.post_data_json or {})

    page.on("request", record)
    return bodies


async def search(page: Page, query: str) -> None:
    def is_answer(response: Response) -> bool:
        return response.url.endswith("/list") and response.request.post_data_json["query"] == query

    box = page.get_by_role("searchbox", name="Search sessions")
    if await box.input_value() != query:  # the console remembers its last search
        async with page.expect_response(is_answer):
            await box.fill(query)
    await expect(page.locator('.sb-console [aria-busy="true"]')).to_have_count(0)


async def pick(page: Page, menu: str, item: str) -> None:
    """Choose from one of the console's menus."""
    await page.locator(".sb-console").get_by_role("button", name=menu).first.click()
    await page.get_by_role("menuitem", name=item, exact=True).click()


def bar(page: Page) -> Locator:
    return page.get_by_role("group", name="Selected sessions")


async def open_settings(page: Page) -> Locator:
    await page.locator('[data-slot="sidebar.settings"]').get_by_role("button").first.click()
    await page.get_by_role("menuitem").first.click()
    await page.get_by_role("dialog").get_by_text("Session Bridge").click()
    return page.locator(".sb-settings")


def refuse(code: str, status: int = 409, **details: object) -> Callable[[Route], Awaitable[None]]:
    """A route handler that answers with an error in the service's place."""
    error = {"code": code, "message": f"The service's own words for {code}", "details": details}
    return lambda route: route.fulfill(status=status, json={"ok": False, "error": error})


def amend(change: Callable[[Json], None]) -> Callable[[Route], Awaitable[None]]:
    """A route handler that lets the service answer, and then changes the value."""

    async def handle(route: Route) -> None:
        answer = await (await route.fetch()).json()
        change(answer["value"])
        await route.fulfill(json=answer)

    return handle


async def in_module(page: Page, path: str, body: str) -> Json:
    """Run `body`, with `module` bound to the instance of one of the page's modules."""
    return await page.evaluate(
        f"""async () => {{
            const {{ main }} = await (await fetch('api/session-bridge/ui')).json()
            const module = await import(new URL('{path}', new URL(main, document.baseURI)))
            {body}
        }}"""
    )


async def export(page: Page, scope: Locator, choice: str = "Markdown") -> Download:
    """Press the scope's "Export…", and choose the first format whose name starts like this."""
    await button(scope, "Export…").click()
    await dialog(page).get_by_role("radio", name=re.compile(f"^{choice}")).first.check()
    async with page.expect_download() as download:
        await button(dialog(page), "Export").click()
    return await download.value


async def expect_hit(page: Page, place: str, text: str) -> None:
    """The transcript is at this hit, of which `text` is highlighted and in sight."""
    await expect(page.locator(".sb-hits").get_by_role("status")).to_have_text(re.compile(place))
    await page.wait_for_function(
        """text => [...CSS.highlights.get('sb-current') ?? []].some(range => {
            const { x, y, height } = range.getBoundingClientRect()
            const shown = document.elementFromPoint(x + 2, y + height / 2)
            return `${range}` === text && shown?.contains(range.startContainer)
        })""",
        arg=text,
    )
