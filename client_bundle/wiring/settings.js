// Where the plugin appears in DSH's Settings and on its own page.
import { openConsole } from '../console/view.js'
import { h, ui } from '../dsh/runtime.js'
import { box, twoLines } from '../parts/basics.js'
import { ServiceState } from '../parts/problems.js'
import { SettingsForm } from '../settings/form.js'
import { t } from '../text/translate.js'

/** @param {{ about: string, before?(): void }} props */
const ConsoleLink = ({ about, before }) => box('setting',
  twoLines(t('settings.console'), about),
  h(ui.Button, {
    variant: 'outline',
    onClick() {
      before?.()
      openConsole()
    },
  }, t('settings.open')))

/** @param {{ close(): void }} props */
export const SettingsSection = ({ close }) => box('settings',
  h(ConsoleLink, { about: t('settings.console.about'), before: close }),
  h(SettingsForm))

export const PluginPage = () => box('settings',
  h(ServiceState, { whenReady: h(ConsoleLink, { about: t('service.ready') }) }))
