/** Dresses DSH 0.2.1 as 0.2.3. It needs `side_hook.cjs` preloaded. */
import * as earlier from './0.2.2.js'
import { dressCore } from './core.js'
import { dressLogin } from './login.js'
import { takeOrders } from './orders.js'
import { dressSides } from './sides.js'
import { dressUploads } from './uploads.js'

export const inject = [...earlier.inject, 'attachments', 'fileUploads', 'sessionController']

export async function apply(ctx, config) {
  takeOrders(ctx, {
    ...(await earlier.dress(ctx)),
    ...dressCore(ctx),
    ...(await dressLogin(ctx, config)),
    ...dressSides(ctx),
    ...dressUploads(ctx),
  })
}
