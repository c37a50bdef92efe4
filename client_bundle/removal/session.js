// Removing one session: to the bin, usually without a question, or for good after one.
import { Fragment, h } from '../dsh/runtime.js'
import { Facts, Fold, longList, span, twoLines } from '../parts/basics.js'
import { Dialog } from '../parts/dialog.js'
import { useAction, useAnswer } from '../parts/hooks.js'
import { openDialog, showResult, withBusyToast } from '../parts/overlays.js'
import { Callout, Notices, Pending, ProblemView } from '../parts/problems.js'
import { asProblem, call } from '../service/call.js'
import { announceChange } from '../service/changes.js'
import { joinFacts, moment, nameOf, shorten, size } from '../text/format.js'
import { t } from '../text/translate.js'
import { restore } from './bin.js'
import { attachmentsText, binPromise, briefList, useKeeping, useTick } from './choices.js'

/** @param {string} sessionId */
export const askToDelete = (sessionId) => void openDialog(SessionDialog, { sessionId, permanent: true })

/** @param {string} sessionId */
export async function moveToBin(sessionId) {
  const ask = (/** @type {Api.Notice | undefined} */ refusal) =>
    openDialog(SessionDialog, { sessionId, permanent: false, refusal })
  const probed = await withBusyToast(t('loading'), call('probe', { sessionId })).catch(() => null)
  if (!probed || probed.confirmBin) return void ask(undefined)
  await withBusyToast(t('job.moveToBin'), bin(probed, false)).catch((error) => ask(asProblem(error)))
  announceChange()
}

/**
 * @param {Api.Probed} session
 * @param {boolean} force
 */
async function bin(session, force) {
  const { sessionId } = session
  const result = await call('moveToBin', { sessionId, force })
  if (!result.moved) return showResult(t('delete.gone'), result)
  const undo = { label: t('undo'), onClick: () => restore({ ...session, entryId: result.entryId }) }
  showResult(t('bin.moved', { name: shorten(nameOf(session)) }), result, [undo])
}

/**
 * @param {Api.Probed} session
 * @param {Omit<Api.Delete, 'sessionId'>} options
 */
async function erase(session, options) {
  const result = await call('delete', { sessionId: session.sessionId, allowUnarchived: true, ...options })
  const values = { name: shorten(nameOf(session)), size: size(result.freedBytes) }
  showResult(t(result.deleted ? 'delete.done' : 'delete.gone', values), result)
}

/** @param {Api.Probed} session @param {Api.Descendant['kind']} kind */
const ofKind = (session, kind) => session.descendants.filter((each) => each.kind === kind)

/** @param {{ session: Api.Probed, permanent: boolean }} props */
function WhatGoes({ session, permanent }) {
  const { descendants, forks, sameTitle, reminders } = session
  const [subagents, sides] = [ofKind(session, 'subagent'), ofKind(session, 'side')]
  const prompt = (/** @type {{ firstPrompt: string | null }} */ { firstPrompt }) =>
    firstPrompt ? span('clamp', firstPrompt) : span('note', t('fact.noPrompt'))
  return h(Fragment, null,
    h('h3', { className: 'sb-subject sb-clamp' }, nameOf(session)),
    h(Facts, { rows: [
      [t('fact.id'), h('code', null, session.sessionId)],
      [t('fact.firstPrompt'), prompt(session)],
      [t('fact.cwd'), session.cwd],
      [t('fact.workspace'), session.workspace?.title ?? t('ungrouped')],
      [t('fact.created'), session.createdAt ? moment(session.createdAt) : null],
      [t('fact.size'), descendants.length > 0
        ? t(sides.length > 0 ? 'fact.sizeWithAll' : 'fact.sizeWithSubagents', { size: size(session.totalBytes) })
        : size(session.totalBytes)],
      [t('fact.attachments'), permanent && attachmentsText(session.attachments)],
    ] }),
    sameTitle.length > 0 && h(Callout, { tone: 'warning' },
      t('delete.sameTitle', { n: sameTitle.length }),
      longList(sameTitle, (other) => twoLines(prompt(other), joinFacts(moment(other.createdAt), size(other.bytes))))),
    h(Notices, { notices: session.warnings }),
    subagents.length > 0 && h(Fold, { summary: t('delete.subagents', { n: subagents.length }) }, briefList(subagents)),
    sides.length > 0 && h(Fold, { summary: t('delete.sides', { n: sides.length }), open: true }, briefList(sides)),
    forks.length > 0 && h(Fold, { summary: t('delete.forks', { n: forks.length }) }, briefList(forks)),
    reminders.length > 0 && h(Fold, { summary: t('delete.reminders', { n: reminders.length }), open: true },
      longList(reminders, ({ title, scheduledAt, active }) =>
        twoLines(title, joinFacts(moment(scheduledAt), !active && t('delete.reminderOver'))))))
}

/** @param {Api.Probed} session */
const isCounted = (session) => !session.exists || session.attachments !== null

/** @param {{ sessionId: string, permanent: boolean, refusal?: Api.Notice, close(): void }} props */
function SessionDialog({ sessionId, permanent, refusal, close }) {
  const action = useAction()
  const probe = useAnswer('probe', action.busy ? null : { sessionId }, { complete: isCounted })
  const session = probe.value?.exists ? probe.value : undefined
  const [agreed, stopTick] = useTick()
  const { keeping, options } = useKeeping(session ? ofKind(session, 'subagent').length : 0, session?.attachments)

  const blockers = session?.blockers ?? []
  const mustStop = blockers.length > 0 && Boolean(session?.canStop)
  const force = mustStop && agreed
  const kind = permanent ? 'delete' : 'bin'
  const gone = probe.value && !session
  return h(Dialog, {
    title: t(`${kind}.title`),
    description: session && (permanent ? t('delete.promise') : binPromise(session.binDays)),
    close,
    confirm: !gone && {
      label: t(mustStop ? `${kind}.stopAnd` : `action.${kind}`),
      danger: permanent,
      busy: action.busy,
      disabled: !session || (blockers.length > 0 && !force),
      onClick: () => session && action.run(async () => {
        await (permanent ? erase(session, { force, ...keeping }) : bin(session, force))
        close()
      }),
    },
    pinned: session && h(Fragment, null,
      h(Notices, { notices: blockers, tone: mustStop ? 'warning' : 'error' }),
      mustStop && stopTick(t('delete.stopTick')),
      h(ProblemView, { problem: action.problem ?? (action.busy ? undefined : refusal), dismiss: action.dismiss })),
  },
  h(Pending, { answer: probe }),
  gone && h(Callout, null, t('delete.gone')),
  session && h(WhatGoes, { session, permanent }),
  session && permanent && options)
}
