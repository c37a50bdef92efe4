/** Find the Python that runs the service, and if there is none yet, prepare one. */
import { spawn } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises'
import { isAbsolute, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'

import { environment, pipSettings } from './environment.js'
import { PACKAGE_FOLDER, readJson } from './manifest.js'
import { attempt } from './private.js'
import { Failure, lastLines } from './status.js'

/** @typedef {{ python?: string, indexUrl?: string }} Options the plugin's row in a profile */
/** @typedef {(phase: import('./status.js').Phase) => void} Report */

const WINDOWS = process.platform === 'win32'
const REQUIREMENTS = join(PACKAGE_FOLDER, 'requirements.txt')
// A wheel's copy of the plugin has no Python source beside it: the interpreter has that.
const HAS_SOURCE = existsSync(REQUIREMENTS)
const REQUIRED = HAS_SOURCE ? readFileSync(REQUIREMENTS, 'utf8') : ''
const IS_NEW_ENOUGH = 'import sys; sys.exit(sys.version_info < (3, 11))'
const IS_SUITABLE = `import venv, ensurepip; ${IS_NEW_ENOUGH}`
// A comment names a module that is needed. Any other with a marker is one that the service does without.
const LIBRARIES = REQUIRED.match(/^\w+(?!.*[;#])|(?<=# import )\w+/gm) ?? []
const LOADS_LIBRARIES = `import ${LIBRARIES}`
// Quick enough for every start, since it imports none of them.
const HAS_LIBRARIES = `import importlib.util as it; exit(not all(map(it.find_spec, ${JSON.stringify(LIBRARIES)})))`
// Such as `.cp312-win_amd64.pyd`: which wheels fit. A patch release keeps it, and so needs no network.
const PRINTS_ABI = 'import importlib.machinery as it; print(it.EXTENSION_SUFFIXES[0])'
const MINORS = [15, 14, 13, 12, 11]
const STEP_MS = 15 * 60_000

/**
 * @param {string} home @param {Options} options @param {Report} report @param {AbortSignal} signal
 * @returns {Promise<{ python: string, extra: Record<string, string> }>}
 */
export async function findPython(home, options, report, signal) {
  const own = join(home, 'session-bridge')
  const recorded = attempt(() => readJson(join(own, 'python.json')).python)
  const python = options.python ?? recorded
  const unfit = options.python && (await failureOf([options.python, '-I', '-c', IS_NEW_ENOUGH], signal))
  if (unfit) throw new Failure('python-setting', `config.python is ${options.python}\n${unfit}`)
  if (!HAS_SOURCE) {
    if (options.python || existsSync(recorded ?? '')) return { python, extra: {} }
    throw new Failure('no-python', recorded ? `${recorded} is gone.` : 'No interpreter is recorded.')
  }
  const extra = { PYTHONPATH: PACKAGE_FOLDER }
  if (python && !(await failureOf([python, '-P', '-c', HAS_LIBRARIES], signal))) return { python, extra }
  await mkdir(own, { recursive: true, mode: 0o700 })
  const prepare = () => prepared(join(own, 'venv'), candidates(home, options), options, report, signal)
  return { python: await alone(join(own, 'venv.lock'), signal, prepare), extra }
}

/**
 * Commands, best first. Desktop's own Python may not load native wheels on macOS, and a new Python
 * may have none yet, so we go on.
 * @param {string} home @param {Options} options
 */
function candidates(home, options) {
  if (options.python) return [[options.python]]
  const unpacked = join(home, 'dsh-runtimes', 'dsh-primary-runtime')
  const bundled = [process.env.DSH_PRIMARY_RUNTIME, process.argv[4], unpacked]
    .map((folder) => join(folder ?? '', 'dependencies', 'python', WINDOWS ? 'python.exe' : 'bin/python3'))
    .filter((path) => isAbsolute(path) && existsSync(path))
  const named = ['python3', 'python', ...MINORS.map((minor) => `python3.${minor}`)]
  const managed = ['uv', 'run', '--no-project', '--no-python-downloads', '--python', '>=3.11', 'python']
  const launcher = WINDOWS ? ['-3', ...MINORS.map((minor) => `-3.${minor}`)].map((flag) => ['py', flag]) : []
  return [...bundled.map((path) => [path]), ...launcher, ...named.map((name) => [name]), managed]
}

/**
 * @param {string} venv @param {string[][]} commands @param {Options} options @param {Report} report
 * @param {AbortSignal} signal
 */
async function prepared(venv, commands, options, report, signal) {
  const python = join(venv, WINDOWS ? 'Scripts/python.exe' : 'bin/python')
  const stampFile = join(venv, 'stamp')
  const wanted = createHash('sha256').update(REQUIRED).update(options.python ?? '').digest('hex')
  // The Python under an environment can be upgraded in place, and Windows then keeps the old libraries in sight.
  const stamp = async () => `${wanted} ${(await execute([python, '-I', '-B', '-c', PRINTS_ABI], signal)).printed}`
  const run = (/** @type {string[]} */ ...command) => failureOf(command, signal)
  const isStamped = (await readFile(stampFile, 'utf8').catch(() => '')) === (await stamp())
  if (isStamped && !(await run(python, '-I', '-c', HAS_LIBRARIES))) return python

  let failure = new Failure('no-python', 'Python 3.11 or later, with venv, was not found.', true)
  for (const command of commands) {
    report('finding')
    if (await run(...command, '-I', '-c', IS_SUITABLE)) continue
    report('creating')
    let error = await run(...command, '-I', '-B', '-m', 'venv', '--clear', venv)
    if (!error) {
      report('installing')
      const index = options.indexUrl ? ['--index-url', options.indexUrl] : []
      const pip = ['-I', '-m', 'pip', 'install', '--no-input', '--retries', '2', '--only-binary', ':all:']
      error = await run(python, ...pip, ...index, '-r', REQUIREMENTS)
      if (/connection|network|timed out/i.test(error)) throw new Failure('install-failed', error, true)
    }
    error ||= await run(python, '-I', '-c', LOADS_LIBRARIES)
    if (!error) {
      await writeFile(stampFile, await stamp())
      report('starting')
      return python
    }
    failure = new Failure('install-failed', error, true)
  }
  throw failure
}

/** @param {string[]} command @param {AbortSignal} signal @returns {Promise<string>} empty if it worked */
const failureOf = async (command, signal) => (await execute(command, signal)).failure

/** @param {string[]} command @param {AbortSignal} signal */
async function execute([program, ...args], signal) {
  signal.throwIfAborted()
  const env = environment(pipSettings())
  const child = spawn(program, args, { env, signal, timeout: STEP_MS, windowsHide: true })
  child.stdin.destroy()
  const output = lastLines(child.stdout, child.stderr)
  const printed = lastLines(child.stdout)
  const [code] = await once(child, 'close').catch((error) => [error.message])
  return { printed: printed(), failure: code === 0 ? '' : output() || `${program}: ${code}` }
}

/**
 * Two profiles can start together.
 * @template T @param {string} lock @param {AbortSignal} signal @param {() => Promise<T>} work
 */
async function alone(lock, signal, work) {
  for (;;) {
    try {
      await writeFile(lock, String(process.pid), { flag: 'wx' })
      break
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'EEXIST') throw error
      await sleep(500, null, { signal })
      const holder = Number(await readFile(lock, 'utf8').catch(() => ''))
      const isHeld = holder && holder !== process.pid && attempt(() => process.kill(holder, 0))
      if (!isHeld) await rm(lock, { force: true })
    }
  }
  try {
    return await work()
  } finally {
    await rm(lock, { force: true })
  }
}
