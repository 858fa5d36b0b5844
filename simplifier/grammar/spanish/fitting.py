"""Agreement in Spanish. Articles and a following adjective change with the noun; anything further away blocks it."""

import re

from simplifier.grammar.options import Options, in_the_same_case, with_shared_stop
from simplifier.grammar.spanish.forms import FORMS, PREPOSITIONS, adjective_form, feminine, noun_plural
from simplifier.tokens import word_set
from simplifier.vocabulary.entries import UNTAGGED
from simplifier.vocabulary.matching import Match

_DETERMINERS = [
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
_CONJUNCTIONS = ("y", "e", "o", "u", "ni", ",", "/")
_FUNCTION_WORDS = PREPOSITIONS | {*_CONJUNCTIONS, "que", "como", "si", "no", "cuando", "pero", "ya", "se", "porque"}
_COPULAS = word_set(
    "es son era eran fue fueron será serán sea sean ser sido está están estaba estaban estar estado resulta resultó "
    "resultaron parece parecen permanece queda cual cuales"
)
_VERBS_BEFORE_OBJECT = re.compile(
    r"(?:present|refier|refer|nieg|padec|sufr|tien|ten|caus|produc|provoc|observ|apreci|muestr|mostr|inclu|hay|tom)\w*"
)
_STRESSED_A = ("agua", "área", "asma", "ansia", "habla", "hambre", "asa", "afta", "ácido")
_COMMON_VERBS = re.compile(r"pued\w+|deb\w+|han?|suele\w*|\w+(?:ó|aron|ieron)")
_ADJECTIVE = re.compile(r"\w{2,}(?:(?:ac|ic|iv|os|ad|id|ud|ari|ori|erd|ech|rn|ne|in)[oa]s?|al|ales|ar|ares|ior|iores)")
_NEED_AN_ADJECTIVE = word_set(
    "vía vías tipo uso forma formas origen carácter nivel causa sistema aparato solución emulsión suspensión "
    "formulación parche parches paciente pacientes"
)
_QUANTIFIERS = word_set("mayor menor más menos cualquier cada dos tres varios varias mucha mucho leve gran incluyendo")
# These describe the whole of "infección del hueso", so they can stand after its noun.
_GRADING = re.compile(r"(?:agud|crónic|moderad|sever|intens|activ|previ)[oa]s?|graves?|leves?|persistentes?")
_TAGGED = re.compile(r"(.*) \((m|f|mp|fp)\)")


def options(match: Match) -> Options:
    pos = match.entry.pos
    if _is_part_of_more(match):
        return Options(match.start, match.end, {})
    if pos == "adjective":
        labels = [label for each in match.entry.labels if (label := _adjective(each, match))]
    elif pos == UNTAGGED or pos[-2:] in (" m", " f"):
        return _nouns(match)
    else:
        labels = list(match.entry.labels)
    return _options(match, match.first, match.last, {with_shared_stop(label, match): label for label in labels})


def _is_part_of_more(match: Match) -> bool:
    """As in "hiper/hipotensión", "ataxia de Friedreich" and "insuficiencia cardíaca, hepática o renal"."""
    before, after = (match.before(), match.before(2)), (match.after(), match.after(2))
    if any(mark.key == "/" and word.is_word and word.key not in _CONJUNCTIONS for mark, word in (before, after)):
        return True
    link, word = after
    if link.key == "de" and word.text.istitle():
        return True
    last = match.tokens[match.last].key
    ends_in_adjective = match.last > match.first and _is_adjective(last)
    return ends_in_adjective and link.key in _CONJUNCTIONS and _is_adjective(word.key)


def _fits_before(label: str, following: str) -> bool:
    """Not "piedras en el riñón de calcio", nor "reacciones alérgicas graves graves"."""
    words = label.split()
    if following in ("de", "del") and not PREPOSITIONS.isdisjoint(words):
        return False
    return not _is_open_word(following) or following not in words


def _options(match: Match, first: int, last: int, phrases: dict[str, str]) -> Options:
    following = match.after(last - match.last + 1).key
    phrases = {
        phrase: label
        for phrase, label in phrases.items()
        if _fits_before(label, following) and _fits_before(label, match.after().key)
    }
    conjunction = match.tokens[first - 1].key if first else ""
    if conjunction in ("y", "e", "o", "u") and match.tokens[max(first - 2, 0)].key != "/":
        joined = {f"{_conjunction(conjunction, phrase)} {phrase}": label for phrase, label in phrases.items()}
        if any(not phrase.startswith(conjunction) for phrase in joined):
            first, phrases = first - 1, joined
    start, end = match.tokens[first].start, match.tokens[last].end
    replaced = match.text[start:end]
    return Options(start, end, {in_the_same_case(phrase, replaced, match): label for phrase, label in phrases.items()})


def _conjunction(word: str, before: str) -> str:
    if word in "ye":
        return "e" if re.match(r"h?[ií](?![aeo])", before) else "y"
    return "u" if re.match(r"h?[oó]", before) else "o"


def _adjective(label: str, match: Match) -> str | None:
    previous, form = match.before().key, match.entry.form or "m"
    is_phrase = label.split()[0] in PREPOSITIONS
    # After an article the word is a noun ("un analgésico"), or stands before one.
    if previous in PREPOSITIONS or _determiner(match)[0] or not match.before().text:
        return None
    if is_phrase and (previous in (*_COPULAS, "muy", "más", "menos", "no") or previous.endswith("mente")):
        return None
    # Nor "son extendidos a otras partes" or "efecto tóxico para las células directo".
    if not PREPOSITIONS.isdisjoint(label.split()) and (previous in _COPULAS or _is_open_word(match.after().key)):
        return None
    # A phrase would cut the noun off from its other adjectives: "presión dentro del cráneo elevada".
    if label.split()[0] == match.after().key:
        return None
    in_a_list = previous in _CONJUNCTIONS or (match.after().key in _CONJUNCTIONS and _is_adjective(match.after(2).key))
    if is_phrase and (in_a_list or _needs_an_adjective(previous, label)):
        return None
    base = match.entry.concept.partition(":")[2]
    if feminine(base) == base and adjective_form(label, "f") != label:
        gender = _gender_of(previous) if match.before().is_word and previous not in _FUNCTION_WORDS | _COPULAS else None
        if gender is None:
            return None
        form = gender + form[1:]
    return adjective_form(label, form)


def _needs_an_adjective(noun: str, label: str) -> bool:
    """Not "solución de la piel" or "pacientes del corazón", though "pacientes sin síntomas"."""
    return noun in _NEED_AN_ADJECTIVE and label.split()[0] not in ("con", "sin", "para")


def _is_open_word(word: str) -> bool:
    return word.isalpha() and word not in _FUNCTION_WORDS | _COPULAS and not _COMMON_VERBS.fullmatch(word)


def _is_adjective(word: str) -> bool:
    return bool(_ADJECTIVE.fullmatch(word))


def _gender_of(noun: str) -> str | None:
    """Where the ending settles it."""
    if re.search(r"(?:[cs]i[oó]n(?:es)?|[dt]ad(?:es)?|itis|[^m]as?)$", noun) and not noun.startswith("día"):
        return "f"
    return "m" if re.search(r"(?:os?|or(?:es)?|omas?)$", noun) and not noun.startswith("mano") else None


def _determiner(match: Match) -> tuple[dict[str, str] | None, int]:
    """The row of the determiner before the term, and how many words it has."""
    one, two = match.before().key, f"{match.before(2).key} {match.before().key}"
    for length, written in ((2, two), (1, one)):
        for row in _DETERMINERS:
            if written in row.values():
                return row, length
    return None, 0


def _guessed_form(phrase: str) -> str | None:
    head = phrase.lower().split()[0]
    gender = _gender_of(head)
    return gender and gender + ("p" if head.endswith("s") and not head.endswith("is") else "")


def _tagged_labels(match: Match) -> dict[str, str | None]:
    labels: dict[str, str | None] = {}
    for each in match.entry.labels:
        tagged = _TAGGED.fullmatch(each)
        label, form = tagged.groups() if tagged else (each, _guessed_form(each))
        if match.entry.form and form and not form.endswith("p"):
            if " que " in label:
                continue
            label, form = noun_plural(label), form + "p"
        labels[label] = form
    return labels


def _nouns(match: Match) -> Options:
    row, before = _determiner(match)
    own = _own_form(match, row)
    previous = match.before().key
    # Right after another noun the word is an adjective: "efectos analgésicos".
    after_noun = not row and _is_open_word(previous) and previous not in _QUANTIFIERS
    if (own is None and match.entry.pos != UNTAGGED) or (after_noun and not _VERBS_BEFORE_OBJECT.fullmatch(previous)):
        return Options(match.start, match.end, {})
    following = match.after().key
    is_grading = bool(_GRADING.fullmatch(following)) and not _is_open_word(match.after(2).key)
    adjective = _agreeing_adjective(match, own) or (following if is_grading and following[-1:] in "es" else "")
    phrases = {}
    for label, form in _tagged_labels(match).items():
        words = with_shared_stop(label, match).split()
        tail = next((i for i, word in enumerate(words) if word in PREPOSITIONS or word == "que"), len(words))
        # Any other adjective would seem to describe the label's last noun: "infección del hueso maxilar".
        if tail < len(words) and _is_open_word(following) and not (is_grading and adjective):
            continue
        if (form != own or not own) and not _can_change(match, own, form, before, adjective):
            continue
        if adjective and form:
            words.insert(tail, adjective_form(adjective, form) if adjective.endswith("o") else adjective)
        if row and form:
            stressed = form == "f" and words[0] in _STRESSED_A and row in _DETERMINERS[:4]
            words.insert(0, row["m" if stressed else form])
        phrases[" ".join(words)] = label
    return _options(match, match.first - before, match.last + bool(adjective), phrases)


def _own_form(match: Match, row: dict[str, str] | None) -> str | None:
    """None where the words around it say otherwise, as for "los ictus", whose plural looks like its singular."""
    entry = match.entry
    if entry.pos == UNTAGGED:
        return _guessed_form(match.term)
    form = entry.form or entry.pos[-1] + "p" * entry.pos.startswith("plural")
    if form.endswith("p"):
        return form
    following = match.after().key
    plural_before = row and match.before().key.endswith("s")
    plural_after = _is_open_word(following) and following.endswith("s")
    return None if plural_before or plural_after else form


def _agreeing_adjective(match: Match, form: str | None) -> str:
    """The masculine singular of a lone adjective in -o or -a right after the term."""
    word, following = match.after().key, match.after(2)
    ending = {"m": "o", "f": "a", "mp": "os", "fp": "as"}.get(form or "")
    stem = word.removesuffix(ending or "")
    looks_adjectival = re.search(r"(?:ic|iv|os|ad|id|ud|ns|erd|ech|ri|rn|ne|ver|nt|gn|alt|baj)$", stem)
    alone = not following.is_word or (following.key in PREPOSITIONS and not _VERBS_BEFORE_OBJECT.fullmatch(word))
    return stem + "o" if stem != word and looks_adjectival and alone and word not in _FUNCTION_WORDS else ""


def _can_change(match: Match, own: str | None, new: str | None, determiner: int, adjective: str) -> bool:
    """Whether nothing but the determiner and that adjective agrees with the term."""
    if (determiner or adjective) and not (own and new):
        return False
    previous, following = match.before(determiner + 1), match.after(1 + bool(adjective))
    same_number = bool(own and new and own[1:] == new[1:])
    is_object = previous.key in _FUNCTION_WORDS - {"que", "si", "cuando", "se"} or bool(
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
    if following.is_word and following.key not in _FUNCTION_WORDS and not (genderless or is_verb):
        return False
    # "La cefalea fue tratada", "cefalea leve y continua": a word further on agrees as well.
    later = [token.key for token in match.tokens[match.last + 1 + bool(adjective) :][:10]]
    participle = re.compile(r"\w+(?:ad|id)" + {"m": "o", "f": "a", "mp": "os", "fp": "as"}.get(own or "", "[oa]s?"))
    if any(word in _COPULAS or participle.fullmatch(word) for word in later):
        return False
    return not (genderless and later[1:2] and (later[1] in _CONJUNCTIONS or _is_open_word(later[1])))
