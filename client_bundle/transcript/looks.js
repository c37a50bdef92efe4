// How each kind of part is drawn.
/** @import { Folding } from './step.js' */
import { Fragment, h } from '../dsh/runtime.js'
import { Facts, box, span } from '../parts/basics.js'
import { Callout } from '../parts/problems.js'
import { moment } from '../text/format.js'
import { t, tOr } from '../text/translate.js'
import { Attachments } from './attachments.js'
import { Diff, Markdown, Output, Terminal } from './blocks.js'
import { Step } from './step.js'

/** `rest` offers what was clipped. @typedef {{ parts: Api.Part[], folding: Folding, rest: Child }} Look */

/** @param {string} damage */
export const damageText = (damage) => tOr(`reason.${damage}`, damage)

/** @param {Api.Part[]} parts */
export const hasHits = (parts) => parts.some((part) => part.marks.length > 0)

/** @param {Look} props */
const Prompt = ({ parts: [{ text, time, attachments }], rest }) => h(Fragment, null,
  h(Attachments, { files: attachments }),
  text.trim() && box('bubble', text),
  rest,
  time > 0 && span('note', moment(time)))

/** @param {Look} props */
const Answer = ({ parts: [{ text, attachments }], rest }) =>
  h(Fragment, null, h(Markdown, { text }), rest, h(Attachments, { files: attachments }))

/** @param {Look} props */
const Thinking = ({ parts, folding, rest }) => h(Step, {
  folding,
  iconName: 'IconThinkOutlineRegular',
  title: t('kind.thinking'),
  summary: parts[0].text.trimStart().slice(0, 160).split('\n')[0],
  hasHits: hasHits(parts),
}, h(Markdown, { text: parts[0].text, compact: true }), rest)

/** @param {{ call: Api.Call | null, output?: Api.Part, everyLine: boolean }} props */
function ToolBody({ call, output, everyLine }) {
  const { command, diff } = call ?? {}
  const drawn = [command, diff?.path, diff?.old, diff?.new]
  const isTerminal = command && output
  const others = Object.entries(call?.arguments ?? {}).filter(([, value]) => !drawn.includes(value) || (value === command && !isTerminal))
  return h(Fragment, null,
    h(Facts, { rows: others }),
    diff && h(Diff, { diff, everyLine }),
    isTerminal ? h(Terminal, { command, output: output.text, everyLine }) : output?.text && h(Output, { text: output.text }),
    output && h(Attachments, { files: output.attachments }))
}

/** An output is alone while its call is on a page that has not been fetched. @param {Look} props */
function Tool({ parts, folding, rest }) {
  const [{ call }, output] = [parts[0], parts.find((part) => part.kind === 'output')]
  return h(Step, {
    folding,
    iconName: call?.command ? 'IconApiOutlineRegular' : call?.diff ? 'IconEditOutlineRegular' : 'IconBrowseOutlineRegular',
    title: call?.tool || t('kind.output'),
    summary: call?.summary,
    failed: output?.failed,
    hasHits: hasHits(parts),
  }, h(ToolBody, { call, output, everyLine: hasHits(parts) }), rest)
}

/** @param {Look} props */
const TurnError = ({ parts: [{ text }], rest }) => box('turn-error', span('note', t('transcript.turnFailed')), box('plain', text), rest)

/** @param {Look} props */
const Gap = ({ parts: [{ text }] }) => h(Callout, { tone: 'warning' }, t('transcript.gap', { damage: damageText(text) }))

/** @type {(part: Api.Part) => import('react').FC<Look>} */
export function lookOf({ kind, callId, failed }) {
  if (kind === 'output' && !callId && failed) return TurnError
  return { prompts: Prompt, answers: Answer, thinking: Thinking, tools: Tool, output: Tool, gap: Gap, subagent: Answer }[kind]
}
