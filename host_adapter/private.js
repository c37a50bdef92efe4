/**
 * Every private member of DSH that we touch. Each function gives its primitive, or nothing if
 * this DSH lacks a part of it; the service then takes a slower way or refuses.
 */
import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'

const EFFECT = Symbol.for('cordis.effect')
const LONGEST_PAUSE_MS = 2_000 // so that a frozen service cannot hold DSH up

/** From `remember` to the announcement that follows it: each look-up searches every project. */
const justRead = new Map()

/** @param {unknown[]} members */
const functions = (...members) => members.every((member) => typeof member === 'function')

/** @template T @param {() => T} look @returns {T | undefined} */
export function attempt(look) {
  try {
    return look()
  } catch {
    return undefined
  }
}

/** @param {Host} ctx @param {string} domain @param {string} name */
const table = (ctx, domain, name) => attempt(() => ctx.get('storageDomain').get(domain).table(name))

/** @param {Host} ctx @returns {{ sessions?: string, storages?: string }} */
export function roots(ctx) {
  const located = () => ctx.sessionPersistence.locate({ id: 'any' }).path
  return {
    sessions: ctx.sessionPersistence.root ?? attempt(() => dirname(dirname(dirname(located())))),
    storages: attempt(() => ctx.get('storage').backend.get('json').root),
  }
}

/** @param {Host} ctx @param {string} sessionId @param {string} id @returns {Promise<string>} */
export async function terminalActivity(ctx, sessionId, id) {
  try {
    return (await ctx.get('terminalController').owners.get(sessionId).terminals.get(id).handle.inspectActivity()).state
  } catch {
    return 'unknown'
  }
}

/**
 * DSH empties a session's queue when it stops or releases it. Left alone, the queue stays in the
 * log, and waits there as it does after the Stop button.
 * @param {Host} ctx @param {string[]} ids @param {() => unknown} action
 */
export async function keepingQueues(ctx, ids, action) {
  const inboxes = ids.map((id) => ctx.agents.get(id)?.inbox).filter((inbox) => inbox && !Object.hasOwn(inbox, 'clear'))
  for (const inbox of inboxes) attempt(() => (inbox.clear = () => {}))
  try {
    await action()
  } finally {
    for (const inbox of inboxes) delete inbox.clear
  }
}

/**
 * @param {Host} ctx
 * @param {(agent: any, id: string) => Promise<unknown> | undefined} dispose
 */
function releasing(ctx, dispose) {
  /** @param {{ ids: string[], evenIfRunning: boolean }} request @returns {Promise<string[]>} */
  return async ({ ids, evenIfRunning }) => {
    for (const id of ids) {
      const agent = ctx.agents.get(id)
      // Checked here, with nothing awaited in between, so that no prompt can slip past.
      if (evenIfRunning || agent?.status !== 'running') await keepingQueues(ctx, [id], () => dispose(agent, id))
    }
    return ids.filter((id) => ctx.agents.get(id) || ctx.sessions.get(id))
  }
}

/** @param {string[]} ids @param {ListEdit} edit */
function edited(ids, { remove, insert }) {
  const leaving = new Set([...remove, ...insert.map(([, id]) => id)])
  const result = ids.filter((id) => !leaving.has(id))
  for (const [index, id] of insert) result.splice(index, 0, id)
  return result
}

/**
 * As `table.update` for each, which would write the whole file each time.
 * @param {any} table @param {string[]} keys @param {(record: any, key: string) => unknown} change
 */
async function updateAll(table, keys, change) {
  const { host, records, tableName } = table
  if (keys.length < 2 || !functions(host?.enqueue, host?.unit?.records, host?.unit?.publish, table.emitPut)) {
    for (const key of keys) await table.update(key, (/** @type {any} */ record) => change(record, key))
    return
  }
  await host.enqueue(async () => {
    const stored = host.unit.records(tableName)
    const rows = keys.filter((key) => records.has(key)).map((key) => [key, change(records.get(key), key), stored.get(key)])
    for (const [key, next] of rows) stored.set(key, next)
    try {
      await host.unit.publish()
    } catch (error) {
      for (const [key, , previous] of rows) stored.set(key, previous)
      throw error
    }
    for (const [key, next] of rows) {
      records.set(key, next)
      table.emitPut(key, next)
    }
  })
}

/**
 * @param {Host} ctx @param {(stored: any, request: any) => Promise<unknown>} change
 * @returns {Primitive | false}
 */
function changingReminders(ctx, change) {
  const schedule = ctx.get('schedule')
  const stored = table(ctx, 'schedule', 'tasks')
  return (
    functions(stored?.put, stored?.delete, schedule?.serialize, schedule?.emitChanged, schedule?.runtime?.requestDrive) &&
    ((request) =>
      schedule.serialize(() => change(stored, request)).finally(() => {
        schedule.emitChanged()
        schedule.runtime.requestDrive()
      }))
  )
}

/** @typedef {Primitive | false | undefined} IfPresent */
/** @typedef {{ remove: string[], insert: [number, string][] }} ListEdit */

/** @type {Record<string, (ctx: Host) => IfPresent | Promise<IfPresent>>} */
export const PRIVATE = {
  /** DSH's own teardown of an agent. */
  release: (ctx) =>
    ctx.fiber?._disposables &&
    releasing(ctx, (_, id) => {
      for (const runtime of ctx.registry.values())
        for (const fiber of runtime.fibers)
          for (const dispose of fiber._disposables ?? [])
            if (dispose[EFFECT]?.label === `agentLoop.lifecycle(${id})`) return dispose()
    }),

  /** The same by hand. */
  detach: (ctx) =>
    functions(ctx.agents.detachEntered, ctx.agents.store?.get, ctx.sessions.store?.get) &&
    releasing(ctx, async (agent, id) => {
      if (agent) {
        agent.cancel({ kind: 'disposed' })
        await agent.whenIdle()
        await ctx.sessions.flush(agent.session)
        await agent.ctx.fiber.dispose()
        ctx.agents.detachEntered(ctx.agents.store.get(id))
      }
      ctx.sessions.store.get(id)?.detach()
    }),

  /** One write for the workspaces and one for the marks, where DSH's calls make one for each id. */
  editRegistry(ctx) {
    const registry = ctx.workspaceRegistry
    const { enqueueOperation, setState, requireState } = registry
    return (
      functions(enqueueOperation, setState, requireState, registry.table?.update, registry.table?.get) &&
      registry.list().every((/** @type {any} */ workspace) => workspace.record) &&
      (async ({ edit: { workspaces, archived, pinned } }) => {
        const ids = Object.keys(workspaces).filter((id) => registry.get(id))
        try {
          // Not `mutate`, which would also drop the slots of sessions that DSH cannot list.
          await updateAll(registry.table, ids, (record, id) => ({
            ...record,
            sessionIds: edited(record.sessionIds, workspaces[id]),
            updatedAt: new Date().toISOString(),
          }))
        } finally {
          for (const each of registry.list()) each.record = registry.table.get(each.id) ?? each.record
        }
        if ([archived, pinned].some(({ remove, insert }) => remove.length + insert.length > 0)) {
          await registry.enqueueOperation(() => {
            const state = registry.requireState()
            return registry.setState({
              ...state,
              archivedSessionIds: edited(state.archivedSessionIds, archived),
              pinnedSessionIds: edited(state.pinnedSessionIds, pinned),
            })
          })
        }
      })
    )
  },

  editRecords(ctx) {
    if (!ctx.get('sessionProjectionCache')) return () => {}
    const records = table(ctx, 'session_projcache', 'sessions')
    return (
      functions(records?.delete, records?.put) &&
      (async ({ drop, put }) => {
        for (const id of drop) await records.delete(id)
        for (const [id, record] of put) await records.put(id, record)
      })
    )
  },

  /** DSH 0.2.2 has `edit` in place of `delete`. */
  dropReminders(ctx) {
    const schedule = ctx.get('schedule')
    return (
      [schedule?.delete, schedule?.edit].some((member) => functions(member)) &&
      (async ({ reminders }) => {
        for (const { id, sessionId } of reminders)
          await (schedule.delete ? schedule.delete({ id, sessionId }) : schedule.edit({ id, action: 'delete' }, sessionId))
      })
    )
  },

  /** `edit` writes the reminder's title into the logs of the other sessions that it involves. */
  dropRemindersUntold: (ctx) =>
    changingReminders(ctx, async (stored, { reminders }) => {
      for (const { id, sessionId } of reminders) {
        const row = stored.get(id) // it may have been given to another session since it was read
        if ((row?.target ?? row)?.sessionId === sessionId) await stored.delete(id)
      }
    }),

  /** Under their old ids, which their session's log names. Gives those that this DSH refuses. */
  async putReminders(ctx) {
    const schema = ctx.get('schedule') && (await import('@deepseek-ai/dsh-schedule')).scheduleDomain.tables.tasks.valueSchema
    return (
      functions(schema?.parse) &&
      changingReminders(ctx, async (stored, { tasks }) => {
        const refused = []
        for (const [id, task] of tasks) {
          // The table takes anything, and one row of another version then breaks every session's stop.
          const parsed = attempt(() => schema.parse(task))
          if (parsed) await stored.put(id, parsed)
          else refused.push(id)
        }
        return refused
      })
    )
  },

  /** Each session's receipts: a blob's id and its name, each null for a shape that we do not know. */
  unsentUploads(ctx) {
    const uploads = ctx.get('fileUploads')
    const blobOf = (/** @type {any} */ receipt) => {
      const blob = receipt?.file ?? receipt?.attachment?.attachment
      return [blob?.attachmentId ?? null, blob?.name ?? null]
    }
    return (
      functions(uploads?.stagedFiles?.get) &&
      (() =>
        ctx.sessions.list().map((/** @type {any} */ session) => {
          const receipts = [...(uploads.stagedFiles.get(session)?.values() ?? [])]
          return [session.id, receipts.map(blobOf)]
        }))
    )
  },

  /** Takes a turn in the queue of a store's writes, and keeps it while the stream is open. */
  pauseWrites: (ctx) =>
    functions(ctx.get('storageDomain').get('workspace').enqueue) &&
    async function* ({ store }, signal) {
      const ended = sleep(LONGEST_PAUSE_MS, null, { signal }).catch(() => {})
      const domain = ctx.get('storageDomain').get(store)
      if (domain) await new Promise((paused) => domain.enqueue(() => (paused(null), ended)).catch(paused))
      yield null
      await ended
    },

  /** With `logsOnly` the headers stay: DSH drops a workspace's member whose header it does not know. */
  forget(ctx) {
    const { headers, sessionPaths, missingSessionPaths, invalidSessionPaths } = ctx.workspaceRegistry
    const memories = [headers, sessionPaths, missingSessionPaths, invalidSessionPaths]
    return (
      functions(headers?.delete) &&
      (({ ids, logsOnly }) => {
        for (const memory of [...(logsOnly ? [] : memories), ctx.sessionPersistence.coldLogMemo])
          for (const id of ids) memory?.delete(id)
      })
    )
  },

  remember: (ctx) =>
    functions(ctx.workspaceRegistry.indexHeader) &&
    (async ({ ids, listAll }) => {
      const wanted = new Set(ids)
      const all = await (listAll ? ctx.sessionPersistence.list() : statAll(ctx, ids))
      const found = all.filter((/** @type {any} */ stored) => wanted.has(stored?.header.id))
      for (const { header } of found) await ctx.workspaceRegistry.indexHeader(header)
      justRead.clear()
      if (!listAll) for (const stored of found) justRead.set(stored.header.id, stored)
    }),

  /** The rows that `session/list` would give, without its reading every header. */
  announceAdded(ctx) {
    const list = ctx.get('sessionController')?.listState
    return (
      functions(list?.summarizeCold, list?.summaryFor) &&
      (async ({ ids }) => {
        const read = ids.map((/** @type {string} */ id) => justRead.get(id) ?? ctx.sessionPersistence.stat(id))
        justRead.clear()
        for (const stored of (await Promise.all(read)).filter(Boolean)) {
          const live = ctx.sessions.get(stored.header.id)
          ctx.emit('api-session/added', live ? list.summaryFor(live) : list.summarizeCold(stored))
        }
      })
    )
  },
}

/** @param {Host} ctx @param {string[]} ids @returns {Promise<any[]>} */
export const statAll = (ctx, ids) => Promise.all(ids.map((id) => ctx.sessionPersistence.stat(id)))
