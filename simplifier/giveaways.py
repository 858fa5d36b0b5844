"""Surface habits that tell a reader which text a machine wrote, and the clean-up that removes them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from simplifier.languages import Tool, knows

# Stored with each cleaned Study. Raise it whenever a rule changes what `clean` returns.
CLEANUP_VERSION = 1

Rule = tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]


@dataclass(frozen=True)
class Giveaway:
    """One habit, with the rules that remove it. Each rule is a pattern and what to put in its place."""

    label: str
    rules: tuple[Rule, ...]
    hint: re.Pattern[str] | None = None
    """A sign that is reported but not removed, because it can also be content."""
    is_typography: bool = False
    """Whether it is a habit only by the rules of English and Spanish. French, for one, has a space before a colon."""

    def remove(self, text: str) -> str:
        for pattern, replacement in self.rules:
            text = pattern.sub(replacement, text)
        return text

    def shows_in(self, text: str) -> bool:
        for pattern, _ in self.rules:
            if pattern.search(text):
                return True
        return bool(self.hint and self.hint.search(text))


_PLAINER = r"(?:simpl(?:e|er|ified)|plain(?:er)?|lay(?:man['’]?s)?|easier|rewritten|(?:patient|reader)-friendly)"
_REWRITE = r"(?:version|text|sentence|paragraph|rewrite|explanation|summary|note|terms|language|english|words|way)"
_ASSENT = r"(?:(?:sure|certainly|of course|okay|absolutely)[,.!]\s*)?"
# Each form names the act of rewriting, so that content such as "Here are your results:" stays.
_PREAMBLE = (
    rf"\A[#*_ ]*{_ASSENT}(?:"
    rf"(?:here(?:['’]s| is| are)|below is)\b(?=[^:.\n]{{0,80}}\b{_PLAINER}\b)"
    rf"(?=[^:.\n]{{0,80}}\b(?:{_REWRITE}|simplified|rewritten)\b)[^:.\n]{{1,120}}"
    rf"|(?:in |a |the )?{_PLAINER}(?:[ -]{_REWRITE}){{1,2}}|simplified|rewritten"
    r")[*_]*(?::(?:[*_]+(?=\s|\Z))?|[.!](?=\n))\s*"
)
_SIGN_OFF = (
    r"(?<=[\n.!?]) ?(?:i hope (?:this|that) helps|"
    r"(?:let me know if you(?:['’]d| would)? (?:like|want|need)|would you like)"
    rf"(?=[^.\n]{{0,60}}\b(?:{_PLAINER}|simplif\w+|rewrite|version)\b))[^.!?\n]{{0,100}}[.!?]?\Z"
)

GIVEAWAYS = (
    Giveaway(
        "Chat wording, such as “Here is a simpler version:”",
        (
            (re.compile(r"\A<think>.*?</think>\s*", re.S), ""),
            (re.compile(_PREAMBLE, re.I), ""),
            (re.compile(_SIGN_OFF, re.I), ""),
        ),
        re.compile(r"\b(?:let me know if|would you like me|as an AI|I(?:'m| am) sorry, but)\b", re.I),
    ),
    Giveaway("A program's mark for a blank, such as NA", ((re.compile(r"\A(?:NA|N/A|<NA>|NaN|nan|null|NULL)\Z"), ""),)),
    Giveaway(
        "Markdown",
        (
            (re.compile(r"^(?:```\w*|-{3,}|\*{3,})$\n?", re.M), ""),
            # In notes a lone "#" also means "number" or "fracture", so it is a heading only above more text.
            (re.compile(r"^(?:#{2,6} +|# +(?=[A-Z][a-z].*\n))", re.M), ""),
            (re.compile(r"(?<![\w*])(\*{1,3}|_{1,2}|`)(?=[^\s*_])([^*`\n]{1,500}?)(?<=[^\s_])\1(?![\w*])"), r"\2"),
        ),
    ),
    # A dash stays, since in a note "- fever" can mean that there is none.
    Giveaway("A bulleted list", (), re.compile(r"^ *[-*•] +\S.*\n+ *[-*•] +\S", re.M)),
    Giveaway("Quotation marks around the whole text", ((re.compile(r'\A["“]([^"“”]+)["”]\Z'), r"\1"),)),
    Giveaway(
        "Tokenised spacing, such as “normal .”",
        (
            # A mark that touches what follows belongs to it ("gave .5 mg"), and "2 . 5" may be one number or two.
            (re.compile(r"(?<=\S)(?!(?<=\d) [.,] \d) +(?=[.,;:!?]+(?:[\s\"')\]]|\Z)|%)"), ""),
            (re.compile(r"([(\[]) ([^()\[\]]{1,500}?) ?([)\]])"), r"\1\2\3"),
            (re.compile(r"(?<=\w) (?=\)(?!\S))"), ""),
            (re.compile(r"(?<=\w) (?=(?:n['’]t|['’](?:s|re|ve|ll|d|m))\b)"), ""),
        ),
        is_typography=True,
    ),
    Giveaway(
        "No capital at the start",
        # Short words are listed, since "mg" and "pH" mean something else with a capital.
        (
            (
                re.compile(r"\A(?:[a-z]{3,}|a[nst]?|i[fnt]?|he|we|my|no|on|to|by|do|so)(?=[ ,.'’])"),
                lambda word: word[0].capitalize(),
            ),
        ),
        is_typography=True,
    ),
    Giveaway("No full stop at the end", ((re.compile(r"(?<=[\w)%])\Z"), "."),), is_typography=True),
)


@lru_cache(maxsize=100)
def _giveaways_in(language: str) -> list[Giveaway]:
    return [each for each in GIVEAWAYS if knows(Tool.GIVEAWAYS, language) or not each.is_typography]


def one_sided(original: str, candidate: str, language: str = "en") -> list[str]:
    """Return the labels of the giveaways that only one of the two texts shows."""
    shown = zip(_giveaways_in(language), _shown(original, language), _shown(candidate, language), strict=True)
    return [each.label for each, one, other in shown if one != other]


@lru_cache(maxsize=8)  # An original comes with each of its rewrites in turn.
def _shown(text: str, language: str) -> tuple[bool, ...]:
    """Return whether the text shows each of the language's giveaways."""
    return tuple(each.shows_in(text) for each in _giveaways_in(language))


def clean(text: str, language: str = "en") -> str:
    """Remove every giveaway. Nothing is left of a text that was only chat wording."""
    for giveaway in _giveaways_in(language):
        text = giveaway.remove(text).strip()
    return text
