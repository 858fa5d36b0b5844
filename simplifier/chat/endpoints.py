"""The chat endpoints that the environment names. Nothing else can supply an address or a key.

LAYMAKER_CHAT_URL is the endpoint called "default", and LAYMAKER_CHAT_URL_LAB is one called "lab". The variables for an
endpoint's KEY, REQUESTS and TIMEOUT have the same ending as its URL. A key is never used for another endpoint.
"""

import os
import re
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

from simplifier.errors import InputError

DEFAULT_ENDPOINT = "default"
DEFAULT_REQUESTS, MAX_REQUESTS = 8, 64
DEFAULT_TIMEOUT_SECONDS, MAX_TIMEOUT_SECONDS = 300, 3600
_URL_VARIABLE = re.compile(r"LAYMAKER_CHAT_URL(_[A-Z0-9_]{1,40})?")
_VISIBLE_ASCII = re.compile(r"[!-~]*")


@dataclass(frozen=True)
class Endpoint:
    """A server that answers `POST {url}/chat/completions`, with how many requests it may have at once."""

    name: str
    url: str
    key: str = field(default="", repr=False)
    requests: int = DEFAULT_REQUESTS
    timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS

    @property
    def is_loopback(self) -> bool:
        """Whether the address is this machine's own. Any host name but localhost may lead elsewhere."""
        host = urlsplit(self.url).hostname or ""
        try:
            return ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"

    def variable(self, what: str) -> str:
        """Return the name of the environment variable that holds this endpoint's URL, KEY, REQUESTS or TIMEOUT."""
        return f"LAYMAKER_CHAT_{what}" + ("" if self.name == DEFAULT_ENDPOINT else f"_{self.name.upper()}")


def endpoints() -> dict[str, Endpoint]:
    """Return the endpoints by name, with the default one first."""
    variables = sorted(name for name, value in os.environ.items() if value.strip())
    found = [_read(match[1] or "") for match in map(_URL_VARIABLE.fullmatch, variables) if match]
    return {each.name: each for each in found}


def find_endpoint(name: str = "") -> Endpoint:
    """Return the endpoint of this name or, without a name, the default or only one."""
    known = endpoints()
    if not known:
        raise InputError("No chat endpoint is set. Set LAYMAKER_CHAT_URL to one, such as http://127.0.0.1:11434/v1.")
    if not name and len(known) == 1:
        return next(iter(known.values()))
    if endpoint := known.get(name.lower() or DEFAULT_ENDPOINT):
        return endpoint
    raise InputError(f"Choose the chat endpoint by its name in the environment: {', '.join(known)}.")


def _read(ending: str) -> Endpoint:
    """Return the endpoint whose variables have this ending. No error repeats a value, which may hold a secret."""
    key = os.environ.get(f"LAYMAKER_CHAT_KEY{ending}", "").strip()
    if not _VISIBLE_ASCII.fullmatch(key):
        raise InputError(f"LAYMAKER_CHAT_KEY{ending} has a space or a character that a key can't have.")
    return Endpoint(
        name=ending.removeprefix("_").lower() or DEFAULT_ENDPOINT,
        url=_url(f"LAYMAKER_CHAT_URL{ending}"),
        key=key,
        requests=_number(f"LAYMAKER_CHAT_REQUESTS{ending}", DEFAULT_REQUESTS, MAX_REQUESTS),
        timeout_seconds=_number(f"LAYMAKER_CHAT_TIMEOUT{ending}", DEFAULT_TIMEOUT_SECONDS, MAX_TIMEOUT_SECONDS),
    )


def _url(variable: str) -> str:
    """Return the address in a variable. It is shown and stored, so it must have no part that could hold a key."""
    url = os.environ[variable].strip().rstrip("/").removesuffix("/chat/completions")
    try:
        parts = urlsplit(url)
        is_address = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address or not _VISIBLE_ASCII.fullmatch(url) or re.search(r"[@?#\\]", url):
        raise InputError(f"{variable} must look like https://host.example.org/v1, with no password and no query.")
    return url if parts.path else f"{url}/v1"


def _number(variable: str, default: int, most: int) -> int:
    value = os.environ.get(variable, "").strip() or str(default)
    if not value.isdecimal() or not 1 <= int(value) <= most:
        raise InputError(f"{variable} must be a whole number from 1 to {most}.")
    return int(value)
