// The frame of every dialog: a body that scrolls, a way out that has the focus, and one action.
import { Fragment, h, ui } from '../dsh/runtime.js'
import { t } from '../text/translate.js'
import { box } from './basics.js'
import { ignoreSecondClick } from './double-click.js'

/**
 * @typedef {object} Confirm
 * @property {string} label
 * @property {() => void} onClick
 * @property {boolean} [danger]
 * @property {boolean} [disabled]
 * @property {boolean} [busy]
 */

/** @param {Confirm} props */
export const ConfirmButton = ({ label, onClick, danger, disabled, busy }) => h(ui.Button, {
  variant: danger ? 'outline' : 'primary',
  className: danger ? 'sb-danger' : undefined,
  icon: busy ? h(ui.StateDot, { state: 'ongoing' }) : undefined,
  disabled: disabled || busy,
  onClick(/** @type {import('react').MouseEvent} */ event) {
    // The second half of a double click must not answer a question that the first half raised.
    if (event.detail > 1) return
    ignoreSecondClick()
    onClick()
  },
}, label)

/**
 * @param {object} props
 * @param {string} props.title
 * @param {() => void} props.close
 * @param {string | false} [props.description]
 * @param {Confirm | false} [props.confirm]
 * @param {string} [props.wayOut] The label of the button that closes it.
 * @param {Child} [props.aside] Buttons at the other end of the footer.
 * @param {Child} [props.pinned] What must stay in sight above the buttons: ticks and failures.
 * @param {boolean} [props.footless] For a body that has buttons of its own.
 * @param {Child} [props.children]
 */
export function Dialog({ title, description, close, confirm, wayOut, aside, pinned, footless, children }) {
  // Closing does not take back what was confirmed, so by then it is no longer called "Cancel".
  wayOut ??= t(confirm && !confirm.busy ? 'cancel' : 'close')
  function leave() {
    ignoreSecondClick()
    close()
  }
  return h(ui.Modal, {
    open: true,
    title,
    description: description || undefined,
    closeLabel: t('dismiss'),
    onClose: leave,
    className: 'sb-dialog',
    contentClassName: 'sb-dialog-content',
    footer: footless ? undefined : h(Fragment, null,
      box('dialog-aside', aside),
      h(ui.Button, { variant: 'outline', 'data-modal-autofocus': true, onClick: leave }, wayOut),
      confirm && h(ConfirmButton, confirm)),
  }, box('dialog-body', children), box('dialog-pinned', pinned))
}
