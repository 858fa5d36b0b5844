"""Whether a noun's label fits in its place, and in which number."""

import re

from simplifier.frequency import zipf
from simplifier.grammar.english import words as lexis
from simplifier.grammar.english.forms import PLURAL, has_tail, head_index, pluralise
from simplifier.tokens import word_set
from simplifier.vocabulary.entries import UNTAGGED
from simplifier.vocabulary.matching import Match

_VOWEL_SOUND = re.compile(r"(?i:(?!u[rst][aeiou]|uni[cfloqstv]|eu|one\b|once\b)[aeiou]|hour|honest|x-)|[FHLMNRS][A-Z]")
_VERBAL = re.compile(r"feeling (?!of )|(?:being|having) |\w+ing (?:up|out|down)\b")
_CAN_BE_TURNED = re.compile(
    r"(removal|inflammation|narrowing|infection|enlargement|swelling|blockage|repair|widening) of the (\w+(?: \w+)?)"
)
LONGEST_NOUN_PHRASE = 3
_BEFORE_AN_OBJECT = lexis.HAVE | word_set(
    "with of for by from developed underwent undergone reports showed shows revealed required requires needs"
)
_OPEN_AN_OBJECT = lexis.OBJECTS | word_set("the a an his their its my your our")
# A dictionary lists these as nouns, but before a term they describe it and make no compound with it.
_DESCRIBING_NOUNS = word_set("first second third fourth fifth trace")
_COUNTING = ("a", "an", "this", "these", "those", "one", "two", "three", "four", "five", "several", "multiple", "many")


def article_for(phrase: str) -> str:
    """Return "a" or "an", whichever goes before the phrase."""
    return "an" if _VOWEL_SOUND.match(phrase) else "a"


def modifies_noun(match: Match) -> bool:
    """Return whether a noun follows the term, perhaps after more adjectives."""
    for distance in range(1, LONGEST_NOUN_PHRASE + 2):
        word = match.after(distance).key
        if lexis.is_noun(word):
            return True
        if not (
            lexis.is_content(word) or word in lexis.SIDES or (word.endswith("ed") and "ADJ" in lexis.classes(word))
        ):
            return False
    return False


def fit_noun(label: str, match: Match) -> str | None:
    """Return a noun's label as it must be written in the term's place, or None if it doesn't fit there.

    Where "removal of the kidney" has no room for its tail, "kidney removal" may fit.
    """
    fitted, turned = _fit_as_it_is(label, match), _CAN_BE_TURNED.fullmatch(label)
    if fitted or not turned or lexis.is_plural(turned[2].split()[-1]) or match.after().key == "of":
        return fitted
    return _fit_as_it_is(f"{turned[2]} {turned[1]}", match)


def _fit_as_it_is(singular: str, match: Match) -> str | None:
    """Return the label in the term's number and with any article that it needs, or None if it doesn't fit."""
    label = pluralise(singular) if match.entry.form == PLURAL else singular
    if not label or not _stands_as_a_noun(label, match) or _breaks_its_phrase(label, match):
        return None
    if _changes_number(label, match) and _number_shows(match):
        return None
    # "Negative for" may become "no", which takes no article.
    is_bare_object = match.before().key in _BEFORE_AN_OBJECT and match.before(2).key != "negative"
    is_bare_object &= not modifies_noun(match)
    return f"{article_for(label)} {label}" if is_bare_object and _head(label) in lexis.NEED_AN_ARTICLE else label


def fit_phrase(label: str, match: Match) -> str:
    """Return a phrase's label, with an article if it is a noun and its preposition, such as "sudden start of"."""
    is_bare_object = label.endswith(" of") and match.before().key in _BEFORE_AN_OBJECT
    return f"{article_for(label)} {label}" if is_bare_object and _head(label) in lexis.NEED_AN_ARTICLE else label


def _head(phrase: str) -> str:
    words = phrase.lower().split()
    return words[head_index(words)]


def _stands_as_a_noun(label: str, match: Match) -> bool:
    """Return whether the term is used as a noun here, and its label can be too.

    The term is a verb in "does not wheeze" and "to graft the wound", and a label from a user's file may be a clause,
    such as "does not feel right".
    """
    if "VERB" in lexis.classes(match.term.lower()):
        has_object = match.after().key in _OPEN_AN_OBJECT
        if has_object or match.before().key in lexis.MODALS - {"to"} | lexis.SUBJECTS:
            return False
    # "Feeling unwell" and "passing out" are verbs still, and take no adjective, as in "has overall feeling unwell".
    previous = match.before().key
    is_described = previous in lexis.HAVE or (lexis.is_content(previous) and previous not in _BEFORE_AN_OBJECT)
    if _VERBAL.match(label) and (is_described or previous in ("a", "an", "negative", "noted")):
        return False
    is_unchecked = match.entry.pos == UNTAGGED
    changes_class = match.term.lower().endswith("ed") != label.endswith("ed")
    return not (is_unchecked and (changes_class or label.split()[0] in lexis.FUNCTION_WORDS))


def _breaks_its_phrase(label: str, match: Match) -> bool:
    """Return whether the label would not go with the other words of the term's noun phrase."""
    words, previous, following = label.split(), match.before().key, match.after().key
    if (has_tail(label) or " and " in label) and (modifies_noun(match) or following == "'s"):
        return True
    # Before another noun a long label makes a pile: "disease-causing germ exposure", "rounded bone end fracture".
    growth = len(label.replace("-", " ").split()) - len(match.term.replace("-", " ").split())
    if lexis.is_noun(following) and (
        growth > 1 or (len(words) == 1 and label.endswith("ing") and _is_jargon(following))
    ):
        return True
    if previous in lexis.SIDES and label == "removal":  # "Right removal".
        return True
    # "lip lesion" can't become "lip abnormal area", nor "distal esophagitis" "distal inflammation of the food pipe".
    in_compound = lexis.is_noun(previous) and "ADJ" not in lexis.classes(previous)
    in_compound &= previous not in (*_COUNTING, *_DESCRIBING_NOUNS) and not lexis.is_plural(previous)
    if in_compound and len(words) > 1 and ("ADJ" in lexis.classes(words[0]) or words[0].count("-") > 1):
        return True
    is_owned = " of the " in label and previous in lexis.OWNERS
    if has_tail(label) and (in_compound or lexis.is_relational(previous) or following == "of" or is_owned):
        return True
    if _head(label) in lexis.UNCOUNTABLE and _determiner(match) in ("a", "an"):
        return True
    return words[-1] != match.term.lower().split()[-1] and (_shares_its_noun(match) or _has_designation(match))


def _is_jargon(word: str) -> bool:
    return zipf(word, "en") < 3


def _changes_number(label: str, match: Match) -> bool:
    """Return whether one of the term and the label is singular and the other plural."""
    entry = match.entry
    was_plural = lexis.is_plural(_head(match.term)) if entry.pos == UNTAGGED else PLURAL in (entry.form, entry.pos)
    return lexis.is_plural(_head(label)) != was_plural


def _shares_its_noun(match: Match) -> bool:
    """Return whether an earlier adjective needs the term's noun too.

    It does in "central and foraminal stenosis" and in "upper and left lower lobes".
    """
    joint = 2 if match.before().key in lexis.SIDES else 1
    earlier = match.before(joint + 1).key
    if earlier == ",":
        earlier = match.before(joint + 2).key
    is_listed = match.before(joint).key in ("and", "or", "/", ",")
    return match.last > match.first and is_listed and lexis.is_content(earlier) and lexis.is_relational(earlier)


def _has_designation(match: Match) -> bool:
    """Return whether a letter or a type follows the term, and makes it a name: "hepatitis C", "diabetes type 1"."""
    return match.after().key == "type" or bool(re.fullmatch(r"[A-HJ-Z]|II+|IV", match.after().text))


def _number_shows(match: Match) -> bool:
    """Return whether an article, a verb or a following noun depends on the term's number."""
    if (
        match.after().key in lexis.BE | lexis.HAVE
        or lexis.classes(match.after().key) == {"VERB"}
        or modifies_noun(match)
    ):
        return True
    word = _determiner(match)
    return word in _COUNTING or word in lexis.BE or word.isdigit()


def _determiner(match: Match) -> str:
    """Return the word before the term's adjectives and measurements: "a" in "a 2 x 3 cm, tender lump"."""
    is_measured = False
    for distance in range(1, 10):
        word = match.before(distance).key
        is_measured |= word in ("cm", "mm", "inch")
        joins_adjectives = word == "," and distance > 1 and "ADJ" in lexis.classes(match.before(distance + 1).key)
        describes = (
            lexis.is_content(word) or word in (*lexis.SIDES, "no", '"') or word.endswith("ed") or joins_adjectives
        )
        if word in _COUNTING or not (describes or (is_measured and (word[:1].isdigit() or word == "."))):
            return word
    return ""
