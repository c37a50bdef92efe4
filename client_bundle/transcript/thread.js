// The pages of one log, with a way to those on either side, and its subagents' logs in place.
/** @import { Reading } from './item.js' */
import { Fragment, h, useMemo, useRef } from '../dsh/runtime.js'
import { TextButton, Waiting, span } from '../parts/basics.js'
import { useAnswer } from '../parts/hooks.js'
import { ProblemView } from '../parts/problems.js'
import { t } from '../text/translate.js'
import { Item } from './item.js'
import { itemsOf } from './items.js'
import { hasHits } from './looks.js'
import { usePages } from './pages.js'
import { useNearSight } from './sight.js'
import { Step } from './step.js'

/** @param {{ side: 'earlier' | 'later', log: import('./pages.js').Pages, byItself: boolean }} props */
function Edge({ side, log, byItself }) {
  const frame = useRef(/** @type {HTMLDivElement | null} */ (null))
  const extend = () => log.extend(side)
  useNearSight(frame, byItself && !log.move && extend)
  return h('div', { ref: frame, className: 'sb-edge' },
    log.move === side && !log.problem ? h(Waiting) : h(TextButton, { onClick: extend }, t(`transcript.${side}`)))
}

/**
 * A subagent's log grows only on request, so that one can scroll past it.
 * @param {{ log: import('./pages.js').Pages, reading: Reading, visit?: import('./hits.js').Visit }} props
 * @returns {View}
 */
export function Thread({ log, reading, visit }) {
  const { pages, problem } = log
  const items = useMemo(() => itemsOf(pages), [pages])
  const [first, last] = [pages.at(0), pages.at(-1)]
  const byItself = reading.path === ''
  const trouble = problem?.code !== 'session/not-found' && h(ProblemView, { problem, retry: log.retry })
  return h(Fragment, null,
    log.move === 'earlier' && trouble,
    first?.earlier && h(Edge, { side: 'earlier', log, byItself }),
    items.map(({ key, parts, subagentId, marker }) => {
      const common = { key, reading, visit: parts.some((part) => part.at === visit?.at) ? visit : undefined }
      if (!subagentId) return h(Item, { ...common, part: parts[0], output: parts[1] })
      return h(Subagent, { ...common, sessionId: subagentId, parts, marker, known: last?.subagents.find((each) => each.sessionId === subagentId) })
    }),
    last?.later && h(Edge, { side: 'later', log, byItself }),
    log.move !== 'earlier' && trouble,
    !last && !problem && h(Waiting),
    last && items.length === 0 && !last.damage && !first?.earlier && span('note', t('preview.empty')))
}

/**
 * @param {object} props
 * @param {string} props.sessionId
 * @param {Api.Part[]} props.parts The call that started it and that call's output, which are inside its fold.
 * @param {Api.Part} [props.marker]
 * @param {Api.Brief} [props.known]
 * @param {Reading} props.reading
 * @param {import('./hits.js').Visit} [props.visit]
 */
function Subagent({ sessionId, parts, marker, known, reading, visit }) {
  const [part, output] = parts
  // One that is not among the session's own, as in a fork, may be anywhere.
  const entryId = known ? reading.source.entryId : null
  const inner = useMemo(() => ({ ...reading, source: { sessionId, entryId }, path: `${reading.path}/${sessionId}` }), [reading, sessionId, entryId])
  return h('article', { className: 'sb-message', 'data-kind': 'subagent', 'data-at': marker && [...parts, marker].map(({ at }) => at).join(' ') },
    h(Step, {
      folding: { key: inner.path, unfolded: reading.unfolded, visit },
      iconName: 'IconUsersOutlineRegular',
      title: t('badge.subagent'),
      summary: marker?.text || known?.title || known?.firstPrompt || undefined,
      failed: output?.failed,
      hasHits: hasHits(parts),
    }, part && h(Item, { part, output, reading, visit }), h(Nested, { reading: inner })))
}

/** Pages in the middle of a log are not fetched again, so they cannot tell that it was erased. @param {{ reading: Reading }} props */
function Nested({ reading }) {
  const log = usePages(reading.source, reading.search, null)
  const { problem } = useAnswer('transcript', { ...reading.source, limit: 1 })
  return problem?.code === 'session/not-found' ? span('note', t('transcript.gone')) : h(Thread, { log, reading })
}
