// What is searched for, and the box in which that is said.
/** @import { Search } from '../transcript/pages.js' */
import { Fragment, h, ui, useEffect, useId, useRef, useState } from '../dsh/runtime.js'
import { IconButton, box, span } from '../parts/basics.js'
import { Dropdown } from '../parts/dropdown.js'
import { explain, t } from '../text/translate.js'
import { isBadQuery } from './listing.js'
import { useRemembered } from './remembered.js'

const DEBOUNCE_MS = 220
const KINDS = /** @type {const} */ (['prompts', 'answers', 'thinking', 'tools', 'output'])

/** @type {Search} */
export const NO_SEARCH = { query: '', mode: 'words', kinds: null }

/** While what is `typed` is refused, the last search that was `accepted` stays `inForce`. */
export function useSearch() {
  const [typed, setTyped] = useRemembered('search', NO_SEARCH)
  const [accepted, setAccepted] = useRemembered('accepted search', NO_SEARCH)
  const [refusal, setRefusal] = useState(/** @type {{ of: Search, problem: Api.Notice } | undefined} */ (undefined))
  const problem = refusal?.of === typed ? refusal.problem : undefined
  const inForce = problem ? accepted : typed.query ? typed : NO_SEARCH
  const [change] = useState(() => (/** @type {Partial<Search>} */ part) => setTyped((now) => {
    const next = { ...now, ...part }
    return JSON.stringify(next) === JSON.stringify(now) ? now : next
  }))
  return {
    typed,
    accepted,
    inForce,
    problem,
    change,
    /** Take note of how a listing for `inForce` fares. @param {{ stale: boolean, refusal?: Api.Notice }} listing */
    hear({ stale, refusal }) {
      if (isBadQuery(refusal) && !problem) setRefusal({ of: typed, problem: refusal })
      else if (!stale) setAccepted(inForce)
    },
  }
}

/** @param {{ kinds: Search['kinds'], change(part: Partial<Search>): void }} props */
function Kinds({ kinds, change }) {
  /** @param {(typeof KINDS)[number]} kind */
  function toggle(kind) {
    const next = KINDS.filter((each) => (each === kind) !== Boolean(kinds?.includes(each)))
    change({ kinds: next.length > 0 ? next : null })
  }
  const label = t('search.in', { kinds: kinds?.map((kind) => t(`kinds.${kind}`)).join(t('listGap')) ?? t('kinds.all') })
  return h(Dropdown, {
    className: 'sb-pill',
    align: 'end',
    'aria-label': label,
    choices: [
      { label: t('kinds.all'), selected: !kinds, choose: () => change({ kinds: null }) },
      ...KINDS.map((kind) => ({ label: t(`kinds.${kind}`), selected: kinds?.includes(kind), choose: () => toggle(kind) })),
    ],
  }, h('span', { className: 'sb-line', 'data-on': Boolean(kinds) }, label), span('when-narrow', t('search.in.short')),
  h(ui.IconChevronDownOutlineRegular, { size: 12 }))
}

/** @param {{ search: ReturnType<typeof useSearch>, unsearched: number }} props */
export function SearchBox({ search: { typed: { query, mode, kinds }, problem, change }, unsearched }) {
  const [text, setText] = useState(query)
  const [composing, setComposing] = useState(false)
  useEffect(() => setText((typed) => (typed.trim() === query ? typed : query)), [query])
  useEffect(() => {
    if (composing) return
    const timer = setTimeout(() => change({ query: text.trim() }), DEBOUNCE_MS)
    return () => clearTimeout(timer)
  }, [text, composing, change])
  const input = useRef(/** @type {HTMLInputElement | null} */ (null))
  function clear() {
    input.current?.focus()
    setText('')
    change({ query: '' })
  }
  const [isRegex, problemId] = [mode === 'regex', useId()]
  return h(Fragment, null,
    box('search',
      unsearched > 0 ? h(ui.StateDot, { state: 'ongoing', size: 16 }) : h(ui.IconSearchOutlineRegular, { size: 16 }),
      h('input', {
        ref: input, type: 'search', value: text, maxLength: 1000, spellCheck: false,
        placeholder: t(isRegex ? 'search.placeholder.regex' : 'search.placeholder'),
        'aria-label': t('search.label'), 'aria-invalid': Boolean(problem), 'aria-describedby': problem && problemId,
        onChange: (event) => setText(event.target.value),
        onCompositionStart: () => setComposing(true),
        onCompositionEnd: () => setComposing(false),
      }),
      unsearched > 0 && span('note', t('search.left', { n: unsearched })),
      text && h(IconButton, { label: t('search.clear'), Icon: ui.IconCloseOutlineRegular, onClick: clear }),
      h(Kinds, { kinds, change }),
      h(IconButton, {
        label: t('search.regex'), Icon: RegexSign, 'aria-pressed': isRegex, onClick: () => change({ mode: isRegex ? 'words' : 'regex' }),
      })),
    problem && h('p', { id: problemId, className: 'sb-search-problem', role: 'alert' }, explain(problem)))
}

const RegexSign = () => span('regex-sign', '.*')
