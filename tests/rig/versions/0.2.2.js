/** Dresses DSH 0.2.1 as 0.2.2. `package.json` adds `menus.js` to the page. */
import { takeOrders } from './orders.js'
import { dressReminders } from './reminders.js'
import { dressSessions } from './sessions.js'

export const inject = ['agents', 'connection', 'loader', 'sessions', 'storage', 'storageDomain', 'workspaceRegistry']

export const dress = async (ctx) => ({ ...(await dressReminders(ctx)), ...(await dressSessions(ctx)) })

export async function apply(ctx) {
  takeOrders(ctx, await dress(ctx))
}
