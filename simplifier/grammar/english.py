"""Number, tense, word order and a/an in English. Where the neighbouring words leave doubt, there are no options."""

import re
from collections.abc import Callable

from simplifier.grammar import english_words as lexis
from simplifier.grammar.english_forms import PLURAL, has_tail, head_index, pluralise, verb_forms
from simplifier.grammar.options import Options, in_the_same_case, with_shared_stop
from simplifier.vocabulary.entries import UNTAGGED
from simplifier.vocabulary.matching import Match

SIDES = ("left", "right")
_VOWEL_SOUND = re.compile(r"(?i:(?!u[rst][aeiou]|uni[cfloqstv]|eu|one\b|once\b)[aeiou]|hour|honest|x-)|[FHLMNRS][A-Z]")
_LONGEST_NOUN_PHRASE = 3
_BEFORE_AN_OBJECT = lexis.HAVE | {"with", "of", "for", "by", "developed", "reports", "showed", "shows"}
_COUNTING = ("a", "an", "this", "these", "those", "one", "two", "three", "four", "five", "several", "multiple", "many")


def options(match: Match) -> Options:
    entry = match.entry
    labels = [label for each in entry.labels if (label := _FITTERS.get(entry.pos, _as_written)(each, match))]
    start, end, noun = match.start, match.end, ""
    if entry.pos == "after" and (length := _modified_noun_length(match)):
        end = match.after(length).end
        noun = match.text[match.after().start : end] + " "
        noun = noun.lower() if noun.istitle() else noun
    elif "." in match.term[:-1] and re.match(r"\.(?:,| +[a-z(])", match.text[end:]):
        end += 1  # The last dot of "q.6h. with food" is the abbreviation's.
    phrases = {label: noun + (label if noun else with_shared_stop(label, match)) for label in labels}

    distance = 1
    if match.before().key in SIDES and any(map(has_tail, phrases.values())):
        start, distance = match.before().start, 2
        sided = {label: _with_side(phrase, match) for label, phrase in phrases.items()}
        phrases = {label: phrase for label, phrase in sided.items() if phrase}
    article = match.before(distance)
    if _is_article(match, distance) and any(_article(phrase) != article.key for phrase in phrases.values()):
        start = article.start
        phrases = {label: f"{_article(phrase)} {phrase}" for label, phrase in phrases.items()}
    replaced = match.text[start:end]
    return Options(start, end, {in_the_same_case(phrase, replaced, match): label for label, phrase in phrases.items()})


def _is_article(match: Match, distance: int) -> bool:
    """Within a sentence a capital A is a name, as in "hepatitis A" or "Mr. A"."""
    word = match.before(distance)
    opens = match.before(distance + 1).key in ("", ":", ")") or (
        distance + 2 == match.first and match.tokens[0].text.isdigit()
    )
    return word.key in ("a", "an") and (word.text != "A" or opens or match.text.isupper())


def _article(phrase: str) -> str:
    return "an" if _VOWEL_SOUND.match(phrase) else "a"


def _with_side(phrase: str, match: Match) -> str | None:
    """ "left" + "removal of the kidney" → "removal of the left kidney"."""
    side = match.before().key
    if not has_tail(phrase):
        return f"{side} {phrase}"
    shared = match.before(2).key in lexis.CONJUNCTIONS and match.before(3).key in SIDES
    if shared or phrase.count(" the ") != 1 or phrase.partition(" the ")[2].split()[0] not in lexis.PAIRED_PARTS:
        return None
    return phrase.replace(" the ", f" the {side} ")


def _as_written(label: str, match: Match) -> str | None:
    return label


def _modifies_noun(match: Match) -> bool:
    """Whether a noun follows, perhaps after more adjectives."""
    for distance in range(1, _LONGEST_NOUN_PHRASE + 2):
        word = match.after(distance).key
        if lexis.is_noun(word):
            return True
        if not (lexis.is_content(word) or word in SIDES or (word.endswith("ed") and "ADJ" in lexis.classes(word))):
            return False
    return False


def _noun(label: str, match: Match) -> str | None:
    plural = pluralise(label) if match.entry.form == PLURAL else label
    if not plural:
        return None
    label = plural
    words = label.split()
    if (has_tail(label) or " and " in label) and (_modifies_noun(match) or match.after().key == "'s"):
        return None
    if has_tail(label) and match.after().key == "of":
        return None
    # "lip lesion" can't become "lip abnormal area", nor "knee arthroplasty" "knee replacement of a joint".
    previous = match.before().key
    in_compound = lexis.is_noun(previous) and "ADJ" not in lexis.classes(previous)
    in_compound &= previous not in _COUNTING and not lexis.is_plural(previous)
    if in_compound and (has_tail(label) or (len(words) > 1 and "ADJ" in lexis.classes(words[0]))):
        return None
    if has_tail(label) and lexis.is_relational(match.before().key):  # Not "distal inflammation of the food pipe".
        return None
    if words[head_index(words)] in lexis.UNCOUNTABLE and _determiner(match) in ("a", "an"):
        return None
    term_words = match.term.lower().split()
    if words[-1] != term_words[-1] and (_shares_its_noun(match) or _has_designation(match)):
        return None
    was_plural = match.entry.form == PLURAL or match.entry.pos == PLURAL
    if match.entry.pos == UNTAGGED:
        was_plural = lexis.is_plural(term_words[head_index(term_words)])
        if words[0] in lexis.FUNCTION_WORDS and match.entry.source != "own terms":
            return None
    if lexis.is_plural(words[head_index(words)].lower()) != was_plural and _number_shows(match):
        return None
    is_bare_object = match.before().key in _BEFORE_AN_OBJECT and not _modifies_noun(match)
    return f"{_article(label)} {label}" if is_bare_object and words[-1] in lexis.NEED_AN_ARTICLE else label


def _shares_its_noun(match: Match) -> bool:
    """In "central and foraminal stenosis" or "upper and left lower lobes", an earlier adjective needs the noun too."""
    joint = 2 if match.before().key in SIDES else 1
    earlier = match.before(joint + 1).key
    is_listed = match.before(joint).key in ("and", "or", "/", ",")
    return match.last > match.first and is_listed and lexis.is_content(earlier) and lexis.is_relational(earlier)


def _has_designation(match: Match) -> bool:
    """ "hepatitis C" and "neurofibromatosis type 1" are names."""
    return match.after().key == "type" or bool(re.fullmatch(r"[A-HJ-Z]|II+|IV", match.after().text))


def _number_shows(match: Match) -> bool:
    """Whether an article, a verb or a following noun depends on the term's number."""
    if (
        match.after().key in lexis.BE | lexis.HAVE
        or lexis.classes(match.after().key) == {"VERB"}
        or _modifies_noun(match)
    ):
        return True
    word = _determiner(match)
    return word in _COUNTING or word in lexis.BE or word.isdigit()


def _determiner(match: Match) -> str:
    """The word before the term's adjectives."""
    for distance in range(1, 6):
        word = match.before(distance).key
        if word in _COUNTING or not (lexis.is_content(word) or word in (*SIDES, "no") or word.endswith("ed")):
            return word
    return ""


def _modifier(label: str, match: Match) -> str | None:
    return label if _modifies_noun(match) else None


def _is_predicate(match: Match) -> bool:
    """Not part of a noun phrase, alone ("a nontender mass") or in a list ("a nontender, mobile mass")."""
    if _modifies_noun(match):
        return False
    for distance in range(1, 8):
        word = match.before(distance).key
        if word in lexis.DETERMINERS | lexis.PREPOSITIONS | lexis.HAVE:
            return word in lexis.HAVE and match.term.endswith("ed")
        if word in lexis.LINKING_VERBS or not (word.isalpha() or word in lexis.CONJUNCTIONS) or lexis.is_noun(word):
            return True
    return True


def _predicate(label: str, match: Match) -> str | None:
    has_object = match.after().key in lexis.DETERMINERS | lexis.OBJECTS
    if match.term.endswith("ed") and (has_object or match.before().key in lexis.SUBJECTS):
        return None
    graded = match.before().key in ("very", "more", "less", "quite", "too", "so") or match.before().key.endswith("ly")
    return label if _is_predicate(match) and not (graded and label.split()[0] in lexis.FUNCTION_WORDS) else None


def _after(label: str, match: Match) -> str | None:
    return label if _modified_noun_length(match) or _is_after_linking_verb(match) else None


def _is_after_linking_verb(match: Match) -> bool:
    return match.before().key in lexis.LINKING_VERBS and not _modifies_noun(match) and match.after().key != "to"


def _modified_noun_length(match: Match) -> int:
    """How many words after the term are the noun phrase that it describes. 0 if its limits are in doubt."""
    length = 0
    while length < _LONGEST_NOUN_PHRASE and lexis.is_content(match.after(length + 1).key):
        length += 1
    head, following, then = (match.after(length + extra).key for extra in range(3))
    if not length or not lexis.is_noun(head) or lexis.is_content(following) or following in ("of", "'s", "-", "(", ":"):
        return 0
    # In "bilateral pain and swelling" or "axillary or inguinal nodes", moving the adjective changes what it covers.
    if following in lexis.CONJUNCTIONS and lexis.is_content(then):
        return 0
    previous = match.before().key
    if previous in lexis.CONJUNCTIONS and "ADJ" in (lexis.classes(match.before(2).key) or {"ADJ"}):
        return 0
    if previous.endswith("ly") or previous in ("more", "less", "most", "-") or previous[:1].isdigit():
        return 0
    return 0 if following.endswith("ed") and lexis.is_content(then) else length


def _verb(label: str, match: Match) -> str | None:
    verb, *rest = label.split()
    previous = next(key for n in range(1, match.first + 2) if not lexis.is_adverb(key := match.before(n).key))
    describes_noun = previous in lexis.DETERMINERS | lexis.PREPOSITIONS - {"to"} and previous != "that"
    form = match.entry.form
    if rest and (match.after().key in lexis.OBJECTS or match.after().key == rest[-1]):
        return None
    if describes_noun and (previous in lexis.DETERMINERS or form != "VBG"):
        return None
    if not form:
        return label if previous in lexis.MODALS | lexis.SUBJECTS | {"and", "or"} or lexis.is_plural(previous) else None
    forms = verb_forms(verb)
    if form == "VBD/VBN":
        form = "VBD" if forms["VBD"] == forms["VBN"] else _past_or_participle(match, previous)
    return " ".join([forms[form], *rest]) if form else None


def _past_or_participle(match: Match, previous: str) -> str:
    if previous in lexis.BE | lexis.HAVE:
        return "VBN"
    if previous in lexis.CONJUNCTIONS:
        return ""
    following = match.after().key
    takes_object = following in lexis.DETERMINERS or lexis.is_content(following)
    return "VBD" if previous in lexis.SUBJECTS or (takes_object and following != "this") else ""


_FITTERS: dict[str, Callable[[str, Match], str | None]] = {
    **dict.fromkeys(("noun", "mass", "plural", UNTAGGED), _noun),
    "modifier": _modifier,
    "predicate": _predicate,
    "after": _after,
    "verb": _verb,
}
