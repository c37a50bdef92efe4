// The ticked rows, and the bar that acts on them.
import { h, ui, useEffect, useRef, useState } from '../dsh/runtime.js'
import { IconButton, TextButton, box, span } from '../parts/basics.js'
import { showProblem } from '../parts/overlays.js'
import { joinFacts, size } from '../text/format.js'
import { t } from '../text/translate.js'

/**
 * A selection that empties whenever `scope` changes.
 * @template T
 * @param {string} scope
 * @param {(item: T) => string} keyOf
 * @param {(first: number, last: number) => Promise<T[]>} range
 */
export function useSelection(scope, keyOf, range) {
  const empty = () => ({ scope, items: /** @type {Map<string, T>} */ (new Map()), note: '' })
  const [state, setState] = useState(empty)
  if (state.scope !== scope) setState(empty())
  const anchor = useRef(/** @type {number | undefined} */ (undefined))
  useEffect(() => void (anchor.current = undefined), [scope])

  /** An answer that arrives after the scope has changed is dropped. @type {(items: T[], ticked: boolean, note?: string) => void} */
  const mark = (items, ticked, note) => setState((before) => {
    if (before.scope !== scope) return before
    const next = new Map(before.items)
    for (const item of items) {
      if (ticked) next.set(keyOf(item), item)
      else next.delete(keyOf(item))
    }
    return { scope, items: next, note: note ?? (next.size > 0 ? before.note : '') }
  })

  return {
    items: state.items,
    note: state.note,
    mark,
    clear: () => setState(empty()),
    /**
     * Tick or untick a row; with Shift, also the rows back to the one that was ticked last.
     * @type {(item: T, index: number | undefined, shift: boolean) => void}
     */
    toggle(item, index, shift) {
      const ticked = !state.items.has(keyOf(item))
      const from = anchor.current
      anchor.current = index
      mark([item], ticked)
      if (!shift || from === undefined || index === undefined) return
      range(Math.min(from, index), Math.max(from, index)).then((items) => mark(items, ticked), showProblem)
    },
  }
}

/** @template T @typedef {ReturnType<typeof useSelection<T>>} Selection */

/**
 * @param {object} props
 * @param {Selection<any>} props.selection
 * @param {number} props.bytes
 * @param {() => Promise<unknown>} props.selectAll
 * @param {Child} [props.children] The actions.
 */
export function SelectionBar({ selection, bytes, selectAll, children }) {
  const [busy, setBusy] = useState(false)
  if (selection.items.size === 0) return null
  async function onClick() {
    setBusy(true)
    await selectAll().catch(showProblem)
    setBusy(false)
  }
  return h('div', { className: 'sb-bar', role: 'group', 'aria-label': t('select.bar') },
    box('bar-summary',
      h(IconButton, { label: t('select.clear'), Icon: ui.IconCloseOutlineRegular, onClick: selection.clear }),
      h('span', { role: 'status' }, joinFacts(t('select.count', { n: selection.items.size }), size(bytes))),
      h(TextButton, { onClick }, t('select.all')),
      busy && h(ui.StateDot, { state: 'ongoing' }),
      selection.note && span('note', selection.note)),
    box('buttons', children))
}
