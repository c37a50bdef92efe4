// The question before every removal: of one session, of many, or of what lies in the bin.
// It draws the service's plan, and the change is then held to that plan by its fingerprint.
import { Fragment, dsh, h, useState } from '../dsh/runtime.js'
import { longList, twoLines } from '../parts/basics.js'
import { Dialog } from '../parts/dialog.js'
import { Callout, Notices, Pending, ProblemView } from '../parts/problems.js'
import { asProblem } from '../service/call.js'
import { size } from '../text/format.js'
import { explain, t } from '../text/translate.js'
import { tick } from './choices.js'
import { WhatGoes, binnedAmong } from './what-goes.js'

/**
 * @typedef {object} Terms What a plan asks of the user.
 * @property {string} fingerprint
 * @property {boolean} possible False if no tick would help.
 * @property {Api.Notice[]} [blockers]
 * @property {string | false} [stopTick] The label of the tick that running work needs.
 * @property {boolean} [confirmTwice]
 */

/** @typedef {import('./what-goes.js').Effects & Terms} Plan */

/** @param {{ code: string } | undefined} problem */
export const isPlanChanged = (problem) => problem?.code === 'session/plan-changed'

/** @param {Api.Failure[]} failures */
export const failureList = (failures) => longList(failures, (failure) => twoLines(
  dsh.sessions.list.getSnapshot().byId[failure.sessionId]?.displayTitle ?? failure.sessionId, explain(failure)))

/**
 * @param {Api.BatchPlan} plan
 * @returns {Plan}
 */
export const planOfMany = (plan) => ({
  families: plan.items,
  facts: [[t('fact.size'), size(plan.totalBytes)]],
  attachments: plan.attachments,
  temp: plan.temp,
  warnings: plan.warnings,
  cautions: h(Fragment, null,
    plan.pinned > 0 && h(Callout, { tone: 'warning' }, t('bulk.pinned', { n: plan.pinned })),
    plan.refused.length > 0 && h(Callout, { tone: 'warning' },
      t('bulk.refused', { n: plan.refused.length }), failureList(plan.refused))),
  fingerprint: plan.fingerprint,
  possible: plan.count > 0,
  stopTick: plan.running > 0 && t('bulk.runningTick', { n: plan.running }),
  confirmTwice: plan.confirmTwice,
})

/**
 * @param {object} props
 * @param {boolean} props.permanent
 * @param {number} [props.count] How many were chosen. Without it, the title says "this session".
 * @param {string} [props.promise]
 * @param {Plan} [props.plan]
 * @param {string | false} [props.nothingLeft] Said in the plan's place.
 * @param {{ value?: unknown, problem?: Api.Notice, current: boolean, reload(): void }} props.answer Where the plan is from.
 * @param {ReturnType<typeof import('../parts/hooks.js').useAction>} props.action
 * @param {(consent: { force: boolean, fingerprint: string }) => Promise<unknown>} [props.carryOut]
 * @param {Api.Notice} [props.refusal] Of an attempt before the dialog opened.
 * @param {() => void} props.close
 * @param {Child} [props.children] What follows the plan: what stays, and the options.
 */
export function PlanDialog({ permanent, count, promise, plan, nothingLeft, answer, action, carryOut, refusal, close, children }) {
  const [ticks, setTicks] = useState({ stop: false, twice: false })
  // A plan can grow on screen just before the click. So the yes is for the one that the user
  // first saw, or last ticked, and the service refuses if there is more by now.
  const [seen, setSeen] = useState(/** @type {string | undefined} */ (undefined))
  const fingerprint = answer.current ? seen ?? plan?.fingerprint : undefined
  if (fingerprint !== seen) setSeen(fingerprint)

  /** @type {(name: keyof typeof ticks, label: string) => View} */
  const consent = (name, label) => tick(label, ticks[name], (checked) => {
    setTicks({ ...ticks, [name]: checked })
    setSeen(undefined)
  })

  async function confirm() {
    if (!plan || !carryOut || fingerprint === undefined) return
    try {
      await carryOut({ force: Boolean(plan.stopTick) && ticks.stop, fingerprint })
    } catch (error) {
      if (isPlanChanged(asProblem(error))) {
        answer.reload()
        setTicks({ stop: false, twice: false })
      }
      throw error
    }
    close()
  }

  const kind = permanent ? 'delete' : 'bin'
  const twice = permanent && plan?.confirmTwice
  const problem = action.problem ?? (action.busy ? undefined : refusal)
  return h(Dialog, {
    title: titleOf(kind, count, plan ? binnedAmong(plan.families).length : 0),
    description: plan && promise,
    close,
    confirm: !nothingLeft && {
      label: t(plan?.stopTick ? `${kind}.stopAnd` : `action.${kind}`),
      danger: permanent,
      busy: action.busy,
      disabled: !answer.current || !plan?.possible || (Boolean(plan.stopTick) && !ticks.stop) || (twice && !ticks.twice),
      onClick: () => action.run(confirm),
    },
    pinned: plan && h(Fragment, null,
      isPlanChanged(problem)
        ? h(Callout, { tone: 'error' }, t('plan.changed'))
        : h(ProblemView, { problem, dismiss: action.dismiss }),
      h(Notices, { notices: plan.blockers ?? [], tone: plan.possible ? 'warning' : 'error' }),
      plan.stopTick && consent('stop', plan.stopTick),
      twice && consent('twice', t('bulk.undoneTick'))),
  },
  h(Pending, { answer }),
  nothingLeft && h(Callout, null, nothingLeft),
  plan && h(WhatGoes, { effects: plan, permanent }),
  plan && children)
}

/**
 * @param {'delete' | 'bin'} kind
 * @param {number | undefined} n
 * @param {number} binned
 */
function titleOf(kind, n, binned) {
  if (binned > 0) return t(n === undefined ? 'delete.titleWithBinned' : 'bulk.deleteTitleWithBinned', { n, binned })
  return t(n === undefined ? `${kind}.title` : `bulk.${kind}Title`, { n })
}
