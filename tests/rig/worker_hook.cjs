// Upgrading an old log starts a worker thread, which cannot see the files packed into the
// wheel's executable. Preloaded through NODE_OPTIONS, this runs that worker from a copy.
const fs = require('node:fs')
const os = require('node:os')
const path = require('node:path')
const { fileURLToPath } = require('node:url')
const threads = require('node:worker_threads')

function unpack(entry) {
  if (!String(entry).endsWith('dsh-session-persistence-jsonl/lib/worker.cjs')) return entry
  const copy = fs.mkdtempSync(path.join(os.tmpdir(), 'dsh-worker-'))
  fs.mkdirSync(path.join(copy, 'lib'))
  for (const file of ['lib/worker.cjs', 'package.json']) {
    const packed = fileURLToPath(new URL(`../${file}`, entry))
    fs.writeFileSync(path.join(copy, file), fs.readFileSync(packed))
  }
  return path.join(copy, 'lib/worker.cjs')
}

threads.Worker = class extends threads.Worker {
  constructor(entry, options) {
    super(unpack(entry), options)
  }
}
setImmediate(() => require('node:module').syncBuiltinESMExports())
