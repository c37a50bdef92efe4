/** 0.2.3's side conversations. Each is DSH's own fork, workspace slot and all, with `origin: 'side'`. */
import { AsyncLocalStorage } from 'node:async_hooks'

import { original, wrap } from './members.js'

export function dressSides(ctx) {
  const making = new AsyncLocalStorage()
  wrap(original(ctx.agents), 'create', (create, options) => {
    const meta = making.getStore()
    // Left behind, or the subagents that it starts later would be made sides too.
    return making.exit(() => create(meta ? { ...options, meta: { ...options.meta, ...meta } } : options))
  })

  return {
    /** The first builds that had side conversations did not put their source in the header. */
    async side({ sessionId, namesSource = true }) {
      const meta = { origin: 'side', parentSession: namesSource ? sessionId : undefined }
      const side = await making.run(meta, () => ctx.sessionController.fork({ sessionId }))
      await ctx.sessions.flush(ctx.sessions.get(side.sessionId))
      return side.sessionId
    },
  }
}
