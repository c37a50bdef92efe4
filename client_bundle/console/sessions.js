// The tabs All, Active and Archived: the list, and what can be done with a selection.
import { Fragment, h, ui, useState } from '../dsh/runtime.js'
import { IconButton, IndexProgress, TextButton, Waiting, box } from '../parts/basics.js'
import { Pending } from '../parts/problems.js'
import { askToRemove } from '../removal/batch.js'
import { call } from '../service/call.js'
import { t } from '../text/translate.js'
import { changeArchive } from './archiving.js'
import { exportAction } from './exporting.js'
import { Empty, ROW_HEIGHT, TALL_ROW_HEIGHT } from './row.js'
import { SelectionBar, useSelection } from './selection.js'
import { SessionRow } from './session-row.js'
import { changeView } from './view.js'
import { VirtualList } from './virtual-list.js'

/** @param {{ selection: import('./selection.js').Selection<Api.Selected>, selector: Api.SelectAll }} props */
function Bar({ selection, selector }) {
  const sessionIds = [...selection.items.keys()]
  async function selectAll() {
    const { items, pinnedLeftOut } = await call('selectAll', { ...selector, includePinned: selector.filter?.pinned === true })
    selection.mark(items, true, pinnedLeftOut > 0 ? t('select.pinnedLeftOut', { n: pinnedLeftOut }) : '')
  }
  const flip = (/** @type {'archive' | 'unarchive'} */ action, /** @type {import('react').FC} */ Icon) => h(IconButton, {
    label: t(`action.${action}`),
    Icon,
    onClick: () => changeArchive(action, sessionIds, selection.clear),
  })
  const uncounted = [...selection.items.values()].filter((item) => !item.countedIn.some((id) => selection.items.has(id)))
  const bytes = uncounted.reduce((sum, item) => sum + item.totalBytes, 0)
  return h(SelectionBar, { selection, bytes, selectAll },
    selector.tab !== 'archived' && flip('archive', ui.IconArchiveOutlineRegular),
    selector.tab !== 'active' && flip('unarchive', ui.IconUnarchiveOutlineRegular),
    h(IconButton, exportAction(() => sessionIds.map((sessionId) => ({ sessionId })))),
    h(ui.Button, {
      size: 'sm', variant: 'outline', className: 'sb-danger', onClick: () => askToRemove('delete', sessionIds, selection.clear),
    }, t('menu.delete')),
    h(ui.Button, {
      size: 'sm', variant: 'primary', onClick: () => askToRemove('moveToBin', sessionIds, selection.clear),
    }, t('action.bin')))
}

/**
 * @param {object} props
 * @param {import('./listing.js').Listing<'list'>} props.listing
 * @param {Api.SelectAll & Required<Pick<Api.SelectAll, 'tab' | 'sort'>>} props.selector
 * @param {(() => void) | false} props.clearSearch Given while a search or filter narrows the list.
 * @param {{ total: number, searching: boolean }} props.inBin What the same search finds there.
 * @param {string} [props.previewedId]
 * @param {(row: Api.Row) => void} props.onPreview
 */
export function Sessions({ listing, selector, clearSearch, inBin, previewedId, onPreview }) {
  const { sort, ...scope } = selector
  const selection = useSelection({
    scope: JSON.stringify(scope),
    listing,
    keyOf: (/** @type {Api.Selected} */ item) => item.sessionId,
    stillListed: async (among) => (await call('selectAll', { ...selector, among, includePinned: true })).items,
  })
  const [unfolded, setUnfolded] = useState(/** @type {Set<string>} */ (new Set()))
  function toggleFold(/** @type {string} */ id) {
    const next = new Set(unfolded)
    if (!next.delete(id)) next.add(id)
    setUnfolded(next)
  }
  const searching = Boolean(selector.query)
  const list = { selection, sort, searching, unfolded, toggleFold, previewedId, onPreview }

  const { value } = listing
  if (!value) return box('column', h(Pending, { answer: listing }))
  const [binText, showBin] = [t('search.inBin', { n: inBin.total }), () => changeView({ tab: 'bin' })]
  const empty = clearSearch
    ? h(Empty, { Icon: ui.IconSearchOutlineRegular, text: t(inBin.total > 0 ? 'empty.onlyInBin' : 'empty.noMatch') },
      inBin.total > 0 && h(ui.Button, { variant: 'primary', onClick: showBin }, binText),
      h(ui.Button, { variant: 'outline', onClick: clearSearch }, t('empty.clear')))
    : h(Empty, { Icon: ui.IconChecklistOutlineRegular, text: t(`empty.${selector.tab}`) })
  const isSettled = value.complete && !listing.stale && !inBin.searching
  const isIndexing = !value.complete && (value.unsearched === 0 || value.progress.done < value.progress.total)
  return h(Fragment, null,
    isIndexing && box('column', h(IndexProgress, { label: t('console.indexing'), progress: value.progress })),
    inBin.total > 0 && (value.total > 0 || !isSettled) &&
      box('column', box('in-bin', h(ui.IconTrashOutlineRegular, { size: 14 }), h(TextButton, { onClick: showBin }, binText))),
    value.total === 0 ? (isSettled ? empty : box('column', h(Waiting, { label: searching ? t('search.busy') : undefined }))) : h(VirtualList, {
      key: `${value.identity} ${searching}`,
      label: t('console.title'),
      rowHeight: searching ? TALL_ROW_HEIGHT : ROW_HEIGHT,
      listing,
      draw: (/** @type {any} */ row, index, tabIndex) => h(SessionRow, { key: row.sessionId, row, index, tabIndex, list }),
    }),
    h(Bar, { selection, selector }))
}
