// A button that opens one of DSH's menus.
import { h, ui, useState } from '../dsh/runtime.js'

/**
 * @typedef {object} Choice
 * @property {string} label
 * @property {() => void} choose
 * @property {boolean} [selected]
 * @property {Child} [icon]
 */

/**
 * @param {{ choices: Choice[], align?: 'start' | 'end' }
 *   & import('react').ButtonHTMLAttributes<HTMLButtonElement>} props
 */
export function Dropdown({ choices, align, ...button }) {
  const [open, setOpen] = useState(false)
  return h(ui.Menu, {
    open,
    align,
    portal: true,
    autoFocus: true,
    anchor: h('button', {
      type: 'button', 'aria-haspopup': 'menu', 'aria-expanded': open, onClick: () => setOpen(!open), ...button,
    }),
    items: choices.map(({ label, icon }, index) => ({ id: `${index}`, label, icon })),
    selectedIds: choices.flatMap((choice, index) => (choice.selected ? `${index}` : [])),
    onClose: () => setOpen(false),
    onSelect(id) {
      setOpen(false)
      choices[Number(id)].choose()
    },
  })
}
