// The console: one page in DSH's icon rail.
import { h, ui, useEffect, useRef, useState } from '../dsh/runtime.js'
import { openDiagnosis } from '../junk/diagnosis.js'
import { openJunkPanel } from '../junk/panel.js'
import { box } from '../parts/basics.js'
import { Dropdown } from '../parts/dropdown.js'
import { announceChange } from '../service/changes.js'
import { openSettings } from '../settings/form.js'
import { t } from '../text/translate.js'
import { Bin } from './bin.js'
import { Filters, SearchBox, Tabs, isFiltered } from './filters.js'
import { useListing } from './listing.js'
import { dropRepeatedClick } from './once.js'
import { Preview } from './preview.js'
import { Sessions } from './sessions.js'
import { Usage } from './usage.js'
import { changeView, useView } from './view.js'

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

/** @param {Api.Row | Api.BinItem} subject */
const idOf = (subject) => ('entryId' in subject ? subject.entryId : subject.sessionId)

/**
 * The previewed row. It closes with its tab, and the focus then goes back to where it was.
 * @param {string} tab
 */
function usePreview(tab) {
  const [opened, setOpened] = useState(/** @type {Api.Row | Api.BinItem | undefined} */ (undefined))
  const opener = useRef(/** @type {Element | null} */ (null))
  useEffect(() => {
    opener.current = null
    setOpened(undefined)
  }, [tab])
  useEffect(() => {
    if (!opened && opener.current instanceof HTMLElement && document.activeElement === document.body) opener.current.focus()
  }, [opened])
  return {
    opened,
    close: () => setOpened(undefined),
    open(/** @type {Api.Row | Api.BinItem} */ subject) {
      opener.current = document.activeElement
      setOpened(subject)
    },
  }
}

/** @param {{ useSessionStatus<T>(select: (status: unknown) => T): T }} props */
export function Console({ useSessionStatus }) {
  // No event says that a session has begun to wait for an answer, but this changes.
  useEffect(announceChange, [useSessionStatus((status) => status)])
  const { tab, sort } = useView()
  const [query, setQuery] = useState('')
  const [filter, setFilter] = useState(/** @type {import('./filters.js').Filter} */ ({}))
  const preview = usePreview(tab)

  const { idleDays: _shownOnly, ...conditions } = filter
  const listTab = tab === 'bin' || tab === 'usage' ? 'all' : tab
  const selector = { tab: listTab, sort, query, fullText: true, subagents: query !== '', filter: conditions }
  const sessions = useListing('list', selector)
  const bin = useListing('listBin', { query })

  /** @type {(filter: Api.Filter, query?: string) => void} */
  function narrow({ workspaceId }, text = '') {
    setFilter({ workspaceId })
    setQuery(text)
  }
  const clearSearch = () => narrow({})
  const { opened } = preview
  const common = { previewedId: opened && idOf(opened), onPreview: preview.open }

  return h('div', {
    className: 'sb-console',
    'data-previewing': Boolean(opened),
    onClickCapture: dropRepeatedClick,
  },
  box('main',
    box('column',
      h(Heading),
      h(Tabs, { tab, counts: { ...sessions.value?.counts, bin: bin.value?.total } }),
      tab !== 'usage' && h(SearchBox, { query, onQuery: setQuery }),
      tab === listTab && h(Filters, { filter, sort, onFilter: setFilter })),
    h('div', { className: 'sb-tab-panel', role: 'tabpanel', 'aria-label': t(`tab.${tab}`) },
      tab === listTab && h(Sessions, {
        ...common, listing: sessions, selector, clearSearch: (query !== '' || isFiltered(filter)) && clearSearch,
      }),
      tab === 'bin' && h(Bin, { ...common, listing: bin, query, clearSearch }),
      tab === 'usage' && h(Usage, {
        show(only, text) {
          narrow(only, text)
          changeView({ tab: 'all', sort: 'size' })
        },
      }))),
  opened && h(Preview, {
    key: `${idOf(opened)} ${JSON.stringify(opened.match)}`,
    subject: opened,
    close: preview.close,
  }))
}
