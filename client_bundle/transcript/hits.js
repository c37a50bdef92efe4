// The parts that match the search: counting them, and the bar that steps through them.
/** @import { Search, Source } from './pages.js' */
import { h, ui, useEffect, useState } from '../dsh/runtime.js'
import { IconButton, span } from '../parts/basics.js'
import { explainByName } from '../parts/names.js'
import { asProblem, call } from '../service/call.js'
import { coalesce } from '../service/changes.js'
import { t } from '../text/translate.js'

const MOST_HITS = 3000

/** A step to the hit `at`. Its item says where the hit was drawn. @typedef {{ at: string, show(target: Range | Element): void }} Visit */
/** @typedef {{ items: Api.Hit[], counting: boolean, more?: boolean, problem?: Api.Notice }} Hits */

/**
 * For another source or search, mount it anew.
 * @param {Source} source
 * @param {Search} search
 * @param {string} [end] The log's last part, where that is known. When it moves, the count carries on.
 */
export function useHits(source, search, end) {
  const [hits, setHits] = useState(/** @type {Hits} */ ({ items: [], counting: search.query !== '' }))
  const [counter] = useState(() => {
    let wanted = search.query !== ''
    /** @type {Api.Hits} */
    let found = { items: [], later: null }
    async function count() {
      while (wanted && found.items.length < MOST_HITS) {
        const last = found.items.at(-1)?.at
        const { items, later } = await call('findInSession', { ...source, ...search, at: found.later ?? last })
        found = { items: [...found.items, ...items.filter((hit) => hit.at !== last)], later }
        setHits({ items: found.items, counting: later !== null && found.items.length < MOST_HITS, more: later !== null })
        if (later === null) return
      }
    }
    return {
      carryOn: coalesce(() => count().catch((error) => setHits((now) => ({ ...now, counting: false, problem: asProblem(error) })))),
      stop: () => void (wanted = false),
    }
  })
  useEffect(() => counter.carryOn(), [counter, end])
  useEffect(() => counter.stop, [counter])
  return hits
}

/** @type {(hits: Hits, index: number) => string} */
function countText({ items, counting, more, problem }, index) {
  const total = `${items.length.toLocaleString()}${more ? '+' : ''}`
  if (items.length > 0) return index < 0 ? t('hits.total', { total }) : t('hits.place', { n: index + 1, total })
  if (problem) return explainByName(problem)
  return t(counting ? 'search.busy' : 'hits.none')
}

/** @param {{ query: string, hits: Hits, index: number, step(by: number): void }} props */
export function HitBar({ query, hits, index, step }) {
  const disabled = hits.items.length === 0
  return h('div', { className: 'sb-hits', role: 'group', 'aria-label': t('hits.label') },
    hits.counting ? h(ui.StateDot, { state: 'ongoing', size: 14 }) : h(ui.IconSearchOutlineRegular, { size: 14 }),
    span('line', query),
    h('span', { className: 'sb-note', role: 'status' }, countText(hits, index)),
    h(IconButton, { label: t('hits.previous'), Icon: ui.IconChevronDownOutlineRegular, disabled, onClick: () => step(-1) }),
    h(IconButton, { label: t('hits.next'), Icon: ui.IconChevronDownOutlineRegular, disabled, onClick: () => step(1) }))
}
