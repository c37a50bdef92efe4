"""The names of a shared upload. DSH keeps a link for each name that it was ever given."""

import hashlib
import os
import unicodedata
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from bridge.catalog.index import Index
from bridge.disk import files
from bridge.dsh.blobs import aliases_of
from bridge.dsh.elsewhere import named_in_stores
from bridge.dsh.folders import Log
from bridge.dsh.layout import Home
from bridge.log.file import LogFile
from bridge.log.frames import Unreadable, batches
from bridge.log.header import is_compressed

Aliases = dict[str, set[str]]  # names, by digest

_NEAR = 1024  # bytes between a digest and its name, in a reference or in a path


def key_of(digest: str, name: str) -> str:
    """How an alias is noted, without its words."""
    folded = _folded(name.encode(errors="ignore"))
    return f"{digest}/{hashlib.sha256(folded.encode()).hexdigest()[:16]}"


def of_blobs(keys: Iterable[str], digests: Container[str]) -> set[str]:
    return {key for key in keys if key.partition("/")[0] in digests}


def given_by(home: Home, logs: list[Log], digests: set[str], unsent: set[str]) -> set[str]:
    """The keys of the aliases that a session with these logs and unsent uploads may have made."""
    stored = {digest: set(aliases_of(home.attachments, digest)) for digest in digests}
    others = {n: set(names) for n, names in stored.items() if len(names) > 1 and n not in unsent}
    for log in logs if others else ():
        with suppress(OSError):
            _strike_out(log.path, others)
    return {key_of(n, name) for n in stored for name in stored[n].difference(others.get(n, ()))}


def spare_aliases(home: Home, index: Index, logs: Iterable[str], keys: set[str]) -> Aliases:
    """Those that none of these logs has beside the digest. `OSError`: it cannot tell."""
    spare: Aliases = {}
    for digest in {key.partition("/")[0] for key in keys}:
        for name in aliases_of(home.attachments, digest):
            # Half a character is spelled one way on the disk and another in a log.
            if key_of(digest, name) in keys and "\ufffd" not in name:
                spare.setdefault(digest, set()).add(name)
    if not spare:
        return {}
    readers = [
        (path, set(spare) if mentions.crowded else mentions.among(set(spare)))
        for path, mentions in index.mentions(logs)
    ]
    for path, mentioned in readers:
        if wanted := {digest: spare[digest] for digest in mentioned if spare[digest]}:
            _strike_out(path, wanted)
    left = {digest for digest, names in spare.items() if names}
    # Another plugin's store may spell a name in any way.
    return {digest: spare[digest] for digest in left and left - named_in_stores(home, left)}


def erase_from_bin(home: Home, aliases: Aliases) -> None:
    """An entry has links to all the names that its uploads had."""
    for entry in files.names_in(home.bin) if aliases else ():
        for digest, names in aliases.items():
            found = aliases_of(Path(home.bin, entry, "attachments", "v1"), digest)
            for name in names & found.keys():
                files.erase(found[name])


def _strike_out(path: str, spare: Aliases) -> None:
    try:
        for digest, text in _surroundings(path, list(spare)):
            spare[digest] -= {name for name in spare[digest] if _folded(os.fsencode(name)) in text}
            if not any(spare.values()):
                return
    except Unreadable:
        for names in spare.values():
            names.clear()


def _surroundings(path: str, digests: list[str]) -> Iterator[tuple[str, str]]:
    data = b""
    for batch in batches(LogFile(path), compressed=is_compressed(path), salvage=False):
        data = data[-2 * _NEAR :] + batch  # a very long line comes in pieces
        for digest in digests:
            start = -1
            while (start := data.find(digest.encode(), start + 1)) >= 0:
                yield digest, _folded(data[max(0, start - _NEAR) : start + _NEAR])


def _folded(text: bytes) -> str:
    """On some disks one link serves names that differ in letter case or in their accents' form."""
    return unicodedata.normalize("NFKD", text.decode(errors="ignore").upper().casefold())
