// Taking things out of the bin: back, or for good.
import { h } from '../dsh/runtime.js'
import { Waiting, longList, twoLines } from '../parts/basics.js'
import { Dialog } from '../parts/dialog.js'
import { useAction } from '../parts/hooks.js'
import { openDialog, showProblem, showResult, withBusyToast } from '../parts/overlays.js'
import { ProblemView } from '../parts/problems.js'
import { call } from '../service/call.js'
import { announceChange } from '../service/changes.js'
import { joinFacts, nameOf, shorten, size } from '../text/format.js'
import { t } from '../text/translate.js'

/** @param {Pick<Api.BinItem, 'sessionId' | 'title' | 'firstPrompt'> & { entryId: string | null }} entry */
export async function restore(entry) {
  const { sessionId, entryId } = entry
  await withBusyToast(t('job.restore'), call('restore', { sessionId, entryId })).then(
    (result) => showResult(t('bin.restored', { name: shorten(nameOf(entry)) }), result), showProblem)
  announceChange()
}

/** @param {Api.Purged} result */
const showPurged = (result) => showResult(
  t(result.purged.length > 0 ? 'purge.done' : 'purge.nothing', { size: size(result.freedBytes) }), result)

export async function purgeExpired() {
  await withBusyToast(t('job.delete'), call('purgeBin', { expired: true })).then(showPurged, showProblem)
  announceChange()
}

/**
 * Only the entries that the dialog lists are erased, whatever has reached the bin since.
 * @param {Api.BinItem[]} entries
 */
export const askToPurge = (entries) => void openDialog(PurgeDialog, { entries })

/** @param {{ entries: Api.BinItem[], close(): void }} props */
function PurgeDialog({ entries, close }) {
  const action = useAction()
  const bytes = entries.reduce((sum, entry) => sum + entry.bytes, 0)
  return h(Dialog, {
    title: t('bulk.deleteTitle', { n: entries.length }),
    description: t('purge.promise', { size: size(bytes) }),
    close,
    confirm: {
      label: t('action.delete'),
      danger: true,
      busy: action.busy,
      onClick: () => action.run(async () => {
        showPurged(await call('purgeBin', { entryIds: entries.map((entry) => entry.entryId) }))
        close()
      }),
    },
    pinned: action.busy ? h(Waiting, { label: t('job.delete') }) : h(ProblemView, action),
  }, longList(entries, (entry) => twoLines(nameOf(entry), joinFacts(entry.workspace, size(entry.bytes)))))
}
