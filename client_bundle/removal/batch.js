// Acting on many sessions: the question, the job's progress, and what came of it.
/** @import { Store } from '../../types/client.js' */
import { leaveSession, shownSession, wayBackTo } from '../dsh/navigation.js'
import { createStore, h, ui, useStore } from '../dsh/runtime.js'
import { Progress } from '../parts/basics.js'
import { Dialog } from '../parts/dialog.js'
import { keepFocusNearby } from '../parts/focus.js'
import { useAction, useAnswer } from '../parts/hooks.js'
import { noteNames } from '../parts/names.js'
import { openDialog, showProblem, showResult } from '../parts/overlays.js'
import { Notices, ProblemView } from '../parts/problems.js'
import { asProblem, call } from '../service/call.js'
import { announceChange } from '../service/changes.js'
import { size } from '../text/format.js'
import { t } from '../text/translate.js'
import { noteNamesInBin } from './bin.js'
import { binPromise, useKeeping } from './choices.js'
import { GoneDialog } from './gone.js'
import { PlanDialog, failureList, isNotFound, isPlanChanged, planOfMany } from './plan.js'

/** @typedef {'delete' | 'moveToBin'} Removal */

/**
 * @param {Removal} action
 * @param {string[]} sessionIds
 * @param {() => void} [onStart]
 */
export function askToRemove(action, sessionIds, onStart) {
  keepFocusNearby()
  openDialog(BatchDialog, { action, sessionIds, onStart })
}

/** Run a job that needs no question, to its end. @param {Api.StartBatch} request */
export function runBatch(request) {
  keepFocusNearby()
  const stepBack = stepAside(request)
  return startBatch(request).then(({ ended }) => ended, showProblem).then(stepBack)
}

/** @param {Api.StartBatch} request */
async function startBatch(request) {
  return { ended: follow(request, (await call('startBatch', request)).jobId) }
}

/**
 * Archiving the session on screen would make DSH close the console. So it is left first, and
 * shown again if it was not archived after all.
 * @param {Api.StartBatch} request
 */
function stepAside({ action, sessionIds }) {
  const sessionId = shownSession()?.id
  if (action !== 'archive' || !sessionId || !sessionIds.includes(sessionId)) return
  const reopen = wayBackTo(sessionId)
  leaveSession()
  return async () => {
    const { exists, archived } = await call('probe', { sessionId }).catch(() => ({ exists: true, archived: false }))
    if (exists && !archived && !shownSession()) reopen()
  }
}

/**
 * Show a job's progress if it lasts, then its outcome. Closing the dialog does not stop it.
 * @param {Api.StartBatch} request
 * @param {string} jobId
 */
async function follow(request, jobId) {
  /** @type {Store<Api.JobState> | undefined} */
  let progress
  let hideProgress = () => {}
  try {
    let job
    while (!(job = await call('job', { jobId, wait: true })).finished) {
      if (!progress) hideProgress = openDialog(ProgressDialog, { progress: (progress = createStore(job)) })
      progress.set(job)
    }
    if (job.action === 'restore' && job.failed.length > 0) await noteNamesInBin()
    hideProgress()
    report(request, job)
  } catch (error) {
    hideProgress()
    openDialog(LostDialog, { request, job: progress?.getSnapshot(), problem: asProblem(error) })
  }
  announceChange()
}

/**
 * @param {Api.StartBatch} request
 * @param {Api.JobState} job
 */
function report(request, job) {
  const { failed, succeeded } = job
  // Only a new plan can say where sessions are that were not there to be moved.
  const wereGone = job.action === 'moveToBin' && succeeded.length === 0 && failed.length > 0 && failed.every(isNotFound)
  if (wereGone) return retry(request)
  if (job.cancelled || !failed.every(isPlanChanged)) return void openDialog(SummaryDialog, { request, job })
  if (succeeded.length > 0 || failed.length === 0) showResult(outcome(job), job, undoOf(job))
  if (failed.length > 0) retry({ ...request, sessionIds: failed.map((failure) => failure.sessionId) }, failed[0])
}

/** @param {Api.JobState} job */
function outcome({ action, succeeded, unchanged, freedBytes }) {
  const n = succeeded.length - unchanged.length
  const held = unchanged.filter(({ reason }) => reason === 'with-parent').length
  const already = unchanged.length - held
  return [
    (n > 0 || unchanged.length === 0) && t(`done.${action}`, { n, size: size(freedBytes) }),
    already > 0 && t(action === 'archive' ? 'unchanged.archived' : 'unchanged.active', { n: already }),
    held > 0 && t('unchanged.withParent', { n: held }),
  ].filter(Boolean).join(t('sentenceGap'))
}

/** @param {Api.JobState} job */
const undoOf = ({ action, succeeded }) => action === 'moveToBin' && succeeded.length > 0
  ? [{ label: t('undo'), onClick: () => runBatch({ action: 'restore', sessionIds: succeeded }) }]
  : []

/** @param {Api.BinItem[]} entries */
const restoreAll = (entries) => runBatch({ action: 'restore', sessionIds: entries.map((entry) => entry.sessionId) })

/**
 * A removal is planned and asked about afresh.
 * @param {Api.StartBatch} request
 * @param {Api.Notice} [refusal]
 */
function retry(request, refusal) {
  const { action, sessionIds } = request
  if (action === 'delete' || action === 'moveToBin') openDialog(BatchDialog, { action, sessionIds, earlier: request, refusal })
  else runBatch(request)
}

/**
 * @param {object} props
 * @param {Removal} props.action
 * @param {string[]} props.sessionIds
 * @param {Api.StartBatch} [props.earlier]
 * @param {Api.Notice} [props.refusal]
 * @param {() => void} [props.onStart]
 * @param {() => void} props.close
 */
function BatchDialog({ action, sessionIds, earlier, refusal, onStart, close }) {
  const start = useAction()
  const { keeping, options } = useKeeping(earlier)
  const answer = useAnswer('planBatch', { sessionIds, action, ...keeping }, { live: false })
  const plan = answer.value
  const permanent = action === 'delete'
  const frame = { permanent, count: plan?.count ?? sessionIds.length, answer, action: start, refusal, close }
  if (!plan) return h(PlanDialog, frame)
  if (plan.count === 0 && plan.refused.every(isNotFound)) return h(GoneDialog, { sessionIds, permanent, undo: restoreAll, close })
  return h(PlanDialog, {
    ...frame,
    promise: permanent ? t('bulk.promise') : binPromise(plan.binDays),
    plan: planOfMany(plan),
    async carryOut(consent) {
      noteNames(plan.items)
      await startBatch({ action, sessionIds: plan.items.map((item) => item.sessionId), ...consent, ...keeping })
      onStart?.()
    },
  }, permanent && options(plan.subagents > 0, plan.attachments))
}

/** @param {{ progress: Store<Api.JobState>, close(): void }} props */
function ProgressDialog({ progress, close }) {
  const { action, jobId, done, total, cancelled } = useStore(progress)
  const cancel = useAction()
  return h(Dialog, {
    title: t(`job.${action}`),
    description: t('job.carriesOn'),
    close,
    aside: h(ui.Button, {
      variant: 'outline',
      disabled: cancel.busy || cancelled,
      onClick: () => cancel.run(() => call('cancelJob', { jobId })),
    }, t('job.cancel')),
    pinned: h(ProblemView, cancel),
  }, h(Progress, { label: t('job.progress', { done, total }), done, total }))
}

/** @param {{ request: Api.StartBatch, job: Api.JobState, close(): void }} props */
function SummaryDialog({ request, job, close }) {
  const leaveFor = (/** @type {() => void} */ next) => () => {
    close()
    next()
  }
  const sessionIds = job.failed.map((failure) => failure.sessionId)
  const force = job.action === 'archive' && job.failed.some(({ code }) => code === 'session/running-work')
  return h(Dialog, {
    title: job.cancelled ? t('job.cancelled') : t('job.failed', { n: sessionIds.length }),
    description: job.succeeded.length > 0 && outcome(job),
    close,
    aside: undoOf(job).map(({ label, onClick }) =>
      h(ui.Button, { key: label, variant: 'outline', onClick: leaveFor(onClick) }, label)),
    confirm: sessionIds.length > 0 && {
      label: t(force ? 'job.stopAndRetry' : 'job.retry'),
      onClick: leaveFor(() => retry({ ...request, sessionIds, force })),
    },
  },
  job.cancelled && h('p', null, t('job.untouched', { n: job.total - job.done })),
  failureList(job.failed),
  h(Notices, { notices: job.warnings }))
}

/** @param {{ request: Api.StartBatch, job?: Api.JobState, problem: Api.Notice, close(): void }} props */
const LostDialog = ({ request, job, problem, close }) => h(Dialog, {
  title: t('job.lost'),
  description: t('job.lastKnown', { done: job?.done ?? 0, total: request.sessionIds.length }),
  close,
  confirm: {
    label: t('job.again'),
    onClick() {
      close()
      retry(request)
    },
  },
}, h(ProblemView, { problem }))
