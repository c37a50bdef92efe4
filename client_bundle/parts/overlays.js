// The open dialogs and the toast. They live outside the menu or page that asked for them.
import { Fragment, createStore, h, ui, useStore } from '../dsh/runtime.js'
import { asProblem } from '../service/call.js'
import { t } from '../text/translate.js'
import { ignoreSecondClick } from './double-click.js'
import { explainByName } from './names.js'

/** @typedef {{ label: string, onClick(): void }} ToastAction */
/** @typedef {{ key: number, text: string, failed?: boolean, busy?: boolean, actions: ToastAction[] }} Toast */

const dialogs = createStore(/** @type {{ key: number, draw(): View }[]} */ ([]))
const toasts = createStore(/** @type {{ toast?: Toast }} */ ({}))
let serial = 0

/**
 * @template P
 * @param {(props: P & { close(): void }) => Child} Dialog
 * @param {P} props
 * @returns {() => void} Closes it.
 */
export function openDialog(Dialog, props) {
  ignoreSecondClick() // it would land on the backdrop, which closes the dialog
  const key = ++serial
  const close = () => dialogs.set(dialogs.getSnapshot().filter((dialog) => dialog.key !== key))
  dialogs.set([...dialogs.getSnapshot(), { key, draw: () => h(Dialog, { ...props, key, close }) }])
  return close
}

/**
 * @param {string} text
 * @param {Partial<Toast>} [options]
 * @returns {() => void} Takes it away.
 */
export function showToast(text, options) {
  const key = ++serial
  toasts.set({ toast: { key, text, actions: [], ...options } })
  return () => void (toasts.getSnapshot().toast?.key === key && toasts.set({}))
}

/** @param {unknown} error */
export const showProblem = (error) => void showToast(explainByName(asProblem(error)), { failed: true })

/**
 * Say what was done, with the service's warnings, and offer a reload if rows could not be updated.
 * @param {string} text
 * @param {{ warnings: Api.Notice[], needsRestart?: string[] }} result
 * @param {ToastAction[]} [actions]
 */
export function showResult(text, { warnings, needsRestart }, actions = []) {
  const notes = [...new Set(warnings.map(explainByName))]
  const lines = [text, ...notes.slice(0, 2)]
  if (notes.length > 2) lines.push(t('moreNotes', { n: notes.length - 2 }))
  if (needsRestart?.length) {
    lines.push(t('reloadIsEnough'))
    actions = [...actions, { label: t('reload'), onClick: () => location.reload() }]
  }
  showToast(lines.join(t('sentenceGap')), { actions })
}

/** @param {{ toast: Toast }} props */
function ToastView({ toast: { text, failed, busy, actions } }) {
  const dismiss = () => toasts.set({})
  return h(ui.Toast, {
    text,
    tone: failed || busy ? undefined : 'success',
    icon: busy ? h(ui.StateDot, { state: 'ongoing' }) : h(ui.IconWarningOutlineRegular),
    holdMs: busy ? 300_000 : Math.max(actions.length ? 10_000 : 3000, text.length * 90),
    actions: actions.map(({ label, onClick }) => ({
      label,
      prefix: ' ',
      onClick() {
        ignoreSecondClick()
        dismiss()
        onClick()
      },
    })),
    onDone: dismiss,
  })
}

export function Overlays() {
  const { toast } = useStore(toasts)
  return h(Fragment, null,
    useStore(dialogs).map((dialog) => dialog.draw()),
    toast && h(ToastView, { key: toast.key, toast }))
}

/**
 * Wait for `work`, and say what is going on if it is slow.
 * @template T
 * @param {string} text
 * @param {Promise<T>} work
 */
export async function withBusyToast(text, work) {
  let hide = () => {}
  const timer = setTimeout(() => (hide = showToast(text, { busy: true })), 500)
  try {
    return await work
  } finally {
    clearTimeout(timer)
    hide()
  }
}
