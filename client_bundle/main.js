// Puts the plugin into DSH's page. Everything here is undone when the plugin is unloaded.
import { Console } from './console/page.js'
import { PANEL } from './console/view.js'
import { NAME, addSlot, attach, h, ui } from './dsh/runtime.js'
import { Overlays } from './parts/overlays.js'
import { followLanguage, t } from './text/translate.js'
import { followEvents } from './wiring/events.js'
import { Footer } from './wiring/footer.js'
import { addSessionMenu } from './wiring/menu.js'
import { PluginPage, SettingsSection } from './wiring/settings.js'

/** @param {string} name */
function addStyles(name) {
  const link = document.createElement('link')
  link.rel = 'stylesheet'
  link.href = new URL(`styles/${name}.css`, import.meta.url).href
  document.head.append(link)
  return () => link.remove()
}

/** @param {{ size: number }} props */
const PanelIcon = ({ size }) => h(ui.IconChecklistOutlineRegular, { size })

/** @param {import('../types/client.js').Context} ctx */
export function mount(ctx) {
  attach(ctx)
  followLanguage()
  for (const name of ['parts', 'dialogs', 'console', 'transcript', 'usage']) ctx.effect(() => addStyles(name))
  followEvents()
  addSessionMenu()
  addSlot('shell.overlay', { id: NAME, order: 60 }, Overlays)
  addSlot('main', { key: PANEL }, Console)
  addSlot('sidebar.panellist', { id: PANEL, order: 20, label: () => t('console.title') }, PanelIcon)
  addSlot('sidebar.footer.action', { id: NAME, order: 60 }, Footer)
  addSlot('settings.section', { id: NAME, order: 60, label: () => t('plugin.name') }, SettingsSection)
  addSlot('plugins.bundle.config', { key: 'dsh-session-bridge' }, PluginPage)
}
