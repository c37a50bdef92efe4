// A window on a log of any length: a few pages, which move as the reader does.
import { useEffect, useState } from '../dsh/runtime.js'
import { asProblem, call } from '../service/call.js'
import { onChange } from '../service/changes.js'

const PAGE = 60
const PAGES_KEPT = 8

/** @typedef {{ sessionId: string, entryId: string | null }} Source */
/** @typedef {Required<Pick<Api.Transcript, 'query' | 'mode' | 'kinds'>>} Search */
/** @typedef {{ move: keyof typeof MOVES, at: string | null }} Wish */
/** @typedef {{ pages: Api.TranscriptPage[], wish?: Wish, changed?: boolean, problem?: Api.Notice }} State */

/** @satisfies {Record<string, (pages: Api.TranscriptPage[], page: Api.TranscriptPage) => Api.TranscriptPage[]>} */
const MOVES = {
  jump: (_pages, page) => [page],
  earlier: (pages, page) => [page, ...pages].slice(0, PAGES_KEPT),
  later: (pages, page) => [...pages, page].slice(-PAGES_KEPT),
  renew: (pages, page) => [...pages.slice(0, -1), page],
}

/** Only the last page of a log can change. @type {(state: State) => State} */
function renewed(state) {
  if (state.problem) return { ...state, problem: undefined }
  if (state.wish) return { ...state, changed: true }
  const last = state.pages.at(-1)
  return last && !last.later ? { pages: state.pages, wish: { move: 'renew', at: last.earlier } } : state
}

/**
 * One request at a time. For another source or search, mount it anew.
 * @param {Source} source
 * @param {Search} search
 * @param {string | null} start
 */
export function usePages(source, search, start) {
  const [state, setState] = useState(/** @type {State} */ ({ pages: [], wish: { move: 'jump', at: start } }))
  const { pages, wish, problem } = state
  const body = JSON.stringify({ ...source, ...search, limit: PAGE })
  useEffect(() => {
    if (!wish || problem) return
    /** @param {(state: State) => State} change */
    const settle = (change) => setState((now) => (now.wish === wish ? change(now) : now))
    call('transcript', { ...JSON.parse(body), at: wish.at, backwards: wish.move === 'earlier' }).then(
      (page) => settle((now) => {
        const next = { pages: MOVES[wish.move](now.pages, page) }
        return now.changed ? renewed(next) : next
      }),
      (error) => settle((now) => ({ ...now, problem: asProblem(error) })),
    )
  }, [body, wish, problem])
  useEffect(() => onChange(() => setState(renewed)), [])

  return {
    pages,
    problem,
    /** What is being fetched. */
    move: wish?.move,
    retry: () => setState(renewed),
    /** @param {'earlier' | 'later'} move */
    extend: (move) => setState((now) => {
      const at = now.pages.at(move === 'earlier' ? 0 : -1)?.[move]
      return at && !now.wish ? { ...now, wish: { move, at } } : now
    }),
    /** See that this part is in the window. @param {string} at */
    reach: (at) => setState((now) => {
      const isHere = now.pages.some((page) => page.parts.some((part) => part.at === at))
      if (!isHere) return { pages: now.pages, wish: { move: 'jump', at } }
      return now.wish?.move === 'jump' ? { pages: now.pages } : now
    }),
  }
}

/** @typedef {ReturnType<typeof usePages>} Pages */
