import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const PACKAGE_FOLDER = fileURLToPath(new URL('..', import.meta.url))

/** @param {string} path */
export const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'))

/** @type {{ name: string, version: string }} */
const manifest = readJson(join(PACKAGE_FOLDER, 'package.json'))
export const { name: NAME, version: VERSION } = manifest
