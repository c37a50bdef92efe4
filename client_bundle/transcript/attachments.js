// A part's images, fetched from the service as they come into sight, and its files by name.
import { Fragment, h, ui, useRef, useState } from '../dsh/runtime.js'
import { box, span, twoLines } from '../parts/basics.js'
import { useAnswer } from '../parts/hooks.js'
import { joinFacts, size } from '../text/format.js'
import { t } from '../text/translate.js'
import { icon } from './blocks.js'
import { useNearSight } from './sight.js'

/** @param {{ file: Api.Attached, note?: string }} props */
const File = ({ file: { name, bytes, isImage }, note }) => box('file',
  name && ui.FileTypeIcon ? h(ui.FileTypeIcon, { path: name }) : icon('IconPaperclipOutlineRegular'),
  twoLines(name ?? t(isImage ? 'transcript.image' : 'transcript.file'), joinFacts(bytes > 0 && size(bytes), note)))

/** @param {{ file: Api.Attached }} props */
function Picture({ file }) {
  const frame = useRef(/** @type {HTMLButtonElement | null} */ (null))
  const [stage, setStage] = useState(/** @type {'unseen' | 'seen' | 'enlarged' | 'broken'} */ ('unseen'))
  const [shrink] = useState(() => () => setStage('seen'))
  useNearSight(frame, stage === 'unseen' && shrink)
  const { value, problem } = useAnswer('previewAttachment', stage === 'unseen' ? null : { digest: file.digest }, { live: false })
  if (problem || value?.url === null || stage === 'broken') return h(File, { file, note: t('transcript.noPicture') })
  const [src, alt] = [value?.url, file.name ?? t('transcript.image')]
  return h(Fragment, null,
    h('button', { ref: frame, type: 'button', className: 'sb-picture', 'aria-label': alt, onClick: () => setStage('enlarged') },
      src ? h('img', { src, alt: '', onError: () => setStage('broken') }) : span('picture-to-come'),
      file.name && span('line', file.name)),
    src && stage === 'enlarged' && ui.ImageLightbox &&
      h(ui.ImageLightbox, { src, alt, labels: { dialog: alt, close: t('close') }, onClose: shrink }))
}

/** @param {{ files: Api.Attached[] }} props */
export const Attachments = ({ files }) => files.length > 0 &&
  box('attachments', files.map((file, index) => h(file.isImage ? Picture : File, { key: index, file })))
