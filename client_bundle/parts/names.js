// The service's errors know a session by its id. People know it by its title.
import { dsh } from '../dsh/runtime.js'
import { nameOf, shorten } from '../text/format.js'
import { explain, t } from '../text/translate.js'

/** Of sessions that DSH does not list, or soon will not. @type {Map<string, string>} */
const noted = new Map()

/** @param {{ sessionId: string, title?: string | null, firstPrompt?: string | null }[]} sessions */
export function noteNames(sessions) {
  for (const session of sessions) noted.set(session.sessionId, nameOf(session))
}

/** @param {string} id */
export function nameOfId(id) {
  // DSH's `displayTitle` falls back on the folder's name, and then on the id.
  const listed = /** @type {{ title?: string, blank?: boolean, origin?: string } | undefined} */ (dsh.sessions.list.getSnapshot().byId[id])
  const title = listed?.origin === 'subagent' ? undefined : listed?.title // it can quote DSH's own prompt
  return title || noted.get(id) || t(listed?.blank ? 'name.new' : 'name.unknown')
}

/** As `explain`, with titles in the place of ids. @param {Api.Notice} notice */
export function explainByName({ code, message, details }) {
  const names = ['sessionId', 'parentId'].filter((key) => key in details)
    .map((key) => [key, t('name.quoted', { name: shorten(nameOfId(String(details[key]))) })])
  return explain({ code, message, details: { ...details, ...Object.fromEntries(names) } })
}
