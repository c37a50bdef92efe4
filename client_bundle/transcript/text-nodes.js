// The text that DSH's primitives have drawn. They draw it again when they colour or unfold it.

/** @param {Element} element */
export function textNodes(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT)
  const nodes = []
  while (walker.nextNode()) nodes.push(/** @type {Text} */ (walker.currentNode))
  return nodes
}

/**
 * Call `react` now, and whenever the text changes.
 * @param {Element} element
 * @param {() => void} react
 * @returns {() => void} Stops it.
 */
export function watchText(element, react) {
  const observer = new MutationObserver(react)
  react()
  observer.observe(element, { childList: true, characterData: true, subtree: true })
  return () => observer.disconnect()
}
