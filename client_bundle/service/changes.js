// "Something changed: fetch what is on screen again", without a request for each event of a burst.
const GAP_MS = 200

/** @type {Set<() => void>} */
const listeners = new Set()

export function announceChange() {
  for (const listener of listeners) listener()
}

/** @param {() => void} listener */
export function onChange(listener) {
  listeners.add(listener)
  return () => void listeners.delete(listener)
}

/** @param {number} ms */
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms))

/**
 * A trigger that runs `task` at once, and once more for all the calls that came while it ran.
 * @param {() => Promise<unknown>} task
 */
export function coalesce(task) {
  let running = false
  let wanted = false
  async function drain() {
    running = true
    while (wanted) {
      wanted = false
      await task().catch(console.warn)
      await pause(GAP_MS)
    }
    running = false
  }
  return () => {
    wanted = true
    if (!running) drain()
  }
}
