// The Usage tab: where the disk went. Each bar leads to the sessions behind it.
import { Fragment, h } from '../dsh/runtime.js'
import { Waiting, box, longList, span } from '../parts/basics.js'
import { useAnswer } from '../parts/hooks.js'
import { Pending } from '../parts/problems.js'
import { followersText, nameOf, size } from '../text/format.js'
import { t } from '../text/translate.js'
import { changeView } from './view.js'

const KINDS = /** @type {const} */ (['logs', 'attachments', 'caches', 'bin'])

/** @typedef {Partial<Record<(typeof KINDS)[number], number>>} Parts */
/** @typedef {{ name: string, note: Child, parts: Parts, onClick(): void }} Bar */

/** @param {Parts} parts */
const sum = (parts) => KINDS.reduce((bytes, kind) => bytes + (parts[kind] ?? 0), 0)

/** @param {{ parts: Parts, scale: number }} props */
const Stack = ({ parts, scale }) => h('span', { className: 'sb-stack-bar', 'aria-hidden': true },
  KINDS.filter((kind) => parts[kind]).map((kind) => h('span', {
    key: kind,
    'data-kind': kind,
    title: `${t(`usage.${kind}`)} ${size(parts[kind] ?? 0)}`,
    style: { width: `${(100 * (parts[kind] ?? 0)) / scale}%` },
  })))

/** @param {{ heading: string, bars: Bar[] }} props */
function Chart({ heading, bars }) {
  const scale = Math.max(1, ...bars.map((bar) => sum(bar.parts)))
  return bars.length > 0 && h('section', { 'aria-label': heading },
    h('h2', null, heading),
    longList(bars, ({ name, note, parts, onClick }) => h('button', { type: 'button', className: 'sb-usage-row', onClick },
      span('usage-name', span('line', name), span('note', note)),
      h(Stack, { parts, scale }),
      span('usage-size', size(sum(parts))))))
}

/** @param {{ show(filter: Api.Filter, query?: string): void }} props */
export function Usage({ show }) {
  const answer = useAnswer('usage', {})
  const usage = answer.value
  return box('scroller', h('div', { className: 'sb-column sb-usage' },
    h(Pending, { answer }),
    usage && h(Fragment, null,
      h('section', { 'aria-label': t('usage.byKind') },
        box('usage-total', h('strong', null, size(usage.total)), span('note', t('usage.total'))),
        h(Stack, { parts: usage, scale: usage.total || 1 }),
        box('pills', KINDS.map((kind) => h('button', {
          key: kind, type: 'button', className: 'sb-pill', onClick: () => (kind === 'bin' ? changeView({ tab: 'bin' }) : show({})),
        }, h('span', { className: 'sb-swatch', 'data-kind': kind }), t(`usage.${kind}`), span('count', size(usage[kind]))))),
        !usage.complete && h(Waiting, { label: t('usage.counting') })),
      h(Chart, {
        heading: t('usage.byWorkspace'),
        bars: usage.workspaces.map((workspace) => ({
          name: workspace.title ?? t('ungrouped'),
          note: workspace.sessions > 0 && t('count.sessions', { n: workspace.sessions }),
          parts: workspace,
          onClick: () => show({ workspaceId: workspace.workspaceId }),
        })),
      }),
      h(Chart, {
        heading: t('usage.largest'),
        bars: usage.largest.map((row) => ({
          name: nameOf(row),
          note: followersText(row),
          parts: { logs: row.totalBytes },
          onClick: () => show({}, row.sessionId),
        })),
      }))))
}
