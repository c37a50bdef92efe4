// Doing something when an element is about to scroll into sight.
import { useEffect } from '../dsh/runtime.js'

/**
 * Each new `react` is called too, if the element is still near.
 * @param {import('react').RefObject<Element | null>} frame
 * @param {(() => void) | false} react
 */
export function useNearSight(frame, react) {
  useEffect(() => {
    if (!react || !frame.current) return
    const observer = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && react(),
      { root: frame.current.closest('.sb-messages'), rootMargin: '600px' })
    observer.observe(frame.current)
    return () => observer.disconnect()
  }, [frame, react])
}
