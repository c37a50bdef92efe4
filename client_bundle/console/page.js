// The console: one page in DSH's icon rail.
import { h, ui, useEffect } from '../dsh/runtime.js'
import { openDiagnosis } from '../junk/diagnosis.js'
import { openJunkPanel } from '../junk/panel.js'
import { box } from '../parts/basics.js'
import { Dropdown } from '../parts/dropdown.js'
import { announceChange } from '../service/changes.js'
import { openSettings } from '../settings/form.js'
import { t } from '../text/translate.js'
import { Bin } from './bin.js'
import { Filters, Tabs, isFiltered } from './filters.js'
import { useListing } from './listing.js'
import { dropRepeatedClick } from './once.js'
import { Preview, usePreview } from './preview.js'
import { useRemembered } from './remembered.js'
import { NO_SEARCH, SearchBox, useSearch } from './search.js'
import { Sessions } from './sessions.js'
import { Usage } from './usage.js'
import { SORTS, changeView, useView } from './view.js'

const Heading = () => h('header', { className: 'sb-heading' },
  h('h1', null, t('console.title')),
  h(Dropdown, {
    className: 'sb-icon-button',
    align: 'end',
    'aria-label': t('console.more'),
    choices: [
      { label: t('junk.title'), icon: h(ui.IconSparkleRegular), choose: openJunkPanel },
      { label: t('diagnose.title'), icon: h(ui.IconInspectOutlineRegular), choose: openDiagnosis },
      { label: t('settings.title'), icon: h(ui.IconSettingsOutlineRegular), choose: openSettings },
    ],
  }, h(ui.IconEllipsisOutlineRegular, { size: 16 })))

/**
 * Each search starts with the best matches first. Another order lasts until the box is emptied.
 * @param {boolean} searching
 */
function useSort(searching) {
  const { sort } = useView()
  const [ofSearch, setOfSearch] = useRemembered('sort', /** @type {import('./filters.js').Sort} */ ('relevance'))
  if (!searching && ofSearch !== 'relevance') setOfSearch('relevance')
  return searching
    ? { sort: ofSearch, sorts: /** @type {const} */ (['relevance', ...SORTS]), onSort: setOfSearch }
    : { sort, sorts: SORTS, onSort: (/** @type {typeof sort} */ next) => changeView({ sort: next }) }
}

/** @param {{ useSessionStatus<T>(select: (status: unknown) => T): T }} props */
export function Console({ useSessionStatus }) {
  // No event says that a session has begun to wait for an answer, but this changes.
  useEffect(announceChange, [useSessionStatus((status) => status)])
  const { tab } = useView()
  const search = useSearch()
  const { query } = search.inForce
  const order = useSort(query !== '')
  const [filter, setFilter] = useRemembered('filter', /** @type {import('./filters.js').Filter} */ ({}))
  const preview = usePreview(tab)

  const { age: _shownOnly, ...conditions } = filter
  const listTab = tab === 'bin' || tab === 'usage' ? 'all' : tab
  const selector = { tab: listTab, sort: order.sort, ...search.inForce, fullText: true, subagents: query !== '', filter: conditions }
  const sessions = useListing('list', selector)
  const bin = useListing('listBin', search.inForce)
  useEffect(() => search.hear(tab === 'bin' ? bin : sessions))

  /** @type {(filter: Api.Filter, query?: string) => void} */
  function narrow({ workspaceId }, text = '') {
    setFilter({ workspaceId })
    search.change({ ...NO_SEARCH, query: text })
  }
  const clearSearch = () => narrow({})
  const { opened } = preview
  const common = { previewedId: preview.id, onPreview: preview.open }
  const inBin = query && !bin.stale ? { total: bin.value?.total ?? 0, searching: bin.unsearched > 0 } : { total: 0, searching: Boolean(query && !bin.problem) }

  return h('div', {
    className: 'sb-console',
    'data-previewing': Boolean(opened),
    onClickCapture: dropRepeatedClick,
  },
  box('main',
    box('column',
      h(Heading),
      h(Tabs, { tab, counts: { ...sessions.value?.counts, bin: bin.value?.total } }),
      tab !== 'usage' && h(SearchBox, { search, unsearched: bin.unsearched + (tab === 'bin' ? 0 : sessions.unsearched) }),
      tab === listTab && h(Filters, { ...order, filter, onFilter: setFilter })),
    h('div', { className: 'sb-tab-panel', role: 'tabpanel', 'aria-label': t(`tab.${tab}`) },
      tab === listTab && h(Sessions, {
        ...common, listing: sessions, selector, inBin, clearSearch: (query !== '' || isFiltered(filter)) && clearSearch,
      }),
      tab === 'bin' && h(Bin, { ...common, listing: bin, search: search.inForce, clearSearch }),
      tab === 'usage' && h(Usage, {
        show(only, text) {
          narrow(only, text)
          changeView({ tab: 'all', sort: 'size' })
        },
      }))),
  opened && h(Preview, {
    key: preview.key, opened, isFromBefore: preview.isFromBefore, search: search.accepted, show: preview.show, close: preview.close,
  }))
}
