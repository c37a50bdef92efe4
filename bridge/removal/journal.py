"""Write down a removal before any of it is done."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from bridge.contract.base import Actor
from bridge.disk import files
from bridge.dsh.registry import Registry
from bridge.removal.bin import Places
from bridge.removal.entry import MANIFEST, Entry, Manifest, Member, Membership
from bridge.removal.order import slots_in
from bridge.removal.plan import Family, Plan, Target
from bridge.removal.site import Site
from bridge.state.reserve import with_reserve


@dataclass(frozen=True)
class Intent:
    actor: Actor
    permanent: bool
    force: bool = False
    keep_attachments: bool = False


def manifests_for(site: Site, plan: Plan, intent: Intent) -> list[Manifest]:
    """One for each family. A permanent delete needs no words and no places, so it notes none."""
    registry, binning = plan.registry, not intent.permanent
    places = Places.of(site.bin.contents().entries if binning else [])
    ids = set(plan.ids if binning else ())
    memberships = _memberships(registry, places, ids)
    pins = slots_in(list(registry.pinned), places.pinned, ids & registry.pinned.keys())
    offset = site.bin_time().offset if binning else 0

    def member(target: Target) -> Member:
        cwd, created_at, owner = target.origin
        return Member(
            *(target.id, cwd, created_at, target.bytes, owner),
            is_side=target.is_side,
            workspace=memberships.get(target.id),
            archived=target.id in registry.archived,
            pinned=pins.get(target.id),
            reminders=target.reminders,
        )

    def manifest(family: Family) -> Manifest:
        members = [member(target) for target in family.members]
        brief = site.catalog.brief(family.head.id, family.head.folder) if binning else None
        owner = members[0].parent_id
        return Manifest(
            title=brief.title if brief else None,
            first_prompt=brief.first_prompt if brief else None,
            deleted_at=files.now_ms(),
            deleted_by=intent.actor,
            clock_offset=offset,
            keep_attachments=intent.keep_attachments,
            was_orphan=owner is not None and owner not in plan.snapshot.by_id,
            members=members,
        )

    return [manifest(family) for family in plan.families]


def _memberships(registry: Registry, places: Places, ids: set[str]) -> dict[str, Membership]:
    return {
        session_id: Membership(workspace_id, each.title, each.path, slot)
        for workspace_id, each in registry.workspaces.items()
        if not ids.isdisjoint(each.session_ids)
        for session_id, slot in slots_in(
            each.session_ids, places.workspaces[each.path], ids
        ).items()
        if registry.workspace_of.get(session_id) == workspace_id
    }


def begin(site: Site, manifests: list[Manifest], intent: Intent) -> list[Entry]:
    entries = [Entry.new(site.home, manifest) for manifest in manifests]

    def write() -> None:
        try:
            site.registry.back_up()
            for entry in entries:
                entry.write_manifest()
            paths = [path for entry in entries for path in (entry.path / MANIFEST, entry.path)]
            files.sync([*paths, site.home.bin])
        except BaseException:
            for entry in entries:
                with suppress(OSError):
                    entry.erase()
            raise

    with_room(site, intent, write)
    return entries


def amend(site: Site, entry: Entry, intent: Intent) -> None:
    with_room(site, intent, lambda: files.write_json(entry.path / MANIFEST, entry.manifest))


def with_room(site: Site, intent: Intent, write: Callable[[], None]) -> None:
    """Only a permanent delete may use the reserve, since only it gives room back."""
    if intent.permanent:
        with_reserve(site.home, write)
    else:
        write()
