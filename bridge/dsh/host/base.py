"""What the engine needs of DSH. Reading its stores needs no host: the files are current."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Literal

from bridge.contract.base import Model, State
from bridge.contract.cleaning import Feature
from bridge.contract.errors import HostUnsupported, UnknownData
from bridge.dsh.records import Record
from bridge.dsh.registry import RegistryEdit
from bridge.dsh.reminders import Task
from bridge.log.header import owner_in

Signal = Literal["changed", "refresh"]


class Step(Model):
    """The latest event of a running step, and when that step first called a tool."""

    type: str
    tool: str | None = None
    tools_since: int | None = None


class Resident(Model):
    """A session in DSH's memory."""

    id: str
    created_at: int
    running: bool
    cwd: str | None = None
    parent_session: str | None = None
    origin: str | None = None
    step: Step | None = None
    is_understood: bool = True  # if not, only `id` and `running` are known

    @property
    def owner(self) -> str | None:
        return owner_in(self.origin, self.parent_session)

    @property
    def state(self) -> State:
        if not self.running:
            return "idle"
        step = self.step or Step("")
        asking = step.type == "tool/call" and step.tool in ("ask_user_question", "exit_plan_mode")
        return "waiting" if asking or step.type == "approval/asked" else "running"


class About(Model):
    versions: dict[str, str] = {}
    capabilities: dict[str, bool] = {}
    features_off: list[Feature] = []


@dataclass
class Work:
    """What a session is in the middle of. Terminals and prompts go by their ids."""

    running: list[str] = field(default_factory=list)  # as DSH names it: turn, job, subagent
    terminals: dict[str, str] = field(default_factory=dict)  # titles, of those that may be busy
    queued_prompts: dict[str, str] = field(default_factory=dict)  # their texts

    @property
    def kinds(self) -> list[str]:
        others = {"terminal": self.terminals, "queued-prompt": self.queued_prompts}
        return [*self.running, *filter(others.get, others)]


@dataclass
class Unsent:
    """Files that were picked but are in no log yet: their digests, by session."""

    by_session: dict[str, list[str]] = field(default_factory=dict)
    names: list[tuple[str, str | None]] = field(default_factory=list)  # each after its digest
    doubt: UnknownData | None = None  # there are further ones, whose digests cannot be told

    def digests(self) -> set[str]:
        if self.doubt:
            raise self.doubt
        return {digest for each in self.by_session.values() for digest in each}


@dataclass
class Gate:
    """While it is open, the sessions behind it start no step. `met` has those that tried to."""

    met: set[str] = field(default_factory=set)
    is_open: bool = True


class Host(ABC):
    """As it stands, a DSH with no process: nothing is in memory, and nobody is to be told."""

    kind: Literal["live", "stopped"] = "stopped"

    @abstractmethod
    async def require_writable(self) -> None:
        """Raise if changes made now could not take effect, or would be undone."""

    @abstractmethod
    async def edit_registry(self, edit: RegistryEdit) -> None: ...

    @abstractmethod
    async def edit_records(self, drop: Collection[str], put: dict[str, Record]) -> None: ...

    @abstractmethod
    async def edit_reminders(self, drop: dict[str, Task], put: dict[str, Task]) -> list[str]:
        """Returns the ids of those that this DSH would not take."""

    async def about(self) -> About:
        return About()

    async def keeps_any_slot(self) -> bool:
        """Whether `edit_registry` can add a session whose folder is away to a workspace."""
        return True

    async def lacks(self, feature: Feature) -> str | None:
        """The capability for want of which this DSH cannot do that."""
        return None

    async def residents(self) -> dict[str, Resident]:
        return {}

    async def unwritten(self, ids: Collection[str]) -> set[str]:
        """Of these residents without a folder, the new ones that DSH has yet to write."""
        return set()

    async def unsent_uploads(self) -> Unsent:
        return Unsent()

    async def requests(self) -> dict[int, str]:
        """The paths of the requests that DSH is answering now, each under its own number."""
        return {}

    async def work(self, ids: Collection[str]) -> dict[str, Work]:
        return {}

    def gate(self, ids: Collection[str]) -> AbstractAsyncContextManager[Gate]:
        return nullcontext(Gate())

    async def stop(self, ids: Collection[str]) -> None: ...

    async def flush(self, ids: Collection[str]) -> None: ...

    async def release(self, ids: list[str], *, even_if_running: bool) -> None:
        """Take these out of DSH's memory, in this order, which also frees their leases."""

    async def settle_reminders(self) -> None:
        """Wait for the changes to reminders that DSH has begun."""

    async def forget(self, ids: Collection[str]) -> None:
        """Drop the headers and decoded logs that DSH remembers."""

    async def forget_logs(self, ids: Collection[str]) -> None:
        """Drop only the decoded logs, of sessions that stay."""

    async def remember(self, ids: Collection[str], *, many: bool) -> None:
        """Have DSH read these headers again, after their folders came back."""

    async def announce_removed(self, ids: Collection[str]) -> None: ...

    async def announce_added(self, ids: Collection[str]) -> None: ...

    async def signal(self, name: Signal) -> None:
        """Tell open pages to fetch our data again, or with `refresh` DSH's whole list too."""

    async def offer_tools(self, offered: bool) -> None: ...


def awake_in(residents: dict[str, Resident]) -> set[str]:
    """The sessions that can have work: those in memory, and their owners."""
    return residents.keys() | {each.owner for each in residents.values() if each.owner}


async def require(host: Host, feature: Feature) -> None:
    if capability := await host.lacks(feature):
        raise HostUnsupported(capability=capability)
