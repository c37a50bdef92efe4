// Which session is on screen, and how to leave it and come back to it.
import { dsh } from './runtime.js'

export const shownSession = () =>
  Object.values(dsh.sessions.list.getSnapshot().byId).find((session) => session?.retainedBy.mainView)

/** @param {string} id */
export const isShown = (id) => Boolean(dsh.sessions.retainInfo(id).getSnapshot().retainedBy.mainView)

/** DSH closes a page such as the console whenever the session behind it changes. @param {() => void} change */
function behindThePanel(change) {
  const panel = dsh.layout.panelInfo?.getSnapshot().activePanelId
  change()
  if (panel) dsh.layout.selectPanel(panel)
}

/**
 * Show no session, as DSH does after archiving one: its composer then asks for a workspace.
 * A new session would outlast an Undo, and DSH would start it in whichever project was used last.
 */
export const leaveSession = () => behindThePanel(() => dsh.uiWorkspace.clearMain?.())

/**
 * A function that shows this session again. Ask while it is on screen: DSH opens a subagent by
 * an address, which it may forget afterwards.
 * @param {string} id
 */
export function wayBackTo(id) {
  const target = /** @type {any} */ (dsh.sessions).subagentAddress?.(id) ?? id
  return () => behindThePanel(() => dsh.uiWorkspace.openSession(target))
}

/** @param {string} id */
export const sidebarRow = (id) => document.querySelector(`[data-row-key="${CSS.escape(`session:${id}`)}"]`)

/** Focus an element, even one that Tab does not reach, such as a sidebar row. @param {Element | null | undefined} element */
export function focus(element) {
  if (!(element instanceof HTMLElement)) return
  if (element.tabIndex < 0) element.tabIndex = -1
  element.focus({ preventScroll: true })
}
