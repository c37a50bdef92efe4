/**
 * The index holds the text of conversations, so it goes with the plugin. The service cannot see
 * to that: DSH first stops it, just as for switching off, and then takes its code away.
 */
import { existsSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'

import { NAME, readJson } from './manifest.js'
import { attempt } from './private.js'

const INDEX_FILES = ['', '-journal', '-wal', '-shm'].map((suffix) => `index.sqlite${suffix}`)

/** @param {string} profile its folder @returns {'on' | 'off' | 'absent'} */
function stateIn(profile) {
  const path = join(profile, 'package.json')
  const { dependencies, dsh } = existsSync(path) ? readJson(path) : {}
  if (dsh?.profile?.bundles?.includes(NAME)) return 'on'
  return dependencies?.[NAME] ? 'off' : 'absent'
}

/** @param {string} home */
function eraseIndex(home) {
  const profiles = join(home, 'profiles')
  if (readdirSync(profiles).some((name) => stateIn(join(profiles, name)) !== 'absent')) return
  for (const name of INDEX_FILES) rmSync(join(home, 'session-bridge', name), { force: true })
}

/**
 * Gives what to call once the service has stopped. In any doubt the index stays.
 * @param {Host} ctx @param {string} home
 */
export function makeFarewell(ctx, home) {
  const { root } = ctx
  const profile = ctx.get('profileContext')?.dir
  const state = () => attempt(() => stateIn(profile))
  if (state() !== 'on') return () => {} // it was loaded in some other way

  function isSettled() {
    const now = state()
    if (now === 'absent') attempt(() => eraseIndex(home))
    return now !== 'off'
  }
  return () => {
    if (isSettled()) return
    // On the root, since our own listeners have gone with us.
    const stop = attempt(() => root.on('plugin-manager/changed', () => void (isSettled() && stop())))
  }
}
