// Preloaded through NODE_OPTIONS. Under pytest, the service that DSH starts gets the rules in
// blocking/. The adapter picks its child's variables, so they are added as it spawns.
const children = require('node:child_process')
const path = require('node:path')

const { BLOCKING_REPORT, BLOCKING_PYTHON } = process.env
const { spawn } = children

children.spawn = (program, args, options) => {
  // Another interpreter is a user's, which has no blockbuster.
  if (!BLOCKING_REPORT || program !== BLOCKING_PYTHON || !args.includes('--adapter')) return spawn(program, args, options)
  const folders = [options.env.PYTHONPATH, path.join(__dirname, 'blocking')].filter(Boolean)
  return spawn(program, args, { ...options, env: { ...options.env, BLOCKING_REPORT, PYTHONPATH: folders.join(path.delimiter) } })
}
require('node:module').syncBuiltinESMExports()
