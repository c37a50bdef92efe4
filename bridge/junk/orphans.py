"""Subagent sessions and side conversations whose parent is gone. A fork is never one."""

import asyncio
import os

from bridge.contract.cleaning import Finding
from bridge.contract.errors import NoLongerJunk
from bridge.dsh.layout import unescape
from bridge.engine.plan import Plan
from bridge.junk.sessions import SessionJunk
from bridge.junk.survey import Survey


class Orphans(SessionJunk):
    name = "orphans"
    along = "everything"

    async def find(self, survey: Survey) -> list[Finding]:
        return await asyncio.to_thread(self._find, survey)

    def _find(self, survey: Survey) -> list[Finding]:
        snapshot = survey.snapshot
        missing = [parent for parent in snapshot.children if not survey.has_session(parent)]
        restorable = self._restorable(survey) if missing else set()
        found, uploads = [], self.catalog.sizes.uploads_by_family(snapshot)
        for parent in (each for each in missing if each not in restorable):
            for top in snapshot.children[parent]:
                family = [top, *snapshot.descendants(top)]
                if not any(snapshot.by_id[member].fault for member in family):
                    head, *rest = (self._finding(survey, member, top) for member in family)
                    head.upload_bytes = uploads[top]
                    found += [head, *rest]
        return found

    async def plan_cleaning(self, survey: Survey, findings: list[Finding]) -> Plan:
        """The catalog's word that a parent is gone is checked against each one's own header."""
        plan = await super().plan_cleaning(survey, findings)
        for item in plan.items:
            if item.sessions[0].owner != survey.snapshot.owner_of(item.id):
                item.refusal = NoLongerJunk(id=item.id)
        return plan

    def _restorable(self, survey: Survey) -> set[str]:
        """A parent in a bin, ours or another plugin's, or set aside, is not gone."""
        ids = set()
        for log in survey.census.outside:
            header, _ = self.catalog.index.header_of(log)
            ids.add(header.id if header else unescape(os.path.basename(os.path.dirname(log.path))))
        return ids

    def _finding(self, survey: Survey, session_id: str, top: str) -> Finding:
        brief = self.catalog.brief(session_id, survey.snapshot.by_id[session_id])
        return Finding(
            session_id,
            brief.bytes,
            "parent-gone" if session_id == top else "ancestor-gone",
            title=brief.title,
            first_prompt=brief.first_prompt,
            follows=None if session_id == top else top,
        )
