"""Every class of junk, in the order in which they are cleaned."""

from bridge.junk.attachments import Attachments
from bridge.junk.base import JunkClass
from bridge.junk.damaged import Damaged
from bridge.junk.dangling import Dangling
from bridge.junk.empty_folders import EmptyFolders
from bridge.junk.ghosts import Ghosts
from bridge.junk.image_cache import ImageCache
from bridge.junk.legacy_cache import LegacyCache
from bridge.junk.orphans import Orphans
from bridge.junk.stale_caches import StaleCaches

# Damage first, since it holds up collection; attachments last, since logs go before blobs.
CLASSES: tuple[type[JunkClass], ...] = (
    Damaged,
    ImageCache,
    Dangling,
    Orphans,
    Ghosts,
    StaleCaches,
    EmptyFolders,
    LegacyCache,
    Attachments,
)
