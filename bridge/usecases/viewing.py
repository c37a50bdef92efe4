"""What the use cases that only read begin with."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from bridge.catalog.catalog import Catalog, View
from bridge.contract.errors import HostFailed, HostUnavailable
from bridge.dsh.host.base import Host, Resident
from bridge.dsh.layout import Home
from bridge.dsh.registry import Registry, read_registry

T = TypeVar("T")

_READERS = ThreadPoolExecutor(3, "reader")


async def as_reader(work: Callable[[], T]) -> T:
    """Long reads queue for a few threads of their own, so that a change never waits behind them."""
    return await asyncio.get_running_loop().run_in_executor(_READERS, work)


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
