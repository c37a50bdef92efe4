/** The agent's tools. The service says what to do, and whom to ask first. */
import { join } from 'node:path'
import { aborted } from 'node:util'

import { PACKAGE_FOLDER, readJson } from './manifest.js'
import { attempt } from './private.js'
import { send } from './proxy.js'

/** @typedef {{ ticket: string, approval: object | null, choice: object | null }} Question */

const OUTPUT = {
  schema: { type: 'string' },
  render: (/** @type {unknown} */ _, /** @type {string} */ text) => [{ type: 'text', text }],
}

/**
 * The tools are there from the start, so that a first prompt does not wait for the service.
 * @param {Host} ctx @param {import('./supervisor.js').Supervisor} service
 * @returns {(offered: boolean) => void}
 */
export function makeToolSwitch(ctx, service) {
  const definitions = readJson(join(PACKAGE_FOLDER, 'host_adapter', 'tools.json'))

  /** @param {string} tool @param {unknown} args @param {any} exec */
  async function execute(tool, args, exec) {
    const { id, session } = exec.agent
    const approvalPolicy = attempt(() => ctx.get('approval').effectivePolicy(session))
    const caller = { sessionId: id, subagent: session.header.origin === 'subagent', approvalPolicy }
    /** @param {{ ticket: string, answer: string }} [reply] */
    const step = async (reply) => {
      exec.signal.throwIfAborted()
      const body = Buffer.from(JSON.stringify({ tool, arguments: args ?? {}, caller, reply }))
      const answer = send(service, 'runTool', 'agent', body)
      // The user's Stop must not wait for a service that hangs.
      await Promise.race([answer, aborted(exec.signal, answer)])
      exec.signal.throwIfAborted()
      const { value, error } = await (await answer).json()
      if (error) throw new Error(`${error.code}: ${error.message}`)
      return value
    }
    const { text, ask } = await step()
    return ask ? (await step({ ticket: ask.ticket, answer: await answerTo(ctx, ask, exec) })).text : text
  }

  /** @type {{ dispose(): unknown } | undefined} */
  let offer
  /** @param {boolean} offered */
  function offerTools(offered) {
    if (offered) {
      offer ??= ctx.inject(['tools'], (/** @type {Host} */ scope) => {
        for (const definition of definitions) {
          scope.tools.register({
            ...definition,
            output: OUTPUT,
            execute: execute.bind(null, definition.name),
          })
        }
      })
    } else {
      offer?.dispose()
      offer = undefined
    }
  }
  offerTools(true)
  return offerTools
}

/** @param {Host} ctx @param {Question} question @param {any} exec @returns {Promise<string>} */
async function answerTo(ctx, { approval, choice }, { agent, name, callId, signal }) {
  const asker = ctx.get(approval ? 'approval' : 'userQuestions')
  if (!asker) return 'unavailable'
  if (approval) return asker.request({ agent, toolName: name, callId, signal, ...approval })
  try {
    const [{ selected, custom }] = (await asker.ask({ agent, signal, questions: [choice] })).answers
    return [...selected, custom ?? ''].join('')
  } catch (error) {
    return /** @type {{ code?: string }} */ (error).code === 'NO_PROVIDER' ? 'unavailable' : 'cancelled'
  }
}
