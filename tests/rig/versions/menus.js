// 0.2.2's `contextMenus` in the page: a plugin's rows are data, and their icons come from a keyed slot.
// Here they are drawn into 0.2.1's session menu, each label marked so that a test can tell.
globalThis.__ModuleLoader__.load({
  id: 'dsh-dress',
  factory: (require) => ({
    inject: ['slots'],
    apply(ctx) {
      const { createElement: h } = require('react')
      const { MenuItemButton } = require('@deepseek-ai/dsh-client-ui-primitives')
      const contributions = new Map()

      ctx.provide('contextMenus', {
        register(contribution) {
          const key = `${contribution.target}/${contribution.id}`
          if (contributions.has(key)) throw new Error(`${key} is already in the menu`)
          contributions.set(key, contribution)
          return () => void contributions.delete(key)
        },
      })

      function Rows({ sessionId, displayTitle, useMenuOpenState, renderSlot }) {
        const [, setOpen] = useMenuOpenState()
        const actions = [...contributions.values()]
          .filter(({ target }) => target === 'session')
          .flatMap((each) => each.resolve({ sessionId, displayTitle }, new AbortController().signal))
        return actions.map(({ id, label, danger, icon, run }) => {
          const onSelect = () => {
            setOpen(false)
            run()
          }
          const glyph = icon && renderSlot('contextMenu.icon', { icon }, { entryKey: icon.key })
          return h(MenuItemButton, { key: id, danger, icon: glyph, onSelect }, h('span', { 'data-action': id }, label))
        })
      }

      const name = 'sidebar.workspaces.session.menu.item'
      const children = { 'contextMenu.icon': { kind: 'keyed', scope: 'root' } }
      ctx.slots.inject(name, () => ctx.slots.register({ name, id: 'dress', order: 900, children }, Rows))
    },
  }),
})
