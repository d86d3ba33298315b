"""Sends requests through a vendor's SDK. Only `connect` imports this module, on a worker thread.

Requests go through each SDK's `post`, with the body already encoded and the events left as plain JSON.
So what is sent is exactly what `build_request` shows, and no chunk pays for a pydantic model.
"""

import errno
import importlib
import json
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, cast
from urllib.parse import urljoin

import httpx2

from banco.sessions.players.endpoint import is_loopback
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.providers import faults
from banco.sessions.providers.secrets import Secrets
from banco.sessions.providers.server_error import ServerError

TIMEOUT = httpx2.Timeout(None, connect=15)  # the model times a silence itself, since keep-alives would hide it here
OWN_HEADERS = ("host", "content-length", "content-type", "accept", "user-agent", "anthropic-version")
MAX_ERROR_BYTES = 64_000
MAX_LINE_BYTES = 2 * faults.MAX_REPLY_BYTES
MAX_STREAM_BYTES = 32 * faults.MAX_REPLY_BYTES  # each token comes in an envelope many times its size


class Transport:
    """An SDK client for one endpoint."""

    def __init__(self, spec: PlayerSpec, secrets: Secrets, sdk: str) -> None:
        self._spec, self._secrets = spec, secrets
        self._allowed = OWN_HEADERS + (spec.vendor.account_headers if spec.at_vendor else ())
        self._sdk = importlib.import_module(sdk)
        uses_tls = spec.endpoint.lower().startswith("https:")
        # llama.cpp offers keep-alive and then hangs up after a stream, which fails the next request.
        # Only a TLS connection costs enough to be worth keeping.
        keep_alive = 256 if uses_tls else 0
        http = self._sdk.DefaultAsyncHttpxClient(
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=keep_alive),
            follow_redirects=False,
            # Loading the system's certificates is slow, so plain HTTP gets a context that trusts nobody.
            verify=uses_tls or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            trust_env=not is_loopback(spec.endpoint),  # a proxy cannot reach this machine's servers
            event_hooks={"request": [self._prepare_request], "response": [self._bound_body]},
        )
        # An explicit key stops the SDK from looking for others. The real one is set in `_prepare_request`.
        address, _, self._query = spec.url.partition("?")  # an SDK would append the path to the query
        options = {"api_key": "unset", "base_url": address, "max_retries": 0, "timeout": TIMEOUT}
        if sdk == "anthropic":
            self._client = self._sdk.AsyncAnthropic(**options, http_client=http, open_telemetry=False)
        else:
            self._client = self._sdk.AsyncOpenAI(**options, http_client=http)

    async def aclose(self) -> None:
        await self._client.close()

    async def context(self) -> int | None:
        """Returns the model's context size from the server's list of loaded models, or None."""
        url, model = urljoin(self._spec.url.rstrip("/"), self._spec.vendor.loaded_models), self._spec.model.lower()
        with suppress(self._sdk.APIError, ValueError, LookupError, TypeError, AttributeError):
            loaded = (await self._client.get(url, cast_to=object, options={"timeout": 15}))["models"]
            return next((m["context_length"] for m in loaded if m["name"].lower() in (model, f"{model}:latest")), None)
        return None

    @asynccontextmanager
    async def events(self, path: str, body: bytes) -> AsyncIterator[AsyncIterator[Any]]:
        """Sends a request and yields its events.

        Leaving the block closes the stream, so the server stops generating.
        """
        sdk = self._sdk
        try:
            stream = await self._client.post(
                path, content=body, cast_to=object, stream=True, stream_cls=sdk.AsyncStream[object]
            )
            async with stream:
                if _is_document(stream.response):
                    await stream.response.aread()
                    raise _document_error(stream.response)
                yield stream
        except sdk.APIConnectionError as error:
            if _ran_out_of_files(error):
                raise faults.out_of_files(self._spec) from None
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
                raise faults.unreachable(self._spec) from None
            raise faults.broke_off(self._spec, "lost its connection") from None
        except httpx2.RequestError:
            raise faults.broke_off(self._spec, "lost its connection") from None
        except sdk.APIError as error:
            response = getattr(error, "response", None)
            if response is None or response.is_success:
                raise ServerError(None, error.body) from None
            raise ServerError(response.status_code, error.body, response.headers) from None

    async def _prepare_request(self, request: httpx2.Request) -> None:
        """Sets a request's credentials and query.

        Unknown headers are dropped, since the SDKs add some from the environment for any endpoint.
        """
        for name in set(request.headers).difference(self._allowed):
            del request.headers[name]
        request.headers["accept-encoding"] = "identity"  # the size limits count bytes on the wire
        request.headers.update(self._secrets.headers())
        if self._query:
            request.url = request.url.copy_with(params=self._query)

    async def _bound_body(self, response: httpx2.Response) -> None:
        response.stream = _BoundedBody(self._spec, response)


class _BoundedBody(httpx2.AsyncByteStream):
    """A response body with size limits. The SDKs would buffer a line or an error page of any length."""

    def __init__(self, spec: PlayerSpec, response: httpx2.Response) -> None:
        self._spec = spec
        self._inner = cast(httpx2.AsyncByteStream, response.stream)
        self._is_error = not response.is_success or _is_document(response)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        total = line = 0
        async for chunk in self._inner:
            total += len(chunk)
            line = 0 if b"\n" in chunk else line + len(chunk)
            if line > MAX_LINE_BYTES or total > MAX_STREAM_BYTES:
                raise faults.too_large(self._spec)
            yield chunk
            if self._is_error and total > MAX_ERROR_BYTES:
                return

    async def aclose(self) -> None:
        await self._inner.aclose()


def _ran_out_of_files(error: BaseException | None) -> bool:
    """Returns whether the error, or any that it wraps, is the system's "too many open files"."""
    if error is None:
        return False
    if isinstance(error, OSError) and error.errno in (errno.EMFILE, errno.ENFILE):
        return True
    grouped = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    return any(map(_ran_out_of_files, (error.__cause__ or error.__context__, *grouped)))


def _is_document(response: httpx2.Response) -> bool:
    """Returns whether the response is a web page or plain JSON instead of a stream."""
    return any(kind in response.headers.get("content-type", "") for kind in ("html", "json"))


def _document_error(response: httpx2.Response) -> ServerError:
    """Returns the error for a 200 that is not a stream: an error in JSON, or a server that is not this API."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        return ServerError(None, json.loads(response.content)["error"])
    return ServerError(response.status_code, None, response.headers)
