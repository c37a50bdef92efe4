"""The right size of a session in a generated home."""

from typing import Any


def family_bytes(truth: dict[str, Any], session: dict[str, Any]) -> int:
    """Its logs and its subagents', and the uploads that only they use."""
    everyone, family = truth["sessions"].values(), [session]
    for member in family:
        family += [n for n in everyone if n["kind"] == "subagent" and n["parent"] == member["id"]]
    own = {digest for each in family for digest in each["attachments"]}
    own -= {digest for each in everyone if each not in family for digest in each["attachments"]}
    uploads = sum(truth["attachments"][digest]["bytes"] for digest in own)
    return uploads + sum(each["bytes"] for each in family)
