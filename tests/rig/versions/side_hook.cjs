// 0.2.1 refuses `origin: "side"` in functions that no plugin can reach. Preloaded through
// NODE_OPTIONS, this widens those checks as DSH's code is read, for the host and for the page.
const fs = require('node:fs')
const modules = require('node:module')

const CHECKED_IN = /dsh-(session|api|client-ui-workspace)[\w-]*[/\\]lib[/\\].*\.js$/
const EDITS = [
  [/(\w+(?:\.origin|\["origin"\])) !== void 0 && \1 !== "subagent"/g, '$& && $1 !== "side"'],
  [/(\w+\.origin) === void 0 \|\| \1 === "subagent"/g, '$& || $1 === "side"'],
  [/(origin['"]: [\w.]+)\.literal\("subagent"\)/g, '$1.enum(["subagent", "side"])'],
  // The sidebar lists neither.
  [/if \(session\.origin === "subagent"\) return false/g, 'if (session.origin) return false'],
]

const widened = (source) => EDITS.reduce((text, edit) => text.replace(...edit), Buffer.from(source).toString())

// The executable serves its packed files by a hook of its own, which asks no earlier one.
const { registerHooks } = modules
modules.registerHooks = (hooks) => {
  if (!hooks.load) return registerHooks(hooks)
  function load(url, ...rest) {
    const loaded = hooks.load(url, ...rest)
    return CHECKED_IN.test(url) && loaded.source ? { ...loaded, source: widened(loaded.source) } : loaded
  }
  return registerHooks({ ...hooks, load })
}

// The page's code is read as plain files. By then the executable has put in its own `readFileSync`.
setImmediate(() => {
  const { readFileSync } = fs
  fs.readFileSync = (path, ...options) => {
    const content = readFileSync(path, ...options)
    const isForPage = CHECKED_IN.test(path) && String(path).endsWith('client.js') && Buffer.isBuffer(content)
    return isForPage ? Buffer.from(widened(content)) : content
  }
  modules.syncBuiltinESMExports()
})
