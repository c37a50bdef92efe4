/** A plugin that makes the real DSH behave like another version, or like a slow one. */
export const inject = ['connection', 'tools', 'agents', 'sessions', 'workspaceRegistry', 'sessionPersistence']

const original = (service) => service[Symbol.for('cordis.original')] ?? service

/** DSH itself goes on using a hidden member: only the adapter finds it gone. */
function isAskedByAdapter() {
  const frames = new Error().stack.split('\n').slice(1)
  const asker = frames.find((frame) => /:\d+/.test(frame) && !/quirks\.js|[/@]cordis\//.test(frame))
  return /host_adapter/.test(asker)
}

export function apply(ctx) {
  let hidden = []
  const prepared = new Set()
  /** The hidden members that the adapter has asked for. */
  const missed = new Set()
  /** What is held waits until it is let go: 'tool', or 'create' for each new agent. */
  const holds = new Map()
  const waiting = []

  function hide(path) {
    if (prepared.has(path)) return
    prepared.add(path)
    const [service, ...names] = path.split('.')
    const name = names.pop()
    const owners =
      service === 'fiber'
        ? [...ctx.registry.values()].flatMap((runtime) => [...runtime.fibers])
        : [names.reduce((owner, each) => owner[each], original(ctx.get(service)))]
    for (const owner of owners) {
      let value = owner[name]
      Object.defineProperty(owner, name, {
        configurable: true,
        get: () => (hidden.includes(path) && isAskedByAdapter() ? void missed.add(path) : value),
        set(next) {
          value = next
        },
      })
    }
  }

  async function held(name) {
    if (!holds.has(name)) return
    waiting.push(name)
    await holds.get(name).promise
  }

  const agents = original(ctx.agents)
  const { create } = agents
  agents.create = async function (...args) {
    await held('create')
    return create.apply(this, args)
  }

  ctx.tools.register({
    name: 'stubborn',
    description: 'Ignores being told to stop.',
    parameters: { type: 'object', properties: {} },
    output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
    execute: () => held('tool').then(() => 'done'),
  })

  /** The adapter's writes of the registry fail, and DSH's own go on. */
  function failWrites(failing) {
    const { unit } = original(ctx.workspaceRegistry).table.host
    const { publish } = Object.getPrototypeOf(unit)
    const fail = () => (isAskedByAdapter() ? Promise.reject(new Error('no room')) : publish.call(unit))
    unit.publish = failing ? fail : publish
  }

  const orders = {
    failWrites,
    hide: (paths) => (hidden = paths).forEach(hide),
    hold: (name) => void holds.set(name, Promise.withResolvers()),
    missed: () => [...missed],
    waiting: () => waiting,
    letGo(name) {
      holds.get(name).resolve()
      holds.delete(name)
      waiting.length = 0
    },
  }
  ctx.connection.fetch.register({
    path: '/api/quirks',
    methods: ['POST'],
    requestBody: 'buffered',
    async fetch(request) {
      const [order, argument] = await request.json()
      return Response.json(orders[order](argument) ?? null)
    },
  })
}
