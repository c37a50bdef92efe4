import js from '@eslint/js'
import hooks from 'eslint-plugin-react-hooks'
import globals from 'globals'

// The page's folders, top first. Each may import only from those after it.
const LAYERS = ['wiring', 'console', 'transcript', 'settings', 'junk', 'removal', 'parts', 'text', 'service', 'dsh']

/** @param {string} layer */
function importsRunDown(layer) {
  const below = LAYERS.slice(LAYERS.indexOf(layer) + 1)
  const elsewhere = `^(?!\\./|\\.\\./(${below.join('|')})/)`
  const message = `${layer}/ may import from its own folder, and from: ${below.join(', ') || 'no other'}.`
  return {
    files: [`client_bundle/${layer}/**`],
    rules: { 'no-restricted-imports': ['error', { patterns: [{ regex: elsewhere, message }] }] },
  }
}

export default [
  { ignores: ['.venv/', 'dist/'] },
  js.configs.recommended,
  {
    plugins: { 'react-hooks': hooks },
    rules: {
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      'no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
      'prefer-const': 'error',
      'react-hooks/exhaustive-deps': 'error',
      'react-hooks/rules-of-hooks': 'error',
    },
  },
  { ignores: ['client_bundle/**'], languageOptions: { globals: globals.node } },
  {
    files: ['client_bundle/**'],
    languageOptions: { globals: globals.browser },
    // A native dialog can leave the desktop app without keyboard focus.
    rules: { 'no-alert': 'error', 'max-lines': ['error', 300] },
  },
  ...LAYERS.map(importsRunDown),
  { files: ['client_bundle/entry.js'], languageOptions: { sourceType: 'script' } },
]
