// The Usage tab's kinds, and what makes each.
export default {
  'usage.index': '搜索索引',
  'usage.setAside': '已搁置',
  'usage.other': '其他',
  'usage.attachments.about': '每个上传文件只存一份，随最后一个使用它的会话一起删除。',
  'usage.caches.about': 'DSH 需要时会重新生成。',
  'usage.index.about': '用于加快搜索。会话删除后，其文字会从中移除。',
  'usage.setAside.about': '为避免影响 DSH 而移开的损坏记录。在你删除之前会一直保留。',
  'usage.other.about': 'DSH 目录中的其余内容：它的设置和插件，以及本插件自己的文件。reserve 是预留空间，磁盘写满时也能删除会话。',
  'usage.shared': '{size} 为多个会话共用的上传文件',
  'usage.small': '零散小文件',
  'usage.inUse': '使用中',
  'usage.unused': '不属于任何会话',
  'usage.binHolds': '回收站中的内容仍占用 {size}，清空回收站后才会释放。',
}
