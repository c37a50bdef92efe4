// A session's transcript, and the way through its hits.
/** @import { Search, Source } from './pages.js' */
import { Fragment, h, useEffect, useState } from '../dsh/runtime.js'
import { showProblem } from '../parts/overlays.js'
import { call } from '../service/call.js'
import { t } from '../text/translate.js'
import { HitBar, useHits } from './hits.js'
import { usePages } from './pages.js'
import { useScrolling } from './scrolling.js'
import { Thread } from './thread.js'

/**
 * Enter steps on and Shift+Enter back, where the key has no other meaning.
 * @param {string} where A selector.
 * @param {((by: number) => void) | false} step
 */
function useEnter(where, step) {
  useEffect(() => {
    if (!step) return
    const onKeyDown = (/** @type {KeyboardEvent} */ event) => {
      if (event.key !== 'Enter' || event.isComposing || event.keyCode === 229) return
      const target = /** @type {Element} */ (event.target)
      if (!target.matches(where) && !(event.shiftKey && target.closest('.sb-hits'))) return
      event.preventDefault()
      event.stopPropagation()
      step(event.shiftKey ? -1 : 1)
    }
    window.addEventListener('keydown', onKeyDown, true)
    return () => window.removeEventListener('keydown', onKeyDown, true)
  }, [where, step])
}

/**
 * For another source or search, give it another key.
 * @param {object} props
 * @param {Source} props.source
 * @param {Search} props.search
 * @param {Api.Match | null} [props.match] The hit to open at; or else it is the first.
 * @param {import('./scrolling.js').Place} props.place
 * @param {string} props.enterIn Selects what else passes Enter on to the hits.
 */
export function Reader({ source, search, match, place, enterIn }) {
  const searchKey = JSON.stringify(search)
  const [reading] = useState({ source, search, path: '', unfolded: place.unfolded })
  const log = usePages(source, search, place.at)
  const last = log.pages.at(-1)
  const hits = useHits(source, search, last?.later ? undefined : last?.parts.at(-1)?.at)
  const scrolling = useScrolling(place, log.pages)
  const [visit, setVisit] = useState(place.hit?.search === searchKey ? { at: place.hit.at, show: scrolling.show } : undefined)
  const index = hits.items.findIndex((hit) => hit.at === visit?.at)

  /** @param {{ at: string }} part */
  function goTo({ at }) {
    place.hit = { search: searchKey, at }
    scrolling.follow()
    log.reach(at)
    setVisit({ at, show: scrolling.show })
  }
  /** @param {number} by */
  const step = (by) => goTo(/** @type {Api.Hit} */ (hits.items.at((index < 0 ? Math.min(by, 0) : index + by) % hits.items.length)))
  useEnter(`.sb-messages, ${enterIn}`, hits.items.length > 0 && step)
  /** Only a few pages are drawn, so the browser would stop at their ends. @param {import('react').KeyboardEvent} event */
  function onKeyDownCapture(event) {
    if (event.key !== 'Home' && event.key !== 'End') return
    event.preventDefault()
    call('transcript', { ...source, backwards: event.key === 'End', limit: 1 }).then(({ parts }) => parts.forEach(goTo), showProblem)
  }
  useEffect(() => {
    if (visit || scrolling.isTouched()) return
    const shown = match && hits.items.find((hit) => hit.kind === match.kind && hit.time === match.time)
    const first = shown || ((!match || !hits.counting) && hits.items.at(0))
    if (first) goTo(first)
  })

  return h(Fragment, null,
    search.query && h(HitBar, { query: search.query, hits, index, step }),
    h('div', {
      ...scrolling.props, onKeyDownCapture, className: 'sb-messages', tabIndex: 0, role: 'region', 'aria-label': t('preview.messages'), 'aria-busy': log.move === 'jump' && !log.problem,
    }, h(Thread, { log, reading, visit })))
}
