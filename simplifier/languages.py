"""Languages: their codes, names and direction, how their words are counted, and which of our tools know them.

Codes are BCP 47 tags. langcodes checks them, and brings the IANA registry that has their English names.
"""

import math
import re
from collections.abc import Collection
from enum import StrEnum
from functools import cache, lru_cache

import regex

from simplifier.config import LANGUAGES
from simplifier.errors import InputError

MAX_CODE_CHARACTERS = 35
_RIGHT_TO_LEFT_SCRIPTS = {"Adlm", "Arab", "Aran", "Hebr", "Mand", "Nkoo", "Rohg", "Samr", "Syrc", "Thaa", "Yezi"}
_SCRIPTS_WITHOUT_SPACES = {"Hani", "Hans", "Hant", "Jpan", "Hira", "Kana", "Thai", "Laoo", "Khmr", "Mymr", "Tibt"}
# How many characters of each such script say as much as one English word does.
_CHARACTERS_A_WORD = {
    r"\p{Han}": 1.6,
    r"\p{Hiragana}\p{Katakana}ー": 3.0,
    r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}": 5.5,
}
_UNSPACED_RUNS = {regex.compile(f"[{letters}]+"): size for letters, size in _CHARACTERS_A_WORD.items()}
_UNSPACED_CHARACTER = regex.compile(rf"[{''.join(_CHARACTERS_A_WORD)}\u3001-\u303f\uff01-\uff0f\uff1a-\uff20]\p{{M}}*")
# The registry's names for these are not the ones that people use.
_USUAL_NAMES = {"el": "Greek", "pa": "Punjabi", "ps": "Pashto", "ug": "Uyghur"}
_SCRIPT_NAMES = {"Hans": "Simplified", "Hant": "Traditional"}


def language_code(typed: object) -> str:
    """Return the standard code for a language as people type it: `FR`, `fra` and "French" all give "fr"."""
    from langcodes import Language, standardize_tag, tag_is_valid

    text = " ".join(str(typed).split())
    if text in LANGUAGES:
        return text
    if len(text) <= MAX_CODE_CHARACTERS and re.fullmatch(r"[A-Za-z]{2,3}([-_]\w{2,8})*", text) and tag_is_valid(text):
        code = standardize_tag(text)
        if Language.get(code).language and len(code) <= MAX_CODE_CHARACTERS:
            return code
    if named := _codes_by_name().get(text.casefold()):
        return standardize_tag(named)
    raise InputError(
        f"“{text[:50]}” is not a language that we can name. Give its code, such as fr, pt-BR, ar or zh-Hant, or its "
        "name in English."
    )


def base_language(code: str) -> str:
    """Return a code without its script and region: "pt" for "pt-BR"."""
    return code.partition("-")[0]


@lru_cache(maxsize=1000)
def language_name(code: str) -> str:
    """Return a language's name in English, such as "Portuguese (Brazil)"."""
    if code in LANGUAGES:
        return LANGUAGES[code]
    base, *subtags = code.split("-")
    names = _registry()
    details = [_SCRIPT_NAMES.get(each) or names.get(each, [each])[0] for each in subtags]
    return names.get(base, [base])[0] + (f" ({', '.join(details)})" if details else "")


@cache
def _registry() -> dict[str, list[str]]:
    """Return the English names of each subtag, the usual one first. Letter case tells a language from a region."""
    from langcodes.registry_parser import parse_registry

    names = {
        each["Subtag"]: [name.partition(" (")[0] for name in each["Description"]]
        for each in parse_registry()
        if "Subtag" in each and each["Type"] != "extlang"
    }
    return names | {code: [name, *names[code]] for code, name in _USUAL_NAMES.items()}


@cache
def _codes_by_name() -> dict[str, str]:
    """Return the code for each name in lower case. Of two languages with one name, the shorter code is meant."""
    codes = sorted((code for code in _registry() if code.islower() and len(code) <= 3), key=len, reverse=True)
    return {name.casefold(): code for code in codes for name in _registry()[code]}


@lru_cache(maxsize=1000)
def script_of(code: str) -> str:
    """Return the script that the code names or, if it names none, the language's usual one, such as "Latn"."""
    from langcodes import Language

    return Language.get(code).maximize().script or ""


def direction(code: str) -> str:
    """Return "rtl" or "ltr", as HTML's `dir` takes them."""
    return "rtl" if script_of(code) in _RIGHT_TO_LEFT_SCRIPTS else "ltr"


def has_spaces(code: str) -> bool:
    """Return whether the language is written with spaces between its words."""
    return script_of(code) not in _SCRIPTS_WITHOUT_SPACES


def spaced_out(text: str) -> str:
    """Return the text with spaces around each character of a script that has none, so that each is a token."""
    return text if text.isascii() else _UNSPACED_CHARACTER.sub(r" \g<0> ", text)


def word_count(*texts: str) -> int:
    """Return how many words there are to read in the texts, which is what time and pay follow.

    Words are what spaces divide. Scripts without spaces, such as Chinese, Japanese and Thai, are counted by their
    characters, so that a text has about as many words as its English translation.
    """
    text = " ".join(texts)
    if text.isascii() or not _UNSPACED_CHARACTER.search(text):
        return len(text.split())
    unspaced = sum(sum(map(len, runs.findall(text))) / size for runs, size in _UNSPACED_RUNS.items())
    others = sum(any(map(str.isalnum, piece)) for piece in _UNSPACED_CHARACTER.sub(" ", text).split())
    return math.ceil(unspaced) + others


class Tool(StrEnum):
    """A metric, a check or a program whose rules are written for some languages only."""

    SIMPLIFIER = "simplifier"
    READABILITY = "readability"
    RARE_WORDS = "rare_words"
    OVERLAP = "overlap"
    FACTS = "facts"
    GIVEAWAYS = "giveaways"
    IDENTIFIERS = "identifiers"


METRIC_TOOLS = (Tool.READABILITY, Tool.RARE_WORDS, Tool.OVERLAP)
_LIMITS = {
    Tool.SIMPLIFIER: "The simplifier has vocabularies and grammar only for English and Spanish, not for {name}.",
    Tool.READABILITY: (
        "Readability is left out: its formulas, syllables and sentence rules are for English and Spanish, not {name}."
    ),
    Tool.RARE_WORDS: "Rare words are left out: there is no list of word frequencies that we can use for {name}.",
    Tool.OVERLAP: "SARI and BLEU count characters, because {name} has no spaces between words.",
    Tool.FACTS: (
        "Outputs are not checked for changed facts: the check's word lists are for English and Spanish, not {name}."
    ),
    Tool.GIVEAWAYS: (
        "The check and the clean-up don't know the chat wording, spacing, capitals or full stops of {name}. They cover "
        "only Markdown, lists, quotation marks, marks for a blank and English chat wording."
    ),
    Tool.IDENTIFIERS: (
        "The check can't find names, street addresses or dates in words in {name}, so read the texts for those. It "
        "looks only for e-mail addresses and for the usual forms of phone numbers, record numbers and dates in digits."
    ),
}


def knows(tool: Tool, code: str) -> bool:
    """Return whether the tool works for the language as it does for English."""
    if base_language(code) in LANGUAGES:
        return True
    if tool is Tool.RARE_WORDS:
        return _has_frequencies(code)
    return tool is Tool.OVERLAP and has_spaces(code)


def _has_frequencies(code: str) -> bool:
    from wordfreq import available_languages

    # wordfreq would answer for a language that it lacks from the nearest one that it has. It divides Chinese, Japanese
    # and Korean into words only with programs that we don't install.
    base = base_language(code)
    return base in available_languages() and base not in ("zh", "ja", "ko") and script_of(code) == script_of(base)


def limits(code: str, tools: Collection[Tool] = tuple(Tool)) -> dict[str, str]:
    """Return, for each of the tools that is left out or adapted in this language, a sentence that says why."""
    return {tool.value: _LIMITS[tool].format(name=language_name(code)) for tool in tools if not knows(tool, code)}


def require(tool: Tool, code: str) -> None:
    """Raise InputError, with the reason, if the tool doesn't know the language."""
    if not knows(tool, code):
        raise InputError(limits(code, [tool])[tool])
