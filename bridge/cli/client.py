"""Call the use cases: through the running service if there is one, and otherwise right here."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

from bridge.contract.base import Answer, Request
from bridge.dsh.layout import Home
from bridge.state import grants
from bridge.state.services import other_services


class Client(Protocol):
    def call(self, request: Request[Answer]) -> Answer: ...

    def pause(self, seconds: float) -> None: ...


@contextmanager
def connect(home: Home) -> Iterator[Client]:
    """Each way imports only what it needs: starting takes most of a command's time."""
    services, cookie = other_services(home.require()), None
    if services:
        with suppress(OSError):  # in a sandbox there is no grant to be had, and so only reading
            cookie = grants.grant(home)
    if cookie is None:
        from bridge.cli.local import local_client

        with local_client(home) as client:
            yield client
        return
    from bridge.cli.remote import ServiceClient

    try:
        yield ServiceClient(services[0].url, cookie)
    finally:
        grants.revoke(home, cookie)
