// Highlights what the service matched, without touching what React has drawn.
import { useLayoutEffect } from '../dsh/runtime.js'
import { textNodes, watchText } from './text-nodes.js'

const MOST_RANGES = 500
const LONGEST_MARK = 300
const MARKUP = /[\s*_`~]+/
const NOT_CONTENT = '[data-code-block-banner], .sb-note, button:not(.sb-step-line, .sb-picture)'
/** Where a call is drawn. The rest of its item is its output. */
const OF_THE_CALL = '.sb-step-line, .sb-facts, [data-command-text], [data-diff]'

/** @param {string} text */
const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')

/** A mark is cut from the source, so it may hold markup that is not drawn. @param {string[]} marks */
function patternOf(marks) {
  const spellings = marks.map((mark) => mark.slice(0, LONGEST_MARK)).sort((a, b) => b.length - a.length)
    .flatMap((mark) => [escaped(mark), mark.split(MARKUP).filter(Boolean).map(escaped).join('[\\s*_`~]*')])
  return new RegExp([...new Set(spellings)].filter(Boolean).join('|'), 'g')
}

/** @type {(nodes: Text[], marks: string[]) => Range[]} */
function rangesIn(nodes, marks) {
  const ranges = []
  let [index, start] = [0, 0]
  /** Offsets are asked for in order. @type {(offset: number, isEnd: boolean) => [Text, number]} */
  function pointAt(offset, isEnd) {
    while (start + nodes[index].length < offset + (isEnd ? 0 : 1)) start += nodes[index++].length
    return [nodes[index], offset - start]
  }
  for (const found of nodes.map((node) => node.data).join('').matchAll(patternOf(marks))) {
    const range = new Range()
    range.setStart(...pointAt(found.index, false))
    range.setEnd(...pointAt(found.index + found[0].length, true))
    if (ranges.push(range) === MOST_RANGES) break
  }
  return ranges
}

/** @type {(element: Element, part: Api.Part) => Range[]} */
function rangesOf(element, { kind, marks }) {
  const nodes = textNodes(element).filter(({ parentElement: parent }) =>
    !parent?.closest(NOT_CONTENT) && Boolean(parent?.closest(OF_THE_CALL)) === (kind === 'tools'))
  return rangesIn(nodes, marks)
}

/** An older browser has no highlights, and still steps through the hits. @param {string} name */
function highlight(name) {
  if (!CSS.highlights) return new Set()
  if (!CSS.highlights.has(name)) CSS.highlights.set(name, new Highlight())
  return /** @type {Highlight} */ (CSS.highlights.get(name))
}

/**
 * @param {import('react').RefObject<HTMLElement | null>} frame
 * @param {Api.Part[]} parts Those that it draws.
 * @param {import('./hits.js').Visit | undefined} visit If the current hit is one of them.
 */
export function useMarks(frame, parts, visit) {
  useLayoutEffect(() => {
    const element = frame.current
    const marked = parts.filter((part) => part.marks.length > 0)
    if (!element || (marked.length === 0 && !visit)) return
    /** @type {(() => void)[]} */
    const erasers = []
    const erase = () => erasers.splice(0).forEach((eraser) => eraser())
    const stop = watchText(element, () => {
      erase()
      let target
      for (const part of marked) {
        const ranges = rangesOf(element, part)
        const isCurrent = part.at === visit?.at
        const painted = highlight(isCurrent ? 'sb-current' : 'sb-hit')
        for (const range of ranges) painted.add(range)
        erasers.push(() => ranges.forEach((range) => painted.delete(range)))
        // A folding line cuts its text short, so what is under it comes first.
        if (isCurrent) target = ranges.find((range) => !range.startContainer.parentElement?.closest('.sb-step-line'))
      }
      visit?.show(target ?? element)
    })
    return () => {
      stop()
      erase()
    }
  }, [frame, parts, visit])
}
