// Requests to the service, each with a deadline.
/** @typedef {keyof Api.Methods} Method */
/** @template {Method} M @typedef {Api.Methods[M]['body']} Body */
/** @template {Method} M @typedef {Api.Methods[M]['answer']} Answer */

const USUAL_SECONDS = 30
/** These wait for the whole index, or work through many files. @type {Partial<Record<Method, number>>} */
const SECONDS = { cleanupJunk: 300, export: 300, purgeBin: 300, selectAll: 300, planBatch: 120, planPurge: 120 }

/** A refusal by the service, or the lack of an answer. */
export class Problem extends Error {
  /** @param {Api.Notice} notice */
  constructor({ code, message, details }) {
    super(message)
    this.code = code
    this.details = details ?? {}
  }
}

/** @param {unknown} error */
export const asProblem = (error) => error instanceof Problem
  ? error
  : new Problem({ code: 'page/unreachable', message: String(error), details: {} })

/**
 * POST `body` as JSON, or GET without one. The path is relative, so it survives a proxy's prefix.
 * @param {string} path
 * @param {object} [body]
 */
export async function request(path, body, seconds = USUAL_SECONDS) {
  const deadline = new AbortController()
  const timer = setTimeout(() => deadline.abort(), seconds * 1000)
  const post = body && {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  }
  try {
    return await (await fetch(path, { ...post, signal: deadline.signal })).json()
  } catch (error) {
    if (!deadline.signal.aborted) throw asProblem(error)
    throw new Problem({ code: 'page/timeout', message: String(error), details: { seconds } })
  } finally {
    clearTimeout(timer)
  }
}

/**
 * @template {Method} M
 * @param {M} method
 * @param {Body<M>} body
 * @returns {Promise<Answer<M>>}
 */
export async function call(method, body) {
  const answer = await request(`api/session-maintenance/${method}`, body, SECONDS[method])
  if (answer.ok) return answer.value
  throw answer.error?.code ? new Problem(answer.error) : asProblem(answer.error)
}
