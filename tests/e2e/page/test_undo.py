"""A removal leads into no other project, and Undo puts the page back as it was."""

import pytest
from playwright.async_api import Page, Route, expect

from tests.e2e.page.steps import (
    METHODS,
    REFUSED,
    add_subagent,
    ask_to_delete,
    bar,
    button,
    choose,
    composer,
    dialog,
    eventually,
    in_module,
    is_stored,
    keep_busy,
    new_sessions,
    open_console,
    open_window,
    row,
    row_action,
    rows,
    search,
    show_session,
    tab,
    toast,
)
from tests.rig.host import Host
from tests.rig.model import Call, Say
from tests.rig.page import open_session_menu, session_row
from tests.support.service import run_job

pytestmark = pytest.mark.asyncio(loop_scope="module")

CUT_OFF = ["ERR_FAILED"]
OPEN_ROW = '[data-row-key^="session:"][aria-selected="true"]'


async def undo(page: Page) -> None:
    await button(toast(page, "to the bin."), "Undo").click()
    await expect(toast(page, "Restored")).to_be_visible()


async def lose_the_answer(route: Route) -> None:
    await route.fetch()
    await route.abort()


async def tick_all(page: Page, query: str, count: int) -> None:
    await open_console(page)
    await search(page, query)
    await expect(rows(page)).to_have_count(count)
    for each in await rows(page).all():
        await each.get_by_role("checkbox").check()


@pytest.mark.parametrize("way", ["menu", "delete", "moveToBin", "batch"])
async def test_the_next_prompt_never_runs_in_another_project(host: Host, way: str) -> None:
    (session,) = await new_sessions(host, f"Infra {way}")
    await new_sessions(host, "Storefront")
    async with open_window(host) as page:
        await page.locator('[data-row-key^="workspace:"]').nth(1).click()
        await show_session(page, session)
        await expect(page.get_by_text(f"About Infra {way}")).to_be_visible()
        await composer(page).click()
        before, asked = set(await host.sessions()), len(host.model.requests)
        if way == "menu":
            await choose(page, session, "Move to bin")
        elif way == "batch":
            await run_job(host, "delete", [session])
        else:
            options = {"allowUnarchived": True} if way == "delete" else {}
            await host.call(way, sessionId=session, **options)
        await expect(page.get_by_text("Choose a workspace to start")).to_be_visible()
        await expect(page.locator(OPEN_ROW)).to_have_count(0)
        await page.keyboard.type("Wipe the build folder\n\nand the cache\n", delay=10)
        await expect(composer(page)).to_have_count(0)
        assert set(await host.sessions()) == before - {session}
        assert len(host.model.requests) == asked


async def test_undo_opens_it_again_in_each_window_and_makes_no_session(host: Host) -> None:
    (session,) = await new_sessions(host, "Wavering")
    async with open_window(host) as page, open_window(host) as other:
        for window in (page, other):
            await show_session(window, session)
            await expect(window.get_by_text("About Wavering")).to_be_visible()
        await composer(page).fill("#unsent")
        before = set(await host.sessions())
        for _ in range(3):
            await choose(page, session, "Move to bin")
            await expect(other.get_by_text("About Wavering")).to_have_count(0)
            await undo(page)
            for window in (page, other):
                await expect(window.get_by_text("About Wavering")).to_be_visible()
        assert set(await host.sessions()) == before

        host.model.script("#unsent", Say("Still here"))
        await button(page, "Send message").click()
        await expect(other.get_by_text("Still here")).to_be_visible()


async def test_a_subagent_on_screen_goes_and_comes_with_its_parent(host: Host) -> None:
    (parent,) = await new_sessions(host, "Foreman")
    child = await add_subagent(host, parent, "Dig the trench")
    async with open_window(host) as page:
        await show_session(page, parent)
        await expect(page.get_by_text("About Foreman")).to_be_visible()
        address = {"parentSessionId": parent, "childSessionId": child, "mode": "continuable"}
        await in_module(page, "dsh/runtime.js", f"module.dsh.uiWorkspace.openSession({address})")
        task = page.get_by_text("Your parent agent id").first
        await expect(task).to_be_visible()
        await choose(page, parent, "Move to bin")
        await expect(page.get_by_text("Choose a workspace to start")).to_be_visible()
        await undo(page)
        await expect(task).to_be_visible()


async def test_undo_leaves_the_console_or_another_session_on_screen(host: Host) -> None:
    session, other = await new_sessions(host, "Behind", "Moved on to")
    async with open_window(host) as page:
        await show_session(page, session)
        await open_console(page)
        await search(page, "Behind")
        await row_action(page, session, "Move to bin")
        async with page.expect_response(f"{METHODS}probe"):
            await undo(page)
        await expect(row(page, session)).to_be_visible()
        await in_module(page, "dsh/runtime.js", "module.dsh.layout.selectPanel(null)")
        await expect(page.get_by_text("About Behind")).to_be_visible()

        await choose(page, session, "Move to bin")
        await show_session(page, other)
        await undo(page)
        await expect(session_row(page, session)).to_have_attribute("aria-selected", "false")
        await expect(page.get_by_text("About Moved on to")).to_be_visible()


async def test_a_session_that_could_not_be_archived_stays_open(host: Host) -> None:
    (session,) = await new_sessions(host, "Still at it")
    await keep_busy(host, session)
    async with open_window(host) as page:
        await show_session(page, session)
        await open_console(page)
        await search(page, "Still at it")
        async with page.expect_response(f"{METHODS}probe"):
            await row_action(page, session, "Archive")
        await expect(dialog(page)).to_contain_text("still working")
        await button(dialog(page), "Cancel").click()
        await in_module(page, "dsh/runtime.js", "module.dsh.layout.selectPanel(null)")
        await expect(session_row(page, session)).to_have_attribute("aria-selected", "true")

        await open_console(page)
        await search(page, "Still at it")
        await row_action(page, session, "Archive")
        await button(dialog(page), "Stop and retry").click()
        await expect(toast(page, "Archived 1 session")).to_be_visible()
        await expect(row(page, session)).to_contain_text("Archived")


@pytest.mark.parametrize("meanwhile", ["nothing", "a drag", "a reload"])
async def test_a_row_keeps_its_place_in_a_manual_order(host: Host, meanwhile: str) -> None:
    d, c, b, a = await new_sessions(host, *(f"{each} {meanwhile}" for each in "DCBA"))
    async with open_window(host) as page:
        ours = page.locator('[data-row-key^="session:"]', has_text=meanwhile)

        async def drag(session: str, above: str) -> None:
            async def has_moved() -> bool:
                """A scripted drag does not always take."""
                moved, target = session_row(page, session), session_row(page, above)
                await moved.drag_to(target, target_position={"x": 60, "y": 6})
                keys = await ours.evaluate_all("rows => rows.map(row => row.dataset.rowKey)")
                return keys.index(f"session:{session}") < keys.index(f"session:{above}")

            await eventually(has_moved)

        async def expect_order(letters: str) -> None:
            await expect(ours).to_contain_text([f"{each} {meanwhile}" for each in letters])

        await drag(d, above=b)
        await expect_order("ADBC")
        await show_session(page, d)
        await expect(page.get_by_text(f"About D {meanwhile}")).to_be_visible()
        await choose(page, d, "Move to bin")
        await expect(ours).to_have_count(3)
        if meanwhile == "a drag":
            await drag(c, above=a)
            await expect_order("CAB")
        elif meanwhile == "a reload":
            await page.reload()
            await page.locator(OPEN_ROW).wait_for()
        await host.call("restore", sessionId=d)
        await expect_order("CADB" if meanwhile == "a drag" else "ADBC")

        if meanwhile != "a reload":
            await expect(page.get_by_text(f"About D {meanwhile}")).to_be_visible()
        is_noted = "id => localStorage['session-bridge.order']?.includes(id)"
        await page.wait_for_function(f"id => !({is_noted})(id)", arg=d)
        await host.call("moveToBin", sessionId=d)
        await page.wait_for_function(is_noted, arg=d)
        await host.call("purgeBin", sessionIds=[d])
        await page.wait_for_function(f"id => !({is_noted})(id)", arg=d)


async def test_the_end_of_file_reviews_is_told(host: Host) -> None:
    writer, talker = await new_sessions(host, "Writer", "Talker")
    host.model.script("#write", Call("write", {"file_path": "notes.txt", "content": "hello"}))
    await host.prompt(writer, "#write")
    async with open_window(host) as page:
        await choose(page, writer, "Move to bin")
        await expect(toast(page, "Moved “Writer”")).to_contain_text("reviews of changed files")
        await choose(page, talker, "Move to bin")
        await expect(toast(page, "Moved “Talker”")).not_to_contain_text("reviews")


async def test_a_move_whose_answer_is_lost_can_be_undone(host: Host) -> None:
    (session,) = await new_sessions(host, "Unheard of")
    async with open_window(host, allow=CUT_OFF) as page:
        await page.route(f"{METHODS}moveToBin", lose_the_answer)
        await choose(page, session, "Move to bin")
        await expect(dialog(page)).to_contain_text("1 session is in the bin")
        await expect(dialog(page)).to_contain_text("Unheard of")
        await button(dialog(page), "Undo").click()
        await expect(session_row(page, session)).to_be_visible()


async def test_a_batch_whose_answer_is_lost_can_be_undone(host: Host) -> None:
    ids = await new_sessions(host, "Cut off 1", "Cut off 2")
    async with open_window(host, allow=CUT_OFF) as page:
        await tick_all(page, "Cut off", 2)
        await page.route(f"{METHODS}startBatch", lose_the_answer, times=1)
        await button(bar(page), "Move to bin").click()
        await button(dialog(page), "Move to bin").click()
        await expect(dialog(page)).to_contain_text("not known whether this finished")
        await expect(rows(page)).to_have_count(0)
        await button(dialog(page), "Move to bin").click()
        await expect(dialog(page)).to_contain_text("2 sessions are in the bin")
        await button(dialog(page), "Undo").click()
        await expect(toast(page, "Restored 2 sessions")).to_be_visible()
    assert all(is_stored(host, each) for each in ids)


async def test_what_another_window_binned_is_not_called_gone(host: Host) -> None:
    (session,) = await new_sessions(host, "Overtaken")
    async with open_window(host) as page:
        await expect(await ask_to_delete(page, session)).to_contain_text(session)
        await host.call("moveToBin", sessionId=session)
        await expect(dialog(page)).to_contain_text("1 session is in the bin")
        await button(dialog(page), "Delete permanently…").click()
        await expect(dialog(page).locator(".sb-subject")).to_have_text("Overtaken")
        await button(dialog(page), "Delete permanently").click()
        await expect(toast(page, "Deleted from this computer")).to_be_visible()


async def test_a_double_click_on_undo_does_one_thing_and_the_tabs_stay_clear(host: Host) -> None:
    session, *_ = await new_sessions(host, *(f"Small {n}" for n in range(7)))
    async with open_window(host) as page:
        await open_console(page)
        await search(page, "Small 0")
        await row_action(page, session, "Move to bin")
        await search(page, "")
        await page.set_viewport_size({"width": 420, "height": 700})
        moved = toast(page, "Moved")
        above, below = await tab(page, "Usage").bounding_box(), await moved.bounding_box()
        assert above and below and above["y"] + above["height"] < below["y"]

        await button(moved, "Undo").dblclick(delay=60)
        await expect(toast(page, "Restored “Small 0”")).to_be_visible()
        await expect(page.locator(".sb-preview, .sb-dialog, .sb-bar")).to_have_count(0)


async def test_a_double_click_in_the_menu_reaches_nothing_beneath_it(host: Host) -> None:
    await new_sessions(host, *(f"Beneath {n}" for n in range(5)))
    *_, session = await new_sessions(host, *(f"Above {n}" for n in range(3)))
    async with open_window(host) as page:
        await show_session(page, session)
        menu = await open_session_menu(page, session)
        await page.evaluate("addEventListener('click', (e) => window.clicks = e.detail)")
        item = menu.get_by_role("menuitem", name="Move to bin")
        await item.dblclick(position={"x": 15, "y": 15}, delay=60)
        assert await page.evaluate("window.clicks") != 2
        await expect(toast(page, "Moved “Above 2”")).to_be_visible()
        await expect(page.locator(OPEN_ROW)).to_have_count(0)


async def test_failed_restores_speak_of_titles(host: Host) -> None:
    parent, late = await new_sessions(host, "The parent", "Too late")
    child = await add_subagent(host, parent, "The child")
    async with open_window(host, allow=REFUSED) as page:
        await choose(page, late, "Move to bin")
        await expect(toast(page, "Moved")).to_be_visible()
        await host.call("restore", sessionId=late)
        await button(toast(page, "Moved"), "Undo").click()
        await expect(toast(page, "“Too late” is no longer in the bin.")).to_be_visible()

        for each in (child, parent):
            await host.call("moveToBin", sessionId=each)
        await button(page, "Bin").click()
        await row(page, child).get_by_role("checkbox").check()
        await button(bar(page), "Restore").click()
        failure = dialog(page).get_by_role("listitem")
        await expect(failure).to_contain_text("The childThis session belongs to “The parent”.")


async def test_subagents_and_blank_sessions_are_named_as_in_dsh(host: Host) -> None:
    (parent,) = await new_sessions(host, "Gardener")
    task = {"description": "Count the pots", "prompt": "How many are there?"}
    host.model.script("#delegate", Call("subagent", task))
    await host.prompt(parent, "#delegate")
    blank = await host.create_session(await host.create_workspace("unused"))
    async with open_window(host) as page:
        await in_module(page, "removal/session.js", f"module.askToDelete('{parent}')")
        await expect(dialog(page).get_by_text("Count the pots", exact=True)).to_be_visible()
        await page.keyboard.press("Escape")
        (child,) = (await host.call("probe", sessionId=parent))["descendants"]
        assert child["firstPrompt"] == "How many are there?"

        await in_module(page, "removal/session.js", f"module.askToDelete('{blank}')")
        await expect(dialog(page).locator(".sb-subject")).to_have_text("New Session")
        times = await in_module(page, "text/format.js", "return [module.moment(0), module.ago(0)]")
        assert times == ["Date unknown"] * 2


async def test_the_focus_goes_to_the_next_row(host: Host) -> None:
    last, third, second, first = await new_sessions(host, *(f"Keys {n}" for n in range(4)))
    async with open_window(host) as page:
        await choose(page, first, "Move to bin")
        await expect(session_row(page, second)).to_be_focused()

        await open_console(page)
        await search(page, "Keys")
        await expect(rows(page)).to_have_count(3)
        await page.keyboard.press("Tab")  # after the mouse, a scripted focus shows no actions
        await row(page, second).locator(".sb-row-main").focus()
        await button(row(page, second), "Delete permanently…").press("Enter")
        await expect(button(dialog(page), "Delete permanently")).to_be_enabled()
        await page.keyboard.press("Tab")
        await page.keyboard.press("Enter")
        await expect(row(page, third).locator(".sb-row-main")).to_be_focused()
        await button(row(page, third), "Move to bin").press("Enter")
        await expect(row(page, last).locator(".sb-row-main")).to_be_focused()
        await button(row(page, last), "Move to bin").press("Enter")
        await expect(tab(page, "All")).to_be_focused()
        await button(toast(page, "Moved “Keys 0”"), "Undo").press("Enter")
        await expect(row(page, last)).to_be_visible()
        await expect(tab(page, "All")).to_be_focused()
