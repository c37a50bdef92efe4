// The Usage tab's kinds, and what makes each.
export default {
  'usage.index': 'Search index',
  'usage.setAside': 'Set aside',
  'usage.other': 'Other',
  'usage.attachments.about': 'An upload is stored once, and goes with the last session that uses it.',
  'usage.caches.about': 'DSH makes these again when it needs them.',
  'usage.index.about': 'It makes search quick. A deleted session’s text leaves it.',
  'usage.setAside.about': 'Damaged logs that were moved out of DSH’s way. They stay until you remove them.',
  'usage.other.about': 'The rest of DSH’s folder: its settings and plugins, and this plugin’s own files. The reserve lets you delete even on a full disk.',
  'usage.shared': '{size} in uploads that several sessions share',
  'usage.small': 'Small files',
  'usage.inUse': 'In use',
  'usage.unused': 'In no session',
  'usage.binHolds': 'What is in the bin still takes up {size}. It is freed when the bin is emptied.',
}
