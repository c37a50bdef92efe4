/** How the service gets onto DSH's channel. Each way gives a full login. */
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto'

import { attempt } from './private.js'

const COOKIE = 'dsh-session-bridge'

/** @typedef {{ loginUrl?: string, loginCookie?: string }} Login with a cookie, the address needs no visit */

/**
 * @param {Host} ctx
 * @returns {() => Login} for one start of the service; empty if this DSH has no way that we know
 */
export function makeLogin(ctx) {
  const newCookie = provideAuthentication(ctx)
  return () => {
    const origin = ownOrigin(ctx.webServer)
    const loginUrl = attempt(() => ctx.connection.authenticatedUrl(origin))
    if (loginUrl) return { loginUrl }
    const loginCookie = newCookie()
    return loginCookie ? { loginUrl: origin, loginCookie } : { loginUrl: tokenAddress(ctx, origin) }
  }
}

/** @param {Host} ctx @returns {() => string | undefined} a new cookie, which ends the last one */
function provideAuthentication(ctx) {
  /** Digests have one length, which `timingSafeEqual` needs. @param {string} text */
  const digest = (text) => createHash('sha256').update(text).digest()
  let expected = randomBytes(32)
  let isRegistered = false

  // Not in the plugin's own `inject`, since DSH 0.2.1 has no such service.
  ctx.inject(['connection.authentication'], (/** @type {Host} */ scope) => {
    const peer = scope.connection.createPeer({ principal: { kind: 'owner' }, interactions: 'none' })
    scope.connection.authentication.register({
      authenticate(/** @type {{ headers: any }} */ { headers }) {
        const cookie = headers instanceof Headers ? headers.get('cookie') : headers.cookie
        return typeof cookie === 'string' && timingSafeEqual(digest(cookie), expected) ? peer : undefined
      },
    })
    isRegistered = true
    scope.effect(() => () => void (isRegistered = false))
  })

  return () => {
    if (!isRegistered) return undefined
    const cookie = `${COOKIE}=${randomBytes(32).toString('base64url')}`
    expected = Buffer.from(digest(cookie))
    return cookie
  }
}

/** Other plugins add entries too, some with a token for another machine. @param {Host} ctx @param {string} origin */
function tokenAddress(ctx, origin) {
  /** @type {{ url: string }[]} */
  const entries = []
  attempt(() => ctx.emit(ctx.webServer, 'webserver/entry-url', origin, entries))
  const addresses = entries.map((entry) => attempt(() => new URL(entry.url)))
  return addresses.find((url) => url?.origin === new URL(origin).origin && url.searchParams.has('token'))?.href
}

/** @param {{ host?: string, port: number, protocol?: string }} server */
function ownOrigin({ host = '127.0.0.1', port, protocol = 'http:' }) {
  const address = { '0.0.0.0': '127.0.0.1', '::': '::1' }[host] ?? host
  return `${protocol}//${address.includes(':') ? `[${address}]` : address}:${port}`
}
