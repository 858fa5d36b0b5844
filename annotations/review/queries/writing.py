"""Notes as sentences, with their abbreviations written out.

What the writers have made of a Queue's sentences.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from annotations.files.text import check_text
from annotations.models import Term
from annotations.models.review import Abbreviation, Queue, Split
from annotations.models.review.queues import MAX_ITEMS
from annotations.models.review.rubrics import REFERENCE
from annotations.models.review.rubrics.reference import EXCLUDED, REASONS, sentence_pairs
from annotations.review.note_files import Note
from annotations.review.queries.items import marked_in
from annotations.review.queries.outcomes import Outcome, StandingReview, outcomes, tally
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


class Reference(NamedTuple):
    text: str
    from_draft: bool


class Written(NamedTuple):
    label: str
    note: str
    note_number: int
    original: str
    references: list[Reference]


def require_writing(queue: Queue) -> None:
    if queue.rubric != REFERENCE:
        raise InputError(f"Queue {queue.pk} reviews {queue.rubric_name}. No references are written in it.")


def written_sentences(queue: Queue, *, without_drafts: bool) -> list[Written]:
    """Return the settled sentences that were not excluded, as their writers corrected and split them.

    A correction can make a sentence the same as an earlier one. The earlier one then has the references of both, so
    that the sentence can't land on both sides of a split.
    """
    labels = dict(queue.items.values_list("number", "sentence__label"))
    written: dict[str, Written] = {}
    for outcome in outcomes(queue, only_reviewed=True):
        kept = [
            each for each in outcome.deciding if each.label != EXCLUDED and not (without_drafts and each.from_draft)
        ]
        if not (kept and outcome.is_settled):
            continue
        for sentence in _sentences_of(outcome, labels[outcome.number], kept):
            earlier = written.setdefault(canonical(sentence.original), sentence)
            known = {each.text for each in earlier.references}
            earlier.references.extend([each for each in sentence.references if each.text not in known])
    return list(written.values())


def _sentences_of(outcome: Outcome, label: str, answers: Sequence[StandingReview]) -> Iterator[Written]:
    """Yield a settled Item's sentences. Its answers have the same originals, or it would not be settled."""
    versions = [sentence_pairs(each.details) for each in answers]
    for number, (original, _) in enumerate(versions[0]):
        yield Written(
            label=f"{label}.{number + 1}" if len(versions[0]) > 1 else label,
            note=outcome.origin["note"],
            note_number=outcome.origin["note_number"],
            original=original,
            references=[
                Reference(pairs[number][1], answer.from_draft) for pairs, answer in zip(versions, answers, strict=True)
            ],
        )


def suggested_terms(queue: Queue, found: Sequence[Outcome] | None = None) -> list[dict[str, Any]]:
    """Marked words, the commonest first. `replacement` is blank where no lay term was given."""
    require_writing(queue)
    found = outcomes(queue, only_reviewed=True) if found is None else found
    counts = Counter(each for outcome in found for each in set(marked_in(outcome)))
    own = Term.objects.filter(language=queue.texts.language).values_list("term", "replacement")
    listed = {(term_key(term), term_key(label)) for term, label in own}
    return [
        {
            "term": term,
            "replacement": lay,
            "sentences": count,
            "accepted": bool(lay) and (term_key(term), term_key(lay)) in listed,
            "blocked": (term_key(term), "") in listed,
        }
        for (term, lay), count in sorted(counts.items(), key=lambda each: (-each[1], each[0]))
    ]


def describe_split(split: Split) -> dict[str, Any]:
    sides = {"development": split.development, "test": split.test}
    return {
        "id": split.pk,
        "seed": split.seed,
        "development_percent": split.development_percent,
        **{side: {"id": each.pk, "name": each.name, "sentences": each.size} for side, each in sides.items()},
    }


def writing_results(queue: Queue, found: Sequence[Outcome]) -> dict[str, Any]:
    return {
        "notes": len({each.origin["note"] for each in found}),
        "repeated_sentences": sum(each.origin["occurrences"] - 1 for each in found),
        "from_draft": sum(each.began_from_draft for each in found),
        "reasons": tally(REASONS, (each.reasons for each in found)),
        "terms": suggested_terms(queue, found),
        "splits": [describe_split(each) for each in queue.splits.select_related("development", "test")],
    }
