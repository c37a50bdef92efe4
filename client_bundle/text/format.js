// Names, sizes and times as people read them.
import { ui } from '../dsh/runtime.js'
import { language, t } from './translate.js'

export const size = ui.fileSizeText

/**
 * One with no words is a "New Session", as in DSH, unless its log is damaged or not yet read.
 * @param {{ title?: string | null, firstPrompt?: string | null, damage?: string | null, turns?: number | null }} session
 */
export const nameOf = ({ title, firstPrompt, damage, turns = 0 }) =>
  title || firstPrompt || t(damage || turns !== 0 ? 'name.unknown' : 'name.new')

/** A name that fits in a toast. @param {string} name */
export function shorten(name) {
  const letters = [...name]
  return letters.length > 40 ? `${letters.slice(0, 39).join('')}…` : name
}

/** @param {unknown[]} facts */
export const joinFacts = (...facts) => facts.filter(Boolean).join(' · ')

/** @param {{ subagents: number, sideConversations: number }} session */
export const followersText = ({ subagents, sideConversations }) => joinFacts(
  subagents > 0 && t('count.subagents', { n: subagents }),
  sideConversations > 0 && t('count.sides', { n: sideConversations }))

/** Building a formatter costs far more than using it, and every row needs some. */
const formatters = new Map()

function formats() {
  const locale = language()
  if (!formatters.has(locale)) {
    formatters.set(locale, {
      date: new Intl.DateTimeFormat(locale, { dateStyle: 'medium' }),
      moment: new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeStyle: 'short' }),
      relative: new Intl.RelativeTimeFormat(locale),
    })
  }
  return formatters.get(locale)
}

/** @type {(time: number) => string} */
export const date = (time) => formats().date.format(time)

/**
 * A time that is not known is 0. A log's header can hold any number, and Intl throws on one that is no date.
 * @param {number | string} time
 */
export function moment(time) {
  if (!time) return t('time.unknown')
  const when = new Date(time)
  return Number.isNaN(when.getTime()) ? String(time) : String(formats().moment.format(when))
}

/** @param {number} time */
export function ago(time) {
  if (!time) return t('time.unknown')
  const { unit, n } = ui.relativeTime(time, Date.now())
  return unit === 'now' ? t('time.now') : String(formats().relative.format(-n, unit))
}

export const DAY = 86_400_000
