/** The variables that our child processes get. DSH's own include API keys, so they are picked. */
const SYSTEM = [
  'PATH|HOME|USER|TMPDIR|TE?MP|TZ|LANG|LC_\\w+|LD_LIBRARY_PATH',
  'PATHEXT|USERPROFILE|SYSTEMROOT|SYSTEMDRIVE|WINDIR|(LOCAL)?APPDATA|PROGRAMDATA',
  'PYENV_\\w+|PYTHONUSERBASE|DSH_SM_\\w+',
]
const PIP = ['PIP_\\w+|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_\\w+|REQUESTS_CA_BUNDLE|XDG_\\w+']

/** @param {string[]} names */
function pick(names) {
  const pattern = new RegExp(`^(${names.join('|')})$`, 'i')
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => pattern.test(name)))
}

/** glibc would give each thread a heap of its own, and keep them all. @param {Record<string, string | undefined>} [extra] */
export const environment = (extra) => ({ ...pick(SYSTEM), PYTHONUTF8: '1', MALLOC_ARENA_MAX: '1', ...extra })

export const pipSettings = () => pick(PIP)
