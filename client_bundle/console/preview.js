// The side pane: what a session is, what can be done with it, and its transcript.
import { h, ui, useEffect, useRef, useState } from '../dsh/runtime.js'
import { IconButton, TextButton, box, span } from '../parts/basics.js'
import { useAnswer } from '../parts/hooks.js'
import { Callout, Pending } from '../parts/problems.js'
import { joinFacts, nameOf } from '../text/format.js'
import { t } from '../text/translate.js'
import { damageText } from '../transcript/looks.js'
import { Reader } from '../transcript/reader.js'
import { newPlace } from '../transcript/scrolling.js'
import { entryActions } from './bin.js'
import { useRemembered } from './remembered.js'
import { sessionActions } from './session-row.js'

/** @typedef {Api.Row | Api.BinItem} Subject */
/** `shownId` is the subject's own id, or that of its subagent or parent.
 * @typedef {{ subject: Subject, tab: string, shownId: string, place: import('../transcript/scrolling.js').Place }} Opened */

const ENTER_IN = '.sb-search input, .sb-row-main[aria-current="true"]'

/** @type {(subject: Subject) => subject is Api.BinItem} */
const isBinned = (subject) => 'deletedAt' in subject

/** @param {Subject} subject */
const idOf = (subject) => (isBinned(subject) ? subject.entryId : subject.sessionId)

/**
 * The previewed row. It closes with its tab, and the focus then goes back to where it was.
 * @param {string} tab
 */
export function usePreview(tab) {
  const [opened, setOpened] = useRemembered('preview', /** @type {Opened | undefined} */ (undefined))
  const [fromBefore] = useState(opened)
  const opener = useRef(/** @type {Element | null} */ (null))
  if (opened && opened.tab !== tab) {
    opener.current = null
    setOpened(undefined)
  }
  useEffect(() => {
    if (!opened && opener.current instanceof HTMLElement && document.activeElement === document.body) opener.current.focus()
  }, [opened])
  /** @type {(subject: Subject, shownId: string) => void} */
  const show = (subject, shownId) => setOpened({ subject, tab, shownId, place: newPlace() })
  const keyOf = (/** @type {Subject} */ subject) => `${idOf(subject)} ${JSON.stringify(subject.match)}`
  return {
    opened,
    isFromBefore: opened === fromBefore,
    key: opened && `${keyOf(opened.subject)} ${opened.shownId}`,
    id: opened && idOf(opened.subject),
    show,
    close: () => setOpened(undefined),
    open(/** @type {Subject} */ subject) {
      const shownId = (isBinned(subject) && subject.matchedId) || subject.sessionId
      opener.current = document.activeElement
      if (!opened || keyOf(opened.subject) !== keyOf(subject) || opened.shownId !== shownId) show(subject, shownId)
    },
  }
}

/**
 * The session as it is now, whether or not the console's list still has it. Only its `row` tells that
 * it has gone to the bin, from where its transcript would still be served.
 * @param {import('../transcript/pages.js').Source} source
 */
function useSession(source) {
  const listed = useAnswer('list', source.entryId ? null : { query: source.sessionId, subagents: true })
  const about = useAnswer('transcript', { ...source, limit: 1 })
  const row = listed.value?.items.find((each) => each.sessionId === source.sessionId)
  const gone = Boolean(listed.value && !row) || about.problem?.code === 'session/not-found'
  return { row, about: about.value, gone, proof: source.entryId ? about : listed }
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

/**
 * @param {object} props
 * @param {Opened} props.opened
 * @param {boolean} props.isFromBefore The console has been closed since, so the session may have been deleted unseen.
 * @param {import('../transcript/pages.js').Search} props.search
 * @param {(subject: Subject, shownId: string) => void} props.show
 * @param {() => void} props.close
 */
export function Preview({ opened, isFromBefore, search, show, close }) {
  const { subject, shownId, place } = opened
  const [source] = useState({ sessionId: shownId, entryId: isBinned(subject) ? subject.entryId : null })
  const { row, about, gone, proof } = useSession(source)
  useEffect(() => void (gone && close()), [gone, close])
  const [inDoubt, setInDoubt] = useState(isFromBefore)
  if (inDoubt && proof.value && !gone) setInDoubt(false)
  useEscape(close)
  const pane = useRef(/** @type {HTMLElement | null} */ (null))
  useEffect(() => {
    const coversList = pane.current?.offsetWidth === pane.current?.parentElement?.offsetWidth
    const messages = pane.current?.querySelector('.sb-messages')
    if ((coversList || document.activeElement === document.body) && messages instanceof HTMLElement) messages.focus()
  }, [inDoubt])

  const latest = row ?? subject
  const actions = isBinned(latest) ? entryActions(latest) : latest.sessionId === shownId ? sessionActions(latest) : []
  const top = isBinned(latest) ? latest : latest.top
  const parent = top?.sessionId !== shownId && top
  // The row's match is of one session, and of the search that it was opened from.
  const searchKey = JSON.stringify(search)
  const [openedFrom] = useState(searchKey)
  const isTheMatch = searchKey === openedFrom && shownId === ((isBinned(subject) && subject.matchedId) || subject.sessionId)
  const named = about && about.turns !== null ? about : top?.sessionId === shownId ? top : latest
  const frame = { ref: pane, className: 'sb-preview', 'aria-label': t('preview.title') }
  const header = h('header', null,
    h('h2', { className: 'sb-clamp' }, inDoubt ? t('preview.title') : nameOf(named)),
    h(IconButton, { label: t('preview.close'), Icon: ui.IconCloseOutlineRegular, onClick: close }))
  if (inDoubt) return h('aside', frame, header, box('messages', !gone && h(Pending, { answer: proof })))
  return h('aside', frame,
    header,
    parent && box('preview-parent', h(TextButton, { onClick: () => show(subject, parent.sessionId) }, t('fact.within', { name: nameOf(parent) }))),
    box('preview-tools',
      span('note', joinFacts(about?.turns != null && t('count.turns', { n: about.turns }), subject.workspace)),
      actions.map((action) => h(IconButton, { ...action, key: action.label }))),
    about?.damage && h(Callout, { tone: 'warning' }, damageText(about.damage)),
    h(Reader, { key: searchKey, source, search, place, match: isTheMatch ? subject.match : null, enterIn: ENTER_IN }))
}
