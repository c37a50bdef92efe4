"""The images of an HTML export."""

from collections.abc import Callable

from bridge.contract.reading import Attached

MAX_EMBEDDED = 64_000_000  # characters of `data:` URLs, which hold 48 MB


class Images:
    """`find` gives the `data:` URL of a digest, for a session in place or in that bin entry."""

    def __init__(self, find: Callable[[str, str | None], str | None]) -> None:
        self._find, self._room = find, MAX_EMBEDDED
        self._refused: set[tuple[str, str | None]] = set()
        self.left_out = 0

    def url_of(self, image: Attached, entry_id: str | None) -> str | None:
        key = image.digest, entry_id
        url = None if key in self._refused else self._find(*key)
        if url is None or len(url) > self._room:
            self._refused.add(key)
            self.left_out += 1
            return None
        self._room -= len(url)
        return url
