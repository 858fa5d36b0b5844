"""Notes as sentences, with their abbreviations written out."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from annotations.files.text import check_text
from annotations.models.review import Abbreviation
from annotations.models.review.queues import MAX_ITEMS
from annotations.review.note_files import Note
from simplifier.abbreviations import MAX_SENSES, Expander, builtin_abbreviations
from simplifier.definitions import Introduction, defined_abbreviations, introductions
from simplifier.errors import InputError
from simplifier.sentences import sentences_without_markers
from simplifier.text import canonical
from simplifier.tokens import term_key

MAX_SENTENCE_CHARACTERS = 5000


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
    split = [_sentences(note) for note in notes]
    defined, doubts = _definitions(notes, split), _doubts(notes)
    for note, sentences in zip(notes, split, strict=True):
        own = expander.with_definitions(defined[note.label]).with_doubts(doubts[note.label])
        for before, written, after in zip(["", *sentences], sentences, [*sentences[1:], ""], strict=False):
            counts[note.label] += 1
            text, ambiguous = own.expand(written)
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


def _definitions(notes: Sequence[Note], sentences: Sequence[Sequence[str]]) -> dict[str, dict[str, list[str]]]:
    """Return what each note, with all its rows, defines. A short form that it defines in two ways has both senses."""
    defined: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for note, its_sentences in zip(notes, sentences, strict=True):
        # The whole text is read too, for a definition that is broken over two short lines.
        for text in (_normalised(note), *its_sentences):
            for short, long in defined_abbreviations(text).items():
                senses = defined[note.label].setdefault(short, [])
                if term_key(long) not in map(term_key, senses) and len(senses) < MAX_SENSES:
                    senses.append(long)
    return defined


def _doubts(notes: Sequence[Note]) -> dict[str, list[Introduction]]:
    """Return the places where each note, with all its rows, introduces a short form without a sure long form."""
    doubts: dict[str, list[Introduction]] = defaultdict(list)
    for note in notes:
        doubts[note.label] += [each for each in introductions(_normalised(note)) if not each.is_definition]
    return doubts


def _normalised(note: Note) -> str:
    return unicodedata.normalize("NFC", note.text).replace("\xa0", " ")


def _sentences(note: Note) -> list[str]:
    """Return a note's sentences, each on one line and without its bullet or list number."""
    sentences, waiting = list[str](), ""
    for found in sentences_without_markers(_normalised(note)):
        each = " ".join(found.split())
        if any(map(str.isalpha, each)):
            sentences.append(waiting + each)
            waiting = ""
        elif any(map(str.isdigit, each)):  # A value on its own line, such as "180/110", belongs with its neighbour.
            if sentences:
                sentences[-1] += f" {each}"
            else:
                waiting += f"{each} "
    for number, sentence in enumerate(sentences, 1):
        check_text(f"{note.place}, sentence {number}", sentence, MAX_SENTENCE_CHARACTERS)
    return sentences
