// React's view of the service: answers that stay fresh, and actions that may fail.
/** @import { Answer, Body, Method, Problem } from '../service/call.js' */
import { useEffect, useRef, useState } from '../dsh/runtime.js'
import { asProblem, call } from '../service/call.js'
import { announceChange, coalesce, onChange } from '../service/changes.js'
import { showProblem } from './overlays.js'

const POLL_MS = 600

/**
 * Keep `load(input)` fresh: after each change, and at intervals until it is complete. While
 * `input` is null or its answer is on the way, the last value stays, and `current` is false.
 * @template I, T
 * @param {(input: I) => Promise<T>} load A function that never changes.
 * @param {I | null} input Plain data.
 * @param {{ live?: boolean, complete?: (value: T) => boolean }} [options]
 *   Without `live`, a change only retries a failure.
 * @returns {{ value?: T, problem?: Problem, current: boolean, reload(): void }}
 */
export function useFresh(load, input, { live = true, complete = isComplete } = {}) {
  const key = JSON.stringify(input)
  const [round, setRound] = useState(0)
  const [state, setState] = useState(/** @type {{ tag?: string, value?: T, problem?: Problem }} */ ({}))
  const tag = `${round} ${key}`
  useEffect(() => {
    if (key === 'null') return
    let wanted = true
    let failed = false
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    let timer
    const fetchNow = coalesce(async () => {
      clearTimeout(timer)
      if (!wanted) return
      const outcome = await load(JSON.parse(key)).then(
        (value) => ({ value, problem: undefined }),
        (error) => ({ value: undefined, problem: asProblem(error) }),
      )
      if (!wanted) return
      failed = Boolean(outcome.problem)
      setState({ tag, ...outcome })
      if (outcome.value && !complete(outcome.value)) timer = setTimeout(fetchNow, POLL_MS)
    })
    const stopListening = onChange(() => (live || failed) && fetchNow())
    fetchNow()
    return () => {
      wanted = false
      stopListening()
    }
  }, [load, complete, live, key, tag])
  const current = state.tag === tag
  const problem = current ? state.problem : undefined
  return { value: state.value, problem, current, reload: () => setRound(round + 1) }
}

/** @param {any} answer */
const isComplete = (answer) => answer.complete !== false

/** @param {[Method, any]} input */
const ask = ([method, body]) => call(method, body)

/**
 * @template {Method} M
 * @param {M} method
 * @param {Body<M> | null} body
 * @param {{ live?: boolean, complete?: (value: Answer<M>) => boolean }} [options]
 */
export function useAnswer(method, body, options) {
  const load = /** @type {(input: [M, Body<M>]) => Promise<Answer<M>>} */ (ask)
  return useFresh(load, body && [method, body], options)
}

/** Run one thing at a time. If its dialog was closed meanwhile, a failure becomes a toast. */
export function useAction() {
  const [state, setState] = useState(/** @type {{ busy: boolean, problem?: Problem }} */ ({ busy: false }))
  const mounted = useRef(false)
  useEffect(() => {
    mounted.current = true
    return () => void (mounted.current = false)
  }, [])
  /** @param {() => Promise<unknown>} action */
  async function run(action) {
    setState({ busy: true })
    try {
      await action()
      setState({ busy: false })
    } catch (error) {
      if (mounted.current) setState({ busy: false, problem: asProblem(error) })
      else showProblem(error)
    }
    announceChange()
  }
  return { ...state, run, dismiss: () => setState({ busy: false }) }
}
