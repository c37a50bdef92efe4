"""Who may call the service. It is checked before anything else is looked at."""

import asyncio
import hmac

from aiohttp import web

from bridge.contract.errors import Forbidden, Unauthorized
from bridge.contract.methods import COOKIE
from bridge.dsh.layout import Home
from bridge.state.grants import is_granted


async def admit(request: web.Request, home: Home, adapter_key: str | None) -> None:
    """A web page can reach loopback, and a sandboxed agent can also read the home."""
    headers = request.headers
    port = request.transport.get_extra_info("sockname")[1] if request.transport else None
    ours = (f"127.0.0.1:{port}", f"localhost:{port}")
    if headers.get("Host", "").lower() not in ours:
        raise Forbidden(header="Host")
    if any(
        each.lower() not in [f"http://{n}" for n in ours] for each in headers.getall("Origin", ())
    ):
        raise Forbidden(header="Origin")
    if any(each not in ("same-origin", "none") for each in headers.getall("Sec-Fetch-Site", ())):
        raise Forbidden(header="Sec-Fetch-Site")
    cookie = request.cookies.get(COOKIE, "")
    # The adapter's key came through a private pipe, which proves as much as a grant does.
    if adapter_key and hmac.compare_digest(cookie.encode(errors="replace"), adapter_key.encode()):
        return
    if not await asyncio.to_thread(is_granted, home, cookie):
        raise Unauthorized
