// The plugin's settings. What a change would remove is shown before it is saved.
import { Fragment, h, ui, useState } from '../dsh/runtime.js'
import { box, twoLines } from '../parts/basics.js'
import { Dialog } from '../parts/dialog.js'
import { useAction, useAnswer } from '../parts/hooks.js'
import { openDialog, showToast } from '../parts/overlays.js'
import { Callout, Pending, ProblemView } from '../parts/problems.js'
import { purgeExpired } from '../removal/bin.js'
import { binnedAmong, briefList } from '../removal/what-goes.js'
import { call } from '../service/call.js'
import { explain, t } from '../text/translate.js'

/** @typedef {keyof Api.Settings} Name */
/** What the controls hold: a number or a list is the text as typed. @typedef {Partial<Record<Name, boolean | string>>} Draft */
/** @typedef {{ name: Name, needs?: Name, range?: { min: number, max: number, step?: string } }} Field */

/** @type {Field[]} */
const FIELDS = [
  { name: 'binExpiry' },
  { name: 'binDays', needs: 'binExpiry', range: { min: 1, max: 3650 } },
  { name: 'binCheckMinutes', range: { min: 15, max: 1440 } },
  { name: 'tidyUp' },
  { name: 'tidyUpDays', needs: 'tidyUp', range: { min: 1, max: 3650 } },
  { name: 'attachmentGraceHours', range: { min: 0, max: 87_600, step: 'any' } },
  { name: 'agentTools' },
  { name: 'extraLogFolders' },
]

/**
 * @param {Draft} draft
 * @returns {Api.PreviewSettings}
 */
const changeOf = (draft) => Object.fromEntries(FIELDS.map(({ name, range }) => {
  const value = draft[name]
  if (typeof value !== 'string') return [name, value]
  return [name, range ? Number(value) : value.split('\n').map((line) => line.trim()).filter(Boolean)]
}))

/** @param {{ field: Field, value: unknown, onChange(value: boolean | string): void }} props */
function Setting({ field: { name, range }, value, onChange }) {
  const label = t(`settings.${name}`)
  const typed = {
    'aria-label': label,
    value: [value].flat().join('\n'),
    onChange: (/** @type {{ target: { value: string } }} */ event) => onChange(event.target.value),
  }
  return box('setting',
    twoLines(label, t(`settings.${name}.about`, range)),
    typeof value === 'boolean' ? h(ui.Switch, { label, checked: value, onChange })
    : range ? h(ui.Input, { ...typed, ...range, type: 'number', required: true, className: 'sb-number' })
    : h('textarea', { ...typed, rows: 2, spellCheck: false }))
}

export function SettingsForm() {
  const answer = useAnswer('getSettings', {})
  const action = useAction()
  const [draft, setDraft] = useState(/** @type {Draft} */ ({}))

  /** @param {Api.SetSettings} change */
  async function save(change) {
    await call('setSettings', change)
    answer.reload()
    setDraft({})
    showToast(t('settings.saved'))
  }

  if (answer.problem?.code === 'settings/unreadable') {
    return box('stack',
      h(Callout, { tone: 'error' },
        explain(answer.problem),
        h('span', null, t('settings.reset.about')),
        box('buttons', h(ui.Button, { variant: 'outline', onClick: () => action.run(() => save({ reset: true })) },
          t('settings.reset')))),
      h(ProblemView, action))
  }
  if (!answer.value) return h(Pending, { answer })

  const values = { ...answer.value, ...draft }
  const shown = FIELDS.filter(({ needs }) => !needs || values[needs])
  const dirty = Object.keys(draft).length > 0

  /** @param {import('react').FormEvent} event */
  function onSubmit(event) {
    event.preventDefault()
    const change = changeOf(Object.fromEntries(shown.map(({ name }) => [name, draft[name]])))
    action.run(async () => {
      const consequences = await call('previewSettings', change)
      if (consequences.confirm) openDialog(Consequences, { consequences, save: () => save(change) })
      else await save(change)
    })
  }

  return h('form', { 'aria-label': t('settings.title'), onSubmit },
    shown.map((field) => h(Setting, {
      key: field.name, field, value: values[field.name], onChange: (value) => setDraft({ ...draft, [field.name]: value }),
    })),
    box('form-foot',
      h(ProblemView, action),
      box('buttons',
        h(ui.Button, { type: 'submit', variant: 'primary', disabled: !dirty || action.busy }, t('settings.save')),
        dirty && h(ui.Button, { variant: 'ghost', onClick: () => setDraft({}) }, t('settings.discard')),
        h(ui.Button, { variant: 'outline', disabled: !answer.value.binExpiry, onClick: purgeExpired }, t('bin.cleanExpired')))))
}

/** @param {{ consequences: Api.Consequences, save(): Promise<void>, close(): void }} props */
function Consequences({ consequences: { erased, tidied }, save, close }) {
  const action = useAction()
  const expiring = [...erased, ...binnedAmong(erased)]
  return h(Dialog, {
    title: t('settings.confirm'),
    close,
    confirm: {
      label: t('settings.save'), danger: erased.length > 0, busy: action.busy, onClick: () => action.run(() => save().then(close)),
    },
    pinned: h(ProblemView, action),
  },
  erased.length > 0 && h(Fragment, null,
    h(Callout, { tone: 'warning' }, t('settings.expiring', { n: expiring.length })), briefList(expiring)),
  tidied.length > 0 && h(Fragment, null, h('p', null, t('settings.tidied', { n: tidied.length })), briefList(tidied)),
  erased.length === 0 && tidied.length === 0 && h('p', null, t('settings.nothingGoes')))
}

/** @param {{ close(): void }} props */
const SettingsDialog = ({ close }) => h(Dialog, { title: t('settings.title'), close, footless: true }, h(SettingsForm))

export const openSettings = () => void openDialog(SettingsDialog, {})
