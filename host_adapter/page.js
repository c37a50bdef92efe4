/** Serves the browser bundle and the service's status. Both work with no Python. */
import { createHash } from 'node:crypto'
import { readFileSync, readdirSync } from 'node:fs'
import { extname, join, sep } from 'node:path'

import { PACKAGE_FOLDER } from './manifest.js'

const BASE = 'api/session-bridge'
/** @type {Record<string, string>} */
const TYPES = { '.js': 'text/javascript; charset=utf-8', '.css': 'text/css; charset=utf-8' }

/** @param {Host} ctx @param {import('./supervisor.js').Supervisor} service */
export function servePage(ctx, service) {
  /** @type {(method: string, path: string, respond: () => Response) => void} */
  const route = (method, path, respond) =>
    ctx.connection.fetch.register({
      path: `/${BASE}/${path}`,
      methods: [method],
      requestBody: 'buffered',
      fetch: async () => respond(),
    })
  const json = (/** @type {object} */ value) => Response.json(value, { headers: { 'cache-control': 'no-store' } })

  const folder = join(PACKAGE_FOLDER, 'client_bundle')
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => extname(name) in TYPES)
  const modules = names.sort().map((name) => [name.replaceAll(sep, '/'), readFileSync(join(folder, name), 'utf8')])
  // A page never imports one address twice, so new code needs a new address.
  const hash = createHash('sha256').update(JSON.stringify(modules)).digest('hex').slice(0, 12)
  for (const [name, text] of modules) {
    const headers = { 'content-type': TYPES[extname(name)], 'cache-control': 'private, max-age=31536000, immutable' }
    route('GET', `ui/${hash}/${name}`, () => new Response(text, { headers }))
  }
  route('GET', 'ui', () => json({ main: `${BASE}/ui/${hash}/main.js` }))
  route('GET', 'status', () => json(service.status))
  route('POST', 'retry', () => {
    service.retry()
    return json(service.status)
  })
}
