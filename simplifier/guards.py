"""Places where a term must be left as it is, whatever its labels."""

import re
from collections.abc import Collection, Iterator, Sequence

from simplifier.edits import Replacement
from simplifier.frequency import zipf
from simplifier.grammar.english.words import FUNCTION_WORDS, classes, is_content, is_relational
from simplifier.grammar.spanish.forms import PREPOSITIONS
from simplifier.tokens import Token, word_set, words
from simplifier.vocabulary.entries import OWN, UNTAGGED
from simplifier.vocabulary.matching import Match

Span = tuple[int, int]

_TITLES = word_set("dr mr mrs ms miss mx prof doctor nurse sister named sr sra srta dra don doña doctora")
_DEGREES = ("md", "m", "do", "rn", "np", "phd")
_INSTITUTIONS = word_set("hospital center centre clinic institute group associates university street avenue road")
_ARTICLES = word_set("a an the el la los las un una")
_SMALL_WORDS = FUNCTION_WORDS | PREPOSITIONS | _ARTICLES | {"y", "que"}
_NAMING = re.compile(
    r"(?:(?:known|known \w+ly|referred to) as|(?:is|are|also|so|condition|disease|,) called|termed|the (?:term|word)"
    r"|conoc\w+ como|llamad[oa]s?"
    r"|se llama|denomina\w*|el término)\Z"
)
_ALSO_NAMED = re.compile(r" ?[,(] ?(?:also|commonly|otherwise) (?:known as|called)")
_RELATIVES = word_set("daughter son wife husband partner friend granddaughter grandson niece")
_SECTIONS = word_set(
    "diagnosis diagnoses history complaint complaints examination exam findings systems procedure procedures course "
    "medications impression indications assessment plan illness data studies signs performed instructions"
)
_NOUNS = ("noun", "mass", "plural", UNTAGGED)
_NAMING_NOUNS = word_set(
    "syndrome sign reflex scale score index ratio factor antigen receptor kinase virus phenomenon maneuver "
    "triad complex"
)
_LATIN_TAILS = ("in situ", "in vitro", "in vivo", "de novo", "per se")
_LOOSE_PREFIXES = word_set("false pre pseudo anti peri hemi semi sub hyper hypo intra extra")
# With one of these a noun names another disease: malignant otitis externa is no mere infection of the outer ear.
_RENAMING = word_set("malignant benign essential pernicious toxic functional")
_MEDICAL_WORD = re.compile(
    r"\w{4,}(?:[ao]tic|[oa]pic|ial|[nrce]al|ary|ous|ular|[eo]tomy|ctomy|scopy|plasty|itis|osis|gram)"
)
_MERELY_DESCRIBING = word_set(
    "prior initial additional significant elevated diminished recurrent residual presumptive nonspecific "
    "longstanding long-standing numerous minimal extensive intractable debilitating new-onset denies denied"
)
_JARGON_ZIPF = 2.7  # A rarer word is too rare for a lay reader.
_TECHNICAL_ZIPF = 3.2  # A rarer adjective is technical.
_NAME_ZIPF = 2.5  # A rarer word that the dictionary lacks is no common name.
_HEADING_TOKENS = 7
_NEAR = 3


def is_protected(match: Match, language: str) -> bool:
    """Return whether the term must stay. A user's own term stays only inside an address or a person's name."""
    if is_in_address(match) or follows_a_title(match):
        return True
    checks = (_is_in_heading, _is_in_name, _is_in_compound, _is_being_defined, _may_end_a_sentence, _follows_a_prefix)
    return match.entry.source != OWN and any(check(match) for check in checks)


def _is_in_heading(match: Match) -> bool:
    """Return whether the term is in a heading.

    That is a label before a colon, a Markdown heading, or a title such as "CHIEF COMPLAINT" on a line of its own.
    """
    if re.match(r"\s*#{1,6} [A-Z]", match.text):
        return True
    opening = match.tokens[:_HEADING_TOKENS]
    colon = next((index for index, token in enumerate(opening) if token.text == ":"), None)
    label = [token for token in opening[:colon] if token.text[0].isalnum()]
    is_titled = all(not token.text.islower() or token.key in _SMALL_WORDS for token in label)
    if colon is None:
        return len(match.tokens) == len(label) <= 5 and is_titled and label[-1].key in _SECTIONS
    return match.last < colon and (is_titled or len(label) <= 4) and not any(t.text[0].isdigit() for t in label[1:])


def follows_a_title(match: Match) -> bool:
    """Return whether the term is in a name such as "Dr. Ann Patella" or "Patella, MD"."""
    if not match.term[0].isupper():
        return False
    distance = 1
    while distance < 5 and match.before(distance).key not in _TITLES and _may_be_in_name(match.before(distance)):
        distance += 1
    has_degree = match.after().text == "," and match.after(2).key in _DEGREES
    return match.before(distance).key in _TITLES or has_degree


def _is_in_name(match: Match) -> bool:
    """Return whether the term is in a name such as "Maria Vena", "TIA JOHNSON" or "Mercy Renal Center"."""
    if not match.term[0].isupper():
        return False
    if match.first == match.last and match.before().key in _RELATIVES and match.before().text.isupper():
        return True
    if match.entry.is_cased or match.term.isupper():
        return match.first == match.last and any(map(_is_a_common_name, (match.before(), match.after())))
    if not _INSTITUTIONS.isdisjoint(match.after(n).key for n in (1, 2) if match.after(n).text.istitle()):
        return True
    neighbours = (token for token in (match.before(), match.after()) if token.text.istitle() and token.is_word)
    if _is_in_a_title(match):
        return any(_is_an_eponym(token) and zipf(token.key, "en") > _NAME_ZIPF for token in neighbours)
    # Only a name has a capital in the middle of running text.
    return match.before().text.islower() or any(not classes(token.key) for token in neighbours)


def _is_in_a_title(match: Match) -> bool:
    """Return whether the sentence has Capitals Throughout, so that the term's own capital is no sign of a name."""
    others = [
        token
        for token in (*match.tokens[: match.first], *match.tokens[match.last + 1 :])
        if token.is_word and token.key not in _SMALL_WORDS
    ]
    return all(token.text[0].isupper() for token in others) and sum(bool(classes(each.key)) for each in others) >= 2


def _is_a_common_name(token: Token) -> bool:
    """Return whether a word in capitals looks like a person's name: it is frequent, but the dictionary lacks it."""
    is_candidate = token.text.isupper() and len(token.text) > 3 and token.key not in _SMALL_WORDS
    return is_candidate and not classes(token.key) and zipf(token.key, "en") > 3.5


def _may_end_a_sentence(match: Match) -> bool:
    """Return whether it is unclear if the last dot of a term such as "b.i.d." also ends a sentence.

    It plainly does in "b.i.d. She agrees". It does not in "p.o. Keflex", and may in "b.i.d. Lasix", but those two look
    alike.
    """
    if "." not in match.term:
        return False
    distance = 2 if match.after().text == "." else 1
    following = match.after(distance)
    if following.text.isdigit():
        return match.after(distance + 1).text in (".", ")")
    opens_a_sentence = following.text.istitle() and following.key in _SMALL_WORDS | {"patient"}
    return following.text[:1].isupper() and not opens_a_sentence


def _follows_a_prefix(match: Match) -> bool:
    """Return whether something before the term belongs to it.

    That is the "non" of "non tender", the genus in "H. pylori", or a prefix that shares the term's ending, as in "hypo-
    or hyperkalemia".
    """
    is_listed = match.before().key in ("and", "or", "nor", "to", "versus", "y", "e", "o", "u", "ni", "/", ",")
    if is_listed and re.search(r"[^\W\d]-,? ?\S+ ?\Z", match.text[max(match.start - 20, 0) : match.start]):
        return "-" in (match.before(2).key, match.before(3).key)
    if match.before().text == "." and re.fullmatch(r"[A-Z]", match.before(2).text) and match.term.islower():
        return True
    if match.before().is_word:
        return match.before().key == "non"
    return match.before(2).key == "non"  # A mark stands between the two, as in "non - tender".


def _may_be_in_name(token: Token) -> bool:
    return token.text == "." or token.text[:1].isupper()


def _is_being_defined(match: Match) -> bool:
    """Return whether the text is teaching the term, as in "kidney disease (CKD)" or "a rash called erythema"."""
    distance = 2 if match.before().key in _ARTICLES else 1
    lead = " ".join(match.before(distance + further).key for further in (2, 1, 0))
    if _ALSO_NAMED.match(match.text, match.end):
        return True
    return (match.before().text, match.after().text) == ("(", ")") or bool(_NAMING.search(lead))


def is_in_address(match: Match) -> bool:
    """Return whether the term is part of a web address, an email address or a file name."""
    before, after = match.text[max(match.start - 200, 0) : match.start], match.text[match.end : match.end + 2]
    return bool(re.search(r"(?:[@\\]|\w\.|(?:://|www\.)\S*)\Z", before) or re.match(r"[@\\]|\.[a-z0-9]", after))


def _is_in_compound(match: Match) -> bool:
    """Return whether the term is part of a unit, a formula or a compound that is broken by a mark."""
    before, after = match.text[max(match.start - 2, 0) : match.start], match.text[match.end : match.end + 1]
    if re.search(r"(?:[=#]|\w-|\d/)\Z", before) or after in ("=", "-", "("):
        return True
    is_short = match.entry.is_cased or len(match.term) <= 4
    return is_short and (before.endswith("/") or after == "/")


def is_half_of_a_term(match: Match, changing: Collection[int], language: str) -> bool:
    """Return whether the term seems to be part of a longer one that no vocabulary lists, and whose rest would stay.

    `changing` has the places of the tokens that can be replaced too. The signs are a rare word or a name beside the
    term, as in "lymphocytic colitis" or "Crohn's ileitis", a Latin tail, or a word such as "syndrome" after it.
    """
    pos = match.entry.pos.split()[0]
    if pos == "after" and match.term.lower() != "bilateral":  # Moving it would break up "focal segmental sclerosis".
        return is_relational(match.after().key) and zipf(match.after().key, language) < _TECHNICAL_ZIPF
    if match.entry.source == OWN or pos not in (*_NOUNS, "modifier", "adjective"):
        return False
    if match.term.lower() in _MERELY_DESCRIBING:
        return False
    previous, following = match.before(), match.after()
    if f"{following.key} {match.after(2).key}" in _LATIN_TAILS or _is_in_a_named_thing(match):
        return True
    if previous.key in _LOOSE_PREFIXES or (pos in _NOUNS and _follows_an_eponym(match)):
        return True
    stays_before = match.first - 1 not in changing and (previous.key in _RENAMING or _is_jargon(previous, language))
    stays_after = match.last + 1 not in changing and _is_jargon(following, language)
    if language == "es":
        return stays_after if pos in _NOUNS else stays_before
    if pos in _NOUNS:
        return stays_before or stays_after
    return stays_after


def without_halves(
    replacements: list[Replacement], explained: Sequence[Span], broken: Sequence[Span], text: str
) -> list[Replacement]:
    """Return the replacements, apart from those that would change some words of a longer term and leave others.

    The longer terms are those that the glossary explains, and those that a line break divides. A phrase can change
    inside the first kind, because it is whole in itself, as "diabetes mellitus" is in "type 2 diabetes mellitus".
    """
    owners = {place: each for each in replacements for place in range(each.start, each.end)}

    def halves(spans: Sequence[Span]) -> Iterator[Replacement]:
        for start, end in spans:
            inside = [owners.get(place) for place in range(start, end) if text[place].isalnum()]
            if None in inside:
                yield from filter(None, inside)

    refused = {each.start for each in halves(explained) if each.source != OWN and " " not in each.concept}
    refused |= {each.start for each in halves(broken)}
    return [each for each in replacements if each.start not in refused]


def _is_in_a_named_thing(match: Match) -> bool:
    """Return whether the term's noun phrase ends in a word such as "syndrome" or "reflex", or in "of" and a name."""
    for distance in range(1, _NEAR + 2):
        word = match.after(distance).key
        if word in _NAMING_NOUNS:
            return True
        if not is_content(word):
            return word == "of" and _is_an_eponym(match.after(distance + 1))
    return False


def _follows_an_eponym(match: Match) -> bool:
    distance = 2 if match.before().key in ("'s", "'") else 1
    return _is_an_eponym(match.before(distance)) and match.before(distance + 1).is_word


def _is_an_eponym(token: Token) -> bool:
    """Return whether the token is a name. Neither the level "C6" nor the "Laparoscopic" of a title is one."""
    is_unknown = token.is_word and token.text.istitle() and not classes(token.key) and token.key not in _SMALL_WORDS
    return is_unknown and not re.search(r"\d", token.key) and not _MEDICAL_WORD.fullmatch(token.key)


def _is_jargon(token: Token, language: str) -> bool:
    """Return whether the token is a rare word that can be part of a noun phrase.

    Abbreviations and adverbs don't count, since they are seldom part of a longer term.
    """
    is_plain_word = token.key.isalpha() and not token.text.isupper() and not token.key.endswith(("ly", "ed", "mente"))
    return is_plain_word and token.key not in _MERELY_DESCRIBING and zipf(token.key, language) < _JARGON_ZIPF


def repeats_a_neighbour(written: str, replaced: str, before: str, after: str) -> bool:
    """Return whether a replacement would say again what stands beside it.

    Examples are "kidney kidney" and "heart attack (heart attack)".
    """
    new, old = words(written), set(words(replaced))
    left, right = words(before[-120:]), words(after[:120])
    if left[-1:] == new[:1] or right[:1] == new[-1:]:
        return (new[0] if left[-1:] == new[:1] else new[-1]) not in old
    if any(new.count(word) > 1 for word in old - _SMALL_WORDS if words(replaced).count(word) == 1):
        return True
    added = [word for word in new if word.isalpha() and word not in old and word not in _SMALL_WORDS]
    # Within one phrase a single shared word is a stutter; across a comma or "and" only the whole label is.
    touching = {word.removesuffix("s") for word in (*left[-1:], *right[:1])}
    near = {*left[-_NEAR - len(new) :], *right[: _NEAR + len(new)]}
    is_repeated_whole = bool(added) and near.issuperset(set(new) - _SMALL_WORDS)
    return is_repeated_whole or any(word.removesuffix("s") in touching for word in added)
