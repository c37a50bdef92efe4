// A button that vanishes when it is clicked would hand the rest of a double click to what lies beneath.
const EVENTS = ['mousedown', 'click', 'dblclick']
const DOUBLE_CLICK_MS = 1000

/** @param {Event} event */
function swallow(event) {
  if (/** @type {MouseEvent} */ (event).detail < 2) return
  event.preventDefault()
  event.stopPropagation()
}

export function ignoreSecondClick() {
  const signal = AbortSignal.timeout(DOUBLE_CLICK_MS)
  for (const type of EVENTS) window.addEventListener(type, (event) => swallow(event), { capture: true, signal })
}
