"""Words and marks with their offsets. Terms and texts are split alike, so spacing never decides a match."""

import re
import unicodedata
from typing import NamedTuple

# A hyphen joins words: replacing half of "non-tender" or "intra-abdominal" would garble it.
_WORD = r"[\w\u0300-\u036f]+"
_TOKEN = re.compile(rf"['’]s\b|{_WORD}(?:[-\u2010\u2011]{_WORD})*|\S")
_PLAIN = str.maketrans("’\u2010\u2011", "'--")


class Token(NamedTuple):
    text: str
    key: str
    start: int
    end: int

    @property
    def is_word(self) -> bool:
        return self.text[:1].isalpha()


def _fold(text: str) -> str:
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text).lower().translate(_PLAIN)


def tokenize(text: str) -> list[Token]:
    return [Token(match[0], _fold(match[0]), *match.span()) for match in _TOKEN.finditer(text)]


def words(text: str) -> list[str]:
    return _TOKEN.findall(_fold(text))


def word_set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def term_key(term: str) -> str:
    return " ".join(words(term))
