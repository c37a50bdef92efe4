/** Version 2 of a reminder's row. It takes a version 1 row too, and gives the new shape for both. */
import { createHash } from 'node:crypto'

const FIELDS = [
  ...['record', 'sessionId', 'status', 'lastDelivery', 'deliveryHistory'],
  ...['target', 'involvedSessionIds', 'createdAt', 'updatedAt', 'pendingDelivery'],
]
const TARGET_FIELDS = { session: ['sessionId'], new_once: ['sessionId', 'create'], new: ['create'] }
const STATUSES = { active: 'active', paused: 'paused', ended: 'ended', inactive: 'ended' }

function allowOnly(fields, value) {
  const unknown = Object.keys(value).find((field) => !fields.includes(field))
  if (unknown) throw new Error(`a reminder has the unknown field ${unknown}`)
}

function targetOf({ target, sessionId, record }) {
  target ??= sessionId ? { kind: 'session', sessionId } : { kind: 'new_once' }
  if (!TARGET_FIELDS[target.kind]) throw new Error(`a reminder has the unknown target ${target.kind}`)
  allowOnly(['kind', ...TARGET_FIELDS[target.kind]], target)
  if (target.kind === 'session') return target
  if (target.kind === 'new') return { create: {}, ...target }
  const reserved = `session-schedule-${createHash('sha256').update(record.id).digest('hex')}`
  return { sessionId: reserved, create: {}, ...target }
}

/** @param decodeRecord 0.2.1's check of `record`, which knows every kind but `rrule` */
export function rowSchema(decodeRecord) {
  function parse(row) {
    allowOnly(FIELDS, row)
    const { sessionId, status = 'active', lastDelivery, deliveryHistory, ...rest } = row
    if (!STATUSES[status]) throw new Error(`a reminder has the unknown status ${status}`)
    const target = targetOf({ ...rest, sessionId })
    const addressed = (receipt) => ({ targetSessionId: target.sessionId, ...receipt })
    const history = deliveryHistory ?? { records: lastDelivery ? [lastDelivery] : [], earlierRecordsUnavailable: true }
    return {
      involvedSessionIds: target.kind === 'new' ? [] : [target.sessionId],
      ...rest,
      record: row.record.kind === 'rrule' ? row.record : decodeRecord(row.record),
      target,
      status: STATUSES[status],
      ...(lastDelivery && { lastDelivery: addressed(lastDelivery) }),
      deliveryHistory: { earlierRecordsPruned: false, ...history, records: history.records.map(addressed) },
    }
  }
  function safeParse(row) {
    try {
      return { success: true, data: parse(row) }
    } catch (error) {
      return { success: false, error }
    }
  }
  return { parse, safeParse }
}
