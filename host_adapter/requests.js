/** The requests that DSH is in the middle of: what they do is in no log yet. */
import { subscribe, unsubscribe } from 'node:diagnostics_channel'

const STARTED = 'http.server.request.start'

/** @param {Host} ctx @returns {() => [number, string][]} each one's number and path */
export function watchRequests(ctx) {
  /** @type {Map<number, string>} */
  const open = new Map()
  let count = 0

  /** @param {any} message */
  function started({ request, response }) {
    if (request.method !== 'POST') return
    const number = (count += 1)
    open.set(number, request.url.split('?', 1)[0])
    response.once('close', () => open.delete(number))
  }

  ctx.effect(() => {
    subscribe(STARTED, started)
    return () => unsubscribe(STARTED, started)
  })
  return () => [...open]
}
