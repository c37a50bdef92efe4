/** Ways to change a member of DSH in place. */

/** A service without the proxy that Cordis hands out. */
export const original = (service) => service[Symbol.for('cordis.original')] ?? service

/** `replacement` is given the old method, already bound, and then the call's arguments. */
export function wrap(owner, name, replacement) {
  const method = owner[name]
  owner[name] = function (...args) {
    return replacement.call(this, method.bind(this), ...args)
  }
}

/** 0.2.1 itself still needs the member, so only the adapter finds it gone. */
export function hideFromAdapter(owner, name) {
  const value = owner[name]
  Object.defineProperty(owner, name, { configurable: true, get: () => (isReadByAdapter() ? undefined : value) })
}

function isReadByAdapter() {
  const frames = new Error().stack.split('\n').filter((frame) => /:\d+/.test(frame))
  const reader = frames.find((frame) => !/members\.js|\bget \(.*[/\\]cordis[/\\]/.test(frame))
  return /host_adapter/.test(reader)
}
