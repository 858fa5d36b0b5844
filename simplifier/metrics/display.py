"""Figures as pages and commands print them."""

from collections.abc import Sequence

UNKNOWN = "–"


def format_gain(gain: float | None) -> str:
    return UNKNOWN if gain is None else f"{gain:z.3f}".replace("-", "−")


def format_interval(interval: Sequence[float] | None) -> str:
    return " to ".join(map(format_gain, interval)) if interval else UNKNOWN


def format_score(score: float | None) -> str:
    return UNKNOWN if score is None else f"{score:.2f}"


def format_money(cents: int, currency: str = "USD") -> str:
    return f"{ {'USD': '$', 'GBP': '£'}[currency] }{cents / 100:,.2f}"
