/** What the page is told while the service is not running. */
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'

import { PACKAGE_FOLDER } from './manifest.js'

/** @typedef {'starting' | 'finding' | 'creating' | 'installing' | 'ready' | 'failed'} Phase */
/** @typedef {'no-python' | 'python-setting' | 'install-failed' | 'crashed' | 'version-mismatch'} Reason */
/** @typedef {{ phase: Phase, reason?: Reason, detail?: string, commands?: string[] }} Status */

const KEPT_CHARACTERS = 1500

export class Failure extends Error {
  /** @param {Reason} reason @param {string} detail @param {boolean} [needsPackage] the user has no command yet */
  constructor(reason, detail, needsPackage = false) {
    super(detail)
    this.reason = reason
    this.needsPackage = needsPackage
  }

  /** @param {unknown} error */
  static from = (error) => (error instanceof Failure ? error : new Failure('crashed', String(error)))

  /** @param {string} home @returns {Status} */
  statusOn(home) {
    // The user's terminal need not have DSH's variables.
    const where = resolve(home) === join(homedir(), '.dsh') ? '' : ` --home "${home}"`
    const install = `dsh-sessions install${where}`
    const commands = this.needsPackage
      ? [`uv tool install "${resolve(PACKAGE_FOLDER)}"`, install]
      : [install, `dsh-sessions diagnose${where}`]
    // No command overrides the profile's setting.
    const cures = this.reason === 'python-setting' ? {} : { commands }
    return { phase: 'failed', reason: this.reason, detail: this.message, ...cures }
  }
}

/** @param {import('node:stream').Readable[]} streams @returns {() => string} their latest output */
export function lastLines(...streams) {
  let text = ''
  for (const stream of streams)
    stream.setEncoding('utf8').on('data', (more) => (text = (text + more).slice(-KEPT_CHARACTERS)))
  return () => text.trim().split(/\r?\n/).slice(-8).join('\n')
}
