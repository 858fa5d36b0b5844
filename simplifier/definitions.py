"""The abbreviations that a text defines for itself, as in "bodily pain (BP)" or "DVT (deep vein thrombosis)".

The method follows Schwartz and Hearst (2003), "A simple algorithm for identifying abbreviation definitions in
biomedical text": the letters of the short form must stand in order in a few words beside it, the first at the start of
the first word. It departs from them in asking that nearly every word give its initial, because notes often put an
example in brackets, as in "cardiac markers (CK)", and in preferring the words that give most initials to the fewest.

Without brackets, a text may define a short form in a key ("BP, bodily pain; HR, hazard ratio") or in an aside ("bodily
pain, or BP,"). Notes use the same marks for findings, as in "CC: chronic cough", so these forms need more evidence. The
word lists are model-written.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from simplifier.tokens import word_set

_BRACKETS = re.compile(r"\(([^()]{2,200})\)|\[([^\[\]]{2,200})\]")
_SHORT_FORM = re.compile(r"[^\W_][\w.&/+-]{1,11}|[A-Z]{2,8} [A-Z\d]{1,3}")
_NAMING = (
    r"(?:here(?:in)?after|henceforth|abbreviated|en adelante)(?:,? (?:referred to|abbreviated|called|termed))?"
    r"(?: as| to)?"
)
_ALIAS = r"(?:also )?(?:known as|referred to as|called|termed)"
_ASIDE = re.compile(rf"\A(?:or|o|i\.e\.|{_NAMING}|{_ALIAS}),? ", re.I)
# A comma or semicolon starts a remark, and a number a value, as in "(BP; range 0-100)" and "(HR 0.8)".
_REMARK = re.compile(r"[,;:] | ?= ?")
_VALUE = re.compile(r"(?:[,;:]? | ?= ?)(?:of )?[<>≤≥−-]? ?\.?\d(?P<pressure>\d\d?/\d)?")
_CAPITALS = r"(?<![\w/.-])(?P<short>[a-z]?[A-Z][\w&/-]{0,10}[A-Z\d]s?|[A-Z]{2}s?)(?![\w/-])"
_NAMED_AFTER = re.compile(
    rf"(?:[,;]?\s(?P<naming>{_NAMING}),?|,?\s{_ALIAS}|,\s(?P<or>or|o))\s[\"“'‘«]?{_CAPITALS}[\"”'’»]?(?P<comma>,?)"
)
_KEY_ENTRY = re.compile(
    rf"{_CAPITALS}(?P<mark> ?[=:,—–] ?| - |\t| (?:stands for|means|denotes|indicates|refers to|significa) )"
    r"(?=(?P<words>[^\W_][^,;:.=()\[\]\n]{2,100}))"
)
_KEY_HEADING = re.compile(r"\b(?:abbreviations?|acronyms?|glossary|abreviaturas?|siglas)\b[^\n.:]{0,30}[:.\n]", re.I)
_KEY_REACH = 40
"""How many characters may lie between an entry of a key and the entry or heading before it."""
# These name the sections of a note, so a colon after one brings a finding and not a definition.
_SECTIONS = word_set("CC HPI PMH PSH FH SH ROS PE VS CV CVS GI GU MS MSK ID HEENT ENT CNS ABD EXT AP AF EF MC")
# A word such as "scale" may follow a long form without giving a letter, as in "bodily pain subscale (BP)".
_KIND = re.compile(r"[\"”'’»]? (?:sub-?)?(?:scale|score|domain|dimension|component|item|group|arm|level|value)s?\Z")
# Two letters fit many words by chance, as in "higher risk (HR 1.5)", so before a value they must name a measure.
_MEASURE = re.compile(
    r"(?:ratio|interval|difference|deviation|error|fraction|index|score|relative risk|riesgo relativo)s?\Z|"
    r"\A(?:intervalo|razón|cociente|desviación|diferencia|índice) ",
    re.I,
)
# A family history puts each relative's illness in brackets, as in "mother (CAD)".
_RELATIVE = re.compile(r"(?:mother|father|parent|sister|brother|sibling|daughter|\bson|aunt|uncle|[mp]adre)s?\Z", re.I)
# A number, a letter or "beta" belongs to the name after its hyphen, unlike the "post" of "post-stroke".
_PART_OF_NAME = re.compile(r"(?<![\w-])(?:[\d,]+|\w|alpha|beta|gamma|delta)-\Z", re.I)
# A long form reaches back no further than the last stop, bracket or blank line.
_CLAUSE_END = re.compile(r"[.!?;:]\s|[()\[\]=•]|\n\s*\n")
_WORD = re.compile(r"[^\W_]+(?:['’]s\b)?")
_QUOTES = "\"'“”‘’«»*"
_LONGEST_LONG_FORM = 200
# A word of this length is usually a compound, whose inner letters may stand for it: "aminotransferase" gives ALT its T.
_COMPOUND_LETTERS = 12
_FUNCTION_WORD = re.compile(
    r"an?|and|at|by|for|from|in|of|on|or|per|the|to|with|al|con|del?|e|el|en|l[ao]s?|para|por|y"
)
_EPONYM = re.compile(
    r"(?:\w+['’]s|Addison|Alzheimer|Barrett|Crohn|Cushing|Down|Epstein|Glasgow|Graves|Guillain|Hodgkin|Huntington|"
    r"Kaposi|Kawasaki|Lyme|Parkinson|Sjögren)\b"
)


@dataclass(frozen=True)
class Introduction:
    """A place where a text seems to say what a short form stands for."""

    short: str
    start: int
    """Where the short form stands in the text."""
    words: str
    """The long form if the introduction is a definition, and otherwise the words beside the short form."""
    is_definition: bool


def introductions(text: str) -> list[Introduction]:
    """Return, in order, the text's definitions and the places that only look like one, as "the pain scale (BP)" does.

    The latter give no long form, but they warn that the short form may not have its usual sense.
    """
    return sorted([*_in_brackets(text), *_in_asides(text), *_in_keys(text)], key=lambda each: each.start)


def defined_abbreviations(text: str) -> dict[str, str]:
    """Return each short form that the text defines, with the long form that the text first gives it.

    The long form is as it would stand inside a sentence: on one line, and without a capital that only opened a
    sentence. A plural such as "RCTs" also defines its singular.
    """
    defined: dict[str, str] = {}
    for each in introductions(text):
        if each.is_definition:
            defined.setdefault(each.short, each.words)
    for short, long in list(defined.items()):
        if _is_plural(short):
            defined.setdefault(short[:-1], _singular(long))
    return defined


def _in_brackets(text: str, offset: int = 0) -> Iterator[Introduction]:
    """Find "bodily pain (BP)" and "BP (bodily pain)". `offset` is where the text stands in a longer one."""
    for brackets in _BRACKETS.finditer(text):
        inside = brackets[1] or brackets[2]
        content = _ASIDE.sub("", _on_one_line(inside))
        named = _REMARK.split(content)[0].strip(_QUOTES)
        clause = _clause_before(text, brackets.start())
        last_word = clause.rpartition(" ")[2].strip(_QUOTES)
        found = _named_in_brackets(content, named, clause)
        if not (found and found[2]) and _is_short_form(last_word) and _long_form(last_word, named) == named:
            start = text.rfind(last_word, 0, brackets.start())
            yield Introduction(last_word, offset + start, _without_opening_capital(named), True)
        elif found:
            short, words, is_definition = found
            start = brackets.start() + 1 + max(inside.find(short), 0)
            yield Introduction(short, offset + start, words, is_definition)
        # One kind of bracket stands inside the other, as in "(odds ratio [OR] 1.2)".
        yield from _in_brackets(inside, offset + brackets.start() + 1)


def _named_in_brackets(content: str, named: str, clause: str) -> tuple[str, str, bool] | None:
    """Return the short form that opens the brackets, the words for it in the clause, and whether they define it."""
    first = content.partition(" ")[0].partition("=")[0].rstrip(",;:")
    if _has_capitals(first) and _is_short_form(first) and (value := _VALUE.match(content, len(first))):
        long = _long_form_before(first, clause)
        if not long or value["pressure"]:
            return None
        is_sure = len(_letters(first)) > 2 or _MEASURE.search(long) is not None
        return first, long, is_sure and _is_spelled_by_all(first, long)
    if not _is_short_form(named):
        return None
    if long := _long_form_before(named, clause):
        return named, long, True
    if _has_capitals(named) and clause[-1:].isalpha() and not _RELATIVE.search(clause):
        return named, clause, False
    return None


def _in_asides(text: str) -> Iterator[Introduction]:
    """Find "bodily pain, or BP," and "bodily pain, hereafter BP"."""
    for aside in _NAMED_AFTER.finditer(text):
        short, clause = aside["short"], _clause_before(text, aside.start())
        if not _has_capitals(short):
            continue
        long = _long_form_before(short, clause)
        ends_list = aside["or"] and not aside["comma"] and "," in clause  # As in "no rash, muscle injury, or MI".
        if long or aside["naming"]:
            yield Introduction(short, aside.start("short"), long or clause, bool(long) and not ends_list)


def _in_keys(text: str) -> Iterator[Introduction]:
    """Find "BP = bodily pain", "BP: bodily pain" and the entries of a list of abbreviations."""
    entries = [each for each in _KEY_ENTRY.finditer(text) if _has_capitals(each["short"])]
    long_forms = [_long_form_after(each["short"], each["words"]) for each in entries]
    headings = {each.end() for each in _KEY_HEADING.finditer(text)} if entries else set()
    is_under_heading = False
    for number, (entry, long) in enumerate(zip(entries, long_forms, strict=True)):
        short, mark, words = entry["short"], entry["mark"].strip(), entry["words"].strip()
        follows_entry = number > 0 and _are_neighbours(entries[number - 1], entry)
        follows_heading = not headings.isdisjoint(range(entry.start() - 4, entry.start() + 1))
        is_under_heading = follows_heading or (is_under_heading and follows_entry)
        # The entries of a key are all spelled out, which two findings in a row seldom are.
        has_neighbour = (follows_entry and long_forms[number - 1]) or (
            any(long_forms[number + 1 : number + 2]) and _are_neighbours(entry, entries[number + 1])
        )
        is_finding = mark in (":", "-", "–", "—", "") and short in _SECTIONS
        if long:
            is_plain = mark != "," and not is_finding
            is_definition = is_under_heading or is_plain or (bool(has_neighbour) and not is_finding)
            yield Introduction(short, entry.start(), long, is_definition)
        elif is_under_heading or mark == "stands for":
            yield Introduction(short, entry.start(), words, False)


def _are_neighbours(entry: re.Match[str], following: re.Match[str]) -> bool:
    """Return whether two entries stand as they do in one key: close together, and with the same mark."""
    between = entry.string[entry.end("words") : following.start()]
    if entry["mark"].strip() != following["mark"].strip() or len(between) > _KEY_REACH:
        return False
    return entry["mark"].strip() != "," or ";" in between or "\n" in between


def _clause_before(text: str, end: int) -> str:
    """Return the words before `end` that could hold a long form, on one line."""
    before = text[max(end - _LONGEST_LONG_FORM, 0) : end].rstrip()
    return _on_one_line(_CLAUSE_END.split(before)[-1]).strip(_QUOTES)


def _long_form_before(short: str, clause: str) -> str:
    """Return the long form with which the clause ends, as it would stand inside a sentence, or "" if there is none."""
    long = _long_form(short, clause) or _long_form(short, _KIND.sub("", clause))
    return _without_opening_capital(long) if long and clause.startswith(long) else long


def _long_form_after(short: str, words: str) -> str:
    """Return the words as they would stand inside a sentence if every one of them is needed to spell the short form."""
    words = re.split(r" (?:and|y) (?=[A-Z]{2})", _on_one_line(words))[0]
    for long in (words, _KIND.sub("", words)):
        # One short word holds many pairs of letters, as "better" does in "BT: better".
        is_short_word = long.isalpha() and len(long) < _COMPOUND_LETTERS
        if not is_short_word and _is_spelled_by_all(short, long) and _long_form(short, long) == long:
            return _without_opening_capital(long)
    return ""


def _is_spelled_by_all(short: str, long: str) -> bool:
    """Return whether every word of the long form, other than a function word, gives the short form a letter."""
    fit = _fit(_singular_letters(short), [_letters(word) for word in _WORD.findall(long)])
    return fit is not None and fit[0] == 0 and long[-1].isalnum()


def _on_one_line(text: str) -> str:
    return " ".join(re.sub(r"(?<=\w-)[ \t]*\r?\n\s*", "", text).split())


def _is_short_form(text: str) -> bool:
    if not _SHORT_FORM.fullmatch(text) or len(_letters(text)) < 2:
        return False
    return _has_capitals(text) or len(_letters(text)) <= 4


def _has_capitals(short: str) -> bool:
    return sum(map(str.isupper, short)) >= 2


def _is_plural(short: str) -> bool:
    return len(short) > 2 and short[-1] == "s" and short[-2].isupper()


def _letters(text: str) -> str:
    """Return the letters of the text in lower case and without accents."""
    return "".join(filter(str.isalpha, unicodedata.normalize("NFD", text.casefold())))


def _singular_letters(short: str) -> str:
    return _letters(short[:-1] if _is_plural(short) else short)


def _long_form(short: str, clause: str) -> str:
    """Return the last words of the clause that spell the short form best, or "" if none do."""
    letters = _singular_letters(short)
    words = list(_WORD.finditer(clause))[-min(len(letters) + 5, 2 * len(letters) + 1) :]
    spelled = [_letters(word[0]) for word in words]
    # Something like "(pain)" is more often a word than a short form, so it must be spelled by initials alone.
    needs_every_initial = short.islower()
    spare_words = 1 if len(letters) > 2 and not needs_every_initial else 0
    choices = []
    for first, word in enumerate(words):
        if word[0] == short or _FUNCTION_WORD.fullmatch(spelled[first]):
            continue
        starts_right = spelled[first].startswith(letters[0]) or (word[0].isdigit() and short.startswith(word[0]))
        fit = _fit(letters, spelled[first:]) if starts_right else None
        if fit and fit[0] <= spare_words and not (needs_every_initial and fit[1]):
            choices.append((fit, -first))
    if not choices:
        return ""
    start = words[-min(choices)[1]].start()
    attached = _PART_OF_NAME.search(clause, 0, start)
    long = clause[attached.start() if attached else start :]
    return long if len(long) > len(short) + 1 and short not in long.split() else ""


def _fit(letters: str, words: Sequence[str]) -> tuple[int, int] | None:
    """Count the words that give no initial, then the letters that are no initial, in the best spelling of the letters.

    Return None if the words don't hold the letters in order.
    """
    best = {0: (0, 0)}  # The lowest counts for each number of letters spelled so far.
    for word in filter(None, words):
        following: dict[int, tuple[int, int]] = {}
        for done, (idle, inner) in best.items():
            ways = {done: (idle + (0 if _FUNCTION_WORD.fullmatch(word) else 1), inner)}
            gives_initial = letters[done : done + 1] == word[0]
            if gives_initial or len(word) >= _COMPOUND_LETTERS:
                remaining = iter(word)
                for count, letter in enumerate(letters[done:], 1):
                    if letter not in remaining:
                        break
                    ways[done + count] = (idle, inner + count - int(gives_initial))
            for reached, counts in ways.items():
                following[reached] = min(counts, following.get(reached, counts))
        best = following
    return best.get(len(letters))


def _without_opening_capital(long: str) -> str:
    """Put the first letter in lower case, unless the long form is a name."""
    if long[1:].islower() and long[1].isalpha() and not _EPONYM.match(long):
        return long[0].lower() + long[1:]
    return long


def _singular(long: str) -> str:
    """Return the singular of a long form with one regular plural in it, and any other long form as it is."""
    plurals = list(re.finditer(r"(?<=\w\w)(?:ies|(?<=ss|ch|sh)es|(?<![isu'’])s)\b", long))
    if len(plurals) != 1:
        return long
    ending = plurals[0]
    return long[: ending.start()] + ("y" if ending[0] == "ies" else "") + long[ending.end() :]
