// From pages of parts to what is drawn: each call with its output, and each subagent in its place.

/** `parts` is one part, or a call and its output. A subagent has the call that started it, if any, and the log's `marker`, if any.
 * @typedef {{ key: string, parts: Api.Part[], subagentId?: string, marker?: Api.Part }} Item */

/** @param {Api.TranscriptPage[]} pages */
export function itemsOf(pages) {
  /** @type {Item[]} */
  const items = []
  /** Some models use an id again, so an output goes to the latest call. @type {Map<string | null, Item>} */
  const unanswered = new Map()
  for (const part of pages.flatMap((page) => page.parts)) {
    const call = part.kind === 'output' && unanswered.get(part.callId)
    if (call) {
      call.parts.push(part)
      unanswered.delete(part.callId)
      continue
    }
    if (part.subagentId) {
      const subagent = { subagentId: part.subagentId, marker: part }
      const start = [...unanswered.values()].find((item) => !item.marker && item.parts[0].call?.arguments.description === part.text)
      if (start) Object.assign(start, subagent)
      else items.push({ key: part.at, parts: [], ...subagent })
      continue
    }
    const item = { key: part.at, parts: [part] }
    if (part.kind === 'tools' && part.callId) unanswered.set(part.callId, item)
    items.push(item)
  }
  for (const subagent of pages.at(-1)?.subagents ?? []) placeByTime(subagent, items, pages)
  return items
}

/** @type {(subagent: Api.Brief, items: Item[], pages: Api.TranscriptPage[]) => void} */
function placeByTime({ sessionId, createdAt }, items, pages) {
  if (items.some((item) => item.subagentId === sessionId)) return
  const next = items.findIndex((item) => item.parts[0]?.time > createdAt)
  const isOutside = next < 0 ? pages.at(-1)?.later : next === 0 && pages[0].earlier
  if (!isOutside) items.splice(next < 0 ? items.length : next, 0, { key: sessionId, parts: [], subagentId: sessionId })
}
