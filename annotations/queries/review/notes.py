"""Notes as sentences, with their abbreviations written out."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from annotations.files.notes import Note
from annotations.files.text import check_text
from annotations.models.review import Abbreviation
from annotations.models.review.queues import MAX_ITEMS
from simplifier.abbreviations import Expander, builtin_abbreviations
from simplifier.errors import InputError
from simplifier.text import canonical, sentence_spans

MAX_SENTENCE_CHARACTERS = 5000
_BULLET = re.compile(r"^[ \t]*(?:[-*•–]|(\d{1,2})[.)])[ \t]+", re.M)
# A line that was only wrapped ends in a word or a comma, and is too long to be an entry in a list.
_WRAPPED = re.compile(r"(?<=[^\n]{50})(?<=[\w,])[ \t]*\n[ \t]*(?=[a-záéíóúñ(])")
# The sentence splitter reads on past a closing "MI." or "b.i.d.", whose stop it takes for the abbreviation's.
_AFTER_ABBREVIATION = re.compile(
    r"(?<=[A-Z]{2}\.)(?<!\bDR\.)(?<!\bMRS\.) +(?=[A-Z])"
    r"|(?<=\.[a-z]\.) +(?=(?:He|She|They|We|It|His|Her|The|This|There|Patient|Pt)\b)"
)


@dataclass
class NoteSentence:
    label: str
    text: str
    context: dict[str, Any]
    origin: dict[str, Any]


def abbreviation_list(language: str) -> list[dict[str, Any]]:
    """The Project's own entries, which have an `id`, then the built-in ones that they don't replace."""
    own = list(Abbreviation.objects.filter(language=language).order_by("short").values("id", "short", "senses"))
    taken = {each["short"] for each in own}
    builtin = builtin_abbreviations(language)
    return [
        *map(dict, own),
        *({"id": None, "short": each, "senses": builtin[each]} for each in builtin if each not in taken),
    ]


def sentences_to_write(notes: Sequence[Note], language: str) -> list[NoteSentence]:
    """A sentence that recurs is kept once: it would cost the writer twice, and could land on both sides of a split."""
    expander = Expander({each["short"]: each["senses"] for each in abbreviation_list(language)}, language)
    numbers = {label: number for number, label in enumerate(dict.fromkeys(each.label for each in notes), 1)}
    kept: dict[str, NoteSentence] = {}
    counts: Counter[str] = Counter()
    for note in notes:
        for before, written, after in _in_context(note, language):
            counts[note.label] += 1
            text, ambiguous = expander.expand(written)
            check_text(f"{note.place}: a sentence, with its abbreviations written out,", text)
            context = {"language": language, "ambiguous": ambiguous, "before": before, "after": after}
            context["as_written"] = written if written != text else ""
            origin = {"note": note.label, "note_number": numbers[note.label], "as_written": written, "occurrences": 0}
            sentence = NoteSentence(f"{note.label}/{counts[note.label]}", text, context, origin)
            kept.setdefault(canonical(text), sentence).origin["occurrences"] += 1
        if len(kept) > MAX_ITEMS:
            raise InputError(f"{note.place}: the notes pass the limit of {MAX_ITEMS:,} sentences here.")
    if not kept:
        raise InputError("The notes have no sentence.")
    return list(kept.values())


def _without_bullets(text: str) -> str:
    """A number at the start of a line is a list's only if it is 1 or follows the last one. Any other may be a value."""
    last = 0

    def replacement(bullet: re.Match[str]) -> str:
        nonlocal last
        if bullet[1] and int(bullet[1]) not in (1, last + 1):
            return bullet[0]
        last = int(bullet[1] or last + 1)
        return ""

    return _BULLET.sub(replacement, text)


def _in_context(note: Note, language: str) -> Iterator[tuple[str, str, str]]:
    """Each sentence between its neighbours."""
    text = unicodedata.normalize("NFC", note.text).replace("\xa0", " ")
    text = _AFTER_ABBREVIATION.sub("\n", _without_bullets(_WRAPPED.sub(" ", text)))
    spans = (" ".join(text[start:end].split()) for start, end in sentence_spans(text, language))
    sentences, waiting = list[str](), ""
    for each in spans:
        if any(map(str.isalpha, each)):
            sentences.append(waiting + each)
            waiting = ""
        elif any(map(str.isdigit, each)):  # A value on its own, such as "180/110", belongs with its neighbour.
            if sentences:
                sentences[-1] += f" {each}"
            else:
                waiting += f"{each} "
    for number, sentence in enumerate(sentences, 1):
        check_text(f"{note.place}, sentence {number}", sentence, MAX_SENTENCE_CHARACTERS)
    return zip(["", *sentences], sentences, [*sentences[1:], ""], strict=False)
