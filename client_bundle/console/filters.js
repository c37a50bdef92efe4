// The controls above the list: tabs, the search box, filters and the order.
import { dsh, h, ui, useEffect, useRef, useState, useStore } from '../dsh/runtime.js'
import { IconButton, TextButton, box, span } from '../parts/basics.js'
import { Dropdown } from '../parts/dropdown.js'
import { DAY } from '../text/format.js'
import { t } from '../text/translate.js'
import { SORTS, TABS, changeView } from './view.js'

/** @typedef {import('./view.js').ConsoleView} ConsoleView */
/** As `Api.Filter`, but with an age in days. @typedef {Omit<Api.Filter, 'activeBefore'> & { idleDays?: number, activeBefore?: number }} Filter */

const DEBOUNCE_MS = 220
const IDLE_DAYS = [1, 7, 30, 90, 365]
const MAX_TURNS = [0, 1, 3, 10]

/** @param {{ tab: ConsoleView['tab'], counts: Partial<Record<ConsoleView['tab'], number>> }} props */
export function Tabs({ tab, counts }) {
  /** @param {import('react').KeyboardEvent<HTMLElement>} event */
  function onKeyDown(event) {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key]
    if (!step) return
    const next = (TABS.indexOf(tab) + step + TABS.length) % TABS.length
    changeView({ tab: TABS[next] })
    event.currentTarget.querySelectorAll('button')[next].focus()
  }
  return h('div', { className: 'sb-pills sb-tabs', role: 'tablist', 'aria-label': t('console.title'), onKeyDown },
    TABS.map((name) => h('button', {
      key: name, type: 'button', role: 'tab', className: 'sb-pill',
      'aria-selected': name === tab, tabIndex: name === tab ? 0 : -1, onClick: () => changeView({ tab: name }),
    }, t(`tab.${name}`), counts[name] !== undefined && span('count', counts[name].toLocaleString()))))
}

/** @param {{ query: string, onQuery(query: string): void }} props */
export function SearchBox({ query, onQuery }) {
  const [text, setText] = useState(query)
  const [composing, setComposing] = useState(false)
  useEffect(() => setText((typed) => (typed.trim() === query ? typed : query)), [query])
  useEffect(() => {
    if (composing) return
    const timer = setTimeout(() => onQuery(text.trim()), DEBOUNCE_MS)
    return () => clearTimeout(timer)
  }, [text, composing, onQuery])
  const input = useRef(/** @type {HTMLInputElement | null} */ (null))
  function clear() {
    input.current?.focus()
    setText('')
    onQuery('')
  }
  return box('search',
    h(ui.IconSearchOutlineRegular, { size: 16 }),
    h('input', {
      ref: input, type: 'search', value: text, maxLength: 1000, placeholder: t('search.placeholder'), 'aria-label': t('search.label'),
      onChange: (event) => setText(event.target.value),
      onCompositionStart: () => setComposing(true),
      onCompositionEnd: () => setComposing(false),
    }),
    text && h(IconButton, { label: t('search.clear'), Icon: ui.IconCloseOutlineRegular, onClick: clear }))
}

/** @param {Filter} filter */
export const isFiltered = (filter) => Object.values(filter).some((value) => value !== undefined)

/** @param {{ filter: Filter, sort: ConsoleView['sort'], onFilter(filter: Filter): void }} props */
export function Filters({ filter, sort, onFilter }) {
  const workspaces = useStore(dsh.workspaces.list).items
  const chevron = h(ui.IconChevronDownOutlineRegular, { size: 12 })

  /** @type {(name: string, field: keyof Filter, options: [string, Filter][]) => View} */
  function pick(name, field, options) {
    const chosen = options.find(([, change]) => change[field] === filter[field])?.[0]
    const any = Object.fromEntries(Object.keys(options[0][1]).map((key) => [key, undefined]))
    const choices = [/** @type {[string, Filter]} */ ([t('filter.any'), any]), ...options].map(([label, change]) => ({
      label, selected: change[field] === filter[field], choose: () => onFilter({ ...filter, ...change }),
    }))
    return h(Dropdown, { choices, className: 'sb-pill', 'aria-label': chosen ? `${name}: ${chosen}` : name },
      h('span', { className: 'sb-line', 'data-on': Boolean(chosen) }, chosen ?? name), chevron)
  }

  return h('div', { className: 'sb-pills sb-filters', role: 'group', 'aria-label': t('filter.label') },
    pick(t('fact.workspace'), 'workspaceId', [...workspaces, { workspaceId: '', title: t('ungrouped') }]
      .map(({ workspaceId, title }) => [title, { workspaceId }])),
    pick(t('filter.age'), 'idleDays',
      IDLE_DAYS.map((n) => [t('filter.idleFor', { n }), { idleDays: n, activeBefore: Date.now() - n * DAY }])),
    pick(t('filter.turns'), 'maxTurns',
      MAX_TURNS.map((n) => [t(n === 0 ? 'filter.noTurns' : 'filter.atMost', { n }), { maxTurns: n }])),
    pick(t('filter.pin'), 'pinned', [[t('badge.pinned'), { pinned: true }], [t('filter.notPinned'), { pinned: false }]]),
    h('button', {
      type: 'button', className: 'sb-pill', 'aria-pressed': Boolean(filter.folderGone),
      onClick: () => onFilter({ ...filter, folderGone: filter.folderGone ? undefined : true }),
    }, t('badge.folderGone')),
    isFiltered(filter) && h(TextButton, { onClick: () => onFilter({}) }, t('filter.clear')),
    box('sort', h(Dropdown, {
      className: 'sb-pill',
      align: 'end',
      'aria-label': `${t('sort.label')}: ${t(`sort.${sort}`)}`,
      choices: SORTS.map((name) => ({ label: t(`sort.${name}`), selected: name === sort, choose: () => changeView({ sort: name }) })),
    }, h(ui.IconChevronsUpDownOutlineRegular, { size: 12 }), span('sort-name', t(`sort.${sort}`)))))
}
