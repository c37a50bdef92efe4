// When a removal takes away what had the focus, the keyboard carries on from the next row.
import { focus } from '../dsh/navigation.js'

const SIDEBAR_ROWS = '[data-row-key]'
const CONSOLE_ROWS = '.sb-row-main'
const CONSOLE_TAB = '.sb-console [role="tab"][aria-selected="true"]'
const TOAST = '[role="alert"]'

let stopWatching = () => {}

/** Call it as a removal is asked for. It lasts until the focus is rescued, or the user moves it. */
export function keepFocusNearby() {
  const origin = document.activeElement
  if (!origin?.closest(`${SIDEBAR_ROWS}, ${TOAST}, .sb-console`)) return
  const kind = origin.closest('.sb-console') ? CONSOLE_ROWS : SIDEBAR_ROWS
  const rows = () => [...document.querySelectorAll(kind)]
  const row = origin.closest('.sb-row')?.querySelector(CONSOLE_ROWS) ?? origin.closest(SIDEBAR_ROWS)
  const place = row ? rows().indexOf(row) : -1

  stopWatching()
  const watching = new AbortController()
  const observer = new MutationObserver(() => {
    if (origin.isConnected || document.activeElement !== document.body || document.querySelector('.sb-dialog')) return
    stopWatching()
    const left = rows()
    focus(left[Math.min(place, left.length - 1)] ?? document.querySelector(CONSOLE_TAB))
  })
  stopWatching = () => {
    watching.abort()
    observer.disconnect()
  }
  /** @param {Event} event */
  function stopIfElsewhere({ target }) {
    if (target !== origin && !document.querySelector('.sb-dialog')) stopWatching()
  }
  observer.observe(document.body, { childList: true, subtree: true })
  for (const type of ['focusin', 'pointerdown']) document.addEventListener(type, stopIfElsewhere, { signal: watching.signal })
}
