"""A connection to one receiver: to a checked address, within a time limit, and nowhere else."""

import asyncio
import socket
import ssl
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from functools import cache
from ipaddress import ip_address

import httpx

from router import clock
from router.webhooks.addresses import Address, WebhookOptions
from router.webhooks.models import Failure
from router.webhooks.retries import Outcome

# For the whole attempt, so that a receiver gains nothing by answering a byte at a time.
ATTEMPT_SECONDS = 15.0
# For each of the host's addresses, so that a dead one leaves time for the next.
CONNECT_SECONDS = 5.0
# A reply is read only so that its connection can be used again.
MAX_RESPONSE_BYTES = 64 << 10


class _Refused(Exception):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


@cache
def trusted_authorities() -> ssl.SSLContext:
    """The system's, read once: it takes longer than a delivery."""
    return ssl.create_default_context()


async def look_up(host: str) -> list[Address]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(ip_address(address[0]) for *_, address in found))


class Line:
    """The host is looked up once, and requests go to those very addresses, never to its name.

    A bare transport, unlike a client, follows no redirect, keeps no cookie and knows no proxy.
    """

    def __init__(self, url: str) -> None:
        self._url = httpx.URL(url)
        self._host = self._url.raw_host.decode()
        self._addresses: list[Address] = []
        self._transport = httpx.AsyncHTTPTransport(verify=trusted_authorities(), trust_env=False)
        # Async only because a coroutine can be cut off at a deadline and a blocking call cannot.
        self._runner = asyncio.Runner()

    def post(self, headers: Mapping[str, str], body: bytes, options: WebhookOptions) -> Outcome:
        at, started = clock.now(), time.monotonic()
        status = retry_after = None
        try:
            response = self._runner.run(self._exchange(headers, body, options))
        except (_Refused, TimeoutError, httpx.TransportError) as error:
            failure: Failure | None = _failure(error)
        else:
            status, retry_after = response.status_code, _retry_after(response)
            is_redirect = httpx.codes.is_redirect(status)
            refusal = Failure.REDIRECTED if is_redirect else Failure.REJECTED
            failure = None if response.is_success else refusal
        return Outcome(at, round((time.monotonic() - started) * 1000), status, failure, retry_after)

    def close(self) -> None:
        with self._runner:
            self._runner.run(self._transport.aclose())

    async def _exchange(
        self, headers: Mapping[str, str], body: bytes, options: WebhookOptions
    ) -> httpx.Response:
        async with asyncio.timeout(ATTEMPT_SECONDS) as limit:
            try:
                self._addresses = self._addresses or await look_up(self._host)
            except OSError:
                raise _Refused(Failure.UNKNOWN_HOST) from None
            if refusal := options.refusal(self._addresses, https=self._url.scheme == "https"):
                raise _Refused(refusal)
            response = await self._send(headers, body)
        # The status is the answer, whatever becomes of the rest.
        with suppress(TimeoutError, httpx.TransportError):
            async with asyncio.timeout_at(limit.when()):
                async for _ in response.aiter_raw():
                    if response.num_bytes_downloaded > MAX_RESPONSE_BYTES:
                        break
        await response.aclose()
        return response

    async def _send(self, headers: Mapping[str, str], body: bytes) -> httpx.Response:
        untried = len(self._addresses)
        while True:
            request = httpx.Request(
                "POST",
                self._url.copy_with(host=str(self._addresses[0])),
                headers={**headers, "host": self._url.netloc.decode()},
                content=body,
                # The certificate is checked against the name.
                extensions={"sni_hostname": self._host, "timeout": {"connect": CONNECT_SECONDS}},
            )
            try:
                return await self._transport.handle_async_request(request)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                self._addresses.append(self._addresses.pop(0))
                if not (untried := untried - 1):
                    raise


def _failure(error: Exception) -> Failure:
    if isinstance(error, _Refused):
        return error.failure
    if isinstance(error, TimeoutError | httpx.TimeoutException):
        return Failure.TIMED_OUT
    if not isinstance(error, httpx.ConnectError):
        return Failure.BAD_RESPONSE
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLCertVerificationError):
        cause = cause.__cause__ or cause.__context__
    return Failure.BAD_CERTIFICATE if cause else Failure.NO_CONNECTION


def _retry_after(response: httpx.Response) -> timedelta | None:
    seconds = response.headers.get("retry-after", "")
    return timedelta(seconds=int(seconds[:9])) if seconds.isdecimal() else None
