// DSH's view beside the disk's, to read and to copy into a bug report.
import { Fragment, h } from '../dsh/runtime.js'
import { CopyButton, Facts, Fold, IndexProgress, box, longList } from '../parts/basics.js'
import { Dialog } from '../parts/dialog.js'
import { useAnswer } from '../parts/hooks.js'
import { openDialog } from '../parts/overlays.js'
import { Notices, Pending } from '../parts/problems.js'
import { t } from '../text/translate.js'

export const openDiagnosis = () => void openDialog(Diagnosis, {})

/** @param {Api.Diagnosis} report */
const isIndexed = (report) => report.index.complete

/** @param {string[]} ids */
const idList = (ids) => ids.length === 0
  ? t('none')
  : h(Fold, { summary: `${ids.length}` }, longList(ids, (id) => h('code', null, id)))

/** @type {(heading: string, rows: [string, Child][]) => View} */
const group = (heading, rows) => h('section', { 'aria-label': heading },
  h('h3', { className: 'sb-subject' }, heading), h(Facts, { rows }))

/** @param {{ report: Api.Diagnosis }} props */
const Report = ({ report }) => h(Fragment, null,
  h(Notices, { notices: report.problems }),
  box('columns',
    group(t('diagnose.dsh'), [
      [t('diagnose.connection'), t(`diagnose.${report.host}`)],
      [t('diagnose.inMemory'), `${report.inMemoryCount}`],
      [t('tab.archived'), idList(report.archived)],
      [t('diagnose.notOnDisk'), idList(report.inMemoryNotOnDisk)],
    ]),
    group(t('diagnose.disk'), [
      [t('diagnose.onDisk'), `${report.onDiskCount}`],
      [t('diagnose.index'), report.index.complete
        ? t('diagnose.indexed')
        : h(IndexProgress, { label: '', progress: report.index.progress })],
      [t('diagnose.damaged'), report.index.damaged || t('none')],
      [t('diagnose.missingAttachments'),
        idList(report.missingAttachments.map(({ sessionId, digest }) => `${sessionId} ${digest}`))],
    ])),
  group(t('diagnose.versions'), [
    ...Object.entries(report.versions),
    [t('diagnose.missingCapabilities'), report.missingCapabilities.join(', ') || t('none')],
    [t('diagnose.featuresOff'), report.featuresOff.map((name) => t(`feature.${name}`)).join(t('listGap')) || t('none')],
  ]))

/** @param {{ close(): void }} props */
function Diagnosis({ close }) {
  const answer = useAnswer('diagnose', {}, { complete: isIndexed })
  const report = answer.value
  return h(Dialog, {
    title: t('diagnose.title'),
    description: t('diagnose.promise'),
    close,
    aside: report && h(CopyButton, { text: JSON.stringify(report, null, 2) }),
  }, h(Pending, { answer }), report && h(Report, { report }))
}
