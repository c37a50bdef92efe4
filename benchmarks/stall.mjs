// A plugin that reports the longest pause of DSH's event loop since it was last asked.
import { monitorEventLoopDelay } from 'node:perf_hooks'

export const inject = ['connection']

export function apply(ctx) {
  const delays = monitorEventLoopDelay({ resolution: 2 })
  delays.enable()
  ctx.connection.fetch.register({
    path: '/api/longest-stall',
    methods: ['GET'],
    requestBody: 'buffered',
    async fetch() {
      const seconds = delays.max / 1e9
      delays.reset()
      return Response.json(seconds)
    },
  })
}
