// A stored image, fetched from the service once it comes into sight.
import { h, useEffect, useRef, useState } from '../dsh/runtime.js'
import { useAnswer } from '../parts/hooks.js'

/** @param {{ digest: string }} props */
export function Thumbnail({ digest }) {
  const frame = useRef(/** @type {HTMLElement | null} */ (null))
  const [seen, setSeen] = useState(false)
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => entries.some((each) => each.isIntersecting) && setSeen(true))
    if (frame.current) observer.observe(frame.current)
    return () => observer.disconnect()
  }, [])
  const url = useAnswer('previewAttachment', seen ? { digest } : null, { live: false }).value?.url
  return h('span', { ref: frame, className: 'sb-thumbnail' }, url && h('img', { src: url, alt: '' }))
}
