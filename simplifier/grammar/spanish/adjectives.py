"""Whether an adjective's label can stand in its place, and in which form."""

from simplifier.grammar.spanish.forms import PREPOSITIONS, adjective_form, feminine
from simplifier.grammar.spanish.words import (
    CONJUNCTIONS,
    COPULAS,
    FUNCTION_WORDS,
    determiner_before,
    gender_of,
    is_adjective,
    is_open_word,
)
from simplifier.tokens import word_set
from simplifier.vocabulary.matching import Match

_NEED_AN_ADJECTIVE = word_set(
    "vía vías tipo uso forma formas origen carácter nivel causa sistema aparato solución emulsión suspensión "
    "formulación parche parches paciente pacientes"
)


def fit_adjective(label: str, match: Match) -> str | None:
    """Return an adjective's label in the gender and number of its place, or None if it can't stand there."""
    previous, form = match.before().key, match.entry.form or "m"
    is_phrase = label.split()[0] in PREPOSITIONS
    # After an article the word is a noun ("un analgésico"), or stands before one.
    if previous in PREPOSITIONS or determiner_before(match)[0] or not match.before().text:
        return None
    if is_phrase and (previous in (*COPULAS, "muy", "más", "menos", "no") or previous.endswith("mente")):
        return None
    # A label with a preposition would give "son extendidos a otras partes" or
    # "efecto tóxico para las células directo".
    if not PREPOSITIONS.isdisjoint(label.split()) and (previous in COPULAS or is_open_word(match.after().key)):
        return None
    if label.split()[0] == match.after().key:
        return None
    # A phrase would cut the noun off from its other adjectives: "presión dentro del cráneo elevada".
    in_a_list = previous in CONJUNCTIONS or (match.after().key in CONJUNCTIONS and is_adjective(match.after(2).key))
    if is_phrase and (in_a_list or _needs_an_adjective(previous, label)):
        return None
    base = match.entry.concept.partition(":")[2]
    if feminine(base) == base and adjective_form(label, "f") != label:
        gender = gender_of(previous) if match.before().is_word and previous not in FUNCTION_WORDS | COPULAS else None
        if gender is None:
            return None
        form = gender + form[1:]
    return adjective_form(label, form)


def _needs_an_adjective(noun: str, label: str) -> bool:
    """Return whether a noun takes only a true adjective, and not this label, which opens with a preposition.

    "Solución de la piel" and "pacientes del corazón" are wrong, though "pacientes sin síntomas" is right.
    """
    return noun in _NEED_AN_ADJECTIVE and label.split()[0] not in ("con", "sin", "para")
