// The ticked rows, and the bar that acts on them.
import { h, ui, useEffect, useRef, useState } from '../dsh/runtime.js'
import { IconButton, TextButton, box, span } from '../parts/basics.js'
import { showProblem } from '../parts/overlays.js'
import { joinFacts, size } from '../text/format.js'
import { t } from '../text/translate.js'

/**
 * A selection that empties whenever `scope` changes, and loses whatever leaves the list.
 * @template T
 * @param {object} list
 * @param {string} list.scope
 * @param {{ value?: { items: T[], offset: number, identity: string },
 *   range(first: number, last: number): Promise<T[]> }} list.listing
 * @param {(item: T) => string} list.keyOf
 * @param {(keys: string[]) => Promise<T[]>} list.stillListed At least those of `keys` that are, as they are now.
 */
export function useSelection({ scope, listing, keyOf, stillListed }) {
  const empty = () => ({ scope, round: Symbol(), items: /** @type {Map<string, T>} */ (new Map()), note: '' })
  const [state, setState] = useState(empty)
  if (state.scope !== scope) setState(empty())
  const { value } = listing

  /** An answer that arrives after the selection was cleared is dropped. @type {(edit: (items: Map<string, T>) => void, note?: string) => void} */
  const change = (edit, note) => setState((before) => {
    if (before.round !== state.round) return before
    const items = new Map(before.items)
    edit(items)
    return { ...before, items, note: note ?? (items.size > 0 ? before.note : '') }
  })

  /** @type {(chosen: T[], ticked: boolean, note?: string) => void} */
  const mark = (chosen, ticked, note) => change((items) => {
    for (const item of chosen) {
      if (ticked) items.set(keyOf(item), item)
      else items.delete(keyOf(item))
    }
  }, note)

  /** @param {string[]} keys */
  async function recheck(keys) {
    const listed = new Map((await stillListed(keys)).map((item) => [keyOf(item), item]))
    change((items) => {
      for (const key of keys) {
        const item = listed.get(key)
        if (!item) items.delete(key)
        else if (items.has(key)) items.set(key, item)
      }
    })
  }
  const checked = useRef(value)
  useEffect(() => {
    if (checked.current !== value && state.items.size > 0) recheck([...state.items.keys()]).catch(console.warn)
    checked.current = value
  })

  /** The row that was ticked last. In another order there is none. */
  const anchor = useRef(/** @type {{ key: string, index: number } | null} */ (null))
  useEffect(() => void (anchor.current = null), [state.round, value?.identity])

  /**
   * The rows between two, or none if these are no longer where they were seen.
   * @param {{ key: string, index: number }[]} ends
   */
  async function between(ends) {
    const places = ends.map(({ key, index }) => {
      const at = value?.items.findIndex((item) => keyOf(item) === key) ?? -1
      return value && at >= 0 ? value.offset + at : index
    })
    const items = await listing.range(Math.min(...places), Math.max(...places))
    const found = [items[0], items.at(-1)].map((item) => item && keyOf(item))
    return ends.every(({ key }) => found.includes(key)) ? items : []
  }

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
      const key = keyOf(item)
      const ticked = !state.items.has(key)
      const from = anchor.current
      const to = (anchor.current = index === undefined ? null : { key, index })
      mark([item], ticked)
      if (shift && from && to) between([from, to]).then((items) => mark(items, ticked), showProblem)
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
