"""Whether a label that fits its own place also fits the rest of its clause."""

import re
from itertools import pairwise

from simplifier.grammar.english import words as lexis
from simplifier.grammar.english.nouns import modifies_noun
from simplifier.tokens import word_set
from simplifier.vocabulary.matching import Match

_TIME_UNITS = word_set("second minute min hour hr h day d week wk month year yr while time moment now")
_VAGUE_AMOUNTS = word_set(
    "a an the one two three four five six seven eight nine ten twelve several many few some over about approximately "
    "almost nearly more less than at least up to first last past next entire whole full couple of or consecutive long"
)
_PEOPLE = word_set(
    "i he she we they you who patient pt patients mother father baby infant child donor partner both man woman men "
    "women male female males females boy girl boys girls gentleman lady children infants adults adult people person "
    "newborn neonate toddler teenager adolescent student veteran client participants subjects individuals those "
    "son daughter brother sister wife husband aunt uncle grandmother grandfather parents mr mrs ms miss"
)
_AGE = re.compile(r"-old\b|\d ?(?:y/?o|y\.o|(?:year|month|week|day)s? old)")
_STATES = word_set("positive negative notable significant remarkable otherwise suspicious concerning consistent not")
_OPEN_A_CLAUSE = lexis.SUBJECTS | lexis.BE | lexis.HAVE | word_set("there does did denies denied states says")
_PROCEDURE = re.compile(r"\w*(?:tomy|plasty|scopy|pexy|rrhaphy|stomy|therapy|sis|tion|sion|ment|ing|s)|surgery|repair")


def joins_its_clause(label: str, match: Match) -> bool:
    """Return whether the label has none of the faults that this module looks for."""
    words, term_words = label.split(), match.term.lower().split()
    faults = (
        _takes_a_wrong_object,
        _needs_a_person,
        _changes_a_denial,
        _misplaces_an_event,
        _loses_its_verb,
        _is_out_of_place,
    )
    return not any(fault(words, term_words, match) for fault in faults)


def _later_words(match: Match) -> list[str]:
    """Return the words after the term, up to a semicolon."""
    keys = [token.key for token in match.tokens[match.last + 1 :]]
    return keys[: keys.index(";")] if ";" in keys else keys


def _takes_a_wrong_object(words: list[str], term_words: list[str], match: Match) -> bool:
    """Return whether the words after the term can't be the label's object.

    In "negative for 5 days" the "for" opens a duration, and a person who is "positive for" a germ shows nothing.
    """
    if words[-1] == "found" and term_words[-1] != "found":
        return match.after().key in ("for", "above", "below", "previously", "earlier", "as", "and")
    if term_words[-1] != "for" or words[-1] == "for":
        return False
    head = next((key for key in _later_words(match) if key not in _VAGUE_AMOUNTS and re.search("[a-z]", key)), "")
    is_duration = re.sub(r"\A[\d-]+|s\Z", "", head) in _TIME_UNITS or head in ("", "days", "ages", "decades")
    return is_duration or (term_words[0] in lexis.BE and match.before().key in _PEOPLE)


def _needs_a_person(words: list[str], term_words: list[str], match: Match) -> bool:
    """Return whether the label would have something other than a person come in: "measles presents with a rash"."""
    if not term_words[0].startswith("present") or words[0] not in ("come", "comes", "came", "coming"):
        return False
    earlier = [token.key for token in match.tokens[: match.first] if not lexis.is_adverb(token.key)]
    has_no_subject = not earlier or earlier[-1] == ":"
    return not has_no_subject and _PEOPLE.isdisjoint(earlier) and not _AGE.search(match.text[: match.start].lower())


def _changes_a_denial(words: list[str], term_words: list[str], match: Match) -> bool:
    """Return whether a label that ends in "no" would change what is denied.

    "Denies cough and fever" covers both, but "reports no cough and fever" can be read as covering one.
    """
    if words[-1] != "no" or "no" in term_words:
        return False
    previous, later = match.before().key, _later_words(match)
    if previous in ("nor", "not", "never", "neither") or (words == ["no"] and previous not in ("", ":", ";", ".")):
        return True
    if later[:1] and (later[0].endswith(("self", "selves")) or later[0] in lexis.OBJECTS):  # To deny someone a thing.
        return True
    for word, following in pairwise([*later, ""]):
        if word == "and" and following in _OPEN_A_CLAUSE:
            return False
        if word in ("and", "any"):
            return True
    return False


def _misplaces_an_event(words: list[str], term_words: list[str], match: Match) -> bool:
    """Return whether a label for "status post" would put events in the wrong order, or not fit the event's name.

    "Two days status post repair" is after the repair, but in "hernia status post repair" the hernia came first.
    """
    if term_words[-2:] != ["status", "post"] and term_words[-1] not in ("s/p", "status-post"):
        return False
    if words == ["after"]:
        return match.before().key.removesuffix("s") not in ("hour", "day", "week", "month", "year")
    if words == ["previous"]:  # It opens an item of a list, as in "Status post left mastectomy".
        is_named = lexis.is_content(match.after().key) or match.after().key in lexis.SIDES
        return match.before().key not in ("", ":", ";", ",", ".") or not is_named or match.after().key.startswith("op")
    # "Has had repair" needs no article, but "has had fall" does.
    distance = 1
    while lexis.is_content(match.after(distance + 1).key) or match.after(distance + 1).key in lexis.SIDES:
        distance += 1
    return match.after().key not in lexis.DETERMINERS and not _PROCEDURE.fullmatch(match.after(distance).key)


def _loses_its_verb(words: list[str], term_words: list[str], match: Match) -> bool:
    """Return whether the label drops a linking verb that later words still need.

    "Was hypotensive but alert" and "was negative for X but positive for Y" need their "was" a second time.
    """
    if term_words[0] not in lexis.LINKING_VERBS or words[0] in lexis.LINKING_VERBS:
        return False
    later = _later_words(match)
    joined = (second for first, second in pairwise(later) if first in lexis.CONJUNCTIONS)
    return match.after().key in lexis.CONJUNCTIONS or any(word in _STATES or word == "for" for word in joined)


def _is_out_of_place(words: list[str], term_words: list[str], match: Match) -> bool:
    """Return whether a label of several words stands where only the term's single word or short phrase can."""
    previous, following = match.before().key, match.after().key
    if words == ["as", "needed"]:  # "PRN pain" lacks a "for".
        return lexis.is_noun(following)
    if words[-3:] == ["on", "both", "sides"] and term_words[0] == "bilateral":  # "Bilateral X and Y" may cover Y too.
        return "and" in _later_words(match)[:6]
    if words[0] == "not" and term_words[0] != "not" and previous in ("been", "be", "being", "not", "remains", "become"):
        return True
    if words in (["very", "little"], ["not", "enough"]):  # These are determiners, so "some very little" has two.
        is_described = previous == "associated" or (previous.isalpha() and "ADJ" in lexis.classes(previous))
        return previous in lexis.DETERMINERS or is_described
    if match.entry.pos == "predicate" and len(words) > 1 and words[0].endswith("ing"):  # Not "became running a fever".
        return previous in lexis.LINKING_VERBS - lexis.BE
    if words == ["then"]:  # Not "has then healed" or "and then, she left".
        return (
            previous in lexis.HAVE | {"not"}
            or following in ("then", "ultimately")
            or (following == "," and bool(previous))
        )
    if words == ["earlier"] and match.after().is_word and following not in lexis.PREPOSITIONS | lexis.CONJUNCTIONS:
        return following.endswith("ed") or previous in lexis.SUBJECTS | lexis.BE | lexis.HAVE | {"patient", "and"}
    if words == ["best"]:
        return previous in ("a", "an")
    is_adverbial = match.entry.pos == "adverb" and len(words) > 1 and words[0] in lexis.PREPOSITIONS
    if is_adverbial and previous in lexis.PREPOSITIONS | lexis.DETERMINERS and modifies_noun(match):
        return True  # "For p.o. intake" can't become "for by mouth intake".
    if "that" in words[1:-1] and following in ("and", "or"):  # "A disease that blocks airflow and emphysema".
        return True
    if is_adverbial and match.term.endswith("ly"):
        # Not "was in the end referred" or "has been on and off queasy".
        opens = previous in ("", ".", ":", ";")
        ends = not match.after().is_word or following in lexis.PREPOSITIONS | lexis.CONJUNCTIONS | lexis.BE
        return (
            not (opens and following == ",") and not ends and not (lexis.is_noun(previous) and not modifies_noun(match))
        )
    return False
