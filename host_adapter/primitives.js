/** What only DSH's process can do, offered to the service one small step at a time. */
import { VERSION, readJson } from './manifest.js'
import { PRIVATE, attempt, keepingQueues, roots, statAll } from './private.js'
import { watchRequests } from './requests.js'
import { makeStreams } from './streams.js'
import { workOf } from './work.js'

/**
 * @param {Host} ctx
 * @param {(offered: boolean) => void} offerTools
 * @returns {Record<string, Primitive>}
 */
export function makePrimitives(ctx, offerTools) {
  const { stepOf, gate, events } = makeStreams(ctx)
  const dsh = attempt(() => readJson(ctx.get('profileContext').installAnchor).version) ?? 'unknown'
  // Looked up at each call: DSH's services come and go with their plugins.
  const lookUp = (/** @type {string} */ name) => Promise.resolve(ctx).then(PRIVATE[name]).catch(() => undefined)
  const registry = ctx.workspaceRegistry
  /** @type {(ids: string[], call: (sessionId: string) => unknown) => Promise<unknown[]>} */
  const each = (ids, call) => Promise.all(ids.map(call))

  /** @type {Record<string, Primitive>} */
  const primitives = {
    gate,
    events,
    requests: watchRequests(ctx),
    async about() {
      const found = await Promise.all(Object.keys(PRIVATE).map(async (name) => [name, Boolean(await lookUp(name))]))
      return {
        versions: { adapter: VERSION, dsh, node: process.versions.node },
        capabilities: {
          sessionsRoot: Boolean(roots(ctx).sessions),
          storagesRoot: Boolean(roots(ctx).storages),
          schedule: Boolean(ctx.get('schedule')),
          ...Object.fromEntries(found),
        },
      }
    },
    residents: () =>
      ctx.sessions.list().map((/** @type {any} */ session) => {
        const { id, createdAt, cwd = null, parentSession = null, origin = null } = session.header
        const running = ctx.agents.get(id)?.status === 'running'
        return { id, createdAt, cwd, parentSession, origin, running, step: stepOf(session) }
      }),
    known: async ({ ids }) => (await statAll(ctx, ids)).filter(Boolean).map(({ header }) => header.id),
    work: ({ ids }) => each(ids, (id) => workOf(ctx, id)),
    async stop({ ids }) {
      await keepingQueues(ctx, ids, () => each(ids, (sessionId) => ctx.parallel('workspace/session-stop', { sessionId })))
    },
    async flush({ ids }) {
      await each(ids, (id) => ctx.sessions.get(id) && ctx.sessions.flush(ctx.sessions.get(id)))
    },
    detachSession: ({ workspaceId, id }) => registry.get(workspaceId)?.detachSession(id),
    attachSession: ({ workspaceId, id }) => registry.get(workspaceId)?.attachSession(id),
    members: ({ workspaceId }) => registry.get(workspaceId)?.sessionIds ?? [],
    insertSessionBefore: ({ workspaceId, id, beforeId }) =>
      registry.get(workspaceId)?.insertSessionBefore(id, beforeId ?? undefined),
    archiveSession: ({ id }) => registry.archiveSession(id),
    unarchiveSession: ({ id }) => registry.unarchiveSession(id),
    pinSession: ({ id }) => registry.pinSession(id),
    unpinSession: ({ id }) => registry.unpinSession(id),
    announceRemoved({ ids }) {
      for (const id of ids) ctx.emit('api-session/removed', id)
    },
    // DSH forwards a fixed list of events to its pages, so ours ride on a harmless one.
    signal: ({ name }) => void ctx.emit('api-session/activity', `session-bridge:${name}`, Date.now()),
    offerTools: ({ offered }) => offerTools(offered),
  }
  for (const name of Object.keys(PRIVATE)) {
    primitives[name] = async (request, signal) => {
      const primitive = await lookUp(name)
      if (!primitive) throw new Error(`this DSH lacks what ${name} needs`)
      return primitive(request, signal)
    }
  }
  return primitives
}
