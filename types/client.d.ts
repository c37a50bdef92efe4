// The parts of DSH's page that client_bundle uses.
import type { ButtonHTMLAttributes, FC, InputHTMLAttributes, ReactElement, ReactNode } from 'react'

type Off = () => void
type Toggle = FC<{
  checked: boolean
  label: ReactNode
  disabled?: boolean
  className?: string
  onChange(checked: boolean): void
}>

export interface Source<T> {
  getSnapshot(): T
  subscribe(listener: () => void): Off
}

export interface Store<T> extends Source<T> {
  set(next: T): void
}

export type CreateStore = <T>(initial: T, options?: { persist: { name: string } }) => Store<T>

export interface Context {
  effect(start: () => Off): Off
  inject(services: string[], start: (ctx: Context) => unknown): void
  contextMenus: { register(menu: object): Off }
  layout: { selectPanel(key: string | null): void; panelInfo?: Source<{ activePanelId: string | null }> }
  locale: Source<{ active: string }> & {
    register(namespace: string, dictionaries: Record<string, Record<string, string>>): Off
    bind(namespace: string): (key: string) => string
  }
  remote: { $on(event: string, listener: (id: string) => void): Off }
  sessions: {
    list: Source<{ ids: string[]; byId: Record<string, SessionSummary | undefined> }>
    retainInfo(id: string): Source<{ retainedBy: { mainView?: number } }>
    refresh(): Promise<void>
  }
  slots: {
    inject(name: string, register: () => Off): Off
    register(options: object, component: FC<any>): Off
  }
  uiWorkspace: { openSession(id: string): void; startSession(): void; clearMain?(): void }
  workspaces: { list: Source<{ items: { workspaceId: string; title: string }[] }> }
}

export interface SessionSummary {
  id: string
  displayTitle: string
  origin?: string
  retainedBy: { mainView?: number }
}

export interface Primitives {
  [icon: `Icon${string}`]: FC<{ size?: number }>
  Button: FC<ButtonHTMLAttributes<HTMLButtonElement> & {
    variant?: 'primary' | 'outline' | 'ghost'
    size?: 'sm'
    icon?: ReactNode
    'data-modal-autofocus'?: boolean
  }>
  Checkbox: Toggle

  /** These draw the transcript, which does without any that a DSH lacks. */
  CodeBlock?: FC<{ code: string; copyLabel: string; copiedLabel: string; toolbarLabels: object }>
  DiffBlock?: FC<{ diffs: { path: string; oldText: string | null; newText: string }[]; maxLines: number; labels: object }>
  FileTypeIcon?: FC<{ path: string }>
  ImageLightbox?: FC<{ src: string; alt: string; labels: { dialog: string; close: string }; onClose(): void }>
  MarkdownText?: FC<{ text: string; labels: object; variant: 'body' | 'compact' }>
  TerminalBlock?: FC<{ command: string; output: string; runStateDot: boolean; maxLines: number; labels: object }>

  Input: FC<InputHTMLAttributes<HTMLInputElement>>
  Menu: FC<{
    open: boolean
    anchor: ReactNode
    items: { id: string; label: string; icon?: ReactNode }[]
    selectedIds?: string[]
    align?: 'start' | 'end'
    portal?: boolean
    autoFocus?: boolean
    onSelect(id: string): void
    onClose(): void
  }>
  MenuItemButton: FC<{ icon?: ReactNode; danger?: boolean; separatorBefore?: boolean; onSelect(): void }>
  Modal: FC<{
    open: boolean
    title: string
    closeLabel: string
    description?: string
    footer?: ReactNode
    className?: string
    contentClassName?: string
    onClose(): void
  }>
  StateDot: FC<{ state: 'done' | 'warning' | 'error' | 'idle' | 'ongoing'; size?: number }>
  Switch: Toggle
  Tag: FC<{ tone?: 'outline' | 'neutral' | 'success' | 'info' | 'warning' | 'danger' }>
  Toast: FC<{
    text: string
    tone?: 'success'
    icon?: ReactNode
    holdMs?: number
    actions?: { label: string; prefix?: string; onClick(): void }[]
    onDone(): void
  }>
  Tooltip: FC<{ label: string; side?: 'top' | 'bottom' | 'right'; portal?: boolean; delayMs?: number; disabled?: boolean }>
  fileSizeText(bytes: number): string
  relativeTime(then: number, now: number): {
    unit: 'now' | Intl.RelativeTimeFormatUnit
    n: number
  }
  writeClipboard(text: string): Promise<boolean>
}

export type UseVirtualizer = (options: {
  count: number
  overscan: number
  getScrollElement(): Element | null
  estimateSize(): number
}) => {
  getVirtualItems(): { index: number; start: number }[]
  getTotalSize(): number
  measureElement(element: Element | null): void
  scrollToIndex(index: number): void
}

declare global {
  /** What entry.js hands to the modules. */
  var dshSessionBridge: { require(name: string): any }
  var __ModuleLoader__: {
    load(plugin: {
      id: string
      factory(require: (name: string) => any): { apply(root: Context): void }
    }): void
  }
  type Child = ReactNode
  type View = ReactElement
}
