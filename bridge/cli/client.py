"""Call the use cases: through the running service if there is one, and otherwise right here."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from typing import Protocol

import msgspec

from bridge.contract.base import Answer, Notice, Request
from bridge.contract.envelope import Sealed
from bridge.contract.errors import Problem, ServiceUnavailable
from bridge.contract.methods import ACTOR_HEADER, COOKIE, PREFIX, answer_type
from bridge.home import grants
from bridge.home.layout import Home
from bridge.home.services import other_services

ANSWER_SECONDS = 900


class Client(Protocol):
    def call(self, request: Request[Answer]) -> Answer: ...

    def pause(self, seconds: float) -> None: ...


class Relayed(Problem):
    """A refusal that is worded already, as those of the service are."""

    def __init__(self, notice: Notice) -> None:
        Exception.__init__(self, notice.message)
        self._notice = notice

    @property
    def notice(self) -> Notice:
        return self._notice


class ServiceClient:
    """The standard library's client: it starts quickly, and no proxy setting diverts it."""

    def __init__(self, url: str, cookie: str) -> None:
        self._address = url.removeprefix("http://")
        self._headers = {
            "Content-Type": "application/json",
            "Cookie": f"{COOKIE}={cookie}",
            ACTOR_HEADER: "cli",
        }

    def call(self, request: Request[Answer]) -> Answer:
        connection = HTTPConnection(self._address, timeout=ANSWER_SECONDS)
        try:
            body = msgspec.json.encode(request)
            connection.request("POST", PREFIX + request.method(), body, self._headers)
            envelope = msgspec.json.decode(connection.getresponse().read(), type=Sealed)
        except (OSError, HTTPException, msgspec.DecodeError) as error:
            raise ServiceUnavailable(reason=f"{error}. Trying again is safe.") from None
        finally:
            connection.close()
        if envelope.error:
            raise Relayed(envelope.error)
        try:
            value: Answer = msgspec.json.decode(envelope.value, type=answer_type(type(request)))
        except msgspec.ValidationError:
            raise ServiceUnavailable(reason="it is of another version. Restart DSH.") from None
        return value

    def pause(self, seconds: float) -> None:
        time.sleep(seconds)


@contextmanager
def connect(home: Home) -> Iterator[Client]:
    services, cookie = other_services(home.require()), None
    if services:
        with suppress(OSError):  # in a sandbox there is no grant to be had, and so only reading
            cookie = grants.grant(home)
    if cookie is None:
        from bridge.cli.local import local_client  # most of the program, which a client can skip

        with local_client(home) as client:
            yield client
        return
    try:
        yield ServiceClient(services[0].url, cookie)
    finally:
        grants.revoke(home, cookie)
