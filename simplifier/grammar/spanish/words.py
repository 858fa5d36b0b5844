"""Spanish word classes, as far as short lists and endings tell them."""

import re

from simplifier.grammar.spanish.forms import FORMS, PREPOSITIONS
from simplifier.tokens import word_set
from simplifier.vocabulary.matching import Match

DETERMINERS = [
    dict(zip(FORMS, row.split(","), strict=True))
    for row in (
        "el,la,los,las",
        "un,una,unos,unas",
        "del,de la,de los,de las",
        "al,a la,a los,a las",
        "este,esta,estos,estas",
        "ese,esa,esos,esas",
        "algún,alguna,algunos,algunas",
        "ningún,ninguna,ningunos,ningunas",
        "otro,otra,otros,otras",
        "dicho,dicha,dichos,dichas",
        "su,su,sus,sus",
    )
]
CONJUNCTIONS = ("y", "e", "o", "u", "ni", ",", "/")
FUNCTION_WORDS = PREPOSITIONS | {*CONJUNCTIONS, "que", "como", "si", "no", "cuando", "pero", "ya", "se", "porque"}
COPULAS = word_set(
    "es son era eran fue fueron será serán sea sean ser sido está están estaba estaban estar estado resulta resultó "
    "resultaron parece parecen permanece queda cual cuales"
)
_COMMON_VERBS = re.compile(r"pued\w+|deb\w+|han?|suele\w*|\w+(?:ó|aron|ieron)")
_ADJECTIVE = re.compile(r"\w{2,}(?:(?:ac|ic|iv|os|ad|id|ud|ari|ori|erd|ech|rn|ne|in)[oa]s?|al|ales|ar|ares|ior|iores)")


def is_open_word(word: str) -> bool:
    """Return whether a word could be a noun or an adjective, as it is no function word, copula or common verb."""
    return word.isalpha() and word not in FUNCTION_WORDS | COPULAS and not _COMMON_VERBS.fullmatch(word)


def is_adjective(word: str) -> bool:
    return bool(_ADJECTIVE.fullmatch(word))


def gender_of(noun: str) -> str | None:
    """Return a noun's gender, "m" or "f", or None if its ending does not settle it."""
    if re.search(r"(?:[cs]i[oó]n(?:es)?|[dt]ad(?:es)?|itis|[^m]as?)$", noun) and not noun.startswith("día"):
        return "f"
    return "m" if re.search(r"(?:os?|or(?:es)?|omas?)$", noun) and not noun.startswith("mano") else None


def determiner_before(match: Match) -> tuple[dict[str, str] | None, int]:
    """Return the row of DETERMINERS for the determiner before the term and its number of words, or (None, 0)."""
    one, two = match.before().key, f"{match.before(2).key} {match.before().key}"
    for length, written in ((2, two), (1, one)):
        for row in DETERMINERS:
            if written in row.values():
                return row, length
    return None, 0
