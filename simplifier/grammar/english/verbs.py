"""A verb's label in the verb's form."""

from simplifier.grammar.english import words as lexis
from simplifier.grammar.english.forms import verb_forms
from simplifier.vocabulary.matching import Match


def fit_verb(label: str, match: Match) -> str | None:
    """Return a verb's label in the term's own form, or None if it is unclear that the term is a verb, or which form."""
    verb, *rest = label.split()
    previous = next(key for n in range(1, match.first + 2) if not lexis.is_adverb(key := match.before(n).key))
    describes_noun = previous in lexis.DETERMINERS | lexis.PREPOSITIONS - {"to"} and previous != "that"
    form = match.entry.form
    if rest and (match.after().key in lexis.OBJECTS or match.after().key == rest[-1]):
        return None
    if describes_noun and (previous in lexis.DETERMINERS or form != "VBG"):
        return None
    if rest and form == "VBG" and previous not in lexis.BE and lexis.is_noun(match.after().key):  # An adjective.
        return None
    if not form and previous in ("", ":"):  # An order, unless the word can be a noun too, as "aspirate" can.
        return label if lexis.classes(match.term.lower()) == {"VERB"} else None
    if not form:
        return label if previous in lexis.MODALS | lexis.SUBJECTS | {"and", "or"} or lexis.is_plural(previous) else None
    forms = verb_forms(verb)
    if form == "VBD/VBN":
        form = "VBD" if forms["VBD"] == forms["VBN"] else _past_or_participle(match, previous)
    return " ".join([forms[form], *rest]) if form else None


def _past_or_participle(match: Match, previous: str) -> str:
    """Return "VBD" if a term in -ed is in the past tense, "VBN" if it is a participle, and "" if that is unclear."""
    if previous in lexis.BE | lexis.HAVE:
        return "VBN"
    # "Elicits localized pain" has an adjective, and "in patients administered a drug" a participle.
    is_no_main_verb = lexis.classes(previous) == {"VERB"} or match.before(2).key in lexis.PREPOSITIONS
    if previous in lexis.CONJUNCTIONS or (is_no_main_verb and previous not in lexis.SUBJECTS):
        return ""
    following = match.after().key
    takes_object = following in lexis.DETERMINERS or lexis.is_content(following)
    return "VBD" if previous in lexis.SUBJECTS or (takes_object and following != "this") else ""
