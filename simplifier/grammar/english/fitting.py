"""Write each label into its sentence, with the article, side or noun that must move with it."""

import re
from collections.abc import Callable

from simplifier.grammar.english import words as lexis
from simplifier.grammar.english.adjectives import fit_after, fit_modifier, fit_predicate, modified_noun_length
from simplifier.grammar.english.forms import has_tail
from simplifier.grammar.english.nouns import article_for, fit_noun
from simplifier.grammar.english.verbs import fit_verb
from simplifier.grammar.options import Options, in_the_same_case, with_shared_stop
from simplifier.vocabulary.entries import UNTAGGED
from simplifier.vocabulary.matching import Match


def options(match: Match) -> Options:
    entry = match.entry
    labels = [label for each in entry.labels if (label := _FITTERS.get(entry.pos, _as_written)(each, match))]
    labels = [label for label in labels if _joins_its_clause(label, match)]
    start, end, noun = match.start, match.end, ""
    if entry.pos == "after" and (length := modified_noun_length(match)):
        end = match.after(length).end
        noun = match.text[match.after().start : end] + " "
        noun = noun.lower() if noun.istitle() else noun
    elif "." in match.term[:-1] and re.match(r"\.(?:,| +[a-z(])", match.text[end:]):
        end += 1  # The last dot of "q.6h. with food" is the abbreviation's.
    phrases = {label: noun + (label if noun else with_shared_stop(label, match)) for label in labels}

    distance = 1
    if match.before().key in lexis.SIDES and any(
        has_tail(each) or _is_described_part(each) for each in phrases.values()
    ):
        start, distance = match.before().start, 2
        sided = {label: _with_side(phrase, match) for label, phrase in phrases.items()}
        phrases = {label: phrase for label, phrase in sided.items() if phrase}
    article = match.before(distance)
    if _is_article(match, distance) and any(article_for(phrase) != article.key for phrase in phrases.values()):
        start = article.start
        phrases = {label: f"{article_for(phrase)} {phrase}" for label, phrase in phrases.items()}
    replaced = match.text[start:end]
    return Options(start, end, {in_the_same_case(phrase, replaced, match): label for label, phrase in phrases.items()})


def _is_article(match: Match, distance: int) -> bool:
    """Within a sentence a capital A is a name, as in "hepatitis A" or "Mr. A"."""
    word = match.before(distance)
    opens = match.before(distance + 1).key in ("", ":", ")") or (
        distance + 2 == match.first and match.tokens[0].text.isdigit()
    )
    return word.key in ("a", "an") and (word.text != "A" or opens or match.text.isupper())


def _joins_its_clause(label: str, match: Match) -> bool:
    words, term_words = label.split(), match.term.lower().split()
    # "Denies cough and fever" covers both; "reports no cough and fever" can be read as one.
    if words[-1] == "no" and "no" not in term_words:
        return match.before().key != "nor" and all(
            token.key not in ("and", "any") for token in match.tokens[match.last + 1 :]
        )
    # "Two days status post repair" is after it, but in "hernia status post repair" the hernia came first.
    if label == "after" and term_words[0] in ("status", "s/p", "status-post"):
        return match.before().key.removesuffix("s") in ("hour", "day", "week", "month", "year")
    # "PRN pain" lacks a "for", and "bilateral X and Y" may cover Y too.
    if label == "as needed":
        return not lexis.is_noun(match.after().key)
    if label.endswith("on both sides") and term_words[0] == "bilateral":
        return all(token.key != "and" for token in match.tokens[match.last :][:7])
    # "Was hypotensive but alert" needs its "was" for the second adjective.
    changes_verb = term_words[0] in lexis.LINKING_VERBS and words[0] not in lexis.LINKING_VERBS
    return not (changes_verb and match.after().key in lexis.CONJUNCTIONS)


def _is_described_part(phrase: str) -> bool:
    """ "broken hip", which takes its side in the middle."""
    words = phrase.split()
    return len(words) == 2 and words[0].endswith(("ed", "en")) and words[1] in lexis.PAIRED_PARTS


def _with_side(phrase: str, match: Match) -> str | None:
    """ "left" + "removal of the kidney" → "removal of the left kidney"."""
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


_FITTERS: dict[str, Callable[[str, Match], str | None]] = {
    **dict.fromkeys(("noun", "mass", "plural", UNTAGGED), fit_noun),
    "modifier": fit_modifier,
    "predicate": fit_predicate,
    "after": fit_after,
    "verb": fit_verb,
}
