/** What the page is told while the service is not running. */
import { PACKAGE_FOLDER } from './manifest.js'

/** @typedef {'starting' | 'finding' | 'creating' | 'installing' | 'ready' | 'failed'} Phase */
/** @typedef {'no-python' | 'install-failed' | 'crashed' | 'version-mismatch'} Reason */
/** @typedef {{ phase: Phase, reason?: Reason, detail?: string, commands?: string[] }} Status */

const INSTALL = 'dsh-sessions install'
const KEPT_CHARACTERS = 1500

export class Failure extends Error {
  /** @param {Reason} reason @param {string} detail @param {boolean} [needsPackage] */
  constructor(reason, detail, needsPackage = false) {
    super(detail)
    const commands = needsPackage
      ? [`uv tool install "${PACKAGE_FOLDER.replace(/[\\/]$/, '')}"`, INSTALL]
      : [INSTALL, 'dsh-sessions diagnose']
    /** @type {Status} */
    this.status = { phase: 'failed', reason, detail, commands }
  }

  /** @param {unknown} error */
  static from = (error) => (error instanceof Failure ? error : new Failure('crashed', String(error)))
}

/** @param {import('node:stream').Readable[]} streams @returns {() => string} their latest output */
export function lastLines(...streams) {
  let text = ''
  for (const stream of streams)
    stream.setEncoding('utf8').on('data', (more) => (text = (text + more).slice(-KEPT_CHARACTERS)))
  return () => text.trim().split(/\r?\n/).slice(-8).join('\n')
}
