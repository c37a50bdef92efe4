// The session on screen is left when it is removed, and shown again when it is restored.
import { isShown, leaveSession, shownSession, wayBackTo } from '../dsh/navigation.js'
import { dsh } from '../dsh/runtime.js'
import { call } from '../service/call.js'

/** @type {{ id: string, reopen(): void } | undefined} */
let left

/** @param {string} id */
export async function leaveIfGone(id) {
  if (!isShown(id)) return
  // DSH also says "removed" of a subagent that has merely finished.
  const subagent = dsh.sessions.list.getSnapshot().byId[id]?.origin === 'subagent'
  if (subagent && (await call('probe', { sessionId: id })).exists) return
  if (!isShown(id)) return
  left = { id, reopen: wayBackTo(id) }
  // Keys that were meant for its composer would pick a workspace from the one that replaces it.
  const typedIn = document.activeElement
  if (typedIn instanceof HTMLElement && typedIn.isContentEditable) typedIn.blur()
  leaveSession()
}

/** Unless the user has moved on to another session. */
export async function reopenIfBack() {
  const wanted = left
  if (!wanted || shownSession() || !dsh.sessions.list.getSnapshot().byId[wanted.id]) return
  const { exists, archived } = await call('probe', { sessionId: wanted.id })
  if (!exists || left !== wanted) return
  left = undefined
  if (!archived && !shownSession()) wanted.reopen()
}
