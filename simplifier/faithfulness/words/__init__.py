"""The model-written word lists of the check, one file for each language."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def word_lists(language: str) -> dict[str, Any]:
    """Return the lists of a language. en.toml describes each."""
    return tomllib.loads(Path(__file__).with_name(f"{language}.toml").read_text("utf-8"))


@cache
def whole_words(pattern: str) -> re.Pattern[str]:
    """Return a pattern that matches in any case, and never inside a word."""
    return re.compile(rf"(?<![^\W\d])(?<!\w['’])(?:{pattern})(?!(?<=\w)[^\W\d])", re.IGNORECASE)
