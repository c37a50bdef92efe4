// Taking things out of the bin: back, or for good.
import { h } from '../dsh/runtime.js'
import { keepFocusNearby } from '../parts/focus.js'
import { useAction, useAnswer } from '../parts/hooks.js'
import { noteNames } from '../parts/names.js'
import { openDialog, showProblem, showResult, showToast, withBusyToast } from '../parts/overlays.js'
import { asProblem, call } from '../service/call.js'
import { announceChange } from '../service/changes.js'
import { nameOf, shorten, size } from '../text/format.js'
import { t } from '../text/translate.js'
import { PlanDialog, isNotFound, planOfMany } from './plan.js'

/** The sessions that are on their way back, so that an impatient click asks for nothing more. */
const restoring = new Set()

/** @param {Pick<Api.BinItem, 'sessionId' | 'title' | 'firstPrompt'> & { entryId: string | null }} entry */
export async function restore(entry) {
  const { sessionId, entryId } = entry
  if (restoring.has(sessionId)) return
  restoring.add(sessionId)
  keepFocusNearby()
  const name = shorten(nameOf(entry))
  try {
    showResult(t('bin.restored', { name }), await withBusyToast(t('job.restore'), call('restore', { sessionId, entryId })))
  } catch (error) {
    await noteNamesInBin()
    if (isNotFound(asProblem(error))) showToast(t('bin.notThere', { name }), { failed: true })
    else showProblem(error)
  }
  restoring.delete(sessionId)
  announceChange()
}

/** A restore that fails can speak of any session in the bin. */
export const noteNamesInBin = () => call('listBin', {}).then(({ items }) => noteNames(items), () => {})

/** @param {Api.Purged} result */
const showPurged = (result) => showResult(
  t(result.purged.length > 0 ? 'purge.done' : 'purge.nothing', { size: size(result.freedBytes) }), result)

/** Name the expired entries, and ask, if there are any. */
export async function purgeExpired() {
  const choice = { expired: true }
  keepFocusNearby()
  await withBusyToast(t('loading'), call('planPurge', choice)).then(
    ({ count }) => count > 0 ? openDialog(PurgeDialog, { choice }) : showToast(t('purge.nothing')), showProblem)
}

/**
 * The entries are named one by one, so that what reaches the bin meanwhile is not among them.
 * @param {Api.BinItem[]} entries
 */
export function askToPurge(entries) {
  keepFocusNearby()
  openDialog(PurgeDialog, { choice: { entryIds: entries.map((entry) => entry.entryId) } })
}

/** @param {{ choice: Api.PlanPurge, close(): void }} props */
function PurgeDialog({ choice, close }) {
  const action = useAction()
  const answer = useAnswer('planPurge', choice, { live: false })
  const plan = answer.value
  const frame = { permanent: true, count: plan?.count ?? choice.entryIds?.length ?? 0, answer, action, close }
  if (!plan?.count) return h(PlanDialog, { ...frame, nothingLeft: plan && t('purge.nothing') })
  return h(PlanDialog, {
    ...frame,
    promise: t('purge.promise', { size: size(plan.totalBytes) }),
    plan: planOfMany(plan),
    carryOut: ({ fingerprint }) => call('purgeBin', { ...choice, fingerprint }).then(showPurged),
  })
}
