/** Passes requests that DSH has admitted on to the service. */
import { Agent, request as httpRequest } from 'node:http'
import { join } from 'node:path'
import { Readable } from 'node:stream'

import { PACKAGE_FOLDER, readJson } from './manifest.js'

const PREFIX = '/api/session-maintenance/'
const ANSWER_HEADERS = { 'content-type': 'application/json', 'cache-control': 'no-store' }
const ANSWER_MS = 15 * 60_000
// An agent of our own, because DSH can point the global one, and `fetch`, at a proxy.
const agent = new Agent({ keepAlive: true, timeout: 30_000 })

/** @typedef {import('./supervisor.js').Supervisor} Supervisor */

/** @param {Host} ctx @param {Supervisor} service */
export function forwardRequests(ctx, service) {
  // DSH's routes are exact. A test keeps this list equal to the service's table.
  for (const name of readJson(join(PACKAGE_FOLDER, 'host_adapter', 'methods.json'))) {
    ctx.connection.fetch.register({
      path: PREFIX + name,
      methods: ['GET', 'POST'],
      requestBody: 'buffered',
      async fetch(/** @type {Request} */ request) {
        const body = Buffer.from(await request.arrayBuffer())
        const type = request.headers.get('content-type') ?? 'application/octet-stream'
        return send(service, name, 'page', body, { method: request.method, type })
      },
    })
  }
}

/**
 * Never throws: a service that does not answer is an answer too.
 * @param {Supervisor} service @param {string} name @param {'page' | 'agent'} actor @param {Buffer} body
 * @returns {Promise<Response>}
 */
export async function send(service, name, actor, body, { method = 'POST', type = 'application/json' } = {}) {
  const url = await service.url()
  const headers = { 'content-type': type, cookie: `session_bridge=${service.key}`, 'x-session-bridge-actor': actor }
  try {
    if (!url) throw new Error(service.status.detail ?? `it is ${service.status.phase}`)
    /** @type {import('node:http').IncomingMessage} */
    const answer = await new Promise((resolve, reject) => {
      const request = httpRequest(url + PREFIX + name, { method, headers, agent }, resolve)
      request.setTimeout(ANSWER_MS, () => request.destroy(new Error('it took too long')))
      request.on('error', reject).end(body)
    })
    // Left in pieces: joining and copying megabytes would hold DSH up.
    const pieces = /** @type {ReadableStream} */ (Readable.toWeb(Readable.from(await answer.toArray())))
    return new Response(pieces, { status: answer.statusCode, headers: ANSWER_HEADERS })
  } catch (cause) {
    const reason = /** @type {Error} */ (cause).message
    const details = url ? { reason } : service.status
    const error = { code: 'service/unavailable', message: `The service did not answer: ${reason}`, details }
    return Response.json({ ok: false, error }, { status: 503, headers: ANSWER_HEADERS })
  }
}
