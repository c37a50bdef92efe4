// Archiving and unarchiving. Archiving drops a pin for good, so that is asked about first.
import { h } from '../dsh/runtime.js'
import { longList, span } from '../parts/basics.js'
import { Dialog } from '../parts/dialog.js'
import { openDialog, showProblem } from '../parts/overlays.js'
import { runBatch } from '../removal/batch.js'
import { call } from '../service/call.js'
import { nameOf } from '../text/format.js'
import { t } from '../text/translate.js'
import { once } from './once.js'

/**
 * @param {'archive' | 'unarchive'} action
 * @param {string[]} sessionIds
 * @param {() => void} [onStart]
 */
export function changeArchive(action, sessionIds, onStart) {
  function start() {
    onStart?.()
    return runBatch({ action, sessionIds })
  }
  return once(`${action} ${sessionIds}`, async () => {
    const pinned = action === 'archive' ? await pinnedAmong(sessionIds) : []
    if (pinned.length > 0) openDialog(UnpinDialog, { pinned, start })
    else await start()
  }).catch(showProblem)
}

/** @param {string[]} sessionIds */
async function pinnedAmong(sessionIds) {
  const { items } = await call('list', { filter: { pinned: true } })
  return items.filter((row) => sessionIds.includes(row.sessionId))
}

/** @param {{ pinned: Api.Row[], start(): void, close(): void }} props */
const UnpinDialog = ({ pinned, start, close }) => h(Dialog, {
  title: t('unpin.title'),
  description: t('unpin.about', { n: pinned.length }),
  close,
  confirm: {
    label: t('unpin.confirm'),
    onClick() {
      close()
      start()
    },
  },
}, longList(pinned, (row) => span('clamp', nameOf(row))))
