"""Every error and warning, each with a stable code."""

from typing import Any, ClassVar

from bridge.contract.base import Notice


class Problem(Exception):
    """Raised to refuse, or turned into a `notice` to warn. Details fill in the template."""

    code: ClassVar[str]
    template: ClassVar[str]
    status: ClassVar[int] = 409

    def __init__(self, **details: Any) -> None:
        self.details = {name: _encodable(value) for name, value in details.items()}
        shown = {k: ", ".join(v) if isinstance(v, list) else v for k, v in self.details.items()}
        super().__init__(self.template.format(**shown))

    @property
    def notice(self) -> Notice:
        return Notice(self.code, str(self), self.details)


def _encodable(value: Any) -> Any:
    if isinstance(value, int | float | list):
        return value
    return str(value).encode(errors="replace").decode()  # a file name need not be valid Unicode


class BadRequest(Problem):
    code, status = "request/invalid", 400
    template = "The request is not valid: {reason}"


class BadPattern(Problem):
    code, status = "search/bad-pattern", 400
    template = "The regular expression is not valid: {reason}"


class Unauthorized(Problem):
    code, status = "request/unauthorized", 401
    template = "A valid cookie is needed. `dsh-sessions cookie` makes one."


class Forbidden(Problem):
    code, status = "request/forbidden", 403
    template = "Requests with this {header} header are not accepted."


class UnknownMethod(Problem):
    code, status = "request/unknown-method", 404
    template = "There is no such method."


class NotPost(Problem):
    code, status = "request/not-post", 405
    template = "Only POST is accepted."


class TooLarge(Problem):
    code, status = "request/too-large", 413
    template = "That is more than the limit of {limit}."


class NotJson(Problem):
    code, status = "request/not-json", 415
    template = "The content type must be application/json."


class Internal(Problem):
    code, status = "service/internal", 500
    template = "The service failed with {kind}. Its log has the place; trying again is safe."


class ServiceUnavailable(Problem):
    code, status = "service/unavailable", 503
    template = "The service did not answer: {reason}"


class HostUnavailable(Problem):
    code, status = "host/unavailable", 503
    template = "DSH did not answer: {reason}"


class HostFailed(Problem):
    code, status = "host/failed", 503
    template = "DSH failed in {call}: {reason}"


class HostUnsupported(Problem):
    code = "host/unsupported"
    template = "This version of DSH lacks something that is needed: {capability}."


class UnknownData(Problem):
    code = "host/unknown-data"
    template = "DSH has something that this plugin does not know, and leaves alone: {what}"


class NotArchived(Problem):
    code = "session/not-archived"
    template = "{sessionId} is not archived. Archive it first, or pass allowUnarchived."


class RunningWork(Problem):
    code = "session/running-work"
    template = "{sessionId} is still working. Wait for it, or use force to stop it."


class DescendantsActive(Problem):
    code = "session/descendants-active"
    template = "A subagent or side conversation of {sessionId} is working. Wait, or use force."


class PromptArrived(Problem):
    code = "session/prompt-arrived"
    template = "A prompt reached {sessionId} during its removal and was not answered."


class StillAttached(Problem):
    code = "session/attached"
    template = "DSH would not let go of {sessionId}. Restart DSH and try again."


class StopTimeout(Problem):
    code = "session/stop-timeout"
    template = "{sessionId} did not stop in time, so it was kept. Still running: {running}."


class SessionLocked(Problem):
    code = "session/locked"
    template = "Another program is using {path}. Close it there and try again."


class SessionSelf(Problem):
    code = "session/self"
    template = "{sessionId} is the calling session, or would take it along. Leave it out."


class SessionNotFound(Problem):
    code = "session/not-found"
    template = "There is no session {sessionId}."


class SessionDamaged(Problem):
    code = "session/damaged"
    template = "{path} is damaged ({reason}). Cleaning the `damaged` class sets it aside."


class LogTorn(Problem):
    code = "log/torn"
    template = "{path} ends in an unfinished write, and was left alone. Open it in DSH first."


class NotRewritable(Problem):
    code = "log/not-rewritable"
    template = "{path} cannot be rewritten without loss ({reason}), and was left alone."


class LogChanged(Problem):
    code = "log/changed"
    template = "{sessionId} was opened while its log was being rewritten, and was left as it was."


class AmbiguousId(Problem):
    code = "session/ambiguous"
    template = "{prefix} is the start of {count} ids. Give more of it."


class WorkspaceNotFound(Problem):
    code = "workspace/not-found"
    template = "There is no workspace {name}. There are: {known}."


class CopyRemains(Problem):
    code = "session/copy-remains"
    template = "A copy of {sessionId} remains at {path}. It was left alone."


class WrittenBack(Problem):
    code = "session/written-back"
    template = "DSH wrote something of {sessionId} back, and it was removed again."


class ExistsAgain(Problem):
    code = "session/exists-again"
    template = "A session with the id {sessionId} exists again, and was left alone."


class Unfinished(Problem):
    code = "session/unfinished"
    template = "The work on {sessionId} is not finished, and will be taken up again: {reason}"


class BinConflict(Problem):
    code = "bin/conflict"
    template = "A session with the id {sessionId} exists again. Nothing was overwritten."


class ParentMissing(Problem):
    code = "bin/parent-missing"
    template = "{sessionId} belongs to {parentId}. Restore that session first."


class ExportDamaged(Problem):
    code = "export/damaged"
    template = "Part of {sessionId} cannot be read. The export says where."


class ImageLeftOut(Problem):
    code = "export/image-left-out"
    template = "Images that are missing or too large are only named in the export: {count}."


class UnreadableEntry(Problem):
    code = "bin/unreadable-entry"
    template = "The bin entry {path} cannot be read, and was left alone: {reason}"


class IncompleteEntry(Problem):
    code = "bin/incomplete"
    template = "The bin no longer holds a log of {sessionId}, so it could not be restored."


class Ungrouped(Problem):
    code = "bin/ungrouped"
    template = "The workspace or folder of {sessionId} is gone, so it came back ungrouped."


class ReminderPassed(Problem):
    code = "bin/reminder-passed"
    template = "A reminder of {sessionId} was due at {scheduledAt}, and was not restored."


class ReminderRefused(Problem):
    code = "bin/reminder-refused"
    template = "This DSH cannot take the reminder “{title}” of {sessionId}, so it was not restored."


class UnreadableLog(Problem):
    code = "attachments/unreadable-log"
    template = "Attachments were kept, because {path} cannot be read. Set it aside, or erase it."


class UnreadArchive(Problem):
    code = "attachments/unread-archive"
    template = "{path} is an archive in another plugin's bin. What it refers to is not known."


class AttachmentInUse(Problem):
    code = "attachments/in-use"
    template = "An attachment was kept for now, because a running tool may be about to use it."


class UnsupportedFormat(Problem):
    code = "home/unsupported-format"
    template = "Cannot tell what is in use, because of {path} ({reason}). Nothing was removed."


class HomeNotFound(Problem):
    code = "home/not-found"
    template = "There is no DSH home at {path}. Name one with --home or DSH_HOME."


class HomeShared(Problem):
    code = "home/shared"
    template = "Another DSH (process {pid}) uses this home and would undo changes. Close it first."


class HomeBusy(Problem):
    code = "home/busy"
    template = "Another process is changing this home. Try again in a moment."


class HomeReadOnly(Problem):
    code = "home/read-only"
    template = "This process may not write to {path}, as in an agent's sandbox. Nothing changed."


class NoPermission(Problem):
    code = "home/no-permission"
    template = "You have no permission for {path}. Check its owner and its folder's."


class BackupFailed(Problem):
    code = "home/backup-failed"
    template = "workspace.json could not be backed up, so nothing was changed: {reason}"


class DiskFull(Problem):
    code = "home/disk-full"
    template = "The disk is full. Free 5 MB by hand, then delete a session permanently."


class DiskError(Problem):
    code = "home/disk-error"
    template = "A file could not be read or written: {reason}"


class UnreadableStore(Problem):
    code = "home/unreadable-store"
    template = "{path} cannot be read: {reason}"


class HomeMaybeShared(Problem):
    code = "home/maybe-shared"
    template = (
        "Process {pid} ({name}) may be a DSH that uses this home, and cannot be inspected. "
        "Close it, or try again with the rights that it runs with."
    )


class NoFolder(Problem):
    code, status = "settings/no-folder", 400
    template = "There is no folder {path}, so the settings were not saved."


class UnreadableSettings(Problem):
    code = "settings/unreadable"
    template = "{path} cannot be read, so expiry is paused. Mend or reset it: {reason}"


class JobNotFound(Problem):
    code = "job/not-found"
    template = "There is no such job. The service may have restarted."


class NoLongerJunk(Problem):
    code = "junk/changed"
    template = "{id} has changed since the scan, and was left alone."


class ToolsOff(Problem):
    code = "tool/disabled"
    template = "The user has turned the session tools off. Do not try again."


class CannotAsk(Problem):
    code = "tool/cannot-ask"
    template = "Nobody can be asked from here. Report the ids and let the user delete them."


class Declined(Problem):
    code = "tool/declined"
    template = "The user did not agree, and nothing was deleted. Do not try again unasked."


class QuestionLost(Problem):
    code = "tool/question-lost"
    template = "The service restarted while the user was asked. Nothing was deleted; ask again."


class PlanChanged(Problem):
    code = "session/plan-changed"
    template = "The sessions changed after the plan was shown. Nothing was deleted; ask again."


class InstallFailed(Problem):
    code = "install/failed"
    template = "{reason}"


class IndexNotWritable(Problem):
    code = "index/not-writable"
    template = "The search index cannot be written, so reading is slower for now: {reason}"


class WordsRemain(Problem):
    code = "index/words-remain"
    template = (
        "Erased text may remain in {path}, until that file can be written again or is removed: "
        "{reason}"
    )
