// What the dialogs for one session and for many have in common, beside the plan.
import { h, ui, useState } from '../dsh/runtime.js'
import { Fold, box } from '../parts/basics.js'
import { DAY, date } from '../text/format.js'
import { t } from '../text/translate.js'

/** @type {(label: string, checked: boolean, onChange: (checked: boolean) => void) => View} */
export const tick = (label, checked, onChange) => h(ui.Checkbox, { checked, onChange, label, className: 'sb-tick' })

/**
 * "More options" of a permanent delete. They are part of what is planned.
 * @param {Api.StartBatch} [earlier] The attempt that is being retried.
 */
export function useKeeping(earlier) {
  const [keepSubagents, setSubagents] = useState(earlier?.keepSubagents ?? false)
  const [keepAttachments, setAttachments] = useState(earlier?.keepAttachments ?? false)
  // What is kept has left the plan, and its tick must not leave with it.
  const [offered, setOffered] = useState({ subagents: keepSubagents, attachments: keepAttachments })
  /** @type {(hasSubagents: boolean, attachments: Api.Tally | null) => Child} */
  function options(hasSubagents, attachments) {
    const now = { subagents: offered.subagents || hasSubagents, attachments: offered.attachments || attachments?.count !== 0 }
    /** @type {(set: (checked: boolean) => void) => (checked: boolean) => void} */
    const change = (set) => (checked) => {
      setOffered(now)
      set(checked)
    }
    const open = earlier?.keepSubagents || earlier?.keepAttachments
    return (now.subagents || now.attachments) && h(Fold, { summary: t('keep.more'), open }, box('stack',
      now.subagents && tick(t('keep.subagents'), keepSubagents, change(setSubagents)),
      now.attachments && tick(t('keep.attachments'), keepAttachments, change(setAttachments))))
  }
  return { keeping: { keepSubagents, keepAttachments }, options }
}

/** @param {number | null} days */
export const binPromise = (days) => days === null
  ? t('bin.keptForever')
  : t('bin.keptUntil', { n: days, date: date(Date.now() + days * DAY) })
