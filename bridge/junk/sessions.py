"""Junk that is a whole session, and so goes through the one pipeline."""

from typing import ClassVar

from bridge.contract.cleaning import Finding
from bridge.junk.base import Fixed, JunkClass, Survey
from bridge.removal.journal import Intent
from bridge.removal.pipeline import remove
from bridge.removal.plan import Along, plan_removal


class SessionJunk(JunkClass):
    along: ClassVar[Along]

    async def fix(self, survey: Survey, findings: list[Finding]) -> Fixed:
        ids = [finding.id for finding in findings]
        plan = await plan_removal(self.site, ids, self.along)
        # Attachments are a class of their own, which the user may not have chosen.
        intent = Intent(self.actor, permanent=True, keep_attachments=True)
        fixed = Fixed()
        for outcome in await remove(self.site, plan, intent):
            fixed.freed_bytes += outcome.freed_bytes
            fixed.warnings += outcome.warnings
            if outcome.error:
                fixed.failed |= dict.fromkeys(outcome.ids, outcome.error)
            else:
                fixed.cleaned += outcome.ids
        return fixed
