// The side pane: a conversation as plain text, a page at a time.
import { h, ui, useEffect, useRef, useState } from '../dsh/runtime.js'
import { IconButton, box, span } from '../parts/basics.js'
import { useAnswer } from '../parts/hooks.js'
import { Callout, Pending } from '../parts/problems.js'
import { joinFacts, moment, nameOf } from '../text/format.js'
import { t } from '../text/translate.js'
import { entryActions } from './bin.js'
import { damageText, exportSessions, sessionActions } from './session-row.js'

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
 * They follow the session, whether or not the list still has it.
 * @param {Api.Row | Api.BinItem} subject
 * @returns {import('./row.js').RowAction[]}
 */
function useActions(subject) {
  const { sessionId } = subject
  const { value } = useAnswer('list', 'entryId' in subject ? null : { query: sessionId, subagents: true })
  if ('entryId' in subject) return entryActions(subject)
  return [
    { label: t('action.export'), Icon: ui.IconDownloadOutlineRegular, onClick: () => exportSessions([sessionId]) },
    ...sessionActions(value?.items.find((row) => row.sessionId === sessionId) ?? subject),
  ]
}

/**
 * Esc closes it, unless the key is meant for a dialog, a menu or an input method.
 * @param {() => void} close
 */
function useEscape(close) {
  useEffect(() => {
    /** @param {KeyboardEvent} event */
    function onKeyDown({ key, target, isComposing, keyCode }) {
      // Safari ends a composition before its last key, which only this code gives away.
      if (key !== 'Escape' || isComposing || keyCode === 229) return
      if (document.querySelector('[role="dialog"], [role="menu"]')) return
      if (target === document.body || /** @type {Element} */ (target).closest('.sb-console')) close()
    }
    window.addEventListener('keydown', onKeyDown, true)
    return () => window.removeEventListener('keydown', onKeyDown, true)
  }, [close])
}

/** @param {{ subject: Api.Row | Api.BinItem, close(): void }} props */
export function Preview({ subject, close }) {
  const { sessionId, match } = subject
  const actions = useActions(subject)
  useEscape(close)
  const pane = useRef(/** @type {HTMLElement | null} */ (null))
  useEffect(() => {
    const coversList = pane.current?.offsetWidth === pane.current?.parentElement?.offsetWidth
    const messages = pane.current?.querySelector('.sb-messages')
    if (coversList && messages instanceof HTMLElement) messages.focus()
  }, [])
  const [offset, setOffset] = useState(Math.floor((match?.messageIndex ?? 0) / PAGE) * PAGE)
  const entryId = 'entryId' in subject ? subject.entryId : null
  const answer = useAnswer('preview', { sessionId, entryId, offset, limit: PAGE })
  const page = answer.value
  const gone = answer.problem?.code === 'session/not-found'
  useEffect(() => void (gone && close()), [gone, close])

  const messages = answer.current && page ? page.messages : []
  const turn = (/** @type {number} */ step) => () => setOffset(offset + step * PAGE)
  const hasMore = Boolean(page && (offset + PAGE < page.total || (!page.complete && messages.length === PAGE)))
  return h('aside', { ref: pane, className: 'sb-preview', 'aria-label': t('preview.title') },
    h('header', null,
      h('h2', { className: 'sb-clamp' }, nameOf(page?.complete ? page : subject)),
      h(IconButton, { label: t('preview.close'), Icon: ui.IconCloseOutlineRegular, onClick: close })),
    box('preview-tools',
      span('note', page?.complete && joinFacts(t('count.turns', { n: page.turns }), t('count.messages', { n: page.total }))),
      actions.map((action) => h(IconButton, { ...action, key: action.label }))),
    h('div', { key: offset, className: 'sb-messages', tabIndex: 0, role: 'region', 'aria-label': t('preview.messages') },
      !gone && h(Pending, { answer }),
      page?.damage && h(Callout, { tone: 'warning' }, damageText(page.damage)),
      page?.complete && page.total === 0 && !page.damage && span('note', t('preview.empty')),
      messages.map((message, index) => h(Message, {
        key: index, message, found: match?.messageIndex === offset + index ? match.text : undefined,
      }))),
    page && (offset > 0 || hasMore) && h('footer', null,
      h(ui.Button, { size: 'sm', disabled: offset === 0, onClick: turn(-1) }, t('preview.earlier')),
      span('note', t(page.complete ? 'preview.range' : 'preview.rangeSoFar',
        { from: offset + 1, to: Math.min(offset + PAGE, page.total), total: page.total })),
      h(ui.Button, { size: 'sm', disabled: !hasMore, onClick: turn(1) }, t('preview.later'))))
}
