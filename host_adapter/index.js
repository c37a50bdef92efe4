/** The plugin's half inside DSH's process. It decides nothing: the Python service does. */
import { Remote, TypertRemoteService } from '@deepseek-ai/dsh-typert-protocol'
import { randomBytes } from 'node:crypto'
import { tmpdir } from 'node:os'

import { labelCommandLogs } from './commands.js'
import { makeLogin } from './login.js'
import { servePage } from './page.js'
import { makePrimitives } from './primitives.js'
import { roots } from './private.js'
import { forwardRequests } from './proxy.js'
import { makeFarewell } from './removal.js'
import { Supervisor } from './supervisor.js'
import { makeToolSwitch } from './tools.js'

export default class SessionBridge extends TypertRemoteService {
  static inject = ['connection', 'webServer', 'workspaceRegistry', 'sessions', 'agents', 'sessionPersistence']

  /**
   * @param {Host} ctx
   * @param {import('./python.js').Options} [options]
   */
  constructor(ctx, options) {
    super(ctx, 'sessionBridge')
    // A decorator applied by hand, since there is no build step.
    Remote({ mode: 'stream' })(null, { name: 'run', addInitializer: (add) => add.call(this) })

    const home = ctx.get('dshHomePath')?.() ?? ctx.get('profileContext').home
    const key = randomBytes(32).toString('hex')
    const login = makeLogin(ctx)
    const service = new Supervisor(home, key, options ?? {}, () => ({
      ...login(),
      roots: { home, temp: tmpdir(), ...roots(ctx) },
    }))
    const primitives = makePrimitives(ctx, makeToolSwitch(ctx, service))
    /** @param {Call} call  @param {AbortSignal} signal */
    this.start = (call, signal) => {
      // Any page can open a stream, and only the service may use these.
      if (call?.key !== key || !Object.hasOwn(primitives, call.name)) throw new Error('not admitted')
      return primitives[call.name](call.arguments, signal)
    }

    servePage(ctx, service)
    forwardRequests(ctx, service)
    labelCommandLogs(ctx)
    const farewell = makeFarewell(ctx, home)
    ctx.effect(() => {
      // Only once DSH is up, so that its own start has the machine to itself.
      const cancel = ctx.get('appReady')?.onReady(() => service.start()) ?? service.start()
      return () => {
        cancel?.()
        return service.stop().then(farewell)
      }
    })
  }

  /**
   * The one method on DSH's channel. Its parameters' names are those on the wire.
   * @param {Call} request
   * @param {AbortSignal} signal
   */
  async *run(request, signal) {
    const result = await this.start(request, signal)
    if (result?.[Symbol.asyncIterator]) yield* result
    else yield result ?? null
  }
}

/** @typedef {{ key: string, name: string, arguments: any }} Call */
