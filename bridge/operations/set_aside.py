"""Move what DSH cannot use out of its way. It is kept, and never expires."""

from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path

from bridge.bin.transfer import move_or_copy
from bridge.dsh.lease import lease
from bridge.engine.families import families_of
from bridge.engine.operation import Change, Operation, going_on
from bridge.engine.plan import Item, Plan


class SetAside(Operation):
    async def plan(self, paths: dict[str, Path]) -> Plan:
        """`paths` go by the names that they will have. A whole session's folder is held first."""
        by_id = (await self.catalog.refresh()).by_id
        owners = {Path(folder.path): session_id for session_id, folder in by_id.items()}
        whole = [owners[path] for path in paths.values() if path in owners]
        held = await families_of(self.home, self.host, self.catalog, whole, "nothing")
        sessions = {Path(by_id[item.id].path): item.sessions for item in held}
        return Plan([Item(name, sessions.get(n, []), path=n) for name, n in paths.items()])

    async def finish(self, changes: list[Change]) -> None:
        shelf = self.home.set_aside / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"

        def move(change: Change) -> None:
            path = change.item.path
            assert path
            with lease(path) if path.is_dir() else nullcontext():
                name = Path(change.item.id)  # absolute if it lies outside the home
                move_or_copy(path, shelf / name.relative_to(name.anchor))

        await self.for_each(changes, move)
        gone = [session.id for change in going_on(changes) for session in change.item.sessions]
        await self.pages.announce(gone, removed=True)
        await self.catalog.sweep()
        await self.pages.signal("refresh")  # a stray or a copy makes DSH's whole list fail
