/** Keeps one service running, and ends it with the plugin. */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'

import { environment } from './environment.js'
import { VERSION } from './manifest.js'
import { findPython } from './python.js'
import { Failure, lastLines } from './status.js'

const READY_MS = 60_000
const WAIT_MS = 10_000
const STOP_MS = 4_500
const STEADY_MS = 10_000
const BACK_OFF_MS = [100, 500, 2_000, 5_000, 15_000, 60_000]
const QUIET_RESTARTS = 2

export class Supervisor {
  /** @type {import('./status.js').Status} */
  status = { phase: 'starting' }
  /** @type {string | undefined} */
  #url
  #readyAt = Infinity
  #run = new AbortController()
  /** @type {Promise<void> | undefined} */
  #running

  /**
   * @param {string} home
   * @param {string} key the secret that the service and the adapter know each other by
   * @param {import('./python.js').Options} options
   * @param {() => object} handshake
   */
  constructor(home, key, options, handshake) {
    this.home = home
    this.key = key
    this.options = options
    this.handshake = handshake
  }

  start() {
    const { signal } = (this.#run = new AbortController())
    this.status = { phase: 'starting' }
    this.#running = Promise.resolve(this.#running).then(() => this.#keepRunning(signal))
  }

  async stop() {
    this.#run.abort()
    await this.#running
  }

  retry() {
    if (this.status.phase !== 'failed') return
    this.#run.abort()
    this.start()
  }

  /** The service's address. While it is merely starting, that is worth a short wait. */
  async url() {
    const deadline = Date.now() + WAIT_MS
    while (!this.#url && this.status.phase === 'starting' && Date.now() < deadline) await sleep(20)
    return this.#url
  }

  /** @param {AbortSignal} signal */
  async #keepRunning(signal) {
    for (let failures = 0; !signal.aborted; failures += 1) {
      this.#readyAt = Infinity
      const failure = await this.#runOnce(signal).catch(Failure.from)
      if (signal.aborted) return
      if (Date.now() - this.#readyAt > STEADY_MS) failures = 0
      const isCrash = failure.reason === 'crashed'
      this.status = isCrash && failures < QUIET_RESTARTS ? { phase: 'starting' } : failure.statusOn(this.home)
      if (!isCrash) return // only the user can mend it, and then presses Retry
      await sleep(BACK_OFF_MS[failures] ?? BACK_OFF_MS.at(-1), null, { signal }).catch(() => {})
    }
  }

  /** @param {AbortSignal} signal @returns {Promise<Failure>} why it ended */
  async #runOnce(signal) {
    const report = (/** @type {import('./status.js').Phase} */ phase) => (this.status = { phase })
    const { python, extra } = await findPython(this.home, this.options, report, signal)
    signal.throwIfAborted()
    const child = spawn(python, ['-P', '-m', 'bridge', 'serve', '--adapter'], {
      cwd: this.home,
      env: environment(extra),
      windowsHide: true,
    })
    const output = lastLines(child.stderr)
    const ended = once(child, 'close')
    // It ends when its input does, which also covers DSH being killed.
    const end = () => {
      child.stdin.end()
      setTimeout(() => child.kill('SIGKILL'), STOP_MS).unref()
    }
    const impatience = setTimeout(end, READY_MS)
    /** @type {Failure | undefined} */
    let mismatch
    signal.addEventListener('abort', end)
    child.stdin.on('error', () => {}) // it has ended, which `ended` reports
    createInterface(child.stdout).on('line', (line) => {
      const said = /^\{"version":"([^"]*)"(?:,"url":"(http:\/\/127\.0\.0\.1:\d+)")?\}$/.exec(line)
      if (!said) return
      clearTimeout(impatience)
      this.#url = said[2]
      this.#readyAt = Date.now()
      if (this.#url) report('ready')
      else mismatch = new Failure('version-mismatch', `adapter ${VERSION}, service ${said[1]}`)
    })
    try {
      child.stdin.write(`${JSON.stringify({ version: VERSION, key: this.key, ...this.handshake() })}\n`)
      const [code, killedBy] = await ended
      return mismatch ?? new Failure('crashed', output() || `It ended with ${killedBy ?? `status ${code}`}.`)
    } finally {
      end()
      clearTimeout(impatience)
      signal.removeEventListener('abort', end)
      this.#url = undefined
    }
  }
}
