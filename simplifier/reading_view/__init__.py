"""A simplified text as one page for a patient: self-contained, and working without JavaScript."""

import base64
import hashlib
import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from simplifier.config import Config
from simplifier.edits import Explanation, Replacement, Simplification

_FOLDER = Path(__file__).parent
_STYLE = (_FOLDER / "page.css").read_text("utf-8")
STYLE_HASH = f"'sha256-{base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()}'"
"""What a content security policy must allow in `style-src`. The page needs nothing else."""

_WORDING = {
    "en": {
        "title": "Your text in plain words",
        "caution_title": "Not checked by a clinician.",
        "caution": "A computer changed some words, and the meanings were written by an AI model. They are general and"
        " may be wrong for you. Ask your doctor, nurse or pharmacist before you act on anything here.",
        "rewritten": "An AI model rewrote the whole text, so compare it with the original.",
        "how": "Tap or select a marked word to see what it means.",
        "how_in_print": "Marked words are listed after the text.",
        "changed": "Put in plain words",
        "explained": "Medical word, explained",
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
        "caution": "Un programa cambió algunas palabras, y los significados los escribió un modelo de IA. Son generales"
        " y pueden no valer en su caso. Consulte a su personal médico, de enfermería o de farmacia antes de actuar.",
        "rewritten": "Un modelo de IA reescribió todo el texto, así que compárelo con el original.",
        "how": "Toque o seleccione una palabra marcada para ver qué significa.",
        "how_in_print": "Las palabras marcadas aparecen después del texto.",
        "changed": "En palabras sencillas",
        "explained": "Término médico explicado",
        "original_said": "El original dice",
        "close": "Cerrar",
        "glossary": "Qué significan las palabras",
        "changes": "Palabras que se cambiaron",
        "original": "El texto original",
        "unmarked": "No se cambió ni se explicó ninguna palabra.",
    },
}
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
    """A run of plain text, then a marked word with the punctuation that must stay on its line."""

    plain: str
    opening: str = ""
    word: str = ""
    closing: str = ""
    card: _Card | None = None


def render_reading_view(result: Simplification, config: Config) -> str:
    """The HTML page for what `config` made of a text."""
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
def _template() -> Template:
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
        card = _card(span, cards)
        # A button is a box, which can't go on in the next line, so a wrapped term has one in each of its lines.
        *earlier_lines, (gap, word) = re.findall(r"(\s*)([^\n]*\S)", shown)
        opening = _OPENING_MARKS.findall(plain[-1:])[0]
        plain = plain.removesuffix(opening)
        for earlier_gap, earlier_word in earlier_lines:
            pieces.append(_Piece(plain + earlier_gap, opening, earlier_word, "", card))
            plain = opening = ""
        limit = spans[index + 1].start if index + 1 < len(spans) else len(text)
        closing = _CLOSING_MARKS.findall(text[position : min(position + 3, limit)])[0]
        pieces.append(_Piece(plain + gap, opening, word, shown[len(shown.rstrip()) :] + closing, card))
        position += len(closing)
    return [*pieces, _Piece(text[position:])]


def _card(span: Replacement | Explanation, cards: dict[tuple[str, ...], _Card]) -> _Card:
    if isinstance(span, Replacement):
        title, original, meaning = " ".join(span.replacement.split()), " ".join(span.term.split()), span.meaning
    else:
        title, original, meaning = span.headword, "", span.explanation
    return cards.setdefault(
        (title.casefold(), original.casefold(), meaning), _Card(len(cards), title, original, meaning)
    )
