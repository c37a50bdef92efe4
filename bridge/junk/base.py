"""A class of junk is an operation that finds its own items."""

from abc import abstractmethod
from typing import ClassVar

from bridge.contract.base import Actor
from bridge.contract.cleaning import Finding, JunkName
from bridge.disk import files
from bridge.engine.operation import Change, Operation
from bridge.engine.plan import Consent, Item, Plan
from bridge.engine.runner import Runner
from bridge.junk.survey import Survey, take_survey


class JunkClass(Operation):
    name: ClassVar[JunkName]
    reads_logs: ClassVar[bool] = False

    @abstractmethod
    async def find(self, survey: Survey) -> list[Finding]:
        """It changes nothing."""

    async def plan_cleaning(self, survey: Survey, findings: list[Finding]) -> Plan:
        return Plan([Item(finding.id) for finding in findings])

    def findings_in(self, item: Item) -> list[str]:
        return [item.id]

    async def plan_again(self, shown: set[str]) -> Plan:
        """For those that still are junk. A scan can be minutes old by the time the user clicks."""
        survey = await take_survey(self.home, self.host, self.catalog)
        if self.reads_logs:
            await self.catalog.read(survey.census.logs)
            survey.indexed = True
        findings = [finding for finding in await self.find(survey) if finding.id in shown]
        return await self.plan_cleaning(survey, findings)

    def erase_file(self, change: Change) -> None:
        """For findings that are named by their paths in the home."""
        change.freed.append(files.erase(self.home.root / change.item.id))

    async def clean(self, runner: Runner, shown: set[str], actor: Actor) -> list[Change]:
        return await runner.run(self, lambda: self.plan_again(shown), Consent(actor))
