// What was to be removed is not there: another window was quicker, or an answer was lost on its way.
import { h } from '../dsh/runtime.js'
import { longList, span } from '../parts/basics.js'
import { Dialog } from '../parts/dialog.js'
import { useFresh } from '../parts/hooks.js'
import { Callout, Pending } from '../parts/problems.js'
import { call } from '../service/call.js'
import { nameOf } from '../text/format.js'
import { t } from '../text/translate.js'
import { askToPurge } from './bin.js'

/** The newest bin entry of each of these that has one. @param {string[]} sessionIds */
async function entriesOf(sessionIds) {
  const newest = new Map((await call('listBin', {})).items.reverse().map((entry) => [entry.sessionId, entry]))
  return sessionIds.flatMap((id) => newest.get(id) ?? [])
}

/**
 * @param {object} props
 * @param {string[]} props.sessionIds
 * @param {boolean} props.permanent
 * @param {(entries: Api.BinItem[]) => void} props.undo
 * @param {() => void} props.close
 */
export function GoneDialog({ sessionIds, permanent, undo, close }) {
  const answer = useFresh(entriesOf, sessionIds)
  const entries = answer.value ?? []
  if (entries.length === 0) {
    return h(Dialog, { title: t(permanent ? 'action.delete' : 'action.bin'), close },
      h(Pending, { answer }),
      answer.value && h(Callout, null, t(sessionIds.length > 1 ? 'bulk.gone' : 'delete.gone')))
  }
  return h(Dialog, {
    title: t('gone.inBin', { n: entries.length }),
    close,
    wayOut: t('close'),
    confirm: {
      label: t(permanent ? 'menu.delete' : 'undo'),
      danger: permanent,
      onClick() {
        close()
        if (permanent) askToPurge(entries)
        else undo(entries)
      },
    },
  }, longList(entries, (entry) => span('clamp', nameOf(entry))))
}
