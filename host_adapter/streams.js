/** The primitives that listen to DSH's events. Each lasts as long as its stream on the channel. */
import { EventEmitter, on } from 'node:events'

import { attempt } from './private.js'

const STEP_EVENT = /^(step|tool|approval)\//
const WORTH_TELLING = /^(turn\/|session\/title$|approval\/(asked|decided))/

/** @typedef {{ type: string, tool: string | null, toolsSince: number | null }} Step */

/** @param {Host} ctx */
export function makeStreams(ctx) {
  const bus = new EventEmitter().setMaxListeners(0)
  /** @type {WeakMap<object, Step>} */
  const steps = new WeakMap()
  /** @type {Set<Set<string>>} */
  const gates = new Set()

  ctx.on('session/event', (/** @type {any} */ session, /** @type {any} */ { type, time, data }) => {
    if (STEP_EVENT.test(type) || type === 'turn/start') {
      const earlier = /^(step|turn)\//.test(type) ? null : steps.get(session)?.toolsSince
      const isCall = type === 'tool/call'
      steps.set(session, { type, tool: isCall ? data.name : null, toolsSince: earlier ?? (isCall ? time : null) })
    }
    if (WORTH_TELLING.test(type)) bus.emit('changed', session.id)
  })
  for (const name of ['session/created', 'session/disposed'])
    ctx.on(name, (/** @type {any} */ session) => void bus.emit('changed', session.id))

  // DSH's own gate for archived sessions gives the same answer.
  ctx.on('agent/pre-step', (/** @type {any} */ { agent, messages }, /** @type {() => unknown} */ next) => {
    if (![...gates].some((ids) => ids.has(agent.id))) return next()
    // The step has taken its prompts out of the queue already.
    for (const message of [...(messages ?? [])].reverse())
      if (message.source?.kind === 'user') attempt(() => agent.inbox.prepend('next-turn', message))
    bus.emit('gated', agent.id)
    return Promise.resolve({ kind: 'reject' })
  })

  /** Yields once to say that it is listening, and then each id. @param {string} name @param {AbortSignal} signal */
  async function* listen(name, signal) {
    const heard = on(bus, name, { signal })
    yield ''
    for await (const [id] of heard) yield id
  }

  return {
    stepOf: (/** @type {object} */ session) => steps.get(session) ?? null,
    /** @type {Primitive} */
    events: (_, signal) => listen('changed', signal),
    /** @type {Primitive} */
    gate({ ids }, signal) {
      signal.throwIfAborted()
      const gate = new Set(ids)
      gates.add(gate)
      signal.addEventListener('abort', () => gates.delete(gate))
      return listen('gated', signal)
    },
  }
}
