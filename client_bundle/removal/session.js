// Removing one session: to the bin, usually without a question, or for good after one.
import { h } from '../dsh/runtime.js'
import { Fold, longList, span, twoLines } from '../parts/basics.js'
import { keepFocusNearby } from '../parts/focus.js'
import { useAction, useAnswer } from '../parts/hooks.js'
import { openDialog, showResult, withBusyToast } from '../parts/overlays.js'
import { Callout } from '../parts/problems.js'
import { asProblem, call } from '../service/call.js'
import { announceChange } from '../service/changes.js'
import { joinFacts, moment, nameOf, shorten, size } from '../text/format.js'
import { t } from '../text/translate.js'
import { restore } from './bin.js'
import { binPromise, useKeeping } from './choices.js'
import { GoneDialog } from './gone.js'
import { PlanDialog } from './plan.js'
import { briefList } from './what-goes.js'

/** @param {string} sessionId */
export function askToDelete(sessionId) {
  keepFocusNearby()
  openDialog(SessionDialog, { sessionId, permanent: true })
}

/** The sessions that are on their way to the bin, so that an impatient click asks for nothing more. */
const moving = new Set()

/** @param {string} sessionId */
export async function moveToBin(sessionId) {
  if (moving.has(sessionId)) return
  moving.add(sessionId)
  keepFocusNearby()
  const ask = (/** @type {Api.Notice | undefined} */ refusal) =>
    openDialog(SessionDialog, { sessionId, permanent: false, refusal })
  const probed = await withBusyToast(t('loading'), call('probe', { sessionId, action: 'moveToBin' })).catch(() => null)
  if (!probed || probed.confirmBin) ask(undefined)
  else await withBusyToast(t('job.moveToBin'), bin(probed, { fingerprint: probed.fingerprint })).catch((error) => ask(asProblem(error)))
  moving.delete(sessionId)
  announceChange()
}

/**
 * @param {Api.Probed} session
 * @param {Omit<Api.MoveToBin, 'sessionId'>} options
 */
async function bin(session, options) {
  const { sessionId } = session
  const result = await call('moveToBin', { sessionId, ...options })
  if (!result.moved) return showGone(sessionId, false)
  const onClick = () => restore({ ...session, entryId: result.entryId })
  showResult(t('bin.moved', { name: shorten(nameOf(session)) }), result, [{ label: t('undo'), onClick }])
}

/**
 * @param {Api.Probed} session
 * @param {Omit<Api.Delete, 'sessionId'>} options
 */
async function erase(session, options) {
  const result = await call('delete', { sessionId: session.sessionId, allowUnarchived: true, ...options })
  if (!result.deleted) return showGone(session.sessionId, true)
  showResult(t('delete.done', { name: shorten(nameOf(session)), size: size(result.freedBytes) }), result)
}

/** @type {(sessionId: string, permanent: boolean) => void} */
const showGone = (sessionId, permanent) => void openDialog(GoneDialog, { sessionIds: [sessionId], permanent, undo })

/** @param {Api.BinItem[]} entries */
const undo = ([entry]) => restore(entry)

/** @param {{ firstPrompt: string | null }} session */
const promptOf = ({ firstPrompt }) => firstPrompt ? span('clamp', firstPrompt) : span('note', t('fact.noPrompt'))

/** @param {Api.Probed} session */
function sizeOf({ descendants, totalBytes }) {
  if (descendants.length === 0) return size(totalBytes)
  const hasSides = descendants.some(({ kind }) => kind === 'side')
  return t(hasSides ? 'fact.sizeWithAll' : 'fact.sizeWithSubagents', { size: size(totalBytes) })
}

/**
 * @param {Api.Probed} session
 * @returns {import('./plan.js').Plan}
 */
const planOf = (session) => ({
  families: [session],
  facts: [
    [t('fact.id'), h('code', null, session.sessionId)],
    [t('fact.firstPrompt'), promptOf(session)],
    [t('fact.cwd'), session.cwd],
    [t('fact.workspace'), session.workspace?.title ?? t('ungrouped')],
    [t('fact.created'), session.createdAt ? moment(session.createdAt) : null],
    [t('fact.size'), sizeOf(session)],
  ],
  attachments: session.attachments,
  temp: session.traces.find(({ kind }) => kind === 'temp'),
  warnings: session.warnings,
  cautions: session.sameTitle.length > 0 && h(Callout, { tone: 'warning' },
    t('delete.sameTitle', { n: session.sameTitle.length }),
    longList(session.sameTitle, (other) => twoLines(promptOf(other), joinFacts(moment(other.createdAt), size(other.bytes))))),
  fingerprint: session.fingerprint,
  blockers: session.blockers,
  possible: session.blockers.length === 0 || session.canStop,
  stopTick: session.canStop && t('delete.stopTick'),
})

/** @param {Api.Probed} session */
const isCounted = (session) => !session.exists || session.attachments !== null

/** @param {{ sessionId: string, permanent: boolean, refusal?: Api.Notice, close(): void }} props */
function SessionDialog({ sessionId, permanent, refusal, close }) {
  const action = useAction()
  const { keeping, options } = useKeeping()
  /** @type {Api.Probe} */
  const request = { sessionId, action: permanent ? 'delete' : 'moveToBin', ...keeping }
  const answer = useAnswer('probe', action.busy ? null : request, { complete: isCounted })
  const session = answer.value
  const frame = { permanent, answer, action, refusal, close }
  if (!session) return h(PlanDialog, frame)
  if (!session.exists) return h(GoneDialog, { sessionIds: [sessionId], permanent, undo, close })

  const { forks, descendants, attachments } = session
  return h(PlanDialog, {
    ...frame,
    promise: permanent ? t('delete.promise') : binPromise(session.binDays),
    plan: planOf(session),
    carryOut: (consent) => permanent ? erase(session, { ...consent, ...keeping }) : bin(session, consent),
  },
  forks.length > 0 && h(Fold, { summary: t('delete.forks', { n: forks.length }) }, briefList(forks)),
  permanent && options(descendants.some(({ kind }) => kind === 'subagent'), attachments))
}
