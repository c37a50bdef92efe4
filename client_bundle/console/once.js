// Asking again for what is already under way does nothing.
import { pause } from '../service/changes.js'

/** The list, and the button that was pressed, outlast the work by about this long. */
const REDRAW_MS = 500

/** @type {Set<string>} */
const underWay = new Set()

/**
 * @param {string} key
 * @param {() => Promise<unknown>} work
 */
export async function once(key, work) {
  if (underWay.has(key)) return
  underWay.add(key)
  try {
    await work()
    await pause(REDRAW_MS)
  } finally {
    underWay.delete(key)
  }
}

/**
 * The first half of a double click moves things, so the second would land on what nobody chose.
 * Ticks, the steps through hits and folding lines stay where they are, and may be clicked at any speed.
 * @param {import('react').MouseEvent} event
 */
export function dropRepeatedClick(event) {
  const staysPut = /** @type {Element} */ (event.target).closest('.sb-row-tick, .sb-hits, .sb-step-line')
  if (event.detail > 1 && !staysPut) event.stopPropagation()
}
