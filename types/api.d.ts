// Made from bridge/contract by `python -m tests.e2e.page.api_types`.
declare namespace Api {
  interface Probe {
    sessionId: string
    action?: "delete" | "moveToBin"
    keepSubagents?: boolean
    keepAttachments?: boolean
  }
  interface WorkspaceName {
    id: string
    title: string
    path: string
  }
  interface Trace {
    kind: "archive" | "cache" | "log" | "memory" | "pin" | "reminder" | "temp" | "workspace"
    count: number
    bytes: number
  }
  interface Descendant {
    sessionId: string
    title: string | null
    firstPrompt: string | null
    createdAt: number
    bytes: number
    kind: "side" | "subagent"
    entryId: string | null
  }
  interface Brief {
    sessionId: string
    title: string | null
    firstPrompt: string | null
    createdAt: number
    bytes: number
  }
  interface Reminder {
    title: string
    scheduledAt: string
    active: boolean
  }
  interface Tally {
    count: number
    bytes: number
  }
  interface Notice {
    code: string
    message: string
    details: Partial<Record<string, unknown>>
  }
  interface Probed {
    sessionId: string
    exists: boolean
    title: string | null
    firstPrompt: string | null
    cwd: string | null
    createdAt: number | null
    bytes: number
    totalBytes: number
    workspace: WorkspaceName | null
    archived: boolean
    pinned: boolean
    state: "idle" | "running" | "waiting"
    traces: Array<Trace>
    descendants: Array<Descendant>
    forks: Array<Brief>
    sameTitle: Array<Brief>
    reminders: Array<Reminder>
    terminals: Array<string>
    queuedPrompts: Array<string>
    attachments: Tally | null
    blockers: Array<Notice>
    warnings: Array<Notice>
    canStop: boolean
    confirmBin: boolean
    binDays: number | null
    fingerprint: string
  }
  interface Delete {
    sessionId: string
    force?: boolean
    allowUnarchived?: boolean
    keepSubagents?: boolean
    keepAttachments?: boolean
    fingerprint?: string | null
  }
  interface Deleted {
    deleted: boolean
    removed: Array<string>
    freedBytes: number
    resurrected: boolean
    needsRestart: Array<string>
    warnings: Array<Notice>
  }
  interface WhichErased {
    sessionIds: Array<string>
  }
  interface Erased {
    sessionIds: Array<string>
  }
  interface PlanBatch {
    sessionIds: Array<string>
    action?: "delete" | "moveToBin"
    keepSubagents?: boolean
    keepAttachments?: boolean
  }
  interface PlannedFamily {
    sessionId: string
    title: string | null
    firstPrompt: string | null
    createdAt: number
    bytes: number
    subagents: number
    sideConversations: number
    totalBytes: number
    running: boolean
    pinned: boolean
    entryId: string | null
    descendants: Array<Descendant>
    reminders: Array<Reminder>
    terminals: Array<string>
    queuedPrompts: Array<string>
  }
  interface Failure {
    sessionId: string
    code: string
    message: string
    details: Partial<Record<string, unknown>>
  }
  interface BatchPlan {
    items: Array<PlannedFamily>
    refused: Array<Failure>
    count: number
    subagents: number
    sideConversations: number
    running: number
    pinned: number
    bytes: number
    totalBytes: number
    attachments: Tally | null
    temp: Tally
    confirmTwice: boolean
    binDays: number | null
    warnings: Array<Notice>
    fingerprint: string
  }
  interface StartBatch {
    action: "archive" | "delete" | "moveToBin" | "restore" | "unarchive"
    sessionIds: Array<string>
    force?: boolean
    keepSubagents?: boolean
    keepAttachments?: boolean
    entryIds?: Array<string>
    fingerprint?: string | null
  }
  interface Started {
    jobId: string
  }
  interface Job {
    jobId: string
    wait?: boolean
  }
  interface Unchanged {
    sessionId: string
    reason: "already" | "with-parent"
  }
  interface JobState {
    jobId: string
    action: "archive" | "delete" | "moveToBin" | "restore" | "unarchive"
    total: number
    done: number
    finished: boolean
    cancelled: boolean
    succeeded: Array<string>
    failed: Array<Failure>
    freedBytes: number
    warnings: Array<Notice>
    unchanged: Array<Unchanged>
  }
  interface CancelJob {
    jobId: string
  }
  interface Filter {
    workspaceId?: string | null
    workspace?: string | null
    activeBefore?: number | null
    largerThan?: number | null
    maxTurns?: number | null
    pinned?: boolean | null
    folderGone?: boolean | null
    parentId?: string | null
    activeAfter?: number | null
  }
  interface List {
    tab?: "active" | "all" | "archived"
    sort?: "activity" | "created" | "relevance" | "size"
    query?: string
    fullText?: boolean
    subagents?: boolean
    filter?: Filter | null
    mode?: "literal" | "regex" | "words"
    kinds?: Array<"answers" | "output" | "prompts" | "thinking" | "tools"> | null
    offset?: number
    limit?: number | null
    wait?: boolean
  }
  interface Match {
    messageIndex: number | null
    before: string
    text: string
    after: string
    kind: "answers" | "output" | "prompts" | "thinking" | "tools"
    time: number
  }
  interface Parent {
    sessionId: string
    title: string | null
    firstPrompt: string | null
  }
  interface Row {
    sessionId: string
    title: string | null
    firstPrompt: string | null
    kind: "fork" | "root" | "side" | "subagent"
    parentId: string | null
    cwd: string | null
    workspaceId: string | null
    workspace: string | null
    createdAt: number
    activeAt: number
    turns: number | null
    bytes: number
    totalBytes: number
    uploadBytes: number
    countedIn: Array<string>
    subagents: number
    sideConversations: number
    attachments: number
    archived: boolean
    pinned: boolean
    folderGone: boolean
    state: "idle" | "running" | "waiting"
    damage: string | null
    snippet: string | null
    match: Match | null
    top: Parent | null
    entryId: string | null
  }
  interface Counts {
    all: number
    active: number
    archived: number
  }
  interface Progress {
    done: number
    total: number
  }
  interface Listing {
    items: Array<Row>
    total: number
    counts: Counts
    complete: boolean
    progress: Progress
    unsearched: number
  }
  interface Search {
    query: string
    offset?: number
    limit?: number | null
    wait?: boolean
    mode?: "literal" | "regex" | "words"
    kinds?: Array<"answers" | "output" | "prompts" | "thinking" | "tools"> | null
    tab?: "active" | "all" | "archived"
    filter?: Filter | null
    includeBin?: boolean
  }
  interface SelectAll {
    tab?: "active" | "all" | "archived"
    sort?: "activity" | "created" | "relevance" | "size"
    query?: string
    fullText?: boolean
    subagents?: boolean
    filter?: Filter | null
    mode?: "literal" | "regex" | "words"
    kinds?: Array<"answers" | "output" | "prompts" | "thinking" | "tools"> | null
    includePinned?: boolean
    among?: Array<string> | null
  }
  interface Selected {
    sessionId: string
    totalBytes: number
    countedIn: Array<string>
  }
  interface Selection {
    items: Array<Selected>
    pinnedLeftOut: number
  }
  interface ResolveIds {
    prefixes: Array<string>
    inBin?: boolean
  }
  interface Resolved {
    sessionIds: Array<string>
  }
  interface Preview {
    sessionId: string
    entryId?: string | null
    offset?: number
    limit?: number
    wait?: boolean
  }
  interface Message {
    role: "assistant" | "user"
    text: string
    time: number
    files?: Array<string>
  }
  interface Page {
    sessionId: string
    title: string | null
    firstPrompt: string | null
    turns: number
    total: number
    messages: Array<Message>
    complete: boolean
    damage: string | null
  }
  interface Transcript {
    sessionId: string
    entryId?: string | null
    at?: string | null
    backwards?: boolean
    limit?: number
    whole?: boolean
    query?: string
    mode?: "literal" | "regex" | "words"
    kinds?: Array<"answers" | "output" | "prompts" | "thinking" | "tools"> | null
  }
  interface Attached {
    digest: string
    name: string | null
    isImage: boolean
    bytes: number
  }
  interface Diff {
    path: string
    old: string
    new: string
  }
  interface Call {
    tool: string
    arguments: Partial<Record<string, string>>
    summary: string
    command: string | null
    diff: Diff | null
  }
  interface Part {
    kind: "answers" | "output" | "prompts" | "thinking" | "tools" | "gap" | "subagent"
    text: string
    time: number
    at: string
    attachments: Array<Attached>
    call: Call | null
    callId: string | null
    failed: boolean
    subagentId: string | null
    clipped: boolean
    marks: Array<string>
  }
  interface TranscriptPage {
    sessionId: string
    title: string | null
    firstPrompt: string | null
    turns: number | null
    damage: string | null
    subagents: Array<Brief>
    parts: Array<Part>
    earlier: string | null
    later: string | null
  }
  interface FindInSession {
    sessionId: string
    query: string
    entryId?: string | null
    mode?: "literal" | "regex" | "words"
    kinds?: Array<"answers" | "output" | "prompts" | "thinking" | "tools"> | null
    at?: string | null
  }
  interface Hit {
    at: string
    kind: "answers" | "output" | "prompts" | "thinking" | "tools"
    time: number
  }
  interface Hits {
    items: Array<Hit>
    later: string | null
  }
  interface Export {
    sessionIds?: Array<string>
    entryIds?: Array<string>
    format?: "html" | "md"
    full?: boolean
  }
  interface Exported {
    name: string
    markdown: string | null
    html: string | null
    warnings: Array<Notice>
  }
  interface Usage {
    wait?: boolean
  }
  interface Place {
    kind: "caches" | "index" | "other" | "setAside"
    path: string | null
    bytes: number
  }
  interface WorkspaceUsage {
    workspaceId: string
    title: string | null
    orphaned: boolean
    sessions: number
    logs: number
    attachments: number
    caches: number
    shared: number
  }
  interface DiskUsage {
    total: number
    logs: number
    attachments: number
    caches: number
    bin: number
    index: number
    setAside: number
    other: number
    unusedAttachments: number
    places: Array<Place>
    workspaces: Array<WorkspaceUsage>
    largest: Array<Row>
    complete: boolean
  }
  interface MoveToBin {
    sessionId: string
    force?: boolean
    fingerprint?: string | null
  }
  interface Moved {
    moved: boolean
    entryId: string | null
    removed: Array<string>
    needsRestart: Array<string>
    warnings: Array<Notice>
  }
  interface ListBin {
    query?: string
    offset?: number
    limit?: number | null
    mode?: "literal" | "regex" | "words"
    kinds?: Array<"answers" | "output" | "prompts" | "thinking" | "tools"> | null
  }
  interface BinItem {
    entryId: string
    sessionId: string
    title: string | null
    firstPrompt: string | null
    workspace: string | null
    subagents: number
    sideConversations: number
    bytes: number
    totalBytes: number
    deletedAt: number
    deletedBy: "agent" | "cli" | "page" | "rule" | "script"
    expiresAt: number | null
    damage: string | null
    match: Match | null
    matchedId: string | null
  }
  interface BinListing {
    items: Array<BinItem>
    total: number
    bytes: number
    totalBytes: number
    expired: number
    warnings: Array<Notice>
    unsearched: number
  }
  interface Restore {
    sessionId: string
    entryId?: string | null
  }
  interface Restored {
    restored: Array<string>
    needsRestart: Array<string>
    warnings: Array<Notice>
  }
  interface PlanPurge {
    sessionIds?: Array<string> | null
    entryIds?: Array<string> | null
    expired?: boolean
    all?: boolean
  }
  interface PurgeBin {
    sessionIds?: Array<string> | null
    entryIds?: Array<string> | null
    expired?: boolean
    all?: boolean
    fingerprint?: string | null
  }
  interface Purged {
    purged: Array<string>
    freedBytes: number
    warnings: Array<Notice>
  }
  interface ScanJunk {
    wait?: boolean
  }
  interface Finding {
    id: string
    bytes: number
    reason: "ancestor-gone" | "corrupt" | "derived" | "empty" | "files-gone" | "misplaced" | "no-header" | "no-log" | "no-session" | "one-frame" | "parent-gone" | "stray" | "superseded" | "two-workspaces" | "unfinished-upload" | "unreferenced"
    sessionId?: string | null
    title?: string | null
    firstPrompt?: string | null
    follows?: string | null
    uploadBytes?: number
    name?: string | null
    mediaType?: string | null
    storedAt?: number | null
    hasPicture?: boolean
  }
  interface Junk {
    ghosts: Array<Finding>
    dangling: Array<Finding>
    staleCaches: Array<Finding>
    emptyFolders: Array<Finding>
    orphans: Array<Finding>
    attachments: Array<Finding>
    imageCache: Array<Finding>
    legacyCache: Array<Finding>
    damaged: Array<Finding>
    defaults: Array<"attachments" | "damaged" | "dangling" | "emptyFolders" | "ghosts" | "imageCache" | "legacyCache" | "orphans" | "staleCaches">
    blocked: Array<"attachments" | "damaged" | "dangling" | "emptyFolders" | "ghosts" | "imageCache" | "legacyCache" | "orphans" | "staleCaches">
    complete: boolean
    progress: Progress
    warnings: Array<Notice>
  }
  interface PreviewAttachment {
    digest: string
  }
  interface Picture {
    url: string | null
  }
  interface CleanupJunk {
    ghosts?: boolean
    dangling?: boolean
    staleCaches?: boolean
    emptyFolders?: boolean
    orphans?: boolean
    attachments?: boolean
    imageCache?: boolean
    legacyCache?: boolean
    damaged?: boolean
    only?: Array<string> | null
    onlyIn?: Partial<Record<"attachments" | "damaged" | "dangling" | "emptyFolders" | "ghosts" | "imageCache" | "legacyCache" | "orphans" | "staleCaches", Array<string>>> | null
  }
  interface CleaningFailure {
    junkClass: "attachments" | "damaged" | "dangling" | "emptyFolders" | "ghosts" | "imageCache" | "legacyCache" | "orphans" | "staleCaches"
    id: string
    code: string
    message: string
    details: Partial<Record<string, unknown>>
  }
  interface Cleaned {
    cleaned: Partial<Record<"attachments" | "damaged" | "dangling" | "emptyFolders" | "ghosts" | "imageCache" | "legacyCache" | "orphans" | "staleCaches", Array<string>>>
    failed: Array<CleaningFailure>
    freedBytes: number
    warnings: Array<Notice>
  }
  interface Diagnose {
  }
  interface IndexState {
    complete: boolean
    progress: Progress
    damaged: number
  }
  interface MissingAttachment {
    sessionId: string
    digest: string
  }
  interface Diagnosis {
    host: "live" | "stopped" | "unreachable"
    onDiskCount: number
    inMemoryCount: number
    archived: Array<string>
    inMemoryNotOnDisk: Array<string>
    versions: Partial<Record<string, string>>
    capabilities: Partial<Record<string, boolean>>
    missingCapabilities: Array<string>
    featuresOff: Array<"changing" | "freeingUploads" | "removing" | "removingOpenSessions" | "removingWithReminders" | "restoringReminders">
    index: IndexState
    missingAttachments: Array<MissingAttachment>
    problems: Array<Notice>
  }
  interface GetSettings {
  }
  interface Settings {
    binExpiry?: boolean
    binDays?: number
    binCheckMinutes?: number
    tidyUp?: boolean
    tidyUpDays?: number
    attachmentGraceHours?: number
    extraLogFolders?: Array<string>
    agentTools?: boolean
  }
  interface SetSettings {
    binExpiry?: boolean | null
    binDays?: number | null
    binCheckMinutes?: number | null
    tidyUp?: boolean | null
    tidyUpDays?: number | null
    attachmentGraceHours?: number | null
    extraLogFolders?: Array<string> | null
    agentTools?: boolean | null
    reset?: boolean
  }
  interface PreviewSettings {
    binExpiry?: boolean | null
    binDays?: number | null
    binCheckMinutes?: number | null
    tidyUp?: boolean | null
    tidyUpDays?: number | null
    attachmentGraceHours?: number | null
    extraLogFolders?: Array<string> | null
    agentTools?: boolean | null
  }
  interface Consequences {
    expiring: number
    tidied: Array<Brief>
    confirm: boolean
    erased: Array<PlannedFamily>
  }
  interface Caller {
    sessionId: string
    subagent: boolean
    approvalPolicy?: string | null
  }
  interface Reply {
    ticket: string
    answer: string
  }
  interface RunTool {
    tool: "session_delete" | "session_find"
    arguments: unknown
    caller: Caller
    reply?: Reply | null
  }
  interface Approval {
    reason: string
    displayReason: Partial<Record<string, string>>
  }
  interface Choice {
    id: string
    question: string
    detail: string
    options: Array<Partial<Record<string, string>>>
  }
  interface Question {
    ticket: string
    approval: Approval | null
    choice: Choice | null
  }
  interface ToolStep {
    text: string | null
    ask: Question | null
  }
  interface Methods {
    probe: { body: Probe; answer: Probed }
    delete: { body: Delete; answer: Deleted }
    whichErased: { body: WhichErased; answer: Erased }
    planBatch: { body: PlanBatch; answer: BatchPlan }
    startBatch: { body: StartBatch; answer: Started }
    job: { body: Job; answer: JobState }
    cancelJob: { body: CancelJob; answer: JobState }
    list: { body: List; answer: Listing }
    search: { body: Search; answer: Listing }
    selectAll: { body: SelectAll; answer: Selection }
    resolveIds: { body: ResolveIds; answer: Resolved }
    preview: { body: Preview; answer: Page }
    transcript: { body: Transcript; answer: TranscriptPage }
    findInSession: { body: FindInSession; answer: Hits }
    export: { body: Export; answer: Exported }
    usage: { body: Usage; answer: DiskUsage }
    moveToBin: { body: MoveToBin; answer: Moved }
    listBin: { body: ListBin; answer: BinListing }
    restore: { body: Restore; answer: Restored }
    planPurge: { body: PlanPurge; answer: BatchPlan }
    purgeBin: { body: PurgeBin; answer: Purged }
    scanJunk: { body: ScanJunk; answer: Junk }
    previewAttachment: { body: PreviewAttachment; answer: Picture }
    cleanupJunk: { body: CleanupJunk; answer: Cleaned }
    diagnose: { body: Diagnose; answer: Diagnosis }
    getSettings: { body: GetSettings; answer: Settings }
    setSettings: { body: SetSettings; answer: Settings }
    previewSettings: { body: PreviewSettings; answer: Consequences }
    runTool: { body: RunTool; answer: ToolStep }
  }
}
