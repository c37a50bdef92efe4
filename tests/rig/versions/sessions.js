/** 0.2.2's sessions: no append after release, forks that name no source, and prompts from chat apps. */
import { original, wrap } from './members.js'

export async function dressSessions(ctx) {
  const { Session } = await ctx.loader.import('@deepseek-ai/dsh-session')
  const { createUserMessage } = await ctx.loader.import('@deepseek-ai/dsh-llm')

  const released = new WeakSet()
  const refusedAppends = []
  wrap(original(ctx.sessions), 'detachEntered', (detach, entry) => {
    released.add(entry.session)
    return detach(entry)
  })
  // Both kinds of append pass through here.
  wrap(Session.prototype, 'publicationEntry', function (find) {
    if (!released.has(this)) return find()
    refusedAppends.push(this.id)
    throw new Error(`session "${this.id}" has left the store`)
  })

  wrap(original(ctx.agents), 'create', (create, options) => {
    const isFork = options.meta?.isSeeded && !options.meta.origin
    return create(isFork ? { ...options, meta: { ...options.meta, parentSession: undefined } } : options)
  })

  // There an archive can remove the session's git worktree. Here it is only noted.
  const archived = []
  wrap(original(ctx.workspaceRegistry), 'archiveSession', (archive, id, ...rest) => {
    archived.push(id)
    return archive(id, ...rest)
  })

  const held = new Map()
  return {
    archiveCalls: () => archived,
    refusedAppends: () => refusedAppends,
    /** Keep hold of a session, as a careless plugin might, in order to append to it later. */
    hold: ({ sessionId }) => void held.set(sessionId, ctx.sessions.get(sessionId)),
    appendToHeld: ({ sessionId }) => void held.get(sessionId).append('turn/start', { turn: 99 }),
    async promptFromChatApp({ sessionId, text }) {
      const agent = ctx.agents.get(sessionId)
      agent.followup(createUserMessage({ content: [{ type: 'text', text }], source: { kind: 'im', form: 'relay' } }))
      await agent.whenIdle()
      await ctx.sessions.flush(agent.session)
    },
  }
}
