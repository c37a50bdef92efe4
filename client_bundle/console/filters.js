// The controls above the list: tabs, filters and the order.
import { dsh, h, ui, useStore } from '../dsh/runtime.js'
import { TextButton, box, span } from '../parts/basics.js'
import { Dropdown } from '../parts/dropdown.js'
import { DAY } from '../text/format.js'
import { t } from '../text/translate.js'
import { TABS, changeView } from './view.js'

/** @typedef {import('./view.js').ConsoleView} ConsoleView */
/** @typedef {ConsoleView['sort'] | 'relevance'} Sort */
/** As `Api.Filter`, with the name of the age that was chosen. @typedef {Api.Filter & { age?: string }} Filter */

const NEWER_DAYS = [1, 7, 30]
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

/** @type {(label: string, name: string, limit: Filter) => [string, Filter]} */
const age = (label, name, limit) => [label, { age: name, activeAfter: undefined, activeBefore: undefined, ...limit }]

/** @param {Filter} filter */
export const isFiltered = (filter) => Object.values(filter).some((value) => value !== undefined)

/** @param {{ filter: Filter, sort: Sort, sorts: readonly Sort[], onFilter(filter: Filter): void, onSort(sort: any): void }} props */
export function Filters({ filter, sort, sorts, onFilter, onSort }) {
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
    pick(t('filter.age'), 'age', [
      ...NEWER_DAYS.map((n) => age(t('filter.newerThan', { n }), `newer ${n}`, { activeAfter: Date.now() - n * DAY })),
      ...IDLE_DAYS.map((n) => age(t('filter.idleFor', { n }), `idle ${n}`, { activeBefore: Date.now() - n * DAY })),
    ]),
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
      choices: sorts.map((name) => ({ label: t(`sort.${name}`), selected: name === sort, choose: () => onSort(name) })),
    }, h(ui.IconChevronsUpDownOutlineRegular, { size: 12 }), span('sort-name', t(`sort.${sort}`)))))
}
