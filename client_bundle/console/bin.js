// The Bin tab.
import { Fragment, h, ui } from '../dsh/runtime.js'
import { IconButton, TextButton, Waiting, box, span } from '../parts/basics.js'
import { showProblem } from '../parts/overlays.js'
import { Notices, Pending } from '../parts/problems.js'
import { runBatch } from '../removal/batch.js'
import { askToPurge, purgeExpired, restore } from '../removal/bin.js'
import { DAY, ago, followersText, joinFacts, moment, nameOf, size } from '../text/format.js'
import { t } from '../text/translate.js'
import { exportAction } from './exporting.js'
import { once } from './once.js'
import { Empty, Row, Snippet, TALL_ROW_HEIGHT } from './row.js'
import { SelectionBar, useSelection } from './selection.js'
import { VirtualList } from './virtual-list.js'

/** @param {Api.BinItem} entry */
export const entryActions = (entry) => [
  { label: t('action.restore'), Icon: ui.IconUnarchiveOutlineRegular, onClick: () => once(entry.entryId, () => restore(entry)) },
  exportAction(() => [entry]),
  { label: t('menu.delete'), Icon: ui.IconCloseCircleFillRegular, danger: true, onClick: () => askToPurge([entry]) },
]

/** @param {Api.BinItem[]} entries */
const restoreMany = (entries) =>
  runBatch({
    action: 'restore', sessionIds: entries.map((each) => each.sessionId), entryIds: entries.map((each) => each.entryId),
  })

/** @param {number | null} expiresAt */
function daysLeft(expiresAt) {
  if (expiresAt === null) return null
  const n = Math.ceil((expiresAt - Date.now()) / DAY)
  return h('time', { title: moment(expiresAt) }, n > 0 ? t('bin.daysLeft', { n }) : t('bin.expired'))
}

/**
 * @param {object} props
 * @param {import('./listing.js').Listing<'listBin'>} props.listing
 * @param {import('../transcript/pages.js').Search} props.search
 * @param {() => void} props.clearSearch
 * @param {string} [props.previewedId]
 * @param {(entry: Api.BinItem) => void} props.onPreview
 */
export function Bin({ listing, search, clearSearch, previewedId, onPreview }) {
  const { query } = search
  const { value } = listing
  const everything = listing.all
  const selection = useSelection({
    scope: JSON.stringify(search), listing, keyOf: (/** @type {Api.BinItem} */ entry) => entry.entryId, stillListed: everything,
  })
  if (!value) return box('column', h(Pending, { answer: listing }))
  const chosen = [...selection.items.values()]
  const restoreAll = () => once('restore all', () => everything().then(restoreMany, showProblem))
  const emptyBin = () => once('empty bin', () => everything().then(askToPurge, showProblem))
  function restoreChosen() {
    selection.clear()
    restoreMany(chosen)
  }

  /** @type {(entry: any, index: number, tabIndex: number) => View} */
  const draw = (/** @type {Api.BinItem} */ entry, index, tabIndex) => h(Row, {
    key: entry.entryId,
    sessionId: entry.sessionId,
    name: nameOf(entry),
    badges: entry.damage && h(ui.Tag, { tone: 'warning' }, t('bin.damaged')),
    facts: [
      // Who deleted it, and when, was in the record.
      entry.damage
        ? t('bin.damaged.about')
        : h('time', { title: moment(entry.deletedAt) }, t(`bin.by.${entry.deletedBy}`, { when: ago(entry.deletedAt) })),
      daysLeft(entry.expiresAt),
      entry.workspace ?? (!entry.damage && t('ungrouped')),
      entry.matchedId && entry.matchedId !== entry.sessionId && t('fact.foundBelow'),
      size(entry.totalBytes),
      followersText(entry),
    ],
    excerpt: entry.match ? h(Snippet, { match: entry.match }) : entry.firstPrompt ?? (!entry.damage && t('fact.noPrompt')),
    actions: () => entryActions(entry),
    ticked: selection.items.has(entry.entryId),
    previewed: previewedId === entry.entryId,
    tabIndex,
    onTick: (shift) => selection.toggle(entry, index, shift),
    onPreview: () => onPreview(entry),
  })

  const isSettled = !listing.stale && listing.unsearched === 0
  const empty = query
    ? h(Empty, { Icon: ui.IconSearchOutlineRegular, text: t('empty.noMatch') },
      h(ui.Button, { variant: 'outline', onClick: clearSearch }, t('empty.clear')))
    : h(Empty, { Icon: ui.IconTrashOutlineRegular, text: t('empty.bin') })
  return h(Fragment, null,
    box('column',
      h(Notices, { notices: value.warnings }),
      value.total > 0 && !query && box('bin-head',
        span('note', joinFacts(t('count.sessions', { n: value.total }), size(value.totalBytes))),
        h(TextButton, { disabled: value.expired === 0, onClick: () => once('clean expired', purgeExpired) }, t('bin.cleanExpired')),
        h(TextButton, { onClick: restoreAll }, t('bin.restoreAll')),
        h(TextButton, { className: 'sb-text-button sb-danger', onClick: emptyBin }, t('bin.empty')))),
    value.total === 0 ? (isSettled ? empty : box('column', h(Waiting, { label: query ? t('search.busy') : undefined }))) : h(VirtualList, {
      key: value.identity, label: t('tab.bin'), rowHeight: TALL_ROW_HEIGHT, listing, draw,
    }),
    h(SelectionBar, {
      selection,
      bytes: chosen.reduce((sum, entry) => sum + entry.totalBytes, 0),
      selectAll: async () => selection.mark(await everything(), true),
    },
    h(IconButton, exportAction(() => chosen)),
    h(ui.Button, { size: 'sm', variant: 'outline', className: 'sb-danger', onClick: () => askToPurge(chosen) }, t('menu.delete')),
    h(ui.Button, { size: 'sm', variant: 'primary', onClick: restoreChosen }, t('action.restore'))))
}
