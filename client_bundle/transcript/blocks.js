// DSH's own ways to draw text. If a DSH lacks one, or it throws, the text is drawn plain.
import { Component, h, ui, useLayoutEffect, useMemo, useRef } from '../dsh/runtime.js'
import { language, t } from '../text/translate.js'
import { textNodes, watchText } from './text-nodes.js'

/** Parsing more than this would freeze the page. */
const RICH_CHARACTERS = 100_000
const FOLDED_LINES = 16
const JOINER = '\u2060'

/** @extends {Component<{ plain: Child, children?: Child }>} */
class OrPlain extends Component {
  state = { failed: false }
  static getDerivedStateFromError = () => ({ failed: true })
  render() {
    return this.state.failed ? this.props.plain : this.props.children
  }
}

/**
 * @template {object} P
 * @param {import('react').FC<P> | undefined} Primitive
 * @param {P} props
 * @param {string} text
 * @param {string} [look] Of the plain text.
 */
function richOrPlain(Primitive, props, text, look = 'sb-plain sb-code') {
  const plain = h('div', { className: look }, text)
  return Primitive && text.length <= RICH_CHARACTERS ? h(OrPlain, { plain }, h(Primitive, props)) : plain
}

function makeLabels() {
  const toolbar = { codeLabel: t('block.code'), wrapLabel: t('block.wrap'), unwrapLabel: t('block.unwrap') }
  const code = { copyLabel: t('copy'), copiedLabel: t('copied'), toolbarLabels: toolbar }
  const expand = (/** @type {number} */ n) => t('block.expand', { n })
  const lines = {
    ...toolbar,
    copy: t('copy'),
    copied: t('copied'),
    expand,
    expandAria: expand,
    collapse: t('block.collapse'),
    collapseAria: t('block.collapse'),
    noOutput: t('block.noOutput'),
    commandLine: (/** @type {number} */ n) => t('block.commandLine', { n }),
  }
  const output = { ...code, toolbarLabels: { ...toolbar, codeLabel: t('kind.output') } }
  return { output, lines, markdown: { code, footnotes: t('block.footnotes') } }
}

/** MarkdownText parses again whenever its labels are another object. @type {Record<string, ReturnType<typeof makeLabels>>} */
const made = {}
const labels = () => (made[language()] ??= makeLabels())

/**
 * MarkdownText fetches an image from wherever it points. An invisible character after each "!"
 * makes it a link. That spares nothing, code included, so no disagreement between parsers lets one by.
 * @param {string} text
 */
const withoutImages = (text) => text.replaceAll('![', `!${JOINER}[`)

/** @param {{ text: string, compact?: boolean }} props */
export function Markdown({ text, compact }) {
  const frame = useRef(/** @type {HTMLDivElement | null} */ (null))
  const safe = useMemo(() => withoutImages(text), [text])
  useLayoutEffect(() => {
    const element = frame.current
    if (!element || safe === text) return
    // Once drawn, the character goes again: `vec![1]` must be copied as it was written.
    return watchText(element, () => {
      for (const node of textNodes(element)) if (node.data.includes(JOINER)) node.data = node.data.replaceAll(JOINER, '')
    })
  }, [safe, text])
  return h('div', { ref: frame, className: 'sb-markdown' },
    richOrPlain(ui.MarkdownText, { text: safe, labels: labels().markdown, variant: compact ? 'compact' : 'body' }, text, 'sb-plain'))
}

/** @param {{ text: string }} props */
export const Output = ({ text }) => richOrPlain(ui.CodeBlock, { code: text, ...labels().output }, text)

/** @param {{ command: string, output: string, everyLine: boolean }} props */
export const Terminal = ({ command, output, everyLine }) => richOrPlain(ui.TerminalBlock, {
  command, output, runStateDot: false, maxLines: everyLine ? Infinity : FOLDED_LINES, labels: labels().lines,
}, `$ ${command}\n${output}`)

/** @param {{ diff: Api.Diff, everyLine: boolean }} props */
export const Diff = ({ diff, everyLine }) => richOrPlain(ui.DiffBlock, {
  diffs: [{ path: diff.path, oldText: diff.old || null, newText: diff.new }],
  maxLines: everyLine ? Infinity : FOLDED_LINES,
  labels: labels().lines,
}, [diff.path, diff.old && diff.old.replace(/^/gm, '- '), diff.new.replace(/^/gm, '+ ')].filter(Boolean).join('\n'))

/** One of DSH's icons, if it has it. @param {`Icon${string}`} name */
export const icon = (name) => ui[name] && h(ui[name], { size: 14 })
