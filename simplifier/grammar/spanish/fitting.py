"""Write each label into its sentence, with the conjunction that must change with it."""

import re

from simplifier.grammar.options import Options, in_the_same_case, with_shared_stop
from simplifier.grammar.spanish.adjectives import fit_adjective
from simplifier.grammar.spanish.forms import PREPOSITIONS
from simplifier.grammar.spanish.nouns import fit_nouns, guessed_form
from simplifier.grammar.spanish.words import (
    CONJUNCTIONS,
    determiner_before,
    is_adjective,
    is_open_word,
)
from simplifier.vocabulary.entries import OWN, UNTAGGED
from simplifier.vocabulary.matching import Match


def options(match: Match) -> Options:
    """Return the ways to write the term's labels in its sentence, and the span that they replace."""
    fitted = _fitted(match)
    if fitted.labels or match.entry.source != OWN:
        return fitted
    # A user's own replacement is used wherever its term stands, with the determiner that it seems to need.
    row, length = determiner_before(match)
    start = match.before(length).start if row else match.start
    phrases = {}
    for label in match.entry.labels:
        determiner = row[form] + " " if row and (form := guessed_form(label)) else match.text[start : match.start]
        phrase = determiner + with_shared_stop(label, match)
        phrases[in_the_same_case(phrase, match.text[start : match.end], match)] = label
    return Options(start, match.end, phrases)


def _fitted(match: Match) -> Options:
    """Return the options that agree with the words around the term. There may be none."""
    pos = match.entry.pos
    if _is_part_of_more(match):
        return Options(match.start, match.end, {})
    if pos == "adjective":
        labels = [label for each in match.entry.labels if (label := fit_adjective(each, match))]
    elif pos == UNTAGGED or pos[-2:] in (" m", " f"):
        return _options(match, *fit_nouns(match))
    else:
        labels = list(match.entry.labels)
    return _options(match, match.first, match.last, {with_shared_stop(label, match): label for label in labels})


def _is_part_of_more(match: Match) -> bool:
    """Return whether the term is only part of a longer expression.

    Examples are "hiper/hipotensión", "ataxia de Friedreich" and "insuficiencia cardíaca, hepática o renal".
    """
    before, after = (match.before(), match.before(2)), (match.after(), match.after(2))
    if any(mark.key == "/" and word.is_word and word.key not in CONJUNCTIONS for mark, word in (before, after)):
        return True
    link, word = after
    if link.key == "de" and word.text.istitle():
        return True
    last = match.tokens[match.last].key
    ends_in_adjective = match.last > match.first and is_adjective(last)
    return ends_in_adjective and link.key in CONJUNCTIONS and is_adjective(word.key)


def _fits_before(label: str, following: str) -> bool:
    """Return whether the label can stand before the following word.

    It can't in "piedras en el riñón de calcio" or in "reacciones alérgicas graves graves".
    """
    words = label.split()
    if following in ("de", "del") and not PREPOSITIONS.isdisjoint(words):
        return False
    return not is_open_word(following) or following not in words


def _options(match: Match, first: int, last: int, phrases: dict[str, str]) -> Options:
    """Return the phrases as Options for the tokens from `first` to `last`, and any conjunction that must change."""
    following = match.after(last - match.last + 1).key
    phrases = {
        phrase: label
        for phrase, label in phrases.items()
        if _fits_before(label, following) and _fits_before(label, match.after().key)
    }
    conjunction = match.tokens[first - 1].key if first else ""
    if conjunction in ("y", "e", "o", "u") and match.tokens[max(first - 2, 0)].key != "/":
        joined = {f"{_conjunction(conjunction, phrase)} {phrase}": label for phrase, label in phrases.items()}
        if any(not phrase.startswith(conjunction) for phrase in joined):
            first, phrases = first - 1, joined
    start, end = match.tokens[first].start, match.tokens[last].end
    replaced = match.text[start:end]
    return Options(start, end, {in_the_same_case(phrase, replaced, match): label for phrase, label in phrases.items()})


def _conjunction(word: str, before: str) -> str:
    """Return the form that "y" or "o" takes before a phrase: "e" before an i sound, and "u" before an o sound."""
    if word in ("y", "e"):
        return "e" if re.match(r"h?[ií](?![aeo])", before) else "y"
    return "u" if re.match(r"h?[oó]", before) else "o"
