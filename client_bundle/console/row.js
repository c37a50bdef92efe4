// The look of a row, for sessions and bin entries alike.
import { h, useRef, useState } from '../dsh/runtime.js'
import { IconButton, box, span } from '../parts/basics.js'
import { t } from '../text/translate.js'

export const ROW_HEIGHT = 62
export const TALL_ROW_HEIGHT = 83

/** @typedef {import('react').KeyboardEvent} KeyEvent */
/** @typedef {{ label: string, Icon: import('react').FC, danger?: boolean, onClick(): void }} RowAction */

/** @param {{ match: Api.Match }} props */
export const Snippet = ({ match }) => span('snippet',
  span('kind', t(`kind.${match.kind}`)), span('before', match.before), h('mark', null, match.text), span('after', match.after))

/**
 * Enter previews the row and Space ticks it.
 * @param {object} props
 * @param {string} props.sessionId
 * @param {string} props.name
 * @param {Child} [props.status] Before the name.
 * @param {Child} [props.badges] After the name.
 * @param {Child[]} props.facts
 * @param {Child} [props.excerpt] A third line.
 * @param {Child} [props.unfold] A control that is always in sight.
 * @param {() => RowAction[]} props.actions
 * @param {boolean} props.ticked
 * @param {boolean} props.previewed
 * @param {boolean} [props.dimmed]
 * @param {number} props.tabIndex
 * @param {(shift: boolean) => void} props.onTick
 * @param {() => void} props.onPreview
 */
export function Row(props) {
  const { name, ticked, previewed, tabIndex, onTick } = props
  // The actions show only under the pointer or the focus, and cost more to draw than all the rest.
  // A finger never gets them: they would appear under it, and take the tap.
  const [reached, setReached] = useState(false)
  const point = (/** @type {import('react').PointerEvent} */ event) => setReached(event.pointerType === 'mouse')
  const main = useRef(/** @type {HTMLButtonElement | null} */ (null))
  return h('div', {
    onPointerOver: point,
    onPointerDown: point,
    onFocus: (event) => event.target.matches(':focus-visible') && setReached(true),
    className: 'sb-row', 'data-session': props.sessionId, 'data-dimmed': props.dimmed, 'data-marked': ticked || previewed,
  },
  h('label', { className: 'sb-row-tick' }, h('input', {
    type: 'checkbox',
    className: 'sb-check',
    'aria-label': t('select.row', { name }),
    tabIndex,
    checked: ticked,
    onChange: (event) => onTick(/** @type {MouseEvent} */ (event.nativeEvent).shiftKey),
  })),
  h('button', {
    ref: main,
    type: 'button',
    className: 'sb-row-main',
    'aria-current': previewed,
    tabIndex,
    onClick: props.onPreview,
    onKeyDown(/** @type {KeyEvent} */ event) {
      if (event.key !== ' ') return
      event.preventDefault()
      onTick(event.shiftKey)
    },
    onKeyUp: (/** @type {KeyEvent} */ event) => event.key === ' ' && event.preventDefault(), // Firefox clicks on release
  },
  span('row-title', props.status, span('line', name), props.badges),
  span('row-facts', ...props.facts.filter(Boolean).flatMap((fact, index) => (index ? [' · ', fact] : fact))),
  props.excerpt && span('row-excerpt', props.excerpt)),
  // An action's button is hidden or gone by the time that a dialog gives the focus back.
  reached && h('div', { className: 'sb-row-actions', onClickCapture: () => main.current?.focus({ preventScroll: true }) },
    props.actions().map((action) => h(IconButton, { ...action, key: action.label, tabIndex }))),
  props.unfold)
}

/** @param {{ Icon: import('react').FC<{ size?: number }>, text: string, children?: Child }} props */
export const Empty = ({ Icon, text, children }) => box('empty', h(Icon, { size: 32 }), h('p', null, text), children)
