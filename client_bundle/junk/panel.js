// "Clean invalid sessions": scan, choose, clean, and say what came of it.
import { Fragment, h, ui, useState } from '../dsh/runtime.js'
import { Facts, IndexProgress, longList, twoLines } from '../parts/basics.js'
import { Dialog } from '../parts/dialog.js'
import { useAction, useAnswer } from '../parts/hooks.js'
import { openDialog } from '../parts/overlays.js'
import { Callout, Notices, Pending, ProblemView } from '../parts/problems.js'
import { asProblem, call } from '../service/call.js'
import { joinFacts, size } from '../text/format.js'
import { explain, t } from '../text/translate.js'
import { openDiagnosis } from './diagnosis.js'
import { JunkClass, chosenAmong, findingName, totalBytes } from './junk-class.js'

/** @typedef {Api.Junk['defaults'][number]} JunkName */
/** @typedef {import('./junk-class.js').Ticks} Ticks */

/** @type {JunkName[]} */
const CLASSES = [
  'ghosts', 'dangling', 'staleCaches', 'emptyFolders',
  'orphans', 'attachments', 'imageCache', 'legacyCache', 'damaged',
]

/** After these, nobody knows how far the cleaning got. */
const NO_ANSWER = ['service/unavailable', 'page/unreachable', 'page/timeout']

/** @typedef {{ result: Api.Cleaned, names: Map<string, string> }} Done `names` are by id. */

export const openJunkPanel = () => void openDialog(JunkPanel, {})

/** @param {{ close(): void }} props */
function JunkPanel({ close }) {
  const [done, setDone] = useState(/** @type {Done | null} */ (null))
  return done
    ? h(Outcome, { ...done, scanAgain: () => setDone(null), close })
    : h(Scan, { onCleaned: setDone, close })
}

/** @param {{ onCleaned(done: Done): void, close(): void }} props */
function Scan({ onCleaned, close }) {
  const action = useAction()
  // Not live: nothing may join the list between the user's look and the click.
  const scan = useAnswer('scanJunk', action.busy ? null : { wait: false }, { live: false })
  const junk = scan.value
  const [changed, setChanged] = useState(/** @type {Partial<Record<JunkName, Ticks>>} */ ({}))
  const [unanswered, setUnanswered] = useState(false)
  const classes = !junk ? [] : CLASSES.map((name) => {
    const ticks = changed[name] ?? junk.defaults.includes(name)
    return { name, findings: junk[name], ticks, blocked: junk.blocked.includes(name), chosen: chosenAmong(junk[name], ticks) }
  })
  const chosen = classes.flatMap((entry) => entry.chosen)
  const isScanning = (/** @type {JunkName} */ name) => name === 'attachments' && !junk?.complete
  const isShown = (/** @type {(typeof classes)[number]} */ entry) => entry.findings.length > 0 || entry.blocked || isScanning(entry.name)

  async function clean() {
    setUnanswered(false)
    const names = new Map(classes.flatMap((entry) => entry.chosen.map((each) => [each.id, findingName(entry.name, each)])))
    try {
      const result = await call('cleanupJunk', {
        ...Object.fromEntries(classes.map((entry) => [entry.name, entry.chosen.length > 0])),
        onlyIn: Object.fromEntries(classes.map((entry) => [entry.name, entry.chosen.map(({ id }) => id)])),
      })
      onCleaned({ result, names })
    } catch (error) {
      setUnanswered(NO_ANSWER.includes(asProblem(error).code))
      throw error
    }
  }

  return h(Dialog, {
    title: t('junk.title'),
    description: t('junk.promise'),
    close,
    aside: h(ui.Button, { variant: 'ghost', onClick: openDiagnosis }, t('diagnose.title')),
    confirm: {
      label: chosen.length > 0 ? t('junk.cleanThese', { n: chosen.length, size: size(totalBytes(chosen)) }) : t('junk.clean'),
      busy: action.busy,
      disabled: chosen.length === 0,
      onClick: () => action.run(clean),
    },
    pinned: unanswered ? h(Callout, { tone: 'error' }, t('junk.noAnswer')) : junk && h(ProblemView, action),
  },
  h(Pending, { answer: scan }),
  junk && h(Fragment, null,
    h(Notices, { notices: junk.warnings }),
    !classes.some(isShown) && h(Callout, null, t('junk.none')),
    h('div', null, [...classes.filter(isShown), ...classes.filter((entry) => !isShown(entry))].map((entry) =>
      h(JunkClass, {
        ...entry,
        key: entry.name,
        scanning: isScanning(entry.name) && h(IndexProgress, { label: t('junk.scanning'), progress: junk.progress }),
        onTicks: (ticks) => setChanged({ ...changed, [entry.name]: ticks }),
      })))))
}

/** @param {Done & { scanAgain(): void, close(): void }} props */
function Outcome({ result: { cleaned, failed, freedBytes, warnings }, names, scanAgain, close }) {
  /** @type {[string, Child][]} */
  const rows = CLASSES.map((name) => [t(`junk.${name}`), cleaned[name]?.length])
  return h(Dialog, {
    title: t('junk.title'),
    close,
    aside: h(ui.Button, { variant: 'ghost', onClick: scanAgain }, t('junk.scanAgain')),
  },
  h('h3', { className: 'sb-subject', role: 'status' },
    t('junk.done', { n: Object.values(cleaned).flat().length, size: size(freedBytes) })),
  h(Facts, { rows }),
  failed.length > 0 && h(Callout, { tone: 'error' },
    t('junk.failed', { n: failed.length }),
    longList(failed, (failure) => twoLines(joinFacts(t(`junk.${failure.junkClass}`), names.get(failure.id) ?? failure.id), explain(failure)))),
  h(Notices, { notices: warnings }))
}
