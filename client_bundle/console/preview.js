// The side pane: a conversation as plain text, a page at a time.
import { h, ui, useEffect, useRef, useState } from '../dsh/runtime.js'
import { IconButton, box, span } from '../parts/basics.js'
import { useAnswer } from '../parts/hooks.js'
import { Callout, Pending } from '../parts/problems.js'
import { joinFacts, moment, nameOf } from '../text/format.js'
import { t } from '../text/translate.js'
import { damageText } from './session-row.js'

const PAGE = 50

/** @param {{ message: Api.Message, found?: string }} props */
function Message({ message: { role, text, time }, found }) {
  const element = useRef(/** @type {HTMLElement | null} */ (null))
  useEffect(() => {
    if (found) (element.current?.querySelector('mark') ?? element.current)?.scrollIntoView({ block: 'center' })
  }, [found])
  const at = found ? text.indexOf(found) : -1
  return h('article', { ref: element, className: 'sb-message', 'data-role': role },
    span('note', joinFacts(t(`preview.${role}`), time > 0 && moment(time))),
    found && at >= 0
      ? h('p', null, text.slice(0, at), h('mark', null, found), text.slice(at + found.length))
      : h('p', null, text))
}

/**
 * @param {object} props
 * @param {Api.Row | Api.BinItem} props.subject
 * @param {import('./row.js').RowAction[]} props.actions
 * @param {() => void} props.close
 */
export function Preview({ subject, actions, close }) {
  const { sessionId, match } = subject
  const [offset, setOffset] = useState(Math.floor((match?.messageIndex ?? 0) / PAGE) * PAGE)
  const entryId = 'entryId' in subject ? subject.entryId : null
  const answer = useAnswer('preview', { sessionId, entryId, offset, limit: PAGE })
  const page = answer.value
  const gone = answer.problem?.code === 'session/not-found'
  useEffect(() => void (gone && close()), [gone, close])

  const messages = answer.current && page ? page.messages : []
  const turn = (/** @type {number} */ step) => () => setOffset(offset + step * PAGE)
  const hasMore = Boolean(page && (offset + PAGE < page.total || (!page.complete && messages.length === PAGE)))
  return h('aside', { className: 'sb-preview', 'aria-label': t('preview.title') },
    h('header', null,
      h('h2', { className: 'sb-clamp' }, nameOf(page?.complete ? page : subject)),
      h(IconButton, { label: t('preview.close'), Icon: ui.IconCloseOutlineRegular, onClick: close })),
    box('preview-tools',
      span('note', page?.complete && joinFacts(t('count.turns', { n: page.turns }), t('count.messages', { n: page.total }))),
      actions.map((action) => h(IconButton, { ...action, key: action.label }))),
    h('div', { key: offset, className: 'sb-messages', tabIndex: 0, role: 'region', 'aria-label': t('preview.messages') },
      !gone && h(Pending, { answer }),
      page?.damage && h(Callout, { tone: 'warning' }, damageText(page.damage)),
      page?.complete && page.total === 0 && span('note', t('preview.empty')),
      messages.map((message, index) => h(Message, {
        key: index, message, found: match?.messageIndex === offset + index ? match.text : undefined,
      }))),
    page && (offset > 0 || hasMore) && h('footer', null,
      h(ui.Button, { size: 'sm', disabled: offset === 0, onClick: turn(-1) }, t('preview.earlier')),
      span('note', t(page.complete ? 'preview.range' : 'preview.rangeSoFar',
        { from: offset + 1, to: Math.min(offset + PAGE, page.total), total: page.total })),
      h(ui.Button, { size: 'sm', disabled: !hasMore, onClick: turn(1) }, t('preview.later'))))
}
