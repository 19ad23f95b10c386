"""The mail server and the sender that the settings name."""

from dataclasses import dataclass, field
from email.headerregistry import Address
from email.utils import parseaddr
from enum import Enum, auto
from typing import Self
from urllib.parse import unquote, urlsplit


class Security(Enum):
    TLS = auto()
    STARTTLS = auto()
    NONE = auto()


_SCHEMES = {
    "smtp": (Security.STARTTLS, 587),
    "smtp+starttls": (Security.STARTTLS, 587),
    "smtps": (Security.TLS, 465),
    "smtp+plain": (Security.NONE, 25),
}
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class MailServer:
    host: str
    port: int
    security: Security
    username: str
    password: str = field(repr=False)

    @classmethod
    def from_url(cls, url: str) -> Self:
        """Raises ValueError, in words that never quote the URL: it may hold a password."""
        try:
            parts = urlsplit(url)
            security, port = _SCHEMES[parts.scheme]
            host, port = parts.hostname, parts.port or port
            if not host or parts.path.strip("/") or parts.query or parts.fragment:
                raise ValueError
        except (KeyError, ValueError):
            raise ValueError(
                "must be a URL such as smtp://user:password@host:587 or smtps://host, "
                "with any / ? # in the password percent-encoded"
            ) from None
        username, password = unquote(parts.username or ""), unquote(parts.password or "")
        if not (username + password).isascii():
            raise ValueError("must have an ASCII user name and password")
        if host in _THIS_MACHINE:
            # A local relay seldom has a certificate, and nothing crosses a network to reach it.
            if parts.scheme == "smtp":
                security, port = Security.NONE, parts.port or 25
        elif username and security is Security.NONE:
            raise ValueError("would send a password unencrypted: use smtp:// or smtps://")
        return cls(host, port, security, username, password)


def sender_address(text: str) -> Address:
    """Raises ValueError unless the text is one address, with or without a name."""
    name, address = parseaddr(text)
    username, _, domain = address.partition("@")
    if not (username and domain and address.isascii()) or "\n" in text or "\r" in text:
        raise ValueError("must be the sender's address, such as Fatwa desk <desk@example.org>")
    return Address(name, username, domain)
