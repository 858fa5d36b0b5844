"""Gender and number in Spanish. A form is one of m, f, mp and fp."""

import re
import unicodedata
from collections.abc import Callable, Iterator

from simplifier.tokens import word_set

FORMS = ("m", "f", "mp", "fp")
PREPOSITIONS = word_set(
    "a al ante bajo con contra de del desde durante en entre hacia hasta mediante para por según sin sobre tras "
    "alrededor dentro fuera debajo encima detrás delante cerca junto antes después"
)
_INVARIABLE = frozenset(("y", "e", "o", "u", "no", "muy", "más", "menos", "poco", "mal", "bien", "demasiado"))
_WITH_SHIFTED_STRESS = {"examen": "exámenes", "volumen": "volúmenes", "imagen": "imágenes", "origen": "orígenes",
                        "germen": "gérmenes", "margen": "márgenes", "régimen": "regímenes"}  # fmt: skip


def plural(word: str) -> str:
    if word in _WITH_SHIFTED_STRESS or word.isupper():
        return _WITH_SHIFTED_STRESS.get(word, word)
    if re.search(r"[áéíóú][ns]$", word):
        return word[:-2] + unicodedata.normalize("NFD", word[-2])[0] + word[-1] + "es"
    if word.endswith(("s", "x")) and word not in ("tos", "mes", "gas"):
        return word
    if word.endswith("z"):
        return word[:-1] + "ces"
    return word + ("s" if word[-1] in "aeiouáéó" else "es")


def feminine(word: str) -> str:
    if word.endswith("o"):
        return word[:-1] + "a"
    return word + "a" if word.endswith(("dor", "tor", "sor")) else word


def _each_agreeing_word(phrase: str, change: Callable[[str], str]) -> str:
    """Return the phrase with `change` made to each word that agrees, which are those before a preposition or "que"."""
    words = phrase.split()
    stop = next((i for i, word in enumerate(words) if word in PREPOSITIONS or word == "que"), len(words))
    changed = (word if word in _INVARIABLE or word.endswith("mente") else change(word) for word in words[:stop])
    return " ".join([*changed, *words[stop:]])


def noun_plural(phrase: str) -> str:
    return _each_agreeing_word(phrase, plural)


def adjective_form(phrase: str, form: str) -> str:
    """Return an adjective, which is given in the masculine singular, in one of FORMS."""
    phrase = _each_agreeing_word(phrase, feminine) if form.startswith("f") else phrase
    return noun_plural(phrase) if form.endswith("p") else phrase


def other_forms(term: str, pos: str) -> Iterator[tuple[str, str]]:
    """Yield each inflection of a lexicon term, as (form, spelling)."""
    if pos.startswith("noun") and noun_plural(term) != term:
        yield f"{pos[-1]}p", noun_plural(term)
    elif pos == "adjective":
        spellings = {adjective_form(term, form): form for form in reversed(FORMS)}
        yield from ((form, spelling) for spelling, form in spellings.items() if spelling != term)
