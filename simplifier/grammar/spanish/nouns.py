"""A noun's labels, with the determiner and the adjective that must agree with them."""

import re
from itertools import pairwise

from simplifier.grammar.options import with_shared_stop
from simplifier.grammar.spanish.forms import PREPOSITIONS, adjective_form, noun_plural
from simplifier.grammar.spanish.words import (
    CONJUNCTIONS,
    COPULAS,
    DETERMINERS,
    FUNCTION_WORDS,
    determiner_before,
    gender_of,
    is_adjective,
    is_open_word,
)
from simplifier.tokens import word_set
from simplifier.vocabulary.entries import UNTAGGED
from simplifier.vocabulary.matching import Match

_VERBS_BEFORE_OBJECT = re.compile(
    r"(?:present|refier|refer|nieg|padec|sufr|tien|ten|caus|produc|provoc|observ|apreci|muestr|mostr|inclu|hay|tom)\w*"
)
_STRESSED_A = ("agua", "área", "asma", "ansia", "habla", "hambre", "asa", "afta", "ácido")
_QUANTIFIERS = word_set("mayor menor más menos cualquier cada dos tres varios varias mucha mucho leve gran incluyendo")
# These describe the whole of "infección del hueso", so they can stand after its noun.
_GRADING = re.compile(r"(?:agud|crónic|moderad|sever|intens|activ|previ)[oa]s?|graves?|leves?|persistentes?")
_ENDINGS = {"m": "o", "f": "a", "mp": "os", "fp": "as"}
_TAGGED = re.compile(r"(.*) \((m|f|mp|fp)\)")


def fit_nouns(match: Match) -> tuple[int, int, dict[str, str]]:
    """Return the first and the last token to replace, and each text that could be written there with its label."""
    row, before = determiner_before(match)
    own = _own_form(match, row)
    previous = match.before().key
    # Right after another noun the word is an adjective: "efectos analgésicos".
    after_noun = not row and is_open_word(previous) and previous not in _QUANTIFIERS
    if (own is None and match.entry.pos != UNTAGGED) or (after_noun and not _VERBS_BEFORE_OBJECT.fullmatch(previous)):
        return match.first, match.last, {}
    following = match.after().key
    is_grading = bool(_GRADING.fullmatch(following)) and not is_open_word(match.after(2).key)
    adjective = _agreeing_adjective(match, own)
    if not adjective and is_grading and following.endswith(("e", "s")):
        adjective = following
    phrases = {}
    for label, form in _tagged_labels(match).items():
        words = with_shared_stop(label, match).split()
        tail = next((i for i, word in enumerate(words) if word in PREPOSITIONS or word == "que"), len(words))
        # Any other adjective would seem to describe the label's last noun: "infección del hueso maxilar".
        if tail < len(words) and is_open_word(following) and not (is_grading and adjective):
            continue
        # An adjective that says which kind would be cut off from its noun: "presión arterial alta pulmonar".
        if len(words) > 1 and words[-1] != match.tokens[match.last].key and is_adjective(following) and not is_grading:
            continue
        if (form != own or not own) and not _can_change(match, own, form, before, adjective):
            continue
        if adjective and form:
            words.insert(tail, adjective_form(adjective, form) if adjective.endswith("o") else adjective)
        if row and form:
            stressed = form == "f" and words[0] in _STRESSED_A and row in DETERMINERS[:4]
            words.insert(0, row["m" if stressed else form])
        phrases[" ".join(words)] = label
    return match.first - before, match.last + 1 if adjective else match.last, phrases


def guessed_form(phrase: str) -> str | None:
    """Return the gender and number that the ending of a phrase's first word suggests, or None if it suggests none."""
    head = phrase.lower().split()[0]
    gender = gender_of(head)
    if gender and head.endswith("s") and not head.endswith("is"):
        return f"{gender}p"
    return gender


def _tagged_labels(match: Match) -> dict[str, str | None]:
    """Return the term's labels, in the plural if the term is, each with its gender and number if those are known."""
    labels: dict[str, str | None] = {}
    for each in match.entry.labels:
        tagged = _TAGGED.fullmatch(each)
        label, form = tagged.groups() if tagged else (each, guessed_form(each))
        if match.entry.form and form and not form.endswith("p"):
            if " que " in label:
                continue
            label, form = noun_plural(label), form + "p"
        labels[label] = form
    return labels


def _own_form(match: Match, row: dict[str, str] | None) -> str | None:
    """Return the term's gender and number, or None if they are unknown or the words around it say otherwise.

    They do in "los ictus", whose plural looks like its singular. `row` has the forms of the term's determiner.
    """
    entry = match.entry
    if entry.pos == UNTAGGED:
        return guessed_form(match.term)
    gender = entry.pos[-1]
    form = entry.form or (f"{gender}p" if entry.pos.startswith("plural") else gender)
    if form.endswith("p"):
        return form
    following = match.after().key
    plural_before = row and match.before().key.endswith("s")
    plural_after = is_open_word(following) and following.endswith("s")
    return None if plural_before or plural_after else form


def _agreeing_adjective(match: Match, form: str | None) -> str:
    """Return the masculine singular of a lone adjective in -o or -a right after the term, or "" if there is none."""
    word, following = match.after().key, match.after(2)
    ending = _ENDINGS.get(form or "")
    stem = word.removesuffix(ending or "")
    looks_adjectival = re.search(r"(?:ic|iv|os|ad|id|ud|ns|erd|ech|ri|rn|ne|ver|nt|gn|alt|baj)$", stem)
    alone = not following.is_word or (following.key in PREPOSITIONS and not _VERBS_BEFORE_OBJECT.fullmatch(word))
    # In "debido a" or "asociada con" the adjective heads a phrase of its own, and can't move without it.
    heads_a_phrase = following.key in ("a", "al", "con", "por") and not _GRADING.fullmatch(word)
    is_movable = looks_adjectival and alone and not heads_a_phrase and word not in FUNCTION_WORDS
    return stem + "o" if stem != word and is_movable else ""


def _can_change(match: Match, own: str | None, new: str | None, determiner: int, adjective: str) -> bool:
    """Return whether the term's form can change from `own` to `new`.

    It can if nothing agrees with the term but its determiner, which has `determiner` words, and `adjective`.
    """
    if (determiner or adjective) and not (own and new):
        return False
    distance = 2 if adjective else 1
    previous, following = match.before(determiner + 1), match.after(distance)
    same_number = bool(own and new and own[1:] == new[1:])
    is_object = previous.key in FUNCTION_WORDS - {"que", "si", "cuando", "se"} or bool(
        _VERBS_BEFORE_OBJECT.fullmatch(previous.key)
    )
    if previous.is_word and not is_object and (not determiner or previous.key.startswith("tod")):
        return False
    if not same_number and (
        determiner or adjective or not (is_object or previous.key == ":") or match.before(2).key == "se"
    ):
        return False
    # Other adjectives without gender may get one when they are replaced: "sangrado gastrointestinal", "digestiva".
    genderless = same_number and _GRADING.fullmatch(following.key) and following.key.endswith(("e", "es"))
    is_verb = same_number and following.key.endswith(("ó", "aron", "ieron"))
    if following.is_word and following.key not in FUNCTION_WORDS and not (genderless or is_verb):
        return False
    # "La cefalea fue tratada", "cefalea leve y continua": a word further on agrees as well.
    later = [token.key for token in match.tokens[match.last + distance :][:10]]
    participle = re.compile(r"\w+(?:ad|id)" + _ENDINGS.get(own or "", "[oa]s?"))
    if any(word in COPULAS or participle.fullmatch(word) for word in later):
        return False
    if _agrees_from_afar(match, own, [previous.key, *later]):
        return False
    return not (genderless and later[1:2] and (later[1] in CONJUNCTIONS or is_open_word(later[1])))


def _agrees_from_afar(match: Match, own: str | None, words: list[str]) -> bool:
    """Return whether an adjective with no noun of its own may describe the term.

    `words` are the word before the term's determiner and those after the term. The adjective stands first in "es
    intensa la cefalea", after a comma in "las artralgias, migratorias", and after a list in "cefalea y tos intensas".
    """
    ending = _ENDINGS.get(own or "", "")

    def agrees(word: str) -> bool:
        return word.endswith(ending) and (is_adjective(word) or bool(_GRADING.fullmatch(word)))

    if agrees(words[0]) and match.before().key != words[0]:
        return True
    if any(mark in CONJUNCTIONS and agrees(word) for mark, word in pairwise(words[1:4])):
        return True
    is_listed = len(words) > 3 and words[1] in ("y", "e")
    return is_listed and any(
        word.endswith("as") and (is_adjective(word) or _GRADING.fullmatch(word)) for word in words[3:5]
    )
