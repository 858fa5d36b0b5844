"""Whether an adjective stands where its label can."""

from simplifier.grammar.english import words as lexis
from simplifier.grammar.english.nouns import LONGEST_NOUN_PHRASE, modifies_noun
from simplifier.tokens import word_set
from simplifier.vocabulary.matching import Match

_DEGREES = word_set("very highly richly extremely markedly moderately mildly poorly quite too")
# The "intramuscular group" is named after its treatment, and is no "group in the muscle".
_NAMED_AFTER_A_TREATMENT = word_set("group cohort option formulation preparation form strategy technique trial")


def fit_modifier(label: str, match: Match) -> str | None:
    """Return the label if the term stands before a noun and the label can too, and otherwise None.

    A label that is a noun can't stand before an adjective ("colon benign polyps") or be graded ("very kidney").
    """
    is_noun = lexis.classes(label.split()[-1]) - {"VERB"} == {"NOUN"}
    if is_noun and match.before().key in _DEGREES:
        return None
    following = match.after().key
    before_adjective = lexis.is_content(following) and not lexis.is_noun(following)
    return label if modifies_noun(match) and not (is_noun and before_adjective) else None


def fit_adjective(label: str, match: Match) -> str | None:
    """Return the label, or None after a measurement, where the term is part of a fixed phrase: "4 cm dilated"."""
    is_measured = match.before().key in ("cm", "mm", "centimeters", "%", "fully") and not modifies_noun(match)
    return None if is_measured else label


def _is_predicate(match: Match) -> bool:
    """Return whether the adjective stands outside any noun phrase.

    It is inside one both in "a nontender mass" and in "a nontender, mobile mass".
    """
    if modifies_noun(match):
        return False
    for distance in range(1, 8):
        word = match.before(distance).key
        if word in lexis.DETERMINERS | lexis.PREPOSITIONS | lexis.HAVE:
            return word in lexis.HAVE and match.term.endswith("ed")
        if word in lexis.LINKING_VERBS or not (word.isalpha() or word in lexis.CONJUNCTIONS) or lexis.is_noun(word):
            return True
    return True


def fit_predicate(label: str, match: Match) -> str | None:
    """Return a label that can't stand before a noun if the term is a predicate here, and otherwise None."""
    has_object = match.after().key in lexis.DETERMINERS | lexis.OBJECTS
    if match.term.endswith("ed") and (has_object or match.before().key in lexis.SUBJECTS | {"patient"}):
        return None
    graded = match.before().key in ("very", "more", "less", "quite", "too", "so") or match.before().key.endswith("ly")
    return label if _is_predicate(match) and not (graded and label.split()[0] in lexis.FUNCTION_WORDS) else None


def fit_after(label: str, match: Match) -> str | None:
    """Return a label that must follow its noun, such as "on both sides", or None if it has no place to go."""
    if match.before().key in lexis.OWNERS and lexis.is_plural(match.after().key):  # Not "his feet on both sides".
        return None
    length = modified_noun_length(match)
    if length and match.after(length).key.removesuffix("s") in _NAMED_AFTER_A_TREATMENT:
        return None
    return label if length or _is_after_linking_verb(match) else None


def _is_after_linking_verb(match: Match) -> bool:
    return match.before().key in lexis.LINKING_VERBS and not modifies_noun(match) and match.after().key != "to"


def modified_noun_length(match: Match) -> int:
    """Return how many words after the term are the noun phrase that it describes, or 0 if its limits are in doubt."""
    length = 0
    while length < LONGEST_NOUN_PHRASE and lexis.is_content(match.after(length + 1).key):
        length += 1
    head, following, then = (match.after(length + extra).key for extra in range(3))
    if not length or not lexis.is_noun(head) or lexis.is_content(following) or following in ("of", "'s", "-", "(", ":"):
        return 0
    # In "bilateral pain and swelling" or "axillary or inguinal nodes", moving the adjective changes what it covers.
    if following in lexis.CONJUNCTIONS and lexis.is_content(then):
        return 0
    if following[:1].isdigit():  # The noun's dose or size: "intravenous vancomycin 1 g".
        return 0
    previous = match.before().key
    if previous in lexis.CONJUNCTIONS and "ADJ" in (lexis.classes(match.before(2).key) or {"ADJ"}):
        return 0
    if previous.endswith("ly") or previous in ("more", "less", "most", "-") or previous[:1].isdigit():
        return 0
    return 0 if following.endswith("ed") and lexis.is_content(then) else length
