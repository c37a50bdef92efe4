import js from '@eslint/js'
import hooks from 'eslint-plugin-react-hooks'
import globals from 'globals'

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
  { files: ['client_bundle/entry.js'], languageOptions: { sourceType: 'script' } },
]
