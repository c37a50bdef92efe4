// One thing that was said or done: highlighted, and shown whole on request.
/** @import { Search, Source } from './pages.js' */
import { h, memo, useEffect, useMemo, useRef, useState } from '../dsh/runtime.js'
import { TextButton, Waiting, box, span } from '../parts/basics.js'
import { useFresh } from '../parts/hooks.js'
import { ProblemView } from '../parts/problems.js'
import { call } from '../service/call.js'
import { t } from '../text/translate.js'
import { lookOf } from './looks.js'
import { useMarks } from './marks.js'

/**
 * What all the items of one log share.
 * @typedef {object} Reading
 * @property {Source} source
 * @property {Search} search
 * @property {string} path Tells a subagent's folds from those of the log that it is shown in.
 * @property {Set<string>} unfolded
 */

/** @param {[Api.Transcript, string[]]} input */
async function loadWhole([body, positions]) {
  const pages = await Promise.all(positions.map((at) => call('transcript', { ...body, at, limit: 1, whole: true })))
  return pages.flatMap((page) => page.parts)
}

/** @param {Api.Part} part */
function hidesAMark({ clipped, marks, text, call }) {
  const shown = [text, call?.tool, ...Object.values(call?.arguments ?? {})]
  return clipped && marks.some((mark) => !shown.some((each) => each?.includes(mark)))
}

/** @param {{ part: Api.Part, output?: Api.Part, reading: Reading, visit?: import('./hits.js').Visit }} props */
function ItemView({ part, output, reading: { source, search, path, unfolded }, visit }) {
  const given = useMemo(() => (output ? [part, output] : [part]), [part, output])
  const clipped = given.filter((each) => each.clipped).map((each) => each.at)
  const [wantsWhole, setWantsWhole] = useState(false)
  useEffect(() => void (visit && given.some(hidesAMark) && setWantsWhole(true)), [visit, given])
  const whole = useFresh(loadWhole, wantsWhole ? [{ ...source, ...search }, clipped] : null, { live: false })
  const parts = useMemo(() => given.map((each) => whole.value?.find(({ at }) => at === each.at) ?? each), [given, whole.value])

  const frame = useRef(/** @type {HTMLElement | null} */ (null))
  useMarks(frame, parts, visit)
  const offer = box('clipped', span('note', t('transcript.clipped')),
    h(TextButton, { onClick: () => setWantsWhole(true) }, t('transcript.showAll')))
  const waiting = whole.problem ? h(ProblemView, { problem: whole.problem, retry: whole.reload }) : h(Waiting)
  return h('article', {
    ref: frame, className: 'sb-message', 'data-kind': part.kind, 'data-at': given.map(({ at }) => at).join(' '), 'aria-current': Boolean(visit),
  }, h(lookOf(part), {
    parts,
    folding: { key: `${path}/${part.at}`, unfolded, visit },
    rest: parts.some((each) => each.clipped) && (wantsWhole ? waiting : offer),
  }))
}

export const Item = memo(ItemView)
