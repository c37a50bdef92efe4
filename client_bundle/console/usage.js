// The Usage tab: where the disk went. Each figure leads to what makes it.
import { Fragment, h, useState } from '../dsh/runtime.js'
import { openJunkPanel } from '../junk/panel.js'
import { Waiting, box, longList, span } from '../parts/basics.js'
import { useAnswer } from '../parts/hooks.js'
import { Pending } from '../parts/problems.js'
import { followersText, joinFacts, nameOf, size } from '../text/format.js'
import { t } from '../text/translate.js'
import { changeView } from './view.js'

const KINDS = /** @type {const} */ (['logs', 'attachments', 'caches', 'bin', 'index', 'setAside', 'other'])

/** @typedef {(typeof KINDS)[number]} Kind */
/** @typedef {Exclude<Kind, 'logs' | 'bin'>} Unfolding The kinds that have no tab of their own. */
/** @typedef {Partial<Record<Kind, number>>} Parts */
/** @typedef {(filter: Api.Filter, query?: string) => void} Show */
/** @typedef {{ name: string, note?: Child, parts: Parts, onClick?(): void }} Bar */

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

/** @param {{ heading: string, about?: string, bars: Bar[] }} props */
function Chart({ heading, about, bars }) {
  const scale = Math.max(1, ...bars.map((bar) => sum(bar.parts)))
  return bars.length > 0 && h('section', { 'aria-label': heading },
    h('h2', null, heading),
    about && h('p', { className: 'sb-note sb-usage-about' }, about),
    longList(bars, ({ name, note, parts, onClick }) => h(onClick ? 'button' : 'div', { className: 'sb-usage-row', onClick },
      span('usage-name', span('line', name), span('note', note)),
      h(Stack, { parts, scale }),
      span('usage-size', size(sum(parts))))))
}

/** @type {(usage: Api.DiskUsage, kind: Unfolding, show: Show) => Bar[]} */
function barsOf({ attachments, unusedAttachments, places }, kind, show) {
  if (kind === 'attachments') {
    return [
      { name: t('usage.inUse'), parts: { attachments: attachments - unusedAttachments }, onClick: () => show({}) },
      { name: t('usage.unused'), parts: { attachments: unusedAttachments }, onClick: openJunkPanel },
    ].filter((bar) => sum(bar.parts) > 0)
  }
  const onClick = kind === 'caches' ? openJunkPanel : undefined
  return places.filter((place) => place.kind === kind)
    .map(({ path, bytes }) => ({ name: path ?? t('usage.small'), parts: { [kind]: bytes }, onClick }))
}

/** @param {{ show: Show }} props */
export function Usage({ show }) {
  const answer = useAnswer('usage', {})
  const usage = answer.value
  const [open, setOpen] = useState(/** @type {Unfolding | null} */ (null))
  /** @param {Kind} kind */
  function leadFrom(kind) {
    if (kind === 'logs') return { onClick: () => show({}) }
    if (kind === 'bin') return { onClick: () => changeView({ tab: 'bin' }) }
    return { 'aria-expanded': kind === open, onClick: () => setOpen(kind === open ? null : kind) }
  }
  return box('scroller', h('div', { className: 'sb-column sb-usage' },
    h(Pending, { answer }),
    usage && h(Fragment, null,
      h('section', { 'aria-label': t('usage.byKind') },
        box('usage-total', h('strong', null, size(usage.total)), span('note', t('usage.total'))),
        h(Stack, { parts: usage, scale: usage.total || 1 }),
        box('pills', KINDS.filter((kind) => usage[kind] > 0 || kind === 'bin').map((kind) => h('button', {
          key: kind, type: 'button', className: 'sb-pill', ...leadFrom(kind),
        }, h('span', { className: 'sb-swatch', 'data-kind': kind }), t(`usage.${kind}`), span('count', size(usage[kind]))))),
        usage.bin > 0 && h('p', { className: 'sb-note sb-usage-about' }, t('usage.binHolds', { size: size(usage.bin) })),
        !usage.complete && h(Waiting, { label: t('usage.counting') })),
      open && h(Chart, { heading: t(`usage.${open}`), about: t(`usage.${open}.about`), bars: barsOf(usage, open, show) }),
      h(Chart, {
        heading: t('usage.byWorkspace'),
        bars: usage.workspaces.map((workspace) => ({
          name: workspace.title ?? t(workspace.orphaned ? 'junk.orphans' : 'ungrouped'),
          note: joinFacts(
            workspace.sessions > 0 && t('count.sessions', { n: workspace.sessions }),
            workspace.shared > 0 && t('usage.shared', { size: size(workspace.shared) })),
          parts: workspace,
          onClick: workspace.orphaned ? openJunkPanel : () => show({ workspaceId: workspace.workspaceId }),
        })),
      }),
      h(Chart, {
        heading: t('usage.largest'),
        bars: usage.largest.map((row) => ({
          name: nameOf(row),
          note: followersText(row),
          parts: { logs: row.totalBytes - row.uploadBytes, attachments: row.uploadBytes },
          onClick: () => show({}, row.sessionId),
        })),
      }))))
}
