"""Formatting figures as pages and commands print them."""

from collections.abc import Callable, Sequence

UNKNOWN = "–"
_CURRENCY_SIGNS = {"USD": "$", "GBP": "£"}


def format_gain(gain: float | None) -> str:
    return UNKNOWN if gain is None else f"{gain:z.3f}".replace("-", "−")


def format_interval(interval: Sequence[float] | None, format_end: Callable[[float], str] = format_gain) -> str:
    return " to ".join(map(format_end, interval)) if interval else UNKNOWN


def format_score(score: float | None) -> str:
    return UNKNOWN if score is None else f"{score:z.2f}"


def format_count(count: float) -> str:
    return f"{count:,}" if isinstance(count, int) else f"{count:,.1f}"


def format_p(p: float | None) -> str:
    return UNKNOWN if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def format_share(share: float | None) -> str:
    return UNKNOWN if share is None else f"{share:z.1%}"


def listed(names: Sequence[str]) -> str:
    """Return the names as a phrase, such as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(count: int, noun: str) -> str:
    """Return the count with its noun, such as "1 pair" or "2,000 pairs"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def format_money(cents: int, currency: str = "USD") -> str:
    return f"{_CURRENCY_SIGNS[currency]}{cents / 100:,.2f}"
