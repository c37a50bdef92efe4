// Keeps the reader's place while pages come and go, and brings a hit into sight.
import { useLayoutEffect, useRef, useState } from '../dsh/runtime.js'

/**
 * Where a reader is. It is changed in place, and outlives the page that draws it.
 * @typedef {object} Place
 * @property {string | null} at The first part in sight.
 * @property {number} offset Its distance from the top.
 * @property {Set<string>} unfolded
 * @property {{ search: string, at: string }} [hit] The current one, and what it was a hit for.
 */

/** @returns {Place} */
export const newPlace = () => ({ at: null, offset: 0, unfolded: new Set() })

const ITEMS = ':scope > [data-at]'
const MARGIN = 48

/** @type {(scroller: Element, place: Place) => void} */
function note(scroller, place) {
  const { top } = scroller.getBoundingClientRect()
  const first = [...scroller.querySelectorAll(ITEMS)].find((item) => item.getBoundingClientRect().bottom > top)
  if (!first) return
  place.at = first.getAttribute('data-at')?.split(' ')[0] ?? null
  place.offset = first.getBoundingClientRect().top - top
}

/** @type {(scroller: Element, place: Place) => void} */
function returnTo(scroller, { at, offset }) {
  const item = scroller.querySelector(`${ITEMS}[data-at~="${at}"]`)
  const drift = item ? item.getBoundingClientRect().top - scroller.getBoundingClientRect().top - offset : 0
  if (Math.abs(drift) > 1) scroller.scrollTop += drift
}

/** A block of code scrolls too. `scrollIntoView` takes no range. @type {(scroller: Element, target: Range | Element) => void} */
function reveal(scroller, target) {
  let frame = (target instanceof Range ? target.startContainer : target).parentElement
  for (; frame && scroller.contains(frame); frame = frame.parentElement) {
    const [inner, outer] = [target.getBoundingClientRect(), frame.getBoundingClientRect()]
    if (inner.top < outer.top + MARGIN || inner.top > outer.bottom - 2 * MARGIN) frame.scrollTop += inner.top - outer.top - outer.height / 3
    if (inner.left < outer.left || inner.right > outer.right) frame.scrollLeft += inner.left - outer.left - outer.width / 3
  }
}

/**
 * @param {Place} place
 * @param {unknown} content The place is restored whenever this changes.
 */
export function useScrolling(place, content) {
  const ref = useRef(/** @type {HTMLDivElement | null} */ (null))
  const [scrolling] = useState(() => {
    /** A hit is kept in sight while things are drawn around it, until the reader takes over. */
    let follows = false
    let touched = false
    /** @type {Range | Element | undefined} */
    let target
    function settle() {
      if (!ref.current) return
      if (follows && target) reveal(ref.current, target)
      else returnTo(ref.current, place)
      note(ref.current, place)
    }
    function takeOver() {
      [follows, touched] = [false, true]
    }
    const onScroll = () => ref.current && note(ref.current, place)
    return {
      props: { ref, onScroll, onWheel: takeOver, onPointerDown: takeOver, onKeyDown: takeOver },
      settle,
      isTouched: () => touched,
      follow() {
        [follows, target] = [true, undefined]
      },
      show(/** @type {Range | Element} */ drawn) {
        target = drawn
        if (follows) settle()
      },
    }
  })
  useLayoutEffect(() => scrolling.settle(), [scrolling, content])
  return scrolling
}
