// Turns DSH's events, and the service's signals that ride on them, into refetches and tidying.
import { shownSession } from '../dsh/navigation.js'
import { dsh } from '../dsh/runtime.js'
import { announceChange, coalesce } from '../service/changes.js'
import { dropErasedDrafts } from './drafts.js'
import { keepManualOrder } from './manual-order.js'
import { leaveIfGone, reopenIfBack } from './open-session.js'

const CHANGED = 'session-bridge:changed'
const REFRESH = 'session-bridge:refresh'

/** A large batch is not announced row by row, so DSH's list is fetched again, once. */
async function refreshSidebar() {
  const shown = shownSession()
  await dsh.sessions.refresh()
  if (shown && !dsh.sessions.list.getSnapshot().ids.includes(shown.id)) await leaveIfGone(shown.id)
  await reopenIfBack()
}

export function followEvents() {
  const refresh = coalesce(refreshSidebar)
  const sweep = coalesce(dropErasedDrafts)
  const reopen = coalesce(reopenIfBack)
  const keepOrder = coalesce(keepManualOrder)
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
      if (id === CHANGED) reopen()
      if (id === REFRESH || id === CHANGED) sweep()
      announceChange()
    },
  }
  for (const [event, listener] of Object.entries(listeners)) {
    dsh.effect(() => dsh.remote.$on(event, listener))
  }
  dsh.effect(() => dsh.sessions.list.subscribe(keepOrder))
  dsh.effect(() => dsh.workspaces.list.subscribe(announceChange))
  dsh.effect(() => {
    window.addEventListener('focus', announceChange)
    return () => window.removeEventListener('focus', announceChange)
  })
  keepOrder()
  sweep()
}
