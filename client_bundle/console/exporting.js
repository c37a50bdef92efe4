// Export: the choice of a format, the download, and what the file lacks.
import { h, ui, useId } from '../dsh/runtime.js'
import { twoLines } from '../parts/basics.js'
import { Dialog } from '../parts/dialog.js'
import { useAction } from '../parts/hooks.js'
import { noteNames } from '../parts/names.js'
import { openDialog, showResult } from '../parts/overlays.js'
import { Notices, ProblemView } from '../parts/problems.js'
import { call } from '../service/call.js'
import { t } from '../text/translate.js'
import { useRemembered } from './remembered.js'

const FORMATS = /** @type {const} */ ([
  ['md', { format: 'md', full: false }],
  ['full', { format: 'md', full: true }],
  ['html', { format: 'html', full: true }],
])

/** @typedef {{ sessionId: string, entryId?: string | null, title?: string | null }} Subject */

/** @param {() => Subject[]} subjects */
export const exportAction = (subjects) => ({
  label: t('export.action'),
  Icon: ui.IconDownloadOutlineRegular,
  'data-minor': true,
  onClick: () => void openDialog(ExportDialog, { subjects: subjects() }),
})

/** @param {Api.Exported} exported */
function download({ name, markdown, html }) {
  const link = document.createElement('a')
  link.href = URL.createObjectURL(new Blob([html ?? markdown ?? ''], { type: html ? 'text/html' : 'text/markdown' }))
  link.download = name
  link.click()
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000)
}

/** Warnings stay until they are closed: a toast has room for two. @param {{ name: string, warnings: Api.Notice[], close(): void }} props */
const WarningsDialog = ({ name, warnings, close }) =>
  h(Dialog, { title: t('export.incomplete'), description: t('export.done', { name }), close }, h(Notices, { notices: warnings }))

/** @param {{ subjects: Subject[], close(): void }} props */
function ExportDialog({ subjects, close }) {
  const [chosen, choose] = useRemembered('export format', /** @type {(typeof FORMATS)[number]} */ (FORMATS[0]))
  const [group, action] = [useId(), useAction()]
  async function save() {
    noteNames(subjects.filter((each) => 'title' in each))
    const exported = await call('export', {
      ...chosen[1],
      sessionIds: subjects.filter((each) => !each.entryId).map((each) => each.sessionId),
      entryIds: subjects.flatMap((each) => each.entryId ?? []),
    })
    const { name, warnings } = exported
    download(exported)
    close()
    if (warnings.length > 0) openDialog(WarningsDialog, { name, warnings })
    else showResult(t('export.done', { name }), exported)
  }
  return h(Dialog, {
    title: t('export.title', { n: subjects.length }),
    close,
    pinned: h(ProblemView, { problem: action.problem, dismiss: action.dismiss }),
    confirm: { label: t('export.confirm'), busy: action.busy, onClick: () => action.run(save) },
  }, h('div', { className: 'sb-stack', role: 'radiogroup', 'aria-label': t('export.format') },
    FORMATS.map((format) => h('label', { key: format[0], className: 'sb-format' },
      h('input', { type: 'radio', className: 'sb-check', name: group, checked: format === chosen, onChange: () => choose(format) }),
      twoLines(t(`export.${format[0]}`), t(`export.${format[0]}.about`))))))
}
