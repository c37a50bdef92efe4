// What went wrong and what to do about it, the service's set-up included.
import { h, ui, useEffect, useRef } from '../dsh/runtime.js'
import { announceChange } from '../service/changes.js'
import { fetchStatus, retryStart } from '../service/status.js'
import { t, tOr } from '../text/translate.js'
import { CopyButton, Waiting, box } from './basics.js'
import { useAction, useFresh } from './hooks.js'
import { explainByName } from './names.js'

/** @param {{ tone?: 'warning' | 'error', children?: Child }} props */
export const Callout = ({ tone, children }) =>
  h('div', { className: 'sb-callout', 'data-tone': tone, role: tone === 'error' ? 'alert' : undefined },
    h(tone ? ui.IconWarningOutlineRegular : ui.IconInfoOutlineRegular, { size: 16 }),
    box('callout-body', children))

/** @param {{ notices: Api.Notice[], tone?: 'warning' | 'error' }} props */
export const Notices = ({ notices, tone = 'warning' }) =>
  [...new Set(notices.map(explainByName))].map((text) => h(Callout, { key: text, tone }, text))

const never = () => false

/**
 * The state of the service, followed for as long as it is shown: one that dies tells nobody.
 * @param {{ whenReady: Child, onReady?(): void }} props
 */
export function ServiceState({ whenReady, onReady }) {
  const { value: status, problem, reload } = useFresh(fetchStatus, {}, { complete: never })
  const retry = useAction()
  const phase = status?.phase
  const wasDown = useRef(false)
  useEffect(() => {
    if (phase === 'ready' && wasDown.current) {
      announceChange()
      onReady?.()
    }
    if (phase) wasDown.current = phase !== 'ready'
  }, [phase, onReady])

  if (problem) return h(Refusal, { problem, retry: reload })
  if (!status) return h(Waiting)
  if (status.phase === 'ready') return whenReady
  const output = status.detail && h('pre', { className: 'sb-code', 'aria-label': t('service.output') }, status.detail)
  if (status.phase !== 'failed') {
    return box('stack', h(Waiting, { label: tOr(`service.${status.phase}`, t('service.starting')) }), output)
  }
  const commands = status.commands?.join('\n')
  return h(Callout, { tone: 'error' },
    h('strong', null, t('service.failed')),
    h('span', null, tOr(`service.${status.reason}`, '')),
    output,
    commands && h('span', null, t('service.run')),
    commands && h('pre', { className: 'sb-code' }, commands),
    box('buttons',
      h(ui.Button, { variant: 'outline', disabled: retry.busy, onClick: () => retry.run(retryStart) }, t('retry')),
      commands && h(CopyButton, { text: commands })))
}

/** @param {{ problem: Api.Notice, retry?(): void }} props */
const Refusal = ({ problem, retry }) => h(Callout, { tone: 'error' },
  h('span', null, explainByName(problem)),
  retry && box('buttons', h(ui.Button, { variant: 'outline', onClick: retry }, t('retry'))))

/** @param {{ problem?: Api.Notice, retry?(): void, dismiss?(): void }} props */
export function ProblemView({ problem, retry, dismiss }) {
  if (!problem) return null
  if (problem.code !== 'service/unavailable') return h(Refusal, { problem, retry })
  const details = { reason: problem.details.reason ?? problem.message }
  const whenReady = h(Refusal, { problem: { code: problem.code, message: problem.message, details }, retry })
  return h(ServiceState, { whenReady, onReady: dismiss })
}

/**
 * What stands in for an answer that has not come.
 * @param {{ answer: { value?: unknown, problem?: Api.Notice, reload(): void } }} props
 */
export function Pending({ answer: { value, problem, reload } }) {
  if (problem) return h(ProblemView, { problem, retry: reload })
  return value ? null : h(Waiting)
}
