"""A simplified text as one page for a patient: self-contained, and working without JavaScript."""

import base64
import hashlib
import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from simplifier.config import Config
from simplifier.edits import Explanation, Replacement, Simplification

if TYPE_CHECKING:
    from jinja2 import Template

_FOLDER = Path(__file__).parent
_STYLE = (_FOLDER / "page.css").read_text("utf-8")
STYLE_HASH = f"'sha256-{base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()}'"
"""What a content security policy must allow in `style-src`. The page needs nothing else."""

_WORDING = {
    "en": {
        "title": "Your text in plain words",
        "caution_title": "Not checked by a clinician.",
        "caution": "An AI model wrote these plain words and meanings. They are general, and can be wrong. Ask your"
        " doctor, nurse or pharmacist before you act on them.",
        "rewritten": "The whole text was rewritten, so compare it with the original.",
        "how": "Tap a marked word to see its meaning.",
        "how_in_print": "Marked words are listed after the text.",
        "changed": "Changed word",
        "explained": "Explained word",
        "original_said": "The original says",
        "close": "Close",
        "glossary": "What the words mean",
        "changes": "Words that were changed",
        "original": "The original text",
        "unmarked": "No word was changed or explained.",
    },
    "es": {
        "title": "Su texto en palabras sencillas",
        "caution_title": "Sin revisar por un profesional sanitario.",
        "caution": "Un modelo de IA escribió estas palabras sencillas y sus significados. Son generales y pueden tener"
        " errores. Consulte a su médico o farmacéutico antes de actuar.",
        "rewritten": "Se reescribió todo el texto, así que compárelo con el original.",
        "how": "Pulse una palabra marcada para ver su significado.",
        "how_in_print": "Las palabras marcadas aparecen después del texto.",
        "changed": "Palabra cambiada",
        "explained": "Palabra explicada",
        "original_said": "El original dice",
        "close": "Cerrar",
        "glossary": "Qué significan las palabras",
        "changes": "Palabras que se cambiaron",
        "original": "El texto original",
        "unmarked": "No se cambió ni se explicó ninguna palabra.",
    },
}
_FIRST_WORD = re.compile(r"(\s*\S+)(.*)", re.DOTALL)
_CLOSING_MARKS = re.compile(r"[.,;:!?)\]”’]{0,3}")
_OPENING_MARKS = re.compile(r"[(\[¿¡“]?\Z")


@dataclass(frozen=True)
class _Card:
    """What opens from a marked word. `original` is empty for a term that stayed."""

    number: int
    title: str
    original: str
    meaning: str


@dataclass(frozen=True)
class _Piece:
    """A run of plain text, then a marked term with the punctuation that must stay on its line.

    A button can't go on in the next line, so the page makes one of the first word, and a label for it of the rest.
    """

    plain: str
    opening: str = ""
    first_word: str = ""
    rest: str = ""
    closing: str = ""
    card: _Card | None = None


def render_reading_view(result: Simplification, config: Config) -> str:
    """Return the HTML page that shows a result to a patient. `config` is the one that made the result."""
    cards: dict[tuple[str, ...], _Card] = {}
    pieces = [_Piece(result.simplified)] if config.generates else _pieces(result, cards)
    listed = sorted(cards.values(), key=lambda card: unicodedata.normalize("NFD", card.title.casefold()))
    return _template().render(
        language=config.language,
        say=_WORDING[config.language],
        style=_STYLE,
        style_hash=STYLE_HASH,
        is_rewritten=config.generates,
        pieces=pieces,
        cards=listed,
        original=result.original,
    )


@cache
def _template() -> "Template":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined  # Importing it would slow every start.

    loader = FileSystemLoader(_FOLDER)
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined).get_template("page.html")


def _pieces(result: Simplification, cards: dict[tuple[str, ...], _Card]) -> list[_Piece]:
    """Cut the simplified text at its marked words, and add their cards to `cards`."""
    text, pieces, position = result.original, [], 0
    spans: list[Replacement | Explanation] = [*result.replacements, *result.explanations]
    spans.sort(key=lambda each: (each.start, each.end))
    for index, span in enumerate(spans):
        plain, position = text[position : span.start], span.end
        shown = span.replacement if isinstance(span, Replacement) else span.term
        if not span.term or not shown.strip():  # An inline explanation, or words that were only taken out.
            pieces.append(_Piece(plain + shown))
            continue
        opening = _OPENING_MARKS.findall(plain[-1:])[0]
        limit = spans[index + 1].start if index + 1 < len(spans) else len(text)
        closing = _CLOSING_MARKS.findall(text[position : min(position + 3, limit)])[0]
        first_word, rest = _FIRST_WORD.findall(shown)[0]
        pieces.append(_Piece(plain.removesuffix(opening), opening, first_word, rest, closing, _card(span, cards)))
        position += len(closing)
    return [*pieces, _Piece(text[position:])]


def _card(span: Replacement | Explanation, cards: dict[tuple[str, ...], _Card]) -> _Card:
    """Return the card for a marked word, adding it to `cards` unless an earlier use of the word has."""
    if isinstance(span, Replacement):
        title, original, meaning = " ".join(span.replacement.split()), " ".join(span.term.split()), span.meaning
    else:
        title, original, meaning = span.headword, "", span.explanation
    return cards.setdefault(
        (title.casefold(), original.casefold(), meaning), _Card(len(cards), title, original, meaning)
    )
