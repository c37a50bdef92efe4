// What the page lends us. Bare imports do not resolve there, so everything comes through here.
/** @import { Context, CreateStore, Primitives, Source, UseVirtualizer } from '../../types/client.js' */
const { require } = globalThis.dshSessionBridge

export const NAME = 'session-bridge'

/** @type {typeof import('react')} */
const React = require('react')
export const { createElement: h, Component, Fragment, memo, useEffect, useId, useLayoutEffect, useMemo, useRef, useState } = React

/** @type {Primitives} */
export const ui = require('@deepseek-ai/dsh-client-ui-primitives')
/** @type {CreateStore} */
export const createStore = require('@deepseek-ai/dsh-client-store').createSnapshotStore
/** @type {UseVirtualizer} */
export const useVirtualizer = require('@tanstack/react-virtual').useVirtualizer

/** DSH's services. @type {Context} */
export let dsh

/** @param {Context} ctx */
export function attach(ctx) {
  dsh = ctx
}

/**
 * @param {string} name
 * @param {object} options
 * @param {import('react').FC<any>} Component
 */
export function addSlot(name, options, Component) {
  dsh.slots.inject(name, () => dsh.slots.register({ name, locale: NAME, ...options }, Component))
}

/**
 * @template T
 * @param {Source<T>} store
 */
export function useStore(store) {
  const subscribe = React.useCallback((/** @type {() => void} */ wake) => store.subscribe(wake), [store])
  return React.useSyncExternalStore(subscribe, () => store.getSnapshot())
}
