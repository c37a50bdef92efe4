// One class of junk, with its findings and their ticks.
import { h, ui, useId, useState } from '../dsh/runtime.js'
import { IconButton, box, longList, span, twoLines } from '../parts/basics.js'
import { nameOfId } from '../parts/names.js'
import { joinFacts, moment, nameOf, size } from '../text/format.js'
import { t, tOr } from '../text/translate.js'
import { Thumbnail } from './thumbnail.js'

/** All, none, or the findings with these ids. @typedef {boolean | Set<string>} Ticks */

/** @param {Api.Finding[]} findings */
export const totalBytes = (findings) => findings.reduce((sum, finding) => sum + finding.bytes + (finding.uploadBytes ?? 0), 0)

/**
 * The ticked findings, and those that follow them.
 * @param {Api.Finding[]} findings
 * @param {Ticks} ticks
 */
export function chosenAmong(findings, ticks) {
  if (typeof ticks === 'boolean') return ticks ? findings : []
  return findings.filter(({ id, follows }) => ticks.has(follows ?? id))
}

/** @param {Api.Finding} finding */
const uploadName = ({ name, mediaType, reason }) => name ?? (reason === 'unfinished-upload'
  ? t(`reason.${reason}`)
  : t(mediaType?.startsWith('image/') ? 'junk.image' : 'junk.file'))

/** @param {Api.Finding} finding */
const describeUpload = (finding) => span('upload',
  finding.hasPicture && h(Thumbnail, { key: finding.id, digest: finding.id }),
  twoLines(uploadName(finding), joinFacts(size(finding.bytes), finding.storedAt && moment(finding.storedAt), finding.mediaType)))

/**
 * An id or a path only for what has no other name.
 * @param {string} junkClass
 * @param {Api.Finding} finding
 */
export function findingName(junkClass, finding) {
  if (junkClass === 'attachments') return uploadName(finding)
  if (junkClass === 'dangling') return nameOfId(finding.id)
  if (junkClass === 'orphans') return nameOf(finding)
  return finding.title || finding.firstPrompt || finding.id
}

/** @type {(junkClass: string, finding: Api.Finding) => View} */
function describe(junkClass, finding) {
  const { title, firstPrompt, reason, bytes, uploadBytes = 0 } = finding
  return twoLines(findingName(junkClass, finding),
    joinFacts(tOr(`reason.${reason}`, reason), bytes > 0 && size(bytes + uploadBytes), title && firstPrompt))
}

/**
 * @param {object} props
 * @param {Api.Junk['defaults'][number]} props.name
 * @param {Api.Finding[]} props.findings
 * @param {Api.Finding[]} props.chosen
 * @param {Child} props.scanning
 * @param {boolean} props.blocked
 * @param {(ticks: Ticks) => void} props.onTicks
 */
export function JunkClass({ name, findings, chosen, scanning, blocked, onTicks }) {
  const [open, setOpen] = useState(false)
  const id = useId()
  const label = t(`junk.${name}`)
  const found = findings.length > 0
  const ticked = new Set(chosen.map((finding) => finding.id))
  const bytes = totalBytes(findings)
  const some = chosen.length > 0 && chosen.length < findings.length
  const count = some ? t('junk.someOf', { some: chosen.length, n: findings.length }) : t('junk.count', { n: findings.length })

  const item = (/** @type {Api.Finding} */ finding) => finding.follows
    ? box('follower', describe(name, finding))
    : h(ui.Checkbox, {
      className: 'sb-tick',
      label: name === 'attachments' ? describeUpload(finding) : describe(name, finding),
      checked: ticked.has(finding.id),
      onChange(checked) {
        if (checked) ticked.add(finding.id)
        else ticked.delete(finding.id)
        onTicks(ticked)
      },
    })

  return h('section', { className: 'sb-junk', 'aria-label': label, 'data-empty': !found && !scanning && !blocked },
    box('junk-head',
      h('input', {
        id,
        type: 'checkbox',
        className: 'sb-check',
        disabled: !found,
        checked: found && chosen.length === findings.length,
        ref: (/** @type {HTMLInputElement | null} */ input) => void (input && (input.indeterminate = some)),
        onChange: (event) => onTicks(event.target.checked && new Set(findings.map((finding) => finding.id))),
      }),
      h('label', { htmlFor: id }, label),
      !scanning && span('note', found ? joinFacts(count, bytes > 0 && size(bytes)) : t(blocked ? 'junk.cannotTell' : 'none')),
      found && h(IconButton, {
        label: t('junk.items'),
        Icon: open ? ui.IconChevronUpOutlineRegular : ui.IconChevronDownOutlineRegular,
        'aria-expanded': open,
        onClick: () => setOpen(!open),
      })),
    box('junk-body', span('note', t(`junk.${name}.about`)), scanning, open && longList(findings, item)))
}
