"""Which addresses the desk may send a site's news to. Nothing here touches the network."""

import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit

from pydantic import IPvAnyNetwork

from router.errors import InvalidInput
from router.options import Options
from router.webhooks.models import Failure

Address = IPv4Address | IPv6Address

MAX_URL_LENGTH = 2000

_NAT64 = IPv6Network("64:ff9b::/96")
_IPV6_UNICAST = IPv6Network("2000::/3")
# Global in the eyes of some Python releases: tunnels to IPv4, protocol and documentation ranges,
# and one cloud's platform address.
_NOT_PUBLIC = [
    ip_network(network)
    for network in (
        "192.0.0.0/24",
        "192.88.99.0/24",
        "168.63.129.16/32",
        "2001::/23",
        "2002::/16",
        "3fff::/20",
    )
]


class WebhookOptions(Options):
    stored_as = "webhooks"

    # An admin trusts these: they may be private, and may be reached by plain HTTP.
    allowed_networks: tuple[IPvAnyNetwork, ...] = ()

    def refusal(self, addresses: Iterable[Address], *, https: bool) -> Failure | None:
        """Why a host with these addresses may not be sent to. One bad address condemns it."""
        for address in map(_unwrapped, addresses):
            if any(address in network for network in self.allowed_networks):
                continue
            if not _is_public(address):
                return Failure.PRIVATE_ADDRESS
            if not https:
                return Failure.NOT_HTTPS
        return None


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if any."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address


def _is_public(address: Address) -> bool:
    is_unicast = address in _IPV6_UNICAST if address.version == 6 else not address.is_multicast
    return is_unicast and address.is_global and not any(address in n for n in _NOT_PUBLIC)


def network(text: str) -> IPv4Network | IPv6Network:
    try:
        return ip_network(text.strip())
    except ValueError:
        raise InvalidInput(
            "{text} is neither an IP address nor a network such as 10.1.0.0/16.",
            text=repr(text[:60]),
        ) from None


def checked_url(text: str, options: WebhookOptions) -> str:
    """The URL in its stored form. A host's name is judged later, each time it is looked up."""
    import httpx

    text = text.strip()
    try:
        if len(text) > MAX_URL_LENGTH or " " in text:
            raise ValueError
        url = httpx.URL(text)
        host = url.raw_host.decode()
        # These two raise for a port or a label that no socket would take.
        port, _ = urlsplit(str(url)).port, host.encode("idna")
        if url.scheme not in ("http", "https") or not host or port == 0 or "%" in host:
            raise ValueError
    except (httpx.InvalidURL, ValueError):
        raise InvalidInput("A webhook needs a URL such as https://example.org/hooks.") from None
    if url.userinfo:
        raise InvalidInput("A webhook's URL may not hold a user name or password.")
    https = url.scheme == "https"
    address = _written_address(host)
    refusal = options.refusal([address] if address else [], https=https)
    if refusal is Failure.PRIVATE_ADDRESS:
        raise InvalidInput("{host} is a private address, which an admin must allow.", host=host)
    if refusal or not (https or options.allowed_networks):
        raise InvalidInput("Questions are private, so a webhook's URL must start with https://.")
    return str(url.copy_with(fragment=None))


def _written_address(host: str) -> Address | None:
    if host.rstrip(".").rpartition(".")[2] == "localhost":
        return IPv4Address("127.0.0.1")
    with suppress(ValueError):
        return ip_address(host)
    # Resolvers also take 127.1, 0x7f000001 and 2130706433.
    with suppress(OSError):
        return IPv4Address(socket.inet_aton(host))
    return None
