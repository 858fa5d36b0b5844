"""Plurals and verb forms, of terms to find and of labels to write."""

from collections.abc import Iterator

from lemminflect import getAllInflections, getAllInflectionsOOV

from simplifier.frequency import zipf
from simplifier.grammar.english.words import PREPOSITIONS, classes

PLURAL = "plural"
_CLASSICAL = (
    ("a", "ae"), ("us", "i"), ("um", "a"), ("ex", "ices"), ("ix", "ices"), ("nx", "nges"), ("men", "mina"),
    ("is", "ides"), ("ion", "ia"),
)  # fmt: skip
# A classical plural more common than this is a word in its own right, such as "media".
_CLASSICAL_ZIPF = 3.8


def head_index(words: list[str]) -> int:
    """Return the index of the noun that a phrase is about: "clot" in "blood clot in the lung"."""
    if words[0] in ("trouble", "difficulty"):
        return 0
    for index, word in enumerate(words[1:], 1):
        next_word = words[index + 1] if index + 1 < len(words) else ""
        if word in PREPOSITIONS or word in ("that", "where") or (word.endswith("ed") and next_word in PREPOSITIONS):
            return index - 1
    return len(words) - 1


def has_tail(label: str) -> bool:
    """Return whether words follow the label's noun, as in "clot in the lung", so that no other noun can follow it."""
    words = label.split()
    return head_index(words) < len(words) - 1


def _regular_plural(word: str) -> str:
    if word.isupper():
        return word + "s"
    if word.endswith("is"):
        return word[:-2] + "es"
    if word.endswith("y") and word[-2:-1] not in "aeiou":
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "z", "sh", "ch")) else "s")


def _listed_plurals(word: str) -> list[str]:
    return [form for form in getAllInflections(word, "NOUN").get("NNS", ()) if form != word and " " not in form]


def pluralise(label: str) -> str | None:
    """Return the label in the plural, or None if a verb in it would have to agree too."""
    words = label.split()
    index = head_index(words)
    if "that" in words[index:]:
        return None
    plurals = _listed_plurals(words[index]) or [_regular_plural(words[index])]
    words[index] = max(plurals, key=lambda form: zipf(form, "en"))
    return " ".join(words)


def verb_forms(verb: str) -> dict[str, str]:
    """Return a verb's forms by their Penn tags: VBZ, VBD, VBN and VBG."""
    listed = getAllInflections(verb, "VERB") if "VERB" in classes(verb) else getAllInflectionsOOV(verb, "VERB")
    forms = {tag: spellings[0] for tag, spellings in listed.items()}
    return {tag: forms.get(tag) or forms.get("VBD", verb) for tag in ("VBZ", "VBD", "VBN", "VBG")}


def other_forms(term: str, pos: str) -> Iterator[tuple[str, str]]:
    """Yield each inflection of a lexicon term, as (form, spelling). The context must settle the form "VBD/VBN"."""
    words = term.split()
    if pos == "noun":
        index = head_index(words)
        head = words[index]
        classical = (head.removesuffix(end) + plural for end, plural in _CLASSICAL if head.endswith(end))
        rare = [form for form in classical if not head.endswith("tion") and zipf(form, "en") < _CLASSICAL_ZIPF]
        for plural in dict.fromkeys([_regular_plural(head), *_listed_plurals(head), *rare]):
            yield PLURAL, " ".join([*words[:index], plural, *words[index + 1 :]])
    elif pos == "verb":
        forms = verb_forms(words[0])
        if forms["VBD"] == forms["VBN"]:
            forms = {"VBZ": forms["VBZ"], "VBG": forms["VBG"], "VBD/VBN": forms["VBD"]}
        for tag, spelling in forms.items():
            yield tag, " ".join([spelling, *words[1:]])
