"""One route: `POST /api/session-maintenance/<method>`."""

from typing import Any, cast, get_args

import msgspec
from aiohttp import web

from bridge.contract.base import Actor, Request
from bridge.contract.envelope import encode_error, encode_value
from bridge.contract.errors import (
    BadRequest,
    Internal,
    NotJson,
    NotPost,
    Problem,
    TooLarge,
    UnknownMethod,
)
from bridge.contract.methods import ACTOR_HEADER, MAX_BODY, METHODS, PREFIX
from bridge.disk.decoding import BAD_JSON, decode
from bridge.disk.logging import log
from bridge.service.admission import admit
from bridge.usecases.app import App

_LARGE_ANSWER = 1 << 19
_DECODERS: dict[str, msgspec.json.Decoder[Request[Any]]] = {
    PREFIX + name: msgspec.json.Decoder(kind) for name, kind in METHODS.items()
}


def make_app(app: App, adapter_key: str | None = None) -> web.Application:
    async def answer(request: web.Request) -> web.Response:
        try:
            await admit(request, app.home, adapter_key)
            value = await app.call(await _parse(request), _actor(request))
            return _response(200, encode_value(value))
        except Problem as problem:
            return _refusal(problem)
        except Exception as error:
            log.error("request failed", path=request.path, error=error)
            return _refusal(Internal(kind=type(error).__name__))

    routes = web.Application(client_max_size=MAX_BODY)
    routes.router.add_route("*", r"/{path:[\s\S]*}", answer)
    return routes


async def _parse(request: web.Request) -> Request[Any]:
    if (decoder := _DECODERS.get(request.path)) is None:
        raise UnknownMethod
    if request.method != "POST":
        raise NotPost
    if request.content_type != "application/json":
        raise NotJson
    too_large = TooLarge(limit=f"{MAX_BODY >> 20} MiB in a request")
    if (request.content_length or 0) > MAX_BODY:
        raise too_large
    try:
        return decode(decoder, (await request.read()).decode("utf-8-sig").encode() or b"{}")
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None
    except (*BAD_JSON, web.RequestPayloadError) as error:
        raise BadRequest(reason=str(error)[:200]) from None


def _actor(request: web.Request) -> Actor:
    """A label for the bin and the audit trail. It grants nothing."""
    named = request.headers.get(ACTOR_HEADER)
    return cast(Actor, named) if named in get_args(Actor) else "script"


def _refusal(problem: Problem) -> web.Response:
    response = _response(problem.status, encode_error(problem.notice))
    if isinstance(problem, NotPost):
        response.headers["Allow"] = "POST"
    return response


def _response(status: int, body: bytes) -> web.Response:
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    reply = web.Response(status=status, body=body, content_type="application/json", headers=headers)
    if len(body) > _LARGE_ANSWER:
        reply.force_close()  # aiohttp holds on to the last answer while its connection is open
    return reply
