// Turns DSH's events, and the service's signals that ride on them, into refetches and tidying.
import { isShown, leaveSession, shownSession } from '../dsh/navigation.js'
import { dsh } from '../dsh/runtime.js'
import { call } from '../service/call.js'
import { announceChange, coalesce } from '../service/changes.js'
import { dropErasedDrafts } from './drafts.js'

const CHANGED = 'session-bridge:changed'
const REFRESH = 'session-bridge:refresh'

/** @param {string} id */
async function leaveIfGone(id) {
  if (!isShown(id)) return
  // DSH also says "removed" of a subagent that has merely finished.
  const subagent = dsh.sessions.list.getSnapshot().byId[id]?.origin === 'subagent'
  if (subagent && (await call('probe', { sessionId: id })).exists) return
  if (isShown(id)) leaveSession()
}

/** A large batch is not announced row by row, so DSH's list is fetched again, once. */
async function refreshSidebar() {
  const shown = shownSession()
  await dsh.sessions.refresh()
  if (shown && !dsh.sessions.list.getSnapshot().ids.includes(shown.id)) await leaveIfGone(shown.id)
}

export function followEvents() {
  const refresh = coalesce(refreshSidebar)
  const sweep = coalesce(dropErasedDrafts)
  /** @type {Record<string, (id: string) => void>} */
  const listeners = {
    'api-session/added': announceChange,
    'api-session/status': announceChange,
    'api-session/removed': (id) => {
      leaveIfGone(id).catch(console.warn)
      sweep()
      announceChange()
    },
    'api-session/activity': (id) => {
      if (id === REFRESH) refresh()
      if (id === REFRESH || id === CHANGED) sweep()
      announceChange()
    },
  }
  for (const [event, listener] of Object.entries(listeners)) {
    dsh.effect(() => dsh.remote.$on(event, listener))
  }
  dsh.effect(() => dsh.workspaces.list.subscribe(announceChange))
  dsh.effect(() => {
    window.addEventListener('focus', announceChange)
    return () => window.removeEventListener('focus', announceChange)
  })
  sweep()
}
