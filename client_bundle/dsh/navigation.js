// Which session is on screen, and how to leave it.
import { dsh } from './runtime.js'

export const shownSession = () =>
  Object.values(dsh.sessions.list.getSnapshot().byId).find((session) => session?.retainedBy.mainView)

/** @param {string} id */
export const isShown = (id) => Boolean(dsh.sessions.retainInfo(id).getSnapshot().retainedBy.mainView)

/** Put an empty composer in the session's place, or stay on the page that covers it. */
export function leaveSession() {
  const panel = dsh.layout.panelInfo?.getSnapshot().activePanelId
  dsh.uiWorkspace.clearMain?.()
  if (panel && dsh.uiWorkspace.clearMain) dsh.layout.selectPanel(panel)
  else dsh.uiWorkspace.startSession()
}

/**
 * Focus a sidebar row. The menu button that opened a dialog cannot take the focus back, because
 * it is hidden once the pointer has left the row.
 * @param {string} id
 */
export function focusSidebarRow(id) {
  const row = document.querySelector(`[data-row-key="${CSS.escape(`session:${id}`)}"]`)
  if (!(row instanceof HTMLElement)) return
  if (!row.hasAttribute('tabindex')) row.tabIndex = -1
  row.focus({ preventScroll: true })
}
