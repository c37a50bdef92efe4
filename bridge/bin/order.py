"""Give a restored session its old place in a list, whatever else was binned or restored since."""

from collections import defaultdict
from collections.abc import Container

from bridge.contract.base import Model
from bridge.dsh.registry import ListEdit

_NEIGHBOURS = 4


class Slot(Model):
    """A place in a list in which the binned sessions still count."""

    index: int
    followers: list[str]
    predecessors: list[str] = []  # the nearest first


def slots_in(
    present: list[str], binned: dict[str, Slot], wanted: Container[str]
) -> dict[str, Slot]:
    order = _with_binned(present, binned)
    return {
        member: Slot(
            index,
            order[index + 1 : index + 1 + _NEIGHBOURS],
            order[max(0, index - _NEIGHBOURS) : index][::-1],
        )
        for index, member in enumerate(order)
        if member in wanted
    }


def insertion(present: list[str], binned: dict[str, Slot], returning: set[str]) -> ListEdit:
    staying = {*present, *returning}
    order = [member for member in _with_binned(present, binned) if member in staying]
    return ListEdit(insert=[(n, member) for n, member in enumerate(order) if member in returning])


def _with_binned(present: list[str], binned: dict[str, Slot]) -> list[str]:
    """Each binned session goes just before the first of its followers that still exists."""
    listed = {member: index for index, member in enumerate(present)}
    absent = sorted((each for each in binned if each not in listed), key=lambda n: binned[n].index)
    before: defaultdict[str | None, list[str]] = defaultdict(list)  # None: the end of the list
    for member in absent:
        slot = binned[member]
        anchor = next((each for each in slot.followers if each in listed or each in binned), None)
        if anchor is None and len(slot.followers) == _NEIGHBOURS:
            after = (listed[each] + 1 for each in slot.predecessors if each in listed)
            index = next(after, slot.index if len(slot.predecessors) == _NEIGHBOURS else 0)
            anchor = present[index] if index < len(present) else None
        before[anchor].append(member)
    backwards: list[str] = []
    pending = [*present, None]
    while pending:
        if (current := pending.pop()) is not None:
            backwards.append(current)
        pending += before.pop(current, ())
    in_a_circle = [member for members in before.values() for member in members]
    return backwards[::-1] + in_a_circle
