"""What the use cases that only read begin with."""

import asyncio
from dataclasses import dataclass

from bridge.catalog.catalog import Catalog, View
from bridge.contract.errors import HostFailed, HostUnavailable
from bridge.dsh.host.base import Host, Resident
from bridge.dsh.layout import Home
from bridge.dsh.registry import Registry, read_registry


@dataclass
class Overview:
    view: View
    registry: Registry
    residents: dict[str, Resident]


async def overview_of(home: Home, host: Host, catalog: Catalog, *, wait: bool = False) -> Overview:
    """Reading goes on while DSH does not answer."""
    try:
        residents = await host.residents()
    except (HostUnavailable, HostFailed):
        residents = {}
    view = await catalog.view(residents.values(), wait=wait)
    return Overview(view, await asyncio.to_thread(read_registry, home), residents)
