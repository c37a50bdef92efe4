/** 0.2.3's staged uploads: a receipt holds a typed `attachment`, and images are staged too. */
import { randomUUID } from 'node:crypto'

import { original, wrap } from './members.js'

export function dressUploads(ctx) {
  const uploads = original(ctx.fileUploads)
  const receiptsOf = (session) => uploads.stagedFiles.get(session) ?? new Map()

  function stage(session, receipt, receiptId = randomUUID()) {
    uploads.stagedFiles.set(session, receiptsOf(session).set(receiptId, receipt))
    return receiptId
  }

  wrap(uploads, 'commit', async (commit, agent, save) => {
    const { receiptId, file } = await commit(agent, save)
    stage(agent.session, { attachment: { type: 'file', attachment: file } }, receiptId)
    return { receiptId, file }
  })
  // 0.2.1's prompt wants the bare file.
  uploads.resolve = (agent, receiptId) => receiptsOf(agent.session).get(receiptId)?.attachment.attachment

  return {
    async stageImage({ sessionId, mediaType, data }) {
      const bytes = Buffer.from(data, 'base64')
      const [attachment] = await ctx.attachments.saveImages([{ mediaType, data: bytes }])
      stage(ctx.sessions.get(sessionId), { attachment: { type: 'image', attachment, encodedBytes: bytes.length } })
      return attachment.attachmentId
    },
    /** For a shape that no version has yet. */
    replaceReceipt: ({ sessionId, receiptId, receipt }) => stage(ctx.sessions.get(sessionId), receipt, receiptId),
    dropReceipts: ({ sessionId }) => uploads.stagedFiles.delete(ctx.sessions.get(sessionId)),
  }
}
