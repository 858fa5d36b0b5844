"""Looking for what a user typed."""

import re

MAX_SEARCH_CHARACTERS = 200


def in_any_case(word: str) -> str:
    """A pattern. SQLite, and PostgreSQL in some locales, know the letter case of ASCII alone."""
    return "".join(
        f"[{each}{each.swapcase()}]" if each.isalpha() and len(each.swapcase()) == 1 else re.escape(each)
        for each in word
    )
