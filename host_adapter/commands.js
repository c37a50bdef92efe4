/** Whose a command's long output is. Its file names no session, and often no log names the file. */
import { createHash } from 'node:crypto'
import { writeFileSync } from 'node:fs'

import { attempt } from './private.js'

const COMMAND_LOG = /[/\\]dsh-subprocess-\w{6}[/\\]dsh-subprocess-[\w-]+\.log$/

/**
 * Puts an empty label beside each file. There it outlives DSH, needs no service, and goes when
 * the system clears its temp folder.
 * @param {Host} ctx
 */
export function labelCommandLogs(ctx) {
  ctx.inject(['jobs'], (/** @type {Host} */ { jobs }) => {
    const labelled = new Set()
    /** @param {{ type: string, id: string, owner?: string }} event */
    function label({ type, id, owner }) {
      if (type !== 'output' || !owner) return
      for (const path of jobs.get(id, owner).output.spillPaths ?? []) {
        if (labelled.has(path) || !COMMAND_LOG.test(path)) continue
        const hash = createHash('sha256').update(owner).digest('hex').slice(0, 12)
        // At once, as DSH writes the file itself: a delete may be about to look.
        writeFileSync(`${path}.session-${hash}`, '', { flag: 'a', mode: 0o600 })
        labelled.add(path)
      }
    }
    attempt(() => jobs.events.subscribe({ owners: 'all' }, (/** @type {any} */ event) => attempt(() => label(event))))
  })
}
