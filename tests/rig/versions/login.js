/** 0.2.3's login: no `authenticatedUrl`, but providers that plugins register, and a list of entry addresses. */
import { hideFromAdapter, original, wrap } from './members.js'

/**
 * @param options `providers` and `token` switch the two ways off. The token itself goes on working,
 *   since the tests log in with it. `tunnel` is another plugin's address, with a token of its own.
 */
export async function dressLogin(ctx, { providers = true, token = true, tunnel } = {}) {
  const { Service } = await ctx.loader.import('@deepseek-ai/cordis')
  const connection = original(ctx.connection)
  const tokenUrl = connection.authenticatedUrl.bind(connection)
  hideFromAdapter(connection, 'authenticatedUrl')
  hideFromAdapter(connection, 'requestRejection')

  ctx.on('webserver/entry-url', (origin, entries) => {
    entries.push({ label: 'status', url: `${origin}/status`, open: false })
    if (tunnel) entries.push({ label: 'tunnel', url: `${tunnel}/?token=of-the-tunnel`, open: false })
    if (token) entries.push({ label: 'dsh web', url: tokenUrl(origin), open: true })
    entries.push({ label: 'share', url: `${origin}/share?invite=guest`, open: false })
  })

  const registered = new Set()
  class Authentication extends Service {
    register(provider) {
      // `this.ctx` is the caller's, so a provider goes when its plugin does.
      return this.ctx.effect(() => {
        registered.add(provider)
        return () => registered.delete(provider)
      })
    }
  }
  if (providers) new Authentication(ctx, 'connection.authentication')

  const logins = []
  function askProviders(request) {
    let rejection = 401
    for (const provider of registered) {
      try {
        const peer = provider.authenticate(request)
        if (peer?.signal.aborted === false) return { peer }
      } catch {
        rejection = 503
      }
    }
    return { rejection }
  }
  wrap(connection, 'admit', (admit, request) => {
    const byToken = admit(request)
    if (byToken.rejection !== 401) return byToken
    const { peer, rejection } = askProviders(request)
    if (!peer) return { rejection }
    logins.push({ cookie: request.headers.cookie, principal: peer.principal, interactions: peer.interactions })
    return { peer }
  })

  return {
    /** Each request that a provider has let in. */
    logins: () => logins,
    /** DSH also passes a request whose headers are a `Headers`. */
    admitsFetchHeaders: ({ cookie }) => 'peer' in askProviders({ headers: new Headers(cookie ? { cookie } : {}) }),
  }
}
