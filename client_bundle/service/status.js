// How the adapter is getting on with starting the service.
import { request } from './call.js'
import { pause } from './changes.js'

/**
 * @typedef {object} Status
 * @property {'starting' | 'finding' | 'creating' | 'installing' | 'ready' | 'failed'} phase
 * @property {'no-python' | 'python-setting' | 'install-failed' | 'crashed' | 'version-mismatch'} [reason]
 * @property {string} [detail] The last lines of output.
 * @property {string[]} [commands] What to run in a terminal.
 */

/** @returns {Promise<Status>} */
export const fetchStatus = () => request('api/session-bridge/status')

/** @returns {Promise<Status>} */
export const retryStart = () => request('api/session-bridge/retry', {})

/** @param {Status} status */
const isSettled = ({ phase }) => phase === 'ready' || phase === 'failed'

/** Wait out the set-up, and say whether it succeeded. */
export async function whenReady() {
  for (;;) {
    const status = await fetchStatus()
    if (isSettled(status)) return status.phase === 'ready'
    await pause(1000)
  }
}
