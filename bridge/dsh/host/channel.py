"""A client of DSH's WebSocket, on which every call to the adapter is one stream."""

import asyncio
import itertools
import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import aiohttp
import msgspec
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException
from yarl import URL

from bridge.contract.errors import HostFailed, HostUnavailable, HostUnsupported
from bridge.disk.decoding import decode
from bridge.disk.logging import log

CALL_SECONDS = 30.0
CONNECT_SECONDS = 5.0

_MAX_BACK_OFF = 5.0
_MAX_FRAME = 64 << 20


class _Error(msgspec.Struct):
    code: str = ""
    message: str = ""


class _Frame(msgspec.Struct, rename="camel"):
    type: str
    stream_id: str = ""
    value: Any = None
    error: _Error | None = None


_FRAMES = msgspec.json.Decoder(_Frame)
_LOST = _Frame("lost")


class Stream:
    def __init__(self, name: str) -> None:
        self.name = name
        self.frames: asyncio.Queue[_Frame] = asyncio.Queue()
        self.ended = False

    async def next(self) -> Any:
        """The next item. Our streams do not end by themselves, so any end is an error."""
        frame = await self.frames.get()
        if frame.type == "item":
            return frame.value
        self.ended = True
        if frame.error:
            raise HostFailed(call=self.name, reason=frame.error.message or frame.error.code)
        raise HostUnavailable(reason="the channel closed")


class Channel:
    """A visit to `login_url` gives a cookie, unless `cookie` is one already.

    Those are a full login to DSH, and `key` is the adapter's secret: none is ever logged.
    """

    def __init__(self, login_url: str | None, cookie: str | None, key: str) -> None:
        self.has_login = login_url is not None
        self._login_url = URL(login_url or "", encoded=True)
        self._cookie = cookie
        self._key = key
        self._socket: ClientConnection | None = None
        self._streams: dict[str, Stream] = {}
        self._numbers = itertools.count(1)
        self.connected = asyncio.Event()

    async def run(self) -> None:
        """Stay connected until cancelled."""
        if not self.has_login:
            await asyncio.Future()
        pause = 0.05
        while True:
            try:
                async with await self._connect() as socket:
                    pause = 0.05
                    await self._serve(socket)
            except (OSError, aiohttp.ClientError, WebSocketException, msgspec.DecodeError) as error:
                log.info("channel down", kind=type(error).__name__)
            await asyncio.sleep(pause)
            pause = min(pause * 2, _MAX_BACK_OFF)

    async def _connect(self) -> connect:
        url = self._login_url
        # The address is this machine's own, which its certificate, if any, does not name.
        tls = _unverified_tls() if url.scheme == "https" else None
        cookie = self._cookie or await _log_in(url, tls)
        address = url.with_scheme("wss" if tls else "ws").with_path("/api/remote.mux")
        return connect(
            str(address),
            additional_headers={"Cookie": cookie},
            ssl=tls,
            proxy=None,
            compression=None,
            ping_interval=None,
            max_size=_MAX_FRAME,
        )

    async def _serve(self, socket: ClientConnection) -> None:
        self._socket = socket
        self.connected.set()
        log.info("channel up")
        try:
            while True:
                frame = decode(_FRAMES, await socket.recv(decode=False))
                if stream := self._streams.get(frame.stream_id):
                    stream.frames.put_nowait(frame)
        finally:
            self._socket = None
            self.connected.clear()
            for stream in self._streams.values():
                stream.frames.put_nowait(_LOST)

    @asynccontextmanager
    async def open(self, name: str, /, **arguments: Any) -> AsyncIterator[Stream]:
        if not self.has_login:
            raise HostUnsupported(capability="login")
        with _deadline_as_unavailable("the channel is not connected"):
            await asyncio.wait_for(self.connected.wait(), CONNECT_SECONDS)
        stream_id = str(next(self._numbers))
        stream = self._streams[stream_id] = Stream(name)
        request = {"key": self._key, "name": name, "arguments": arguments}
        opening = {"endpoint": "sessionBridge/run", "payload": {"args": {"request": request}}}
        try:
            await self._send({"type": "open", "streamId": stream_id, **opening})
            yield stream
        finally:
            del self._streams[stream_id]
            if not stream.ended:
                with suppress(HostUnavailable):
                    await self._send({"type": "cancel", "streamId": stream_id})

    async def first(self, stream: Stream) -> Any:
        with _deadline_as_unavailable(f"{stream.name} took more than {CALL_SECONDS:g} s"):
            async with asyncio.timeout(CALL_SECONDS):
                return await stream.next()

    async def call(self, name: str, /, **arguments: Any) -> Any:
        async with self.open(name, **arguments) as stream:
            answer = await self.first(stream)
            stream.ended = True
            return answer

    async def _send(self, frame: dict[str, Any]) -> None:
        if self._socket is None:
            raise HostUnavailable(reason="the channel closed")
        try:
            await self._socket.send(msgspec.json.encode(frame), text=True)
        except (OSError, WebSocketException):
            raise HostUnavailable(reason="the channel closed") from None


async def _log_in(url: URL, tls: ssl.SSLContext | None) -> str:
    timeout = aiohttp.ClientTimeout(total=CALL_SECONDS)
    async with (
        aiohttp.ClientSession(timeout=timeout, trust_env=False) as http,
        http.get(url, allow_redirects=False, ssl=tls or True) as reply,
    ):
        return "; ".join(f"{name}={each.value}" for name, each in reply.cookies.items())


@contextmanager
def _deadline_as_unavailable(reason: str) -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise HostUnavailable(reason=reason) from None


def _unverified_tls() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context
