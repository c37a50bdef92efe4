// State that is still there when the console is opened again. It is in memory only, since a query can be a secret.
import { useEffect, useState } from '../dsh/runtime.js'

const kept = new Map()

/**
 * @template T
 * @param {string} name
 * @param {T} initial
 */
export function useRemembered(name, initial) {
  const state = useState(/** @type {T} */ (kept.has(name) ? kept.get(name) : initial))
  const [value] = state
  useEffect(() => void kept.set(name, value), [name, value])
  return state
}
