"""The abbreviations that a text defines for itself, as in "bodily pain (BP)" or "DVT (deep vein thrombosis)".

The method follows Schwartz and Hearst (2003), "A simple algorithm for identifying abbreviation definitions in
biomedical text": the letters of the short form must stand in order in a few words beside it, the first at the start of
the first word. It departs from them in asking that nearly every word give its initial, because notes often put an
example in brackets, as in "cardiac markers (CK)", and in preferring the words that give most initials to the fewest.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence

_BRACKETS = re.compile(r"\(([^()]{2,200})\)|\[([^\[\]]{2,200})\]")
_SHORT_FORM = re.compile(r"[^\W_][\w.&/+-]{1,11}|[A-Z]{2,8} [A-Z\d]{1,3}")
_ASIDE = re.compile(r"\A(?:or|o|hereafter|henceforth|en adelante|i\.e\.|abbreviated(?: as)?),? ", re.I)
# A long form reaches back no further than the last stop, bracket or blank line.
_CLAUSE_END = re.compile(r"[.!?;:]\s|[()\[\]=•]|\n\s*\n")
_WORD = re.compile(r"[^\W_]+(?:['’]s\b)?")
_QUOTES = "\"'“”‘’«»*"
_LONGEST_LONG_FORM = 200
# A word of this length is usually a compound, whose inner letters may stand for it: "aminotransferase" gives ALT its T.
_COMPOUND_LETTERS = 12
# These two lists are model-written.
_FUNCTION_WORD = re.compile(
    r"an?|and|at|by|for|from|in|of|on|or|per|the|to|with|al|con|del?|e|el|en|l[ao]s?|para|por|y"
)
_EPONYM = re.compile(
    r"(?:\w+['’]s|Addison|Alzheimer|Barrett|Crohn|Cushing|Down|Epstein|Glasgow|Graves|Guillain|Hodgkin|Huntington|"
    r"Kaposi|Kawasaki|Lyme|Parkinson|Sjögren)\b"
)


def defined_abbreviations(text: str) -> dict[str, str]:
    """Return each short form that the text defines, with the long form that the text first gives it.

    The long form is as it would stand inside a sentence: on one line, and without a capital that only opened a
    sentence. A plural such as "RCTs" also defines its singular.
    """
    defined: dict[str, str] = {}
    for short, long in _definitions(text):
        defined.setdefault(short, long)
    for short, long in list(defined.items()):
        if _is_plural(short):
            defined.setdefault(short[:-1], _singular(long))
    return defined


def _definitions(text: str) -> Iterator[tuple[str, str]]:
    for brackets in _BRACKETS.finditer(text):
        inside = brackets[1] or brackets[2]
        # A comma or semicolon starts a remark, as in "hazard ratio (HR, 0.8)".
        named = re.split(r"[,;:] | ?= ?", _ASIDE.sub("", _on_one_line(inside)))[0].strip(_QUOTES)
        before = text[max(brackets.start() - _LONGEST_LONG_FORM, 0) : brackets.start()].rstrip()
        clause = _on_one_line(_CLAUSE_END.split(before)[-1]).strip(_QUOTES)
        last_word = clause.rpartition(" ")[2].strip(_QUOTES)
        if _is_short_form(named) and (long := _long_form(named, clause)):
            yield named, _without_opening_capital(long) if long == clause else long
        elif _is_short_form(last_word) and _long_form(last_word, named) == named:
            yield last_word, _without_opening_capital(named)
        yield from _definitions(inside)  # One kind of bracket stands inside the other, as in "(odds ratio [OR] 1.2)".


def _on_one_line(text: str) -> str:
    return " ".join(re.sub(r"(?<=\w-)[ \t]*\r?\n\s*", "", text).split())


def _is_short_form(text: str) -> bool:
    if not _SHORT_FORM.fullmatch(text) or len(_letters(text)) < 2:
        return False
    return sum(map(str.isupper, text)) >= 2 or len(_letters(text)) <= 4


def _is_plural(short: str) -> bool:
    return len(short) > 2 and short[-1] == "s" and short[-2].isupper()


def _letters(text: str) -> str:
    """Return the letters of the text in lower case and without accents."""
    return "".join(filter(str.isalpha, unicodedata.normalize("NFD", text.casefold())))


def _long_form(short: str, clause: str) -> str:
    """Return the last words of the clause that spell the short form best, or "" if none do."""
    letters = _letters(short[:-1] if _is_plural(short) else short)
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
    long = clause[clause.rfind(" ", 0, start) + 1 :].lstrip(_QUOTES)  # "Non-small" is kept whole.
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
