// DSH keeps drafts and panel layouts in localStorage, by session, and never drops them.
import { isShown, leaveSession } from '../dsh/navigation.js'
import { call } from '../service/call.js'
import { whenReady } from '../service/status.js'
import { awayFromOrder, dropFromOrder } from './manual-order.js'

const BY_ID = [
  'dsh.conversation.',
  'dsh.schedule.task-tab.v1.',
  'dsh.sidebar-browser.v1.',
  'dsh.sidebar-right.v1.',
  'dsh.user-questions.drafts.v1.',
]
const TERMINAL = /^dsh\.terminal\.binding\.v1\.\[("(?:[^"\\]|\\.)*"),/ // then [session, content]

/**
 * @param {string} key
 * @returns {string | undefined}
 */
function ownerOf(key) {
  const prefix = BY_ID.find((start) => key.startsWith(start))
  if (prefix) return key.slice(prefix.length)
  const quoted = TERMINAL.exec(key)?.[1]
  return quoted && JSON.parse(quoted)
}

/** Drop what this browser holds of sessions that were erased for good, whenever that was. */
export async function dropErasedDrafts() {
  const owners = new Set([...Object.keys(localStorage).flatMap((key) => ownerOf(key) || []), ...awayFromOrder()])
  if (owners.size === 0 || !(await whenReady())) return
  const erased = new Set((await call('whichErased', { sessionIds: [...owners] })).sessionIds)
  if (erased.size === 0) return
  dropFromOrder(erased)
  if ([...erased].some(isShown)) leaveSession()
  await new Promise((resolve) => setTimeout(resolve)) // a view that closes saves its draft first
  for (const key of Object.keys(localStorage)) {
    if (erased.has(ownerOf(key) ?? '')) localStorage.removeItem(key)
  }
}
