"""Junk that is a whole session is deleted like any other."""

from typing import ClassVar

from bridge.contract.cleaning import Finding
from bridge.engine.families import Along
from bridge.engine.plan import Item, Plan
from bridge.junk.base import JunkClass
from bridge.junk.survey import Survey
from bridge.operations.remove import Delete


class SessionJunk(JunkClass, Delete):
    along: ClassVar[Along]

    async def plan_cleaning(self, survey: Survey, findings: list[Finding]) -> Plan:
        """A scan shows neither their uploads nor their entries in the bin, so those stay."""
        plan = await self.plan([each.id for each in findings], self.along, keep_attachments=True)
        for item in plan.items:
            item.entries = []
        return plan

    def findings_in(self, item: Item) -> list[str]:
        return item.ids
