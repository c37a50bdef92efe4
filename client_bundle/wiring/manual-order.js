// The sidebar's manual order lives in the browser, and DSH drops a missing session from it at the
// next drag, pin or new session. So the order is kept here for as long as a session is away.
import { NAME, createStore, dsh } from '../dsh/runtime.js'

const DSH_VIEW = 'dsh.workspace.view.v5'

/** Session ids, for each workspace and for the flat list. @typedef {Record<string, string[]>} Orders */

const kept = createStore(/** @type {{ orders?: Orders, away?: string[] } | null} */ ({}), { persist: { name: `${NAME}.order` } })

/** @returns {Orders} */
function savedOrders() {
  const view = JSON.parse(localStorage.getItem(DSH_VIEW) ?? '{}')
  return view.orderBy === 'manual' ? view.sessionOrderByAccount : {}
}

/** `view` is private to DSH. @param {Orders} orders */
const saveOrders = (orders) => /** @type {any} */ (dsh.uiWorkspace).view?.syncSessionOrders?.(orders)

export const awayFromOrder = () => kept.getSnapshot()?.away ?? []

/**
 * Put each of `away` behind the session that it used to follow.
 * @param {string[]} order
 * @param {string[]} old
 * @param {Set<string>} away
 */
function putBack(order, old, away) {
  /** @type {string[]} */
  const first = []
  const runs = new Map(order.filter((id) => !away.has(id)).map((id) => [id, [id]]))
  let run = first
  for (const id of old) {
    if (away.has(id)) run.push(id)
    else run = runs.get(id) ?? run
  }
  return [first, ...runs.values()].flat()
}

/** @type {(orders: Orders, change: (order: string[], key: string) => string[]) => Orders} */
const mapOrders = (orders, change) =>
  Object.fromEntries(Object.entries(orders).map(([key, order]) => [key, change(order, key)]))

/** @type {(orders: Orders, ids: Set<string>) => Orders} */
const without = (orders, ids) => mapOrders(orders, (order) => order.filter((id) => !ids.has(id)))

/** Note the places of sessions that have left DSH's list, and give those that are back theirs. */
export async function keepManualOrder() {
  const listed = new Set(dsh.sessions.list.getSnapshot().ids)
  if (listed.size === 0) return // the list may be yet to load
  const old = kept.getSnapshot()?.orders ?? {}
  const wereAway = new Set(awayFromOrder())
  const orders = mapOrders(savedOrders(), (order, key) => putBack(order, old[key] ?? [], wereAway))
  const away = new Set(Object.values(orders).flat().filter((id) => !listed.has(id)))
  if (away.size + wereAway.size > 0) kept.set(away.size > 0 ? { orders, away: [...away] } : {})
  if ([...wereAway].some((id) => listed.has(id))) saveOrders(without(orders, away))
}

/** @param {Set<string>} erased */
export function dropFromOrder(erased) {
  if (!awayFromOrder().some((id) => erased.has(id))) return
  saveOrders(without(savedOrders(), erased))
  const away = awayFromOrder().filter((id) => !erased.has(id))
  kept.set(away.length > 0 ? { orders: without(kept.getSnapshot()?.orders ?? {}, erased), away } : {})
}
