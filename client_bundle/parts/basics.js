// Small pieces that DSH's primitives lack.
import { Fragment, h, ui, useState } from '../dsh/runtime.js'
import { ago, moment } from '../text/format.js'
import { t } from '../text/translate.js'

/** A `div` of the class `sb-<name>`. @type {(name: string, ...children: Child[]) => View} */
export const box = (name, ...children) => h('div', { className: `sb-${name}` }, ...children)

/** A `span` of the class `sb-<name>`. @type {(name: string, ...children: Child[]) => View} */
export const span = (name, ...children) => h('span', { className: `sb-${name}` }, ...children)

/** @param {{ time: number }} props */
export const When = ({ time }) => h('time', { title: moment(time) }, ago(time))

/** @param {{ label?: string }} props */
export const Waiting = ({ label = t('loading') }) =>
  h('div', { className: 'sb-waiting', role: 'status' }, h(ui.StateDot, { state: 'ongoing' }), label)

/** @param {{ label: string, done: number, total: number }} props */
export const Progress = ({ label, done, total }) =>
  h('label', { className: 'sb-progress' }, label, h('progress', { value: done, max: total || 1 }))

/** @param {{ label: string, progress: Api.Progress }} props */
export const IndexProgress = ({ label, progress }) => h(Progress, {
  ...progress,
  label: `${label} ${Math.floor((100 * progress.done) / (progress.total || 1))}%`,
})

/** Pairs of a name and a value; those without a value are left out. @param {{ rows: [string, Child][] }} props */
export const Facts = ({ rows }) => h('dl', { className: 'sb-facts' },
  rows.filter(([, value]) => value).map(([name, value]) =>
    h(Fragment, { key: name }, h('dt', null, name), h('dd', null, value))))

/** @param {{ summary: Child, open?: boolean, children?: Child }} props */
export const Fold = ({ summary, open, children }) => h('details', { className: 'sb-fold', open },
  h('summary', null, h(ui.IconChevronRightOutlineRegular, { size: 12 }), summary),
  children)

const STEP = 50

/**
 * A list that draws its items a few at a time, since there can be thousands.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => Child} draw
 */
export const longList = (items, draw) => h(LongList, { items, draw })

/** @param {{ items: any[], draw(item: any): Child }} props */
function LongList({ items, draw }) {
  const [shown, setShown] = useState(STEP)
  return h('ul', { className: 'sb-items' },
    items.slice(0, shown).map((item, index) => h('li', { key: index }, draw(item))),
    items.length > shown && h('li', null,
      h(TextButton, { onClick: () => setShown(shown * 4) }, t('showMore', { n: items.length - shown }))))
}

/** Two lines about one thing. @type {(name: Child, facts: Child) => View} */
export const twoLines = (name, facts) => span('two-lines', span('line', name), facts && span('note', facts))

/** @param {import('react').ButtonHTMLAttributes<HTMLButtonElement>} props */
export const TextButton = (props) => h('button', { type: 'button', className: 'sb-text-button', ...props })

/**
 * @param {{ label: string, Icon: import('react').FC<{ size?: number }>, danger?: boolean }
 *   & import('react').ButtonHTMLAttributes<HTMLButtonElement>} props
 */
export const IconButton = ({ label, Icon, danger, ...rest }) =>
  h(ui.Tooltip, { label, side: 'bottom', portal: true, delayMs: 300 },
    h('button', {
      type: 'button', className: danger ? 'sb-icon-button sb-danger' : 'sb-icon-button', 'aria-label': label, ...rest,
    }, h(Icon, { size: 16 })))

/** @param {{ text: string }} props */
export function CopyButton({ text }) {
  const [copied, setCopied] = useState('')
  const copy = async () => setCopied((await ui.writeClipboard(text)) ? text : '')
  const done = copied === text
  const icon = h(done ? ui.IconCheckOutlineRegular : ui.IconCopyOutlineRegular, { size: 14 })
  return h(ui.Button, { variant: 'outline', icon, onClick: copy }, t(done ? 'copied' : 'copy'))
}
