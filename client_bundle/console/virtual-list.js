// Draws the rows in sight, and moves the focus through all of them.
import { h, memo, useEffect, useRef, useState, useVirtualizer } from '../dsh/runtime.js'

const MAIN = '.sb-row-main'

/**
 * One row at a time is in the tab order, and the arrow keys reach the others.
 * @template T
 * @param {object} props
 * @param {string} props.label
 * @param {number} props.rowHeight
 * @param {{ value?: { total: number }, stale: boolean, at(index: number): T | undefined,
 *   watch(first: number, last: number): void }} props.listing
 * @param {(item: T, index: number, tabIndex: number) => Child} props.draw
 */
export function VirtualList({ label, rowHeight, listing, draw }) {
  const scroller = useRef(/** @type {HTMLDivElement | null} */ (null))
  const total = listing.value?.total ?? 0
  const virtual = useVirtualizer({
    count: total,
    overscan: 4,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
  })
  const rows = virtual.getVirtualItems()
  const first = rows[0]?.index ?? 0
  const last = rows.at(-1)?.index ?? 0
  const [focused, setFocused] = useState(0)
  const active = focused >= first && focused <= last ? focused : Math.floor((first + last) / 2)

  /** The row to focus as soon as it has been fetched and drawn. */
  const destination = useRef(/** @type {number | null} */ (null))
  function arrive() {
    const row = scroller.current?.querySelector(`[data-index="${destination.current}"] ${MAIN}`)
    if (!(row instanceof HTMLElement)) return
    destination.current = null
    row.focus()
  }
  /** When a row or the selection's bar goes with the focus in it, the row in its place takes it. */
  const holder = useRef(/** @type {Element | null} */ (null))
  useEffect(() => {
    const panel = scroller.current?.parentElement
    const note = () => void (holder.current = document.activeElement)
    panel?.addEventListener('focusin', note)
    return () => panel?.removeEventListener('focusin', note)
  }, [])
  function keepFocus() {
    if (!holder.current || holder.current.isConnected) return
    const row = scroller.current?.querySelector(`[data-index="${focused === total ? total - 1 : active}"] ${MAIN}`)
    if (document.activeElement === document.body && row instanceof HTMLElement) row.focus({ preventScroll: true })
  }
  useEffect(() => {
    listing.watch(first, last)
    arrive()
    keepFocus()
  })

  /** @param {import('react').KeyboardEvent<HTMLElement>} event */
  function onKeyDown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
    const page = Math.floor(event.currentTarget.clientHeight / rowHeight)
    const jump = { Home: 0, End: total - 1, PageDown: active + page, PageUp: active - page }[event.key]
    if (step === undefined && jump === undefined) return
    event.preventDefault()
    const drawn = [...event.currentTarget.querySelectorAll(MAIN)]
    const here = /** @type {Element} */ (event.target).closest('.sb-row')?.querySelector(MAIN)
    const neighbour = step && here && drawn[drawn.indexOf(here) + step]
    if (neighbour instanceof HTMLElement) return neighbour.focus()
    destination.current = Math.max(0, Math.min(total - 1, jump ?? active + (step ?? 0)))
    virtual.scrollToIndex(destination.current)
    arrive()
  }

  return h('div', { ref: scroller, className: 'sb-scroller', tabIndex: -1, 'aria-busy': listing.stale, onKeyDown },
    h('div', { role: 'list', 'aria-label': label, className: 'sb-column', style: { height: virtual.getTotalSize() } },
      rows.map(({ index, start }) => h(Slot, {
        key: index, item: listing.at(index), index, start, total, rowHeight, draw,
        tabIndex: index === active ? 0 : -1, measure: virtual.measureElement, onFocus: setFocused,
      }))))
}

/** Memoised, so that scrolling draws only the rows that come into sight. */
const Slot = memo(
  /**
   * @param {{ item: any, index: number, start: number, total: number, rowHeight: number, tabIndex: number,
   *   draw(item: any, index: number, tabIndex: number): Child, measure(node: Element | null): void,
   *   onFocus(index: number): void }} props
   */
  ({ item, index, start, total, rowHeight, tabIndex, draw, measure, onFocus }) => h('div', {
    ref: measure,
    role: 'listitem',
    className: 'sb-slot',
    style: { transform: `translateY(${start}px)`, minHeight: rowHeight },
    'data-index': index,
    'aria-posinset': index + 1,
    'aria-setsize': total,
    onFocus: () => onFocus(index),
  }, item ? draw(item, index, tabIndex) : h('div', { className: 'sb-skeleton' })))
