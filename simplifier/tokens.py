"""Words and marks with their offsets. Terms and texts are split alike, so spacing never decides a match."""

import re
import unicodedata
from typing import NamedTuple

# A hyphen joins words: replacing half of "non-tender" or "intra-abdominal" would garble it.
_WORD = r"[\w\u0300-\u036f]+"
_TOKEN = re.compile(rf"['’]s\b|{_WORD}(?:[-\u2010\u2011]{_WORD})*|\S")
_PLAIN = str.maketrans("’\u2010\u2011", "'--")


class Token(NamedTuple):
    """A word or a mark at `text[start:end]`. `key` is the form to compare: in lower case, with plain hyphens."""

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
    """Return the keys of a text's words and marks, without their offsets."""
    return _TOKEN.findall(_fold(text))


def word_set(listed: str) -> frozenset[str]:
    """Return the words of a list that is written with spaces between them."""
    return frozenset(listed.split())


def term_key(term: str) -> str:
    """Return the form under which a term is looked up: the keys of its tokens, with one space between them."""
    return " ".join(words(term))
