"""Where a webhook may go: public addresses, and the networks that `RUMMY_WEBHOOK_ALLOWED_NETWORKS` lists."""

import re
import socket
from collections.abc import Callable, Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import NamedTuple, TypeAlias
from urllib.parse import quote, urlsplit

import idna

Address: TypeAlias = IPv4Address | IPv6Address
Network: TypeAlias = IPv4Network | IPv6Network
Resolver: TypeAlias = Callable[[str], Sequence[str]]

_PORTS = {"http": 80, "https": 443}
_NAME = re.compile(r"(?=.{1,254}$)([a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?")
_ENDS_IN_A_NUMBER = re.compile(r"(.*\.)?([0-9]+|0x[0-9a-f]*)\.?")
_LOOPBACK = (ip_address("127.0.0.1"), ip_address("::1"))
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
_ISATAP = (0x00005EFE, 0x02005EFE)
# What `is_global` lets through in some versions of Python. The single address is Azure's service for its own hosts.
_SPECIAL = tuple(
    map(ip_network, ("168.63.129.16/32", "192.0.0.0/24", "192.88.99.0/24", "224.0.0.0/4", "2001::/23", "3fff::/20"))
)


class BadTarget(ValueError):
    """A URL that may not be called. The message quotes neither it, since it may hold a secret, nor an address."""


class Target(NamedTuple):
    is_tls: bool
    host: str
    port: int
    path: str


def read_url(url: str) -> Target:
    if re.search(r"[\x00-\x1f\x7f\\]", url):
        raise BadTarget("Must hold no control character or backslash.")
    try:
        parts = urlsplit(url)
        host, port = _in_ascii(parts.hostname or ""), parts.port
    except ValueError:
        raise BadTarget("Must be a URL with a valid host and port, such as https://app.example/hooks.") from None
    if parts.scheme not in _PORTS or not host or port == 0:
        raise BadTarget("Must be an https or http URL, such as https://app.example/hooks.")
    if "@" in parts.netloc:
        raise BadTarget("Must hold no user name or password. Check each message's signature instead.")
    if not _literal(host):
        # Parsers disagree about 0177.0.0.1, 127.1 and 2130706433.
        if _ENDS_IN_A_NUMBER.fullmatch(host):
            raise BadTarget("An IPv4 address must be four plain numbers from 0 to 255.")
        if not _NAME.fullmatch(host):
            raise BadTarget("The host is not a valid name or address.")
    path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    return Target(parts.scheme == "https", host, port or _PORTS[parts.scheme], quote(path, safe="%/?:@!$&'()*+,;=[]"))


def look_up(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def checked_addresses(host: str, allowed: Sequence[Network], resolve: Resolver = look_up) -> list[Address]:
    """Returns the host's addresses, if every one is allowed. Raises OSError if the name is not found."""
    found: list[Address]
    if literal := _literal(host):
        found = [literal]
    elif host.rstrip(".").rpartition(".")[2] == "localhost":
        # The name means either address (RFC 6761), so listing one of them is enough.
        found = [address for address in _LOOPBACK if _is_listed(address, allowed)] or list(_LOOPBACK)
    else:
        found = [ip_address(text) for text in resolve(host)]
    found = [(isinstance(address, IPv6Address) and address.ipv4_mapped) or address for address in found]
    if not all(_is_public(address) or _is_listed(address, allowed) for address in found):
        raise BadTarget("The host's address is not public, and RUMMY_WEBHOOK_ALLOWED_NETWORKS does not list it.")
    return list(dict.fromkeys(found))


def _in_ascii(host: str) -> str:
    """Encodes a host by IDNA 2008, as a browser does. ASCII labels are kept, since IDNA refuses underscores."""
    labels = idna.uts46_remap(host, std3_rules=False).split(".")
    return ".".join(label if label.isascii() else idna.alabel(label).decode() for label in labels)


def _literal(host: str) -> Address | None:
    try:
        return None if "%" in host else ip_address(host)
    except ValueError:
        return None


def _is_listed(address: Address, networks: Sequence[Network]) -> bool:
    return any(address in network for network in networks)


def _is_public(address: Address) -> bool:
    """Says whether an address is public. An IPv6 address that a gateway turns into IPv4 is judged as that."""
    if isinstance(address, IPv6Address):
        last_four_bytes = IPv4Address(address.packed[12:])
        if address in _NAT64:
            return _is_public(last_four_bytes)
        if int.from_bytes(address.packed[8:12]) in _ISATAP and not _is_public(last_four_bytes):
            return False
        if address.sixtofour:
            return _is_public(address.sixtofour)
        if address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not _is_listed(address, _SPECIAL)
