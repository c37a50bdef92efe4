// Our rows in a session's "…" menu: through `contextMenus` where DSH has it, else through the slot.
import { focus, sidebarRow } from '../dsh/navigation.js'
import { Fragment, NAME, addSlot, createStore, dsh, h, ui, useStore } from '../dsh/runtime.js'
import { ignoreSecondClick } from '../parts/double-click.js'
import { askToDelete, moveToBin } from '../removal/session.js'
import { t } from '../text/translate.js'

/**
 * @typedef {object} MenuRow
 * @property {string} id
 * @property {import('../text/translate.js').Key} label
 * @property {import('react').FC} Icon
 * @property {boolean} danger
 * @property {(sessionId: string) => void} act
 */

/** @type {MenuRow[]} */
const ROWS = [
  { id: 'bin', label: 'action.bin', Icon: ui.IconTrashOutlineRegular, danger: false, act: moveToBin },
  { id: 'delete', label: 'menu.delete', Icon: ui.IconCloseCircleFillRegular, danger: true, act: askToDelete },
]

const hasContextMenus = createStore(false)

/**
 * @param {MenuRow} row
 * @param {string} sessionId
 */
function choose(row, sessionId) {
  ignoreSecondClick() // beneath the menu lie other sessions, and each workspace's "New session"
  focus(sidebarRow(sessionId)) // the menu's button is hidden once the pointer has left the row
  row.act(sessionId)
}

/** @param {{ sessionId: string, useMenuOpenState(): [boolean, (open: boolean) => void] }} props */
function SlotRows({ sessionId, useMenuOpenState }) {
  const [, setOpen] = useMenuOpenState()
  if (useStore(hasContextMenus)) return null
  return h(Fragment, null, ROWS.map((row, index) => h(ui.MenuItemButton, {
    key: row.id,
    icon: h(row.Icon),
    danger: row.danger,
    separatorBefore: index === 0,
    onSelect() {
      setOpen(false)
      choose(row, sessionId)
    },
  }, t(row.label))))
}

export function addSessionMenu() {
  addSlot('sidebar.workspaces.session.menu.item', { id: NAME, order: 700 }, SlotRows)
  for (const row of ROWS) addSlot('contextMenu.icon', { key: `${NAME}.${row.id}` }, () => h(row.Icon))
  dsh.inject(['contextMenus'], (ctx) => ctx.effect(() => {
    const unregister = ctx.contextMenus.register({
      id: `${NAME}.menu`,
      target: 'session',
      order: 700,
      resolve: (/** @type {{ sessionId: string }} */ { sessionId }) => ROWS.map((row) => ({
        id: row.id,
        label: t(row.label),
        danger: row.danger,
        afterContent: true,
        icon: { key: `${NAME}.${row.id}` },
        run: () => choose(row, sessionId),
      })),
    })
    hasContextMenus.set(true)
    return () => {
      hasContextMenus.set(false)
      unregister()
    }
  }))
}
