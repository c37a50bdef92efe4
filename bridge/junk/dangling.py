"""Sessions in DSH's memory whose files are gone."""

from bridge.contract.cleaning import Finding
from bridge.junk.sessions import SessionJunk
from bridge.junk.survey import Survey


class Dangling(SessionJunk):
    name = "dangling"
    along = "nothing"  # its subagents have files, and so are the user's to choose, as orphans

    async def find(self, survey: Survey) -> list[Finding]:
        fileless = [each for each in survey.residents if each not in survey.snapshot.by_id]
        unwritten = await self.host.unwritten(fileless)
        return [Finding(each, 0, "files-gone") for each in fileless if each not in unwritten]
