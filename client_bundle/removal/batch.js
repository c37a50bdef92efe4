// Acting on many sessions: the question, the job's progress, and what came of it.
/** @import { Store } from '../../types/client.js' */
import { leaveSession, shownSession } from '../dsh/navigation.js'
import { Fragment, createStore, dsh, h, ui, useStore } from '../dsh/runtime.js'
import { Facts, Fold, Progress, longList, twoLines } from '../parts/basics.js'
import { Dialog } from '../parts/dialog.js'
import { useAction, useAnswer } from '../parts/hooks.js'
import { openDialog, showProblem, showResult } from '../parts/overlays.js'
import { Callout, Notices, Pending, ProblemView } from '../parts/problems.js'
import { asProblem, call } from '../service/call.js'
import { announceChange } from '../service/changes.js'
import { size } from '../text/format.js'
import { explain, t } from '../text/translate.js'
import { attachmentsText, binPromise, briefList, useKeeping, useTick } from './choices.js'

/** @typedef {'delete' | 'moveToBin'} Removal */

/**
 * @param {Removal} action
 * @param {string[]} sessionIds
 * @param {() => void} [onStart]
 */
export const askToRemove = (action, sessionIds, onStart) =>
  void openDialog(PlanDialog, { action, sessionIds, onStart })

/** Start a job that needs no question. @param {Api.StartBatch} request */
export const runBatch = (request) => void startBatch(request).catch(showProblem)

/** @param {Api.StartBatch} request */
async function startBatch(request) {
  // Archiving the session on screen would make DSH close the console.
  if (request.action === 'archive' && request.sessionIds.includes(shownSession()?.id ?? '')) leaveSession()
  follow(request, (await call('startBatch', request)).jobId)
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
    hideProgress()
    if (job.failed.length > 0 || job.cancelled) openDialog(SummaryDialog, { request, job })
    else showResult(outcome(job), job, undoOf(job))
  } catch (error) {
    hideProgress()
    openDialog(LostDialog, { request, job: progress?.getSnapshot(), problem: asProblem(error) })
  }
  announceChange()
}

/** @param {Api.JobState} job */
const outcome = (job) => t(`done.${job.action}`, { n: job.succeeded.length, size: size(job.freedBytes) })

/** @param {Api.JobState} job */
const undoOf = ({ action, succeeded }) => action === 'moveToBin' && succeeded.length > 0
  ? [{ label: t('undo'), onClick: () => runBatch({ action: 'restore', sessionIds: succeeded }) }]
  : []

/** A removal is planned and asked about afresh. @param {Api.StartBatch} request */
function retry(request) {
  const { action, sessionIds } = request
  if (action === 'delete' || action === 'moveToBin') openDialog(PlanDialog, { action, sessionIds, earlier: request })
  else runBatch(request)
}

/** @param {Api.Failure[]} failures */
const failureList = (failures) => longList(failures, (failure) => twoLines(
  dsh.sessions.list.getSnapshot().byId[failure.sessionId]?.displayTitle ?? failure.sessionId, explain(failure)))

/** @param {{ action: Removal, sessionIds: string[], earlier?: Api.StartBatch, onStart?(): void, close(): void }} props */
function PlanDialog({ action, sessionIds, earlier, onStart, close }) {
  const start = useAction()
  const answer = useAnswer('planBatch', { sessionIds }, { live: false })
  const plan = answer.value
  const [interrupt, interruptTick] = useTick()
  const [understood, understoodTick] = useTick()
  const { keeping, options } = useKeeping(plan?.subagents ?? 0, plan?.attachments, earlier)
  const permanent = action === 'delete'
  const running = plan?.running ?? 0
  const twice = permanent && plan?.confirmTwice
  const kind = permanent ? 'delete' : 'bin'
  return h(Dialog, {
    title: t(`bulk.${kind}Title`, { n: plan?.count ?? sessionIds.length }),
    description: plan && (permanent ? t('bulk.promise') : binPromise(plan.binDays)),
    close,
    confirm: {
      label: t(running > 0 ? `${kind}.stopAnd` : `action.${kind}`),
      danger: permanent,
      busy: start.busy,
      disabled: !plan?.count || (running > 0 && !interrupt) || (twice && !understood),
      onClick: () => plan && start.run(async () => {
        const planned = plan.items.map((item) => item.sessionId)
        await startBatch({ action, sessionIds: planned, force: interrupt, ...(permanent && keeping) })
        close()
        onStart?.()
      }),
    },
    pinned: h(Fragment, null,
      running > 0 && interruptTick(t('bulk.runningTick', { n: running })),
      twice && understoodTick(t('bulk.undoneTick')),
      h(ProblemView, start)),
  },
  h(Pending, { answer }),
  plan && h(Fragment, null,
    h(Facts, { rows: [
      [t('fact.size'), size(plan.bytes)],
      [t('fact.subagents'), plan.subagents > 0 && plan.subagents.toLocaleString()],
      [t('fact.sides'), plan.sideConversations > 0 && plan.sideConversations.toLocaleString()],
      [t('fact.attachments'), permanent && attachmentsText(plan.attachments)],
    ] }),
    plan.pinned > 0 && h(Callout, { tone: 'warning' }, t('bulk.pinned', { n: plan.pinned })),
    plan.refused.length > 0 && h(Callout, { tone: 'warning' },
      t('bulk.refused', { n: plan.refused.length }), failureList(plan.refused)),
    h(Fold, { summary: t('count.sessions', { n: plan.count }), open: plan.count <= 5 }, briefList(plan.items)),
    permanent && options))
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
