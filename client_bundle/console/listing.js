// A list of any length, of which only the pages in sight are fetched.
/** @import { Answer, Body } from '../service/call.js' */
import { useEffect, useRef, useState } from '../dsh/runtime.js'
import { useFresh } from '../parts/hooks.js'
import { call } from '../service/call.js'

const PAGE = 100
const MARGIN = 30
/** Enough to draw what was found. The service itself takes a moment over each answer. */
const BREATH_MS = 20

/** @type {(problem?: Api.Notice) => problem is Api.Notice} */
export const isBadQuery = (problem) => problem?.code === 'search/bad-pattern'

/** @param {['list' | 'listBin', any, number, number]} input */
async function loadWindow([method, body, offset, limit]) {
  return { ...(await call(method, { ...body, offset, limit })), offset, identity: JSON.stringify(body) }
}

/**
 * @template {'list' | 'listBin'} M
 * @param {M} method
 * @param {Body<M>} body
 */
export function useListing(method, body) {
  /** @typedef {Answer<M>['items'][number]} Item */
  const identity = JSON.stringify(body)
  const [sight, setSight] = useState({ identity, offset: 0, limit: PAGE })
  const { offset, limit } = sight.identity === identity ? sight : { offset: 0, limit: PAGE }
  const answer = useFresh(loadWindow, [method, body, offset, limit])
  // A query that is refused leaves the last rows where they are.
  const problem = isBadQuery(answer.problem) ? undefined : answer.problem
  const last = useRef(answer.value)
  if (answer.value || problem) last.current = answer.value
  const value = /** @type {(Answer<M> & { offset: number, identity: string }) | undefined} */ (last.current)
  const unsearched = value?.identity === identity ? value.unsearched : 0
  const carriesOn = answer.current && unsearched > 0
  useEffect(() => {
    if (!carriesOn) return
    const timer = setTimeout(answer.reload, BREATH_MS)
    return () => clearTimeout(timer)
  })
  return {
    ...answer,
    value,
    problem,
    refusal: answer.problem,
    unsearched,
    /** The rows are still those of the previous search, tab or filter. */
    stale: value?.identity !== identity,
    /** @type {(index: number) => Item | undefined} */
    at: (index) => value?.items[index - value.offset],
    /** Say which rows are in sight. @type {(first: number, last: number) => void} */
    watch(first, last) {
      const from = Math.floor(Math.max(0, first - MARGIN) / PAGE) * PAGE
      const length = Math.ceil((last + 1 + MARGIN) / PAGE) * PAGE - from
      if (from !== offset || length !== limit) setSight({ identity, offset: from, limit: length })
    },
    /** The rows from `first` to `last`, in sight or not. @type {(first: number, last: number) => Promise<Item[]>} */
    range: async (first, last) => (await loadWindow([method, body, first, last - first + 1])).items,
    /** @returns {Promise<Item[]>} */
    async all() {
      for (;;) {
        const { items, unsearched } = await call(method, body)
        if (!unsearched) return items
      }
    },
  }
}

/** @template {'list' | 'listBin'} M @typedef {ReturnType<typeof useListing<M>>} Listing */
