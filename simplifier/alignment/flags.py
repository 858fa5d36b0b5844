"""Rules for what CLARA-MeD's review criteria reject. They only compare words, so a person decides."""

import re

from simplifier.differences import BoundedMatcher
from simplifier.facts import fact_changes
from simplifier.text import canonical
from simplifier.tokens import word_set

IDENTICAL = "identical"
FLAGS = (IDENTICAL, "nearly-identical", "acronym", "numbers", "negation", "content-loss")

# Marks that change a meaning are kept: "<5" is not ">5", nor "1.5" "15".
_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+|[<>≤≥=±%+/]|(?<=[^\d\s])-(?=\d)")
_INNER_STOP = re.compile(r"[^\W\d]{2}[.!?] +[¿¡A-ZÁÉÍÓÚ]")
_ACRONYM = re.compile(r"\b(?:[a-z]?[A-Z]{2,}[A-Z\d]*|[A-Z][a-z][A-Z]\d\w*)(?:-\d+)?s?\b")
# The lists of widely known acronyms and of function words are model-written.
_WIDELY_KNOWN = {
    "en": word_set("AIDS HIV DNA COVID COVID-19 MRI CT ER ICU IV US USA UK EU NHS FDA WHO ADHD CPR TV OK AM PM"),
    "es": word_set("SIDA VIH ADN COVID COVID-19 TAC UCI OMS EE UU UE TDAH DIU TV"),
}
_FUNCTION_WORDS = {
    "en": word_set("a an the of to in on at for by that which this these those is are was were be been it its also"),
    "es": word_set("el la los las un una unos unas de del a al en por para que se su sus este esta estos estas es son"),
}
_EXPLAINS = re.compile(
    r"\s*(?:\(|:|=|,? (?:or|o|means|stands for|significa|es decir|is an?|es una?|an?|una?)\b(?! [A-Z]{2}))"
)
_EMPHASIS = word_set("NO NOT DO STOP NEVER ONLY ALWAYS MUST WARNING AND OR IMPORTANT NUNCA SIEMPRE IMPORTANTE")


def link_flags(source: str, target: str, language: str) -> list[str]:
    """Return those of FLAGS that apply to a link between a professional text and a lay one."""
    before, after = (_TOKEN.findall(canonical(each).lower()) for each in (source, target))
    # The same words as two sentences can be a simpler structure, which a reviewer must judge.
    if before == after and len(_INNER_STOP.findall(target)) <= len(_INNER_STOP.findall(source)):
        return [IDENTICAL]
    changed = {change.split()[1] for change in fact_changes(source, target, language)}
    found = {
        "nearly-identical": _is_nearly_identical(before, after, language),
        "acronym": bool(unexplained_acronyms(target, language)),
        "numbers": bool(changed & {"number", "unit"}),
        "negation": "negation" in changed,
        "content-loss": len(before) >= 12 and len(after) < len(before) / 2,
    }
    return [flag for flag, applies in found.items() if applies]


def _is_nearly_identical(before: list[str], after: list[str], language: str) -> bool:
    old, new = ([word for word in words if word not in _FUNCTION_WORDS[language]] for words in (before, after))
    matcher = BoundedMatcher(old, new)
    return matcher.quick_ratio() > 0.95 and matcher.ratio() > 0.95


def unexplained_acronyms(text: str, language: str) -> list[str]:
    """Return the acronyms that are not widely known and that the text does not explain.

    An acronym is explained if it stands in brackets after words, or if its meaning follows it.
    """
    if text.isupper() and " " in text:
        return []
    matches = list(_ACRONYM.finditer(text))
    explained = {
        match[0].removesuffix("s")
        for match in matches
        if _EXPLAINS.match(text, match.end())
        or (re.search(r"[a-záéíóú\"”] ?\((?:or |o )?\Z", text[: match.start()]) and text[match.end() :][:1] in ");,")
    }
    return [
        acronym
        for acronym in dict.fromkeys(match[0].removesuffix("s") for match in matches)
        if acronym not in explained | _EMPHASIS | _WIDELY_KNOWN[language] and not re.fullmatch("[IVX]+", acronym)
    ]
