/** What a session is in the middle of. DSH's own check of that leaves out terminals and its queue. */
import { attempt, terminalActivity } from './private.js'

const TEXT_CHARACTERS = 2000

/** @param {Host} ctx @param {string} sessionId */
export async function workOf(ctx, sessionId) {
  const kinds = await ctx.waterfall('workspace/session-activity', { sessionId }, async () => [])
  /** @type {any[]} */
  const terminals = attempt(() => ctx.get('terminalController').list(sessionId)) ?? []
  const inbox = ctx.agents.get(sessionId)?.inbox
  return {
    kinds: kinds.map((/** @type {{ kind: string }} */ { kind }) => kind),
    terminals: await Promise.all(terminals.filter(({ state }) => state === 'running').map(async ({ id, title }) =>
      ({ id, title: String(title), activity: await terminalActivity(ctx, sessionId, id) }))),
    queue: [...(inbox?.nextStep ?? []), ...(inbox?.nextTurn ?? [])].map(({ id, source, content }) =>
      ({ id, source: source?.kind ?? null, text: attempt(() => textOf(content)) ?? '' })),
  }
}

/** @param {any[]} blocks */
const textOf = (blocks) =>
  blocks.map((block) => block.text ?? `[${block.attachment?.name ?? block.type}]`).join(' ').slice(0, TEXT_CHARACTERS)
