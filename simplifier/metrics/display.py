"""Figures as pages and commands print them."""

from collections.abc import Callable, Sequence

UNKNOWN = "–"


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
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def format_money(cents: int, currency: str = "USD") -> str:
    return f"{ {'USD': '$', 'GBP': '£'}[currency] }{cents / 100:,.2f}"
