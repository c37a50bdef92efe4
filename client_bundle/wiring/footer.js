// The two entries at the foot of the sidebar.
import { openConsole } from '../console/view.js'
import { h, ui } from '../dsh/runtime.js'
import { openJunkPanel } from '../junk/panel.js'
import { t } from '../text/translate.js'

/** @param {{ wide: boolean }} props */
export function Footer({ wide }) {
  const entries = [
    { label: t('tab.bin'), Icon: ui.IconTrashOutlineRegular, onClick: () => openConsole('bin') },
    { label: t('junk.title'), Icon: ui.IconSparkleRegular, onClick: openJunkPanel },
  ]
  return h('div', { className: 'sb-footer', 'data-wide': wide }, entries.map(({ label, Icon, onClick }) =>
    h(ui.Tooltip, { key: label, label, disabled: wide, portal: true },
      h('button', { type: 'button', 'aria-label': label, onClick },
        h(Icon, { size: wide ? 16 : 18 }),
        wide && h('span', null, label)))))
}
