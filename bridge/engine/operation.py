"""What the runner needs of an operation, and what becomes of each item."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import ClassVar

from bridge.bin.contents import Bin
from bridge.bin.entry import Entry, Manifest, Stage
from bridge.catalog.catalog import Catalog
from bridge.contract.base import Actor, Notice
from bridge.contract.cleaning import Feature
from bridge.contract.errors import Problem
from bridge.disk import files
from bridge.dsh.host.base import Host
from bridge.dsh.layout import Home
from bridge.dsh.problems import as_problem
from bridge.engine.journal import manifest_of
from bridge.engine.pages import Pages
from bridge.engine.plan import Item, Plan


@dataclass
class Change:
    """One item on its way. With an `error` it is as it was, or else recovery will finish it."""

    item: Item
    actor: Actor
    force: bool = False
    error: Problem | None = None
    journal: Entry | None = None
    taken: list[Entry] = field(default_factory=list)  # from the bin, to share the journal's fate
    announce: bool = True  # a large batch tells the pages once, at its end
    is_gated: bool = False  # so its sessions cannot have been made anew, only written back
    was_disturbed: bool = False  # DSH was asked to stop or release some of it

    warnings: list[Notice] = field(default_factory=list)
    freed: list[int] = field(default_factory=list)  # in bytes; threads add to it
    has_leftovers: bool = False
    resurrected: bool = False
    needs_restart: list[str] = field(default_factory=list)

    @property
    def entry(self) -> Entry:
        """The journal, for an operation that has one."""
        assert self.journal
        return self.journal

    @property
    def entries(self) -> list[Entry]:
        return [self.entry, *self.taken]

    @property
    def ids(self) -> list[str]:
        """A journal also has the sessions that were staged before the item was planned again."""
        return [n for entry in self.entries for n in entry.ids] if self.journal else self.item.ids

    def warn(self, problem: Problem) -> None:
        if problem.notice not in self.warnings[-8:]:
            self.warnings.append(problem.notice)


def going_on(changes: list[Change]) -> list[Change]:
    return [change for change in changes if not change.error]


Ground = tuple[Home, Host, Catalog, Bin]  # what an operation is made with


class Operation(ABC):
    """A subclass adds a `plan` method, which only reads, with whatever arguments it needs.

    Its journal is an entry under `bin/`, whose suffix tells recovery the operation and the side of
    the commit. With `before = ""` that is the item's first entry, and otherwise a new one. An
    operation whose every step is safe by itself has no `after`, and no journal.
    """

    before: ClassVar[Stage] = ""
    after: ClassVar[Stage | None] = None
    needs: ClassVar[Feature] = "changing"
    is_permanent: ClassVar[bool] = False  # it gives room back, and so may use the reserve

    def __init__(self, home: Home, host: Host, catalog: Catalog, bin: Bin) -> None:
        self.home, self.host, self.catalog, self.bin = home, host, catalog, bin
        self.pages = Pages(host, catalog)

    def manifests(self, plan: Plan, actor: Actor) -> list[Manifest]:
        """What a new journal is to hold, for each item. It blocks."""
        return [manifest_of(item, actor, plan.keep_attachments) for item in plan.items]

    def stage(self, change: Change) -> None:
        """Do what `undo` can take back. It blocks, and is tried again while a lease is held."""

    def undo(self, journal: Entry) -> None:
        """Take back any part of `stage`. It blocks, and may be repeated."""

    @abstractmethod
    async def finish(self, changes: list[Change]) -> None:
        """Do the rest, and close the journals. Recovery repeats it, with the journals alone."""

    async def for_each(self, changes: list[Change], step: Callable[[Change], object]) -> None:
        """`step` blocks. One item's failure does not stop the others."""

        def run(change: Change) -> None:
            try:
                step(change)
            except (Problem, OSError) as error:
                change.error = as_problem(self.home, error)

        await asyncio.to_thread(files.for_each, run, going_on(changes))


async def together(*steps: Awaitable[None]) -> None:
    """Unlike `gather`, it raises only once every step has ended: none may outlast the lock."""
    for result in await asyncio.gather(*steps, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result
