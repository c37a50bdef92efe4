"""A scan for junk, and the right answer to it, in the same shape."""

IN_TRUTH = {
    "ghosts": "ghost_marks",
    "staleCaches": "ownerless_cache",
    "emptyFolders": "empty_project_dirs",
    "orphans": "orphan_subagents",
    "attachments": "orphan_attachments",
    "imageCache": "request_images",
}
CLASSES = [*IN_TRUTH, "dangling", "legacyCache", "damaged"]


def found(junk):
    return {name: sorted(each["id"] for each in junk[name]) for name in CLASSES if junk[name]}


def right(truth):
    return {name: sorted(truth["junk"][key]) for name, key in IN_TRUTH.items()}
