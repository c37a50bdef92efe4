// Which tab and order the console shows. They are remembered in localStorage.
import { NAME, createStore, dsh, useStore } from '../dsh/runtime.js'

export const PANEL = NAME
export const TABS = /** @type {const} */ (['all', 'active', 'archived', 'bin', 'usage'])
export const SORTS = /** @type {const} */ (['activity', 'created', 'size'])

/** @typedef {{ tab: (typeof TABS)[number], sort: (typeof SORTS)[number] }} ConsoleView */

const stored = createStore(/** @type {Partial<ConsoleView> | null} */ ({}), { persist: { name: `${NAME}.console` } })

/** @param {Partial<ConsoleView>} change */
export const changeView = (change) => stored.set({ ...stored.getSnapshot(), ...change })

/** @returns {ConsoleView} */
export function useView() {
  const view = useStore(stored)
  return {
    tab: TABS.find((tab) => tab === view?.tab) ?? 'all',
    sort: SORTS.find((sort) => sort === view?.sort) ?? 'activity',
  }
}

/** @param {ConsoleView['tab']} [tab] */
export function openConsole(tab) {
  if (tab) changeView({ tab })
  dsh.layout.selectPanel(PANEL)
}
