"""What each language's grammar returns, and the capitals that they share."""

from collections.abc import Mapping
from dataclasses import dataclass

from simplifier.sentences import closes_sentence
from simplifier.vocabulary.matching import Match

SENTENCE_OPENERS = ("", ".", ":", "!", "?", ")", "•", "-", "*", "¿", "¡")


@dataclass(frozen=True)
class Options:
    """Ways to rewrite `text[start:end]`, which holds the term and any word that must change with it."""

    start: int
    end: int
    labels: Mapping[str, str]
    """Each text that could be written, with the label that it was made from."""


def in_the_same_case(written: str, replaced: str, match: Match) -> str:
    """Give `written` the capitals of the text that it replaces."""
    is_abbreviation = match.entry.is_cased or (match.term.isupper() and len(match.term) <= 4)
    if is_abbreviation and replaced.startswith(match.term):  # An abbreviation's capitals say nothing.
        others = [
            token for token in match.tokens if token.text.isalpha() and not match.start <= token.start < match.end
        ]
        shouts = match.text.isupper() and len(others) >= 3
        capital = match.before().key in SENTENCE_OPENERS and (match.before().key != ")" or match.first <= 2)
    else:
        shouts = replaced.isupper() and len(replaced) > 1
        capital = replaced[0].isupper() and not (replaced.startswith(match.term) and match.before().text.islower())
    if shouts:
        return written.upper()
    return written[0].upper() + written[1:] if capital else written


def with_shared_stop(label: str, match: Match) -> str:
    """Return the label, with a full stop if the term's last dot, as in "b.i.d.", also ends the sentence."""
    following = match.after()
    starts_sentence = following.text.istitle() and match.text[match.end : following.start].isspace()
    if match.term.endswith(".") and (closes_sentence(match.text[match.end :].rstrip()) or starts_sentence):
        return f"{label}."
    return label
