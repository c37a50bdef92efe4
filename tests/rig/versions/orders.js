/** The route by which a test reaches the dress. */
import { runInThisContext } from 'node:vm'

import { hideFromAdapter, original } from './members.js'

const follow = runInThisContext('(start, names) => names.reduce((owner, name) => owner?.[name], start)', {
  filename: 'host_adapter/pretend.js',
})

export function takeOrders(ctx, given) {
  /** Where `service.member` is, or `fiber.member` of every plugin. */
  function places(path) {
    const [service, name] = path.split('.')
    if (service !== 'fiber') return [[original(ctx.get(service)), name]]
    return [...ctx.registry.values()].flatMap((runtime) => [...runtime.fibers].map((fiber) => [fiber, name]))
  }

  const orders = {
    ...given,
    /** The type of `service.member`, or of `ctx.member`, as the adapter finds it. */
    typeOf({ path }) {
      const [service, ...names] = path.split('.')
      return typeof follow(service === 'ctx' ? ctx : ctx.get(service), names)
    },
    hide({ path }) {
      for (const [owner, name] of places(path)) hideFromAdapter(owner, name)
    },
    show({ path }) {
      for (const [owner, name] of places(path)) Object.defineProperty(owner, name, { value: owner[name], writable: true })
    },
    activity: ({ sessionId }) => ctx.waterfall('workspace/session-activity', { sessionId }, async () => []),
    stop: ({ sessionId }) => ctx.parallel('workspace/session-stop', { sessionId }),
    residents: () => ctx.sessions.list().map((session) => session.id),
    /** DSH's own verdict on a plugin's manifest: null, or what is unmet. */
    async unmet({ manifest, version }) {
      const { evaluatePluginCompatibility } = await ctx.loader.import('@deepseek-ai/dsh-app-boot')
      return evaluatePluginCompatibility(manifest, {}, version)?.requirements
    },
  }
  ctx.connection.fetch.register({
    path: '/api/dress',
    methods: ['POST'],
    requestBody: 'buffered',
    async fetch(request) {
      const [name, args] = await request.json()
      try {
        return Response.json({ value: await orders[name](args) })
      } catch (error) {
        return Response.json({ error: String(error.errors?.[0] ?? error) })
      }
    },
  })
  // The reminders and the adapter wait for this, so neither ever sees 0.2.1.
  ctx.provide('dress', {})
}
