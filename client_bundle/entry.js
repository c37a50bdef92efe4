// The classic script that DSH loads. If it threw, DSH would show no page at all, so it only
// fetches the modules, and keeps their failures to itself.
window.__ModuleLoader__.load({
  id: 'dsh-session-bridge',
  factory: (require) => ({
    apply(root) {
      const services = ['slots', 'locale', 'layout', 'sessions', 'workspaces', 'uiWorkspace', 'remote']
      root.inject(services, async (ctx) => {
        try {
          globalThis.dshSessionBridge = { require }
          const { main } = await (await fetch('api/session-bridge/ui')).json()
          const { mount } = await import(new URL(main, document.baseURI).href)
          mount(ctx)
        } catch (error) {
          console.error('dsh-session-bridge did not load:', error)
        }
      })
    },
  }),
})
