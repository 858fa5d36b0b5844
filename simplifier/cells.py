"""Reading a cell of a table as a number, or as a yes or a no. Every command loads it, so it needs no numpy."""

import re

_NUMBER = re.compile(r"[+-]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:e(?:-[0-9]{1,3}|\+?[0-9]{1,2}))?", re.I)
_LABELLED_POINT = re.compile(r"([+-]?[0-9]{1,3}) ?[-–:=(] ?[^\W\d].*")
"""A point of a scale as surveys export it, such as "5 - Strongly agree"."""
_TRUTHS = {
    **dict.fromkeys(("true", "t", "yes", "y", "correct", "right", "verdadero", "vrai", "wahr"), True),
    **dict.fromkeys(("false", "f", "no", "n", "incorrect", "wrong", "falso", "faux", "falsch"), False),
}


def as_number(text: str) -> float | None:
    """Return the number in a cell, which may be a labelled point of a scale, or None if it has none."""
    text = text.replace("−", "-")
    if _NUMBER.fullmatch(text):
        return float(text.replace(",", "."))
    return float(point[1]) if (point := _LABELLED_POINT.fullmatch(text)) else None


def as_truth(text: str) -> bool | None:
    """Return what a cell says as people, pandas and spreadsheets write a yes or a no, or None if it says neither."""
    number = as_number(text)
    return bool(number) if number in (0, 1) else _TRUTHS.get(text.casefold())
