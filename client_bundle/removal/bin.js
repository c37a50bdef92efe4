// Taking things out of the bin: back, or for good.
import { h } from '../dsh/runtime.js'
import { useAction, useAnswer } from '../parts/hooks.js'
import { openDialog, showProblem, showResult, withBusyToast } from '../parts/overlays.js'
import { asProblem, call } from '../service/call.js'
import { announceChange } from '../service/changes.js'
import { nameOf, shorten, size } from '../text/format.js'
import { t } from '../text/translate.js'
import { PlanDialog, isPlanChanged, planOfMany } from './plan.js'
import { binnedAmong } from './what-goes.js'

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

/** Expired entries need no question, unless others would be erased with them. */
export async function purgeExpired() {
  const choice = { expired: true }
  async function purge() {
    const { items, fingerprint } = await call('planPurge', choice)
    if (binnedAmong(items).length > 0) openDialog(PurgeDialog, { choice })
    else showPurged(await call('purgeBin', { ...choice, fingerprint }))
  }
  await withBusyToast(t('job.delete'), purge()).catch((error) => {
    const refusal = asProblem(error)
    if (isPlanChanged(refusal)) openDialog(PurgeDialog, { choice, refusal })
    else showProblem(error)
  })
  announceChange()
}

/**
 * The entries are named one by one, so that what reaches the bin meanwhile is not among them.
 * @param {Api.BinItem[]} entries
 */
export const askToPurge = (entries) =>
  void openDialog(PurgeDialog, { choice: { entryIds: entries.map((entry) => entry.entryId) } })

/** @param {{ choice: Api.PlanPurge, refusal?: Api.Notice, close(): void }} props */
function PurgeDialog({ choice, refusal, close }) {
  const action = useAction()
  const answer = useAnswer('planPurge', choice, { live: false })
  const plan = answer.value
  const frame = { permanent: true, count: plan?.count ?? choice.entryIds?.length ?? 0, answer, action, refusal, close }
  if (!plan?.count) return h(PlanDialog, { ...frame, nothingLeft: plan && t('purge.nothing') })
  return h(PlanDialog, {
    ...frame,
    promise: t('purge.promise', { size: size(plan.totalBytes) }),
    plan: planOfMany(plan),
    carryOut: ({ fingerprint }) => call('purgeBin', { ...choice, fingerprint }).then(showPurged),
  })
}
