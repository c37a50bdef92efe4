// Every effect of a plan, by name. What a user would not expect comes first, and is never folded.
import { Fragment, h } from '../dsh/runtime.js'
import { Facts, Fold, longList, span, twoLines } from '../parts/basics.js'
import { Callout, Notices } from '../parts/problems.js'
import { joinFacts, moment, nameOf, shorten, size } from '../text/format.js'
import { t } from '../text/translate.js'

/** A chosen session, and all that goes with it. @typedef {Api.Probed | Api.PlannedFamily} Family */

/**
 * @typedef {object} Effects
 * @property {Family[]} families
 * @property {[string, Child][]} facts
 * @property {Api.Tally | null} attachments Null while they are not yet counted.
 * @property {Api.Tally} [temp]
 * @property {Api.Notice[]} warnings
 * @property {Child} [cautions] Further things that must not be missed.
 */

/** @param {Api.Brief & { totalBytes?: number }} session */
const briefFacts = (session) => joinFacts(session.createdAt > 0 && moment(session.createdAt), size(session.totalBytes ?? session.bytes))

/** @param {Api.Brief[]} sessions */
export const briefList = (sessions) => longList(sessions, (session) =>
  twoLines(nameOf(session), joinFacts(briefFacts(session), session.title && session.firstPrompt)))

/** Those that lie in the bin in entries of their own, and would be erased too. @param {Family[]} families */
export const binnedAmong = (families) => families.flatMap((family) => family.descendants.filter((each) => each.entryId))

/** @param {Api.Tally | null} tally */
function attachmentsText(tally) {
  if (tally === null) return t('fact.attachmentsPending')
  return tally.count > 0 && t('fact.attachmentsValue', { n: tally.count, size: size(tally.bytes) })
}

/** @param {{ effects: Effects, permanent: boolean }} props */
export function WhatGoes({ effects: { families, facts, attachments, temp, warnings, cautions }, permanent }) {
  const many = families.length > 1

  /**
   * One kind of thing, out of every family. Among many, each says whose it is.
   * @template T
   * @param {(family: Family) => T[]} pick
   * @param {(thing: T) => [name: Child, facts?: string]} describe
   */
  function gather(pick, describe) {
    const found = families.flatMap((family) => pick(family).map((thing) => ({ family, thing })))
    const list = longList(found, ({ family, thing }) => {
      const [name, about] = describe(thing)
      return twoLines(name, joinFacts(many && t('plan.of', { name: shorten(nameOf(family)) }), about))
    })
    return { n: found.length, list }
  }

  /** @param {(descendant: Api.Descendant) => unknown} matches */
  const descendants = (matches) =>
    gather((family) => family.descendants.filter(matches), (each) => [nameOf(each), briefFacts(each)])
  const binned = descendants((each) => each.entryId)
  const subagents = descendants((each) => !each.entryId && each.kind === 'subagent')
  const sides = descendants((each) => !each.entryId && each.kind === 'side')
  const terminals = gather((family) => family.terminals, (title) => [title])
  const queued = gather((family) => family.queuedPrompts, (text) => [span('clamp', text || t('plan.noText'))])
  const reminders = gather((family) => family.reminders, ({ title, scheduledAt, active }) =>
    [title, joinFacts(moment(scheduledAt), !active && t('delete.reminderOver'))])

  /** @type {(key: import('../text/translate.js').Key, things: typeof binned) => Child} */
  const caution = (key, { n, list }) => n > 0 && h(Callout, { tone: 'warning' }, t(key, { n }), list)
  /** @type {(key: import('../text/translate.js').Key, things: typeof binned, open?: boolean) => Child} */
  const fold = (key, { n, list }, open) => n > 0 && h(Fold, { summary: t(key, { n }), open }, list)

  return h(Fragment, null,
    families.length === 1 && h('h3', { className: 'sb-subject sb-clamp' }, nameOf(families[0])),
    caution('plan.binned', binned),
    caution('plan.terminals', terminals),
    caution(permanent ? 'plan.queuedGo' : 'plan.queuedStay', queued),
    h(Facts, { rows: [
      ...facts,
      [t('fact.attachments'), permanent && attachmentsText(attachments)],
      [t('fact.temp'), permanent && temp && temp.count > 0 && t('fact.tempValue', { n: temp.count, size: size(temp.bytes) })],
    ] }),
    cautions,
    h(Notices, { notices: warnings }),
    many && h(Fold, { summary: t('count.sessions', { n: families.length }), open: families.length <= 5 },
      briefList(/** @type {Api.PlannedFamily[]} */ (families))),
    fold(many ? 'bulk.subagents' : 'delete.subagents', subagents),
    fold(many ? 'bulk.sides' : 'delete.sides', sides, true),
    fold(many ? 'bulk.reminders' : 'delete.reminders', reminders, true))
}
