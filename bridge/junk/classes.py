"""Every class of junk, in the order in which they are cleaned."""

import asyncio

from bridge.bin.contents import Bin
from bridge.catalog.catalog import Catalog
from bridge.collect.collector import Collector
from bridge.dsh.host.base import Host
from bridge.dsh.layout import Home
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
from bridge.junk.two_workspaces import TwoWorkspaces


def junk_classes(
    home: Home,
    host: Host,
    catalog: Catalog,
    bin: Bin,
    collector: Collector,
    scrubbing: asyncio.Lock,
) -> list[JunkClass]:
    """Damage first, since it holds up collection; attachments last, since logs go before blobs."""
    on = home, host, catalog, bin
    plain = Damaged, TwoWorkspaces, ImageCache, Dangling, Orphans, Ghosts, StaleCaches, EmptyFolders
    return [*(kind(*on) for kind in plain), LegacyCache(on, scrubbing), Attachments(on, collector)]
