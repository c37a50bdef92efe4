"""What each feature needs of a running DSH. Whatever is not named here has a slower way."""

from collections.abc import Mapping

from bridge.contract.cleaning import Feature

# Without these a change could not reach DSH, or would work on the wrong folder.
_CHANGING = [("login",), ("sessionsRoot",), ("storagesRoot",)]
_REMOVING = [*_CHANGING, ("editRecords",)]  # or words would stay behind

# One capability of each group is enough.
_NEEDS: dict[Feature, list[tuple[str, ...]]] = {
    "changing": [*_CHANGING],
    "removing": [*_REMOVING],
    "removingOpenSessions": [*_REMOVING, ("release", "detach")],
    "removingWithReminders": [*_REMOVING, ("dropReminders", "dropRemindersUntold")],
    "restoringReminders": [*_REMOVING, ("putReminders",)],
    "freeingUploads": [*_CHANGING, ("unsentUploads",)],
}


def lacking(feature: Feature, capabilities: Mapping[str, bool]) -> str | None:
    """A capability for want of which the feature is off."""
    unmet = (group for group in _NEEDS[feature] if not any(map(capabilities.get, group)))
    return next((group[0] for group in unmet), None)


def features_off(capabilities: Mapping[str, bool]) -> list[Feature]:
    return [feature for feature in _NEEDS if lacking(feature, capabilities)]
