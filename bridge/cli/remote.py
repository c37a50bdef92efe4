"""The use cases in the running service."""

import time
from http.client import HTTPConnection, HTTPException

import msgspec

from bridge.contract.base import Answer, Request
from bridge.contract.envelope import Relayed, Sealed
from bridge.contract.errors import ServiceUnavailable
from bridge.contract.methods import ACTOR_HEADER, COOKIE, PREFIX, answer_type

ANSWER_SECONDS = 900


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
