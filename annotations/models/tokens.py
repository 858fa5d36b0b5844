"""Random values that rows carry, and the form in which secret ones are stored."""

import hashlib
import secrets

UNNAMED = "unnamed-"
"""Starts the pseudonym of a Worker who only holds imported answers that name nobody."""


def new_token() -> str:
    return secrets.token_hex(16)


def new_code() -> str:
    """Return a completion code that is short enough to type, without the characters that look alike."""
    return "".join(secrets.choice("ABCDEFGHJKMNPQRSTUVWXYZ23456789") for _ in range(10))


def new_pseudonym(prefix: str = "worker-") -> str:
    return prefix + secrets.token_hex(6)


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()
