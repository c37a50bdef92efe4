// One session in the list, with its subagent sessions folded beneath it.
import { Fragment, dsh, h, ui, useState } from '../dsh/runtime.js'
import { TextButton, When, box } from '../parts/basics.js'
import { useAnswer } from '../parts/hooks.js'
import { Pending } from '../parts/problems.js'
import { askToDelete, moveToBin } from '../removal/session.js'
import { followersText, nameOf, shorten, size } from '../text/format.js'
import { t } from '../text/translate.js'
import { damageText } from '../transcript/looks.js'
import { changeArchive } from './archiving.js'
import { exportAction } from './exporting.js'
import { once } from './once.js'
import { Row, Snippet } from './row.js'

const DOTS = /** @type {const} */ ({ running: 'ongoing', waiting: 'warning', idle: 'idle' })

/**
 * @typedef {object} ListState
 * @property {import('./selection.js').Selection<Api.Selected>} selection
 * @property {import('./filters.js').Sort} sort
 * @property {boolean} searching
 * @property {Set<string>} unfolded
 * @property {(id: string) => void} toggleFold
 * @property {string} [previewedId]
 * @property {(row: Api.Row) => void} onPreview
 */

/**
 * DSH opens neither an archived session nor, by its id alone, a subagent or side conversation:
 * for those it is their parent.
 * @param {Api.Row} row
 * @returns {import('./row.js').RowAction[]}
 */
export function sessionActions(row) {
  const { sessionId, archived, kind, damage, top } = row
  const flip = archived ? 'unarchive' : 'archive'
  const own = kind !== 'subagent' && kind !== 'side'
  return [
    own && !archived && !damage &&
      { label: t('action.open'), Icon: ui.IconRightUpOutlineRegular, onClick: () => dsh.uiWorkspace.openSession(sessionId) },
    !own && !archived && top !== null &&
      { label: t('action.openParent'), Icon: ui.IconRightUpOutlineRegular, onClick: () => dsh.uiWorkspace.openSession(top.sessionId) },
    exportAction(() => [row]),
    own && {
      label: t(`action.${flip}`),
      Icon: archived ? ui.IconUnarchiveOutlineRegular : ui.IconArchiveOutlineRegular,
      onClick: () => changeArchive(flip, [sessionId]),
    },
    { label: t('action.bin'), Icon: ui.IconTrashOutlineRegular, onClick: () => once(`bin ${sessionId}`, () => moveToBin(sessionId)) },
    { label: t('menu.delete'), Icon: ui.IconCloseCircleFillRegular, danger: true, onClick: () => askToDelete(sessionId) },
  ].filter((action) => action !== false)
}

/** @param {Api.Row} row */
function badges(row) {
  /** @type {[unknown, 'neutral' | 'outline' | 'warning', string][]} */
  const all = [
    [row.archived, 'neutral', t('tab.archived')],
    [row.pinned, 'outline', t('badge.pinned')],
    [row.kind === 'fork', 'outline', t('badge.fork')],
    [row.kind === 'subagent', 'outline', t('badge.subagent')],
    [row.kind === 'side', 'outline', t('badge.side')],
    [row.folderGone, 'warning', t('badge.folderGone')],
    [row.damage, 'warning', damageText(row.damage ?? '')],
  ]
  return all.filter(([shown]) => shown).map(([, tone, text]) => h(ui.Tag, { key: text, tone }, text))
}

/** @param {{ row: Api.Row, index?: number, tabIndex: number, list: ListState }} props */
export function SessionRow({ row, index, tabIndex, list }) {
  const { sessionId } = row
  const below = followersText(row)
  const unfolded = list.unfolded.has(sessionId) && Boolean(below)
  const time = list.sort === 'created' ? row.createdAt : row.activeAt
  const state = t(`state.${row.state}`)
  return h(Fragment, null,
    h(Row, {
      sessionId,
      name: nameOf(row),
      status: h('span', { className: 'sb-status', role: 'img', 'aria-label': state, title: state },
        h(ui.StateDot, { state: DOTS[row.state], size: row.state === 'running' ? 12 : 8 })),
      badges: badges(row),
      facts: [
        time > 0 && h(When, { time }),
        (row.kind !== 'subagent' || row.top !== null) && (row.workspace ?? t('ungrouped')),
        row.top && t('fact.within', { name: shorten(nameOf(row.top)) }),
        size(row.totalBytes),
        row.turns !== null && t('count.turns', { n: row.turns }),
        row.attachments > 0 && t('count.attachments', { n: row.attachments }),
      ],
      excerpt: row.match ? h(Snippet, { match: row.match }) : list.searching && (row.firstPrompt ?? t('fact.noPrompt')),
      unfold: below && h('button', {
        type: 'button', className: 'sb-pill sb-unfold', 'aria-expanded': unfolded, tabIndex,
        onClick: () => list.toggleFold(sessionId),
      }, below, h(ui.IconChevronDownOutlineRegular, { size: 12 })),
      actions: () => sessionActions(row),
      ticked: list.selection.items.has(sessionId),
      previewed: list.previewedId === sessionId,
      dimmed: row.archived,
      tabIndex,
      onTick: (shift) => list.selection.toggle(row, index, shift),
      onPreview: () => list.onPreview(row),
    }),
    unfolded && h(Subagents, { parentId: sessionId, tabIndex, list }))
}

/**
 * @param {{ parentId: string, tabIndex: number, list: ListState }} props
 * @returns {View}
 */
function Subagents({ parentId, tabIndex, list }) {
  const [limit, setLimit] = useState(20)
  const answer = useAnswer('list', { subagents: true, sort: list.sort, filter: { parentId }, limit })
  const { items = [], total = 0 } = answer.value ?? {}
  return box('children',
    h(Pending, { answer }),
    items.map((row) => h(SessionRow, { key: row.sessionId, row, tabIndex, list })),
    total > items.length &&
      h(TextButton, { tabIndex, onClick: () => setLimit(limit + 50) }, t('showMore', { n: total - items.length })))
}
