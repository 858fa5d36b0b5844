"""Fit a label into the place of a term: its capitals, and the article before it."""

import re

_ARTICLE_BEFORE = re.compile(r"(?:(?<![\w-])an?|(?:^|(?<=[.:!?] ))An?) \Z")
_VOWEL_SOUND = re.compile(r"(?i:(?!u[rst][aeiou]|uni[cfloqstv]|eu|one\b|once\b)[aeiou]|hour|honest|x-)|[FHLMNRS][A-Z]")


def start_with_article(text: str, start: int) -> int:
    """Where the edit of the term at `start` begins: at "a" or "an", if one stands right before it."""
    article = _ARTICLE_BEFORE.search(text, max(start - 3, 0), start)
    return article.start() if article else start


def fit(label: str, *, term: str, article: str, before: str) -> str:
    """`label` as it is written in place of `article + term`, after the text `before`."""
    if article:
        article = article[0] + ("n " if _VOWEL_SOUND.match(label) else " ")
    return article + _capitals(label, term, starts_sentence=not article and before.rstrip()[-1:] in ("", *".:!?"))


def _capitals(label: str, term: str, *, starts_sentence: bool) -> str:
    is_abbreviation = term.isupper() and len(term) <= 5
    if term.isupper() and not is_abbreviation:
        return label.upper()
    if term[0].isupper() and (starts_sentence or term[1:].islower()):
        return label[0].upper() + label[1:]
    return label
