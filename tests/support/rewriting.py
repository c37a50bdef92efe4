"""The rewrite has no method of its own, so tests give it one."""

from bridge.contract.base import Notice, Request
from bridge.engine.plan import Consent
from bridge.operations.rewrite import unchanged


class Rewrite(Request[list[Notice]]):
    """With no `old` word it changes nothing. It answers with the warnings."""

    session_id: str
    old: str = ""
    new: str = ""
    force: bool = False


async def rewrite(app, request, actor="script"):
    def replace_word(events):
        return (event.changed_to(_replaced(event.parse(), request)) for event in events)

    transform = replace_word if request.old else unchanged
    (change,) = await app.rewrite([request.session_id], transform, Consent(actor, request.force))
    if change.error:
        raise change.error
    return change.warnings


def _replaced(value, request):
    if isinstance(value, dict):
        return {key: _replaced(each, request) for key, each in value.items()}
    if isinstance(value, list):
        return [_replaced(each, request) for each in value]
    return value.replace(request.old, request.new) if isinstance(value, str) else value
