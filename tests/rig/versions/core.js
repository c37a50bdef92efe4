/** 0.2.3's small changes underneath: no `ctx.root`, and a table's `deleteMany`. */
import { hideFromAdapter } from './members.js'

export function dressCore(ctx) {
  const { root } = ctx
  root[Symbol.for('cordis.root')] = root
  hideFromAdapter(root, 'root')

  // The class of tables is not exported.
  const tables = Object.getPrototypeOf(ctx.storageDomain.get('workspace').table('workspaces'))
  tables.deleteMany = function (keys) {
    const { host, records, tableName } = this
    return host.enqueue(async () => {
      const present = [...new Set(keys)].filter((key) => records.has(key))
      for (const key of present) await host.unit.deleteRecord(tableName, key)
      for (const key of present) records.delete(key)
      for (const key of present) host.emitChanged({ domain: host.domainName, table: tableName, key, operation: 'deleted' })
      return present.length
    })
  }
  return { deleteMany: ({ domain, table, keys }) => ctx.storageDomain.get(domain).table(table).deleteMany(keys) }
}
