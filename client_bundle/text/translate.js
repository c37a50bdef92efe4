// Words in DSH's language. `{n}` is a value, and `{n|one|many}` the word that fits its number.
import { NAME, dsh } from '../dsh/runtime.js'
import enConsole from './en/console.js'
import enProblems from './en/problems.js'
import enReading from './en/reading.js'
import enRemoval from './en/removal.js'
import enUpkeep from './en/upkeep.js'
import enUsage from './en/usage.js'
import zhConsole from './zh/console.js'
import zhProblems from './zh/problems.js'
import zhReading from './zh/reading.js'
import zhRemoval from './zh/removal.js'
import zhUpkeep from './zh/upkeep.js'
import zhUsage from './zh/usage.js'

const en = { ...enConsole, ...enProblems, ...enReading, ...enRemoval, ...enUpkeep, ...enUsage }

/** @typedef {keyof typeof en} Key */

/** @type {Record<string, Record<Key, string>>} */
const dictionaries = { en, zh: { ...zhConsole, ...zhProblems, ...zhReading, ...zhRemoval, ...zhUpkeep, ...zhUsage } }

let active = 'en'
let lookUp = (/** @type {string} */ key) => key

export const language = () => active

/** Each use of a DSH service goes through slow proxies, and a row needs a dozen words. */
export function followLanguage() {
  const { locale } = dsh
  const follow = () => void (active = locale.getSnapshot().active)
  follow()
  lookUp = locale.bind(NAME)
  dsh.effect(() => locale.register(NAME, dictionaries))
  dsh.effect(() => locale.subscribe(follow))
}

/**
 * @param {Key} key
 * @param {Record<string, unknown>} [values]
 */
export function t(key, values = {}) {
  return lookUp(key).replace(/\{(\w+)(?:\|([^|}]*)\|([^}]*))?\}/g, (_, name, one, many) => {
    const value = values[name]
    if (one !== undefined) return Number(value) === 1 ? one : many
    return typeof value === 'number' ? value.toLocaleString(language()) : String(value ?? '')
  })
}

/**
 * Translate a key that the service chose, which a newer service may have made up.
 * @param {string} key
 * @param {string} fallback
 * @param {Record<string, unknown>} [values]
 */
export const tOr = (key, fallback, values) => (key in en ? t(/** @type {Key} */ (key), values) : fallback)

/**
 * An error, warning or blocker, by its code. One that lacks a detail keeps the service's words.
 * @param {Api.Notice} notice
 */
export function explain({ code, message, details }) {
  const key = /** @type {Key} */ (code)
  const needed = [...(en[key] ?? '').matchAll(/\{(\w+)/g)].map((match) => match[1])
  if (!needed.every((name) => name in details)) return message
  const values = Object.entries(details).map(([name, value]) =>
    [name, [value].flat().map((each) => detailText(name, String(each))).join(t('listGap'))])
  return tOr(code, message, Object.fromEntries(values)) + workText(details.work)
}

/** What kinds of work a refusal is about, where it says so. @param {unknown} work */
function workText(work) {
  if (!Array.isArray(work) || work.length === 0) return ''
  const kinds = work.map((kind) => detailText('running', kind)).join(t('listGap'))
  return t('sentenceGap') + t('running.list', { work: kinds })
}

/**
 * Some details are codes themselves, such as the `reason` "corrupt", and one is a time.
 * @param {string} name
 * @param {string} value
 */
function detailText(name, value) {
  if (name === 'scheduledAt' && Date.parse(value)) return new Date(value).toLocaleString(language())
  return tOr(`${name}.${value}`, value)
}
