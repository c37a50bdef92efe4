/** 0.2.2's reminders: a version 2 store, rows with a `target`, and `edit` in place of `delete`. */
import { randomUUID } from 'node:crypto'

import { hideFromAdapter, original, wrap } from './members.js'
import { rowSchema } from './reminder-rows.js'

export async function dressReminders(ctx) {
  const { ScheduleService, scheduleDomain, createAfterScheduleRecord, decodeScheduleRecord } =
    await ctx.loader.import('@deepseek-ai/dsh-schedule')
  const { createUserMessage } = await ctx.loader.import('@deepseek-ai/dsh-llm')

  // As in 0.2.2, this export is the only way to the parser: an open domain does not keep it.
  const schema = rowSchema(decodeScheduleRecord)
  Object.assign(scheduleDomain, { version: 2, compatibleVersions: [1], tables: { tasks: { valueSchema: schema } } })
  wrap(ctx.storage.backend.get('json').kv, 'open', openEitherVersion)

  const table = () => ctx.storageDomain.get('schedule').table('tasks')
  const rows = () => [...table().entries()].map(([, row]) => row)
  // This throws for every session once the table holds an active row that was not parsed.
  const activeIn = (sessionId) =>
    rows().filter(({ status, target }) => status === 'active' && target.kind !== 'new' && target.sessionId === sessionId)

  let notices = Promise.resolve()
  /** The other open sessions that a reminder involves get its title in their logs, a little later. */
  async function tellOthers({ record, involvedSessionIds }, actor) {
    for (const id of involvedSessionIds) {
      const agent = id !== actor && ctx.agents.get(id)
      if (!agent) continue
      const content = [{ type: 'text', text: `The reminder ${JSON.stringify(record.title)} was deleted.` }]
      agent.inject(createUserMessage({ content, source: { kind: 'schedule' } }))
      if (agent.status === 'idle') await ctx.sessions.flush(agent.session)
    }
  }

  async function remove(service, doomed, actor) {
    for (const { record } of doomed) await table().delete(record.id)
    service.emitChanged()
    service.runtime.requestDrive()
    for (const row of doomed) notices = notices.then(() => tellOthers(row, actor)).catch(() => {})
  }

  hideFromAdapter(ScheduleService.prototype, 'delete')
  Object.assign(ScheduleService.prototype, {
    /** Only deleting is imitated. Unlike the old `delete`, it does not ask whose the row is. */
    edit({ id, action, expectedUpdatedAt }, actor) {
      return this.serialize(async () => {
        if (action !== 'delete') throw new Error(`the action ${action} is not imitated`)
        const row = table().get(id)
        if (!row) return { id, code: 'schedule_not_found' }
        const isStale = expectedUpdatedAt !== undefined && expectedUpdatedAt !== (row.updatedAt ?? null)
        if (isStale) return { id, code: 'schedule_conflict' }
        await remove(this, [row], actor)
        return { id, deleted: true }
      })
    },
    stopSessionTasks(sessionId) {
      return this.serialize(() => remove(this, activeIn(sessionId), sessionId))
    },

    // These keep their old signatures, for 0.2.1's activity check, tools and page.
    list: async ({ sessionId }) => activeIn(sessionId).map((row) => row.record),
    catalog: async () =>
      rows()
        .filter(({ target, status }) => target.kind === 'session' && status === 'active')
        .map(({ record, target, status }) => ({ ...record, sessionId: target.sessionId, status })),
    create(sessionId, { title, prompt, after_seconds: seconds }) {
      return this.serialize(async () => {
        const now = new Date()
        const record = createAfterScheduleRecord(`schedule-${randomUUID()}`, prompt, seconds, now.getTime(), title)
        const times = { createdAt: now.toISOString(), updatedAt: now.toISOString() }
        const deliveryHistory = { records: [], earlierRecordsUnavailable: false }
        await table().put(record.id, schema.parse({ record, sessionId, deliveryHistory, ...times }))
        this.emitChanged()
        return record
      })
    },
  })

  return {
    parseReminder: ({ row }) => schema.parse(row),
    /** The file gets the row as given, and the service gets it parsed: as if it was there at the start. */
    async plantReminder({ row }) {
      const { host, records } = table()
      const parsed = schema.parse(row)
      await host.enqueue(() => host.unit.putRecord('tasks', row.record.id, row))
      records.set(row.record.id, parsed)
    },
    putUnparsedReminder: ({ row }) => table().put(row.record.id, row),
    dropReminder: ({ id }) => table().delete(id),
    async editReminder({ request, actor }) {
      const answer = await original(ctx.get('schedule')).edit(request, actor)
      await notices
      return answer
    },
    noticesSent: () => notices,
  }
}

/** A version 1 file is read as it is, and is stamped 2 by its next write. */
async function openEitherVersion(open, descriptor) {
  try {
    return await open(descriptor)
  } catch (error) {
    if (descriptor.name !== 'schedule' || error.code !== 'version-mismatch') throw error
    const unit = await open({ ...descriptor, version: 1 })
    unit.descriptor = descriptor
    unit.state.version = descriptor.version
    return unit
  }
}
