"""Write each label into its sentence, with the article, side or noun that must move with it."""

import re
from collections.abc import Callable

from simplifier.grammar.english import words as lexis
from simplifier.grammar.english.adjectives import (
    fit_adjective,
    fit_after,
    fit_modifier,
    fit_predicate,
    modified_noun_length,
)
from simplifier.grammar.english.clauses import joins_its_clause
from simplifier.grammar.english.forms import has_tail
from simplifier.grammar.english.nouns import article_for, fit_noun, fit_phrase
from simplifier.grammar.english.verbs import fit_verb
from simplifier.grammar.options import Options, in_the_same_case, with_shared_stop
from simplifier.vocabulary.entries import OWN, UNTAGGED
from simplifier.vocabulary.matching import Match


def options(match: Match) -> Options:
    """Return the ways to write the term's labels in its sentence, and the span that they replace."""
    entry = match.entry
    if entry.source == OWN:
        labels = list(entry.labels)
    elif both := _both(match):
        return both
    else:
        fitted = (_FITTERS.get(entry.pos, _as_written)(each, match) for each in entry.labels)
        labels = [label for label in fitted if label and joins_its_clause(label, match)]
    start, end, noun = match.start, match.end, ""
    if entry.pos == "after" and (length := modified_noun_length(match)):
        end = match.after(length).end
        noun = match.text[match.after().start : end] + " "
        noun = noun.lower() if noun.istitle() else noun
    elif "." in match.term[:-1] and re.match(r"\.(?:,| +[a-z(])", match.text[end:]):
        end += 1  # The last dot of "q.6h. with food" is the abbreviation's.
    phrases = {label: noun + (label if noun else with_shared_stop(label, match)) for label in labels}

    distance = 1
    takes_the_side = any(has_tail(each) or _is_described_part(each) for each in phrases.values())
    if match.before().key in lexis.SIDES and takes_the_side and entry.source != OWN:
        start, distance = match.before().start, 2
        sided = {label: _with_side(phrase, match) for label, phrase in phrases.items()}
        phrases = {label: phrase for label, phrase in sided.items() if phrase}
    article = match.before(distance)
    with_article = {label: _with_article(phrase) for label, phrase in phrases.items()}
    if _is_article(match, distance) and any(each.split()[0] != article.key for each in with_article.values()):
        start, phrases = article.start, with_article
    replaced = match.text[start:end]
    return Options(start, end, {in_the_same_case(phrase, replaced, match): label for label, phrase in phrases.items()})


def _with_article(phrase: str) -> str:
    """Return the phrase with "a" or "an" before it, if it takes one.

    One has "removal of the appendix" with no article, and a user's replacement may bring its own.
    """
    return phrase if re.match(r"removal of |(?:an?|the) ", phrase) else f"{article_for(phrase)} {phrase}"


def _is_article(match: Match, distance: int) -> bool:
    """Return whether the word this far before the term is "a" or "an".

    Within a sentence a capital A is a name, as in "hepatitis A" or "Mr. A".
    """
    word = match.before(distance)
    opens = match.before(distance + 1).key in ("", ":", ")") or (
        distance + 2 == match.first and match.tokens[0].text.isdigit()
    )
    return word.key in ("a", "an") and (word.text != "A" or opens or match.text.isupper())


def _both(match: Match) -> Options | None:
    """Return "both knees" for "the bilateral knees", which reads better than "the knees on both sides"."""
    part = match.after()
    if match.term.lower() != "bilateral" or not lexis.is_paired_plural(part.key) or modified_noun_length(match) != 1:
        return None
    previous = match.before()
    if previous.key not in ("the", "his", "her", *lexis.PREPOSITIONS):
        return None
    start = match.start if previous.key in lexis.PREPOSITIONS else previous.start
    phrase = f"both {previous.key} {part.key}" if previous.key in lexis.OWNERS else f"both {part.key}"
    return Options(start, part.end, {in_the_same_case(phrase, match.text[start : part.end], match): "both"})


def _is_described_part(phrase: str) -> bool:
    """Return whether the phrase is like "broken hip", which takes its side in the middle."""
    words = phrase.split()
    return len(words) == 2 and words[0].endswith(("ed", "en")) and words[1] in lexis.PAIRED_PARTS


def _with_side(phrase: str, match: Match) -> str | None:
    """Return the phrase with the "left" or "right" from before the term in it, or None if that has no place.

    "Left" and "removal of the kidney" give "removal of the left kidney".
    """
    side = match.before().key
    if _is_described_part(phrase):  # In "a small collapsed left lung" it is the lung that is small.
        return None if lexis.is_content(match.before(2).key) else phrase.replace(" ", f" {side} ")
    if not has_tail(phrase):
        return f"{side} {phrase}"
    shared = match.before(2).key in lexis.CONJUNCTIONS and match.before(3).key in lexis.SIDES
    if shared or phrase.count(" the ") != 1 or phrase.partition(" the ")[2].split()[0] not in lexis.PAIRED_PARTS:
        return None
    return phrase.replace(" the ", f" the {side} ")


def _as_written(label: str, match: Match) -> str | None:
    return label


# For each part of speech, the function that returns a label as it must be written, or None if it doesn't fit.
_FITTERS: dict[str, Callable[[str, Match], str | None]] = {
    **dict.fromkeys(("noun", "mass", "plural", UNTAGGED), fit_noun),
    "adjective": fit_adjective,
    "modifier": fit_modifier,
    "predicate": fit_predicate,
    "after": fit_after,
    "phrase": fit_phrase,
    "verb": fit_verb,
}
