"""Write small logs and blobs by hand, for the cases that no generated home has."""

import hashlib
import json

import zstandard

from bridge.dsh.layout import escape, project_key

CREATED_AT = 1_767_225_600_000


def line(value):
    """As JavaScript writes it: half of an emoji becomes an escape."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace") + b"\n"


def frame(*events):
    stream = zstandard.ZstdCompressor(write_checksum=True).compressobj()
    return stream.compress(b"".join(map(line, events))) + stream.flush()


def event(kind, **data):
    return {"type": kind, "seq": 0, "time": CREATED_AT + 1000, "data": data}


def prompt(text, *blocks, source="user"):
    content = [{"type": "text", "text": text}, *blocks]
    return event("user/message", content=content, source={"kind": source}, role="user")


def reply(text):
    return event("assistant/message", message={"content": [{"type": "text", "text": text}]})


def thinking(text):
    return event("assistant/message", message={"content": [{"type": "reasoning", "text": text}]})


def call(tool, call_id="call-1", **arguments):
    return event("tool/call", callId=call_id, name=tool, arguments=json.dumps(arguments))


def output(text, call_id="call-1", *blocks, failed=False):
    message = {"source": {"kind": "tool", "callId": call_id}, "isError": failed}
    return event(
        "tool/result", message=message | {"content": [{"type": "text", "text": text}, *blocks]}
    )


def title(text):
    return event("session/title", title=text)


def header(session_id, cwd="/project", version=4, owner=None, **more):
    fields = {"type": "session", "version": version, "id": session_id, "createdAt": CREATED_AT}
    fields |= {"cwd": cwd, "isSeeded": False, "delegationDepth": int(bool(owner))}
    return fields | ({"parentSession": owner, "origin": "subagent"} if owner else {}) | more


def write_session(home, session_id, *events, cwd="/project", version=4, **more):
    """One frame for each event. DSH lists such a session, but would not open it."""
    folder = home / "sessions" / project_key(cwd) / escape(session_id)
    folder.mkdir(parents=True, exist_ok=True)
    log = folder / (f"session.v{version}.jsonl.zstd" if version else "session.jsonl.zstd")
    log.write_bytes(b"".join(map(frame, (header(session_id, cwd, version, **more), *events))))
    return log


def append(log, *events):
    with log.open("ab") as file:
        file.write(frame(*events))


def write_image(home, data):
    """Returns the stored file, whose name is its digest, and the block that refers to it."""
    digest = hashlib.sha256(data).hexdigest()
    path = home / "attachments/v1/objects" / digest[:2] / digest
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    path.chmod(0o400)
    return path, {"type": "image", "attachment": {"attachmentId": f"sha256:{digest}"}}
