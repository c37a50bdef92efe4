// What the dialogs for one session and for many have in common.
import { h, ui, useState } from '../dsh/runtime.js'
import { Fold, box, longList, twoLines } from '../parts/basics.js'
import { DAY, date, joinFacts, moment, nameOf, size } from '../text/format.js'
import { t } from '../text/translate.js'

/** A box to tick, and how to draw it. @returns {[boolean, (label: string) => View]} */
export function useTick(initial = false) {
  const [checked, onChange] = useState(initial)
  return [checked, (label) => h(ui.Checkbox, { checked, onChange, label, className: 'sb-tick' })]
}

/**
 * "More options" of a permanent delete.
 * @param {number} subagents
 * @param {Api.Tally | null | undefined} attachments Null while they are not yet counted.
 * @param {Api.StartBatch} [earlier] The attempt that is being retried.
 */
export function useKeeping(subagents, attachments, earlier) {
  const [keepSubagents, subagentsTick] = useTick(earlier?.keepSubagents)
  const [keepAttachments, attachmentsTick] = useTick(earlier?.keepAttachments)
  const mayHaveAttachments = attachments?.count !== 0
  const options = (subagents > 0 || mayHaveAttachments) && h(Fold, { summary: t('keep.more') }, box('stack',
    subagents > 0 && subagentsTick(t('keep.subagents')),
    mayHaveAttachments && attachmentsTick(t('keep.attachments'))))
  return { keeping: { keepSubagents, keepAttachments }, options }
}

/** @param {Api.Tally | null} tally */
export function attachmentsText(tally) {
  if (!tally) return t('fact.attachmentsPending')
  return tally.count > 0 && t('fact.attachmentsValue', { n: tally.count, size: size(tally.bytes) })
}

/** @param {number | null} days */
export const binPromise = (days) => days === null
  ? t('bin.keptForever')
  : t('bin.keptUntil', { n: days, date: date(Date.now() + days * DAY) })

/** @param {Api.Brief[]} sessions */
export const briefList = (sessions) => longList(sessions, (session) => twoLines(
  nameOf(session),
  joinFacts(moment(session.createdAt), size(session.bytes), session.title && session.firstPrompt)))
