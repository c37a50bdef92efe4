// The folding line of a tool call, of thinking and of a subagent.
import { Fragment, h, ui, useLayoutEffect, useState } from '../dsh/runtime.js'
import { box, span } from '../parts/basics.js'
import { t } from '../text/translate.js'
import { icon } from './blocks.js'

/** @typedef {{ key: string, unfolded: Set<string>, visit?: import('./hits.js').Visit }} Folding */

/**
 * @param {object} props
 * @param {Folding} props.folding A visit unfolds it.
 * @param {`Icon${string}`} props.iconName
 * @param {string} props.title
 * @param {string} [props.summary]
 * @param {boolean} [props.failed]
 * @param {boolean} [props.hasHits]
 * @param {Child} [props.children]
 */
export function Step({ folding: { key, unfolded, visit }, iconName, title, summary, failed, hasHits, children }) {
  const [open, setOpen] = useState(unfolded.has(key))
  useLayoutEffect(() => visit && setOpen(true), [visit])
  useLayoutEffect(() => void (open ? unfolded.add(key) : unfolded.delete(key)), [open, key, unfolded])
  return h(Fragment, null,
    h('button', { type: 'button', className: 'sb-step-line', 'aria-expanded': open, onClick: () => setOpen(!open) },
      icon(iconName),
      span('step-title', title),
      summary && span('line', summary),
      failed && h(ui.Tag, { tone: 'danger' }, t('transcript.failed')),
      hasHits && !open && h('span', { className: 'sb-has-hits', role: 'img', 'aria-label': t('hits.inside'), title: t('hits.inside') }),
      icon('IconChevronRightOutlineRegular')),
    open && box('step-body', children))
}
