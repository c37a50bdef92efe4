/** DSH's plugin context. DSH publishes no types for this version. */
type Host = any

/** One step that the service can ask of DSH's process. It may return an async iterable. */
type Primitive = (request: any, signal: AbortSignal) => any

declare module '@deepseek-ai/dsh-typert-protocol' {
  export class TypertRemoteService {
    constructor(ctx: Host, name: string)
  }
  export function Remote(options: {
    mode: 'stream'
  }): (target: null, context: { name: string; addInitializer(add: () => void): void }) => void
}

declare module '@deepseek-ai/dsh-schedule' {
  export const scheduleDomain: any
}
