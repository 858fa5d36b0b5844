"""The rubric for writing a Sentence's lay version, and what the writers have made of a Queue's sentences."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, TypedDict

from django.http import QueryDict
from django.utils.translation import gettext, gettext_noop

from annotations.files.text import MAX_TERM_CHARACTERS, MAX_TEXT_CHARACTERS, with_plain_breaks
from annotations.models import Term
from annotations.models.review import Hold, Item, Queue, Review, Reviewer, Split
from annotations.review.printing import print_section
from annotations.review.queries.outcomes import Outcome, outcomes, tally
from annotations.review.queries.reviewer import draft_of
from annotations.review.rubrics import (
    Answer,
    Filter,
    Paginate,
    Results,
    Rubric,
    Shown,
    Wording,
    one_of,
    posted_texts,
    rubric_of,
    typed_text,
)
from simplifier.abbreviations import Occurrence, write_out
from simplifier.differences import cut, moved
from simplifier.errors import InputError
from simplifier.text import canonical
from simplifier.tokens import term_key, tokenize

REWRITTEN, UNCHANGED, EXCLUDED = "rewritten", "unchanged", "excluded"
AS_WRITTEN = "as written"
MAX_MARKED_WORDS = 20
MAX_PARTS = 30
# Initials where they are free: U and S are undo and skip on every screen.
_REASON_KEYS = "crfio"
_FIRST_SENSE_KEY = 4
REASONS = {
    "unclear": gettext_noop("Unclear"),
    "ungrammatical": gettext_noop("Ungrammatical"),
    "fragment": gettext_noop("A heading or fragment"),
    "identifying": gettext_noop("Identifying"),
    "other": gettext_noop("Another reason"),
}


@dataclass(frozen=True)
class Part:
    """An Item's sentence or, if the writer has corrected it, one of the sentences that they made of it."""

    text: str
    ambiguous: dict[int, Occurrence]
    """The Item's ambiguous abbreviations that stand in this text, by their place in the Item's list."""


def correction(original: str, typed: str) -> str:
    """Return a typed original with one sentence on each line, or "" if it is blank or changes nothing."""
    corrected = "\n".join(filter(None, (" ".join(line.split()) for line in typed.splitlines())))
    return "" if corrected == " ".join(original.split()) else corrected


def parts_of(item: Shown, corrected: str) -> list[Part]:
    """Return the sentences that need a lay version. A correction is part of an answer: the Item never changes."""
    found = item.context["ambiguous"]
    if not corrected:
        return [Part(item.original, dict(enumerate(found)))]
    places = moved([(each["start"], each["end"]) for each in found], item.original, corrected)
    parts, offset = [], 0
    for line in corrected.split("\n"):
        ambiguous = {
            number: Occurrence(start=place[0] - offset, end=place[1] - offset, senses=found[number]["senses"])
            for number, place in enumerate(places)
            if place and offset <= place[0] and place[1] <= offset + len(line)
        }
        parts.append(Part(line, ambiguous))
        offset += len(line) + 1
    return parts


class ReferenceDetails(TypedDict, total=False):
    """A lay version with its original, or else the `reason` and `comment` of an exclusion."""

    senses: list[str]
    original: str
    text: str
    marked: list[list[str]]
    corrected: str
    reason: str
    comment: str


class SuggestedTerm(TypedDict):
    """A word that writers marked. `replacement` is blank where they gave no lay term."""

    term: str
    replacement: str
    sentences: int
    accepted: bool
    blocked: bool


class SplitSide(TypedDict):
    id: int
    name: str
    sentences: int


class DescribedSplit(TypedDict):
    id: int
    seed: int
    development_percent: int
    development: SplitSide
    test: SplitSide


class WritingResults(TypedDict):
    notes: int
    repeated_sentences: int
    from_draft: int
    reasons: dict[str, int]
    terms: list[SuggestedTerm]
    splits: list[DescribedSplit]


class ReferenceRubric(Rubric):
    """Asks for a lay version of a sentence, which the writer may first correct or split.

    Where they have split the original, `corrected`, `original` and `text` have one line for each sentence.
    """

    is_of_outputs = False
    derived = ("original",)
    passive_buttons = ("correct",)
    reasons = REASONS
    source_columns = {"note": str, "as_written": str}
    details_record = ReferenceDetails
    detail_columns = ("text", "from_draft", "marked", "reason", "comment", "corrected")
    printed_details = ("text", "reason", "comment")
    printed_counts = ("notes", "repeated_sentences", "from_draft")
    verb, items_name = "write", "Sentences"
    queue_template = "review/rubrics/reference_queue.html"
    item_template = "review/rubrics/reference_item.html"
    results_record = WritingResults
    filters = {
        "from_draft": Filter(
            lambda outcome, wanted: _began_from_draft(outcome) == (wanted == "true"),
            lambda wanted: "Began from a draft" if wanted == "true" else "Not from a draft",
            choices=("true", "false"),
        ),
        "marked": Filter(lambda outcome, word: any(word.lower() == term.lower() for term, _ in marked_in(outcome))),
    }

    def form_context(self, hold: Hold, typed: Answer, disputed: Sequence[Review], form: QueryDict) -> dict[str, Any]:
        return _writing_context(hold, typed) | {
            "answers": [self.worded(each.label, each.details) for each in disputed],
            "corrections": [each.details.get("corrected") for each in disputed],
        }

    def posted(self, form: QueryDict) -> Answer:
        senses = [form.get(f"sense-{n}", "") for n in range(len(form.getlist("ambiguous")))]
        rows = zip_longest(form.getlist("term"), form.getlist("lay"), fillvalue="")
        return {
            **posted_texts(form, "reason", "comment"),
            "text": _posted_text(form),
            "corrected": correction(form.get("uncorrected", ""), form.get("corrected", "")),
            "label": EXCLUDED if "reason" in form else form.get("label"),
            "senses": senses if any(senses) else None,
            "marked": [list(row) for row in rows if any(row)],
        }

    def check_form(self, form: QueryDict) -> None:
        """Refuse, once, a lay version that still has a sense which the writer has just changed.

        Each field `ambiguous` has the sense that the page came with. The script changes that field with the text.
        """
        for number, old in enumerate(form.getlist("ambiguous")):
            new = form.get(f"sense-{number}", old)
            if form.get("label") == REWRITTEN and old and old != new and old.lower() in _posted_text(form).lower():
                refusal = gettext(
                    "You changed a sense, but the lay version still says “%(sense)s”. Check it, and save again."
                )
                raise InputError(refusal % {"sense": old})

    def read(self, item: Shown, answer: Answer) -> tuple[str, dict[str, Any]]:
        label, _ = super().read(item, answer)
        if label == EXCLUDED:
            return label, _exclusion(answer)
        typed = typed_text(gettext("The corrected original"), answer.get("corrected", ""), MAX_TEXT_CHARACTERS)
        corrected = correction(item.original, typed)
        parts = parts_of(item, corrected)
        if len(parts) > MAX_PARTS:
            raise InputError(
                gettext("An original can be split into at most %(limit)s sentences.") % {"limit": MAX_PARTS}
            )
        senses = _senses(item, parts, answer)
        originals = [_written_out(part, senses, item.context["language"]) for part in parts]
        original = "\n".join(originals)
        text = typed_text(gettext("The lay version"), answer.get("text", ""), MAX_TEXT_CHARACTERS)
        if label == UNCHANGED or _changes_nothing(text, originals):
            label, text = UNCHANGED, original
        marked = _marked(f"{original} {item.original}", answer.get("marked", ()))
        details = {"senses": senses, "original": original, "text": text, "marked": marked}
        return label, details | {"corrected": corrected} if corrected else details

    def as_typed(self, label: str, details: Answer) -> dict[str, Any]:
        typed = super().as_typed(label, details)
        if label == UNCHANGED:
            del typed["text"]  # Nobody wrote it, and it would keep the old senses when others are chosen.
        if not any(typed.get("senses", ())):
            typed.pop("senses", None)  # The correction left no abbreviation to ask about.
        return typed

    def agree(self, answers: Sequence[Answer]) -> bool:
        # Different wordings are all references, as long as they are of the same sentence.
        return len({answer.get("original") for answer in answers}) == 1

    def invitation(self, reviewer: Reviewer) -> str:
        if reviewer.adjudicates:
            asked = gettext("Would you settle the sentences that our writers disagree on?")
        else:
            asked = gettext("Would you write some?")
        return " ".join([gettext("We are collecting lay versions of sentences from clinical notes."), asked])

    def worded(self, label: str, details: Answer) -> Wording:
        senses = (gettext("as written") if each == AS_WRITTEN else each for each in details.get("senses", ()))
        reason = REASONS.get(details.get("reason", ""))
        lines = {
            gettext("Corrected original"): details.get("corrected"),
            gettext("Abbreviations"): ", ".join(filter(None, senses)),
            gettext("Lay version"): details.get("text") if label != UNCHANGED else "",
            gettext("Complex words"): "; ".join(" → ".join(filter(None, row)) for row in details.get("marked", ())),
            gettext("Reason"): reason and gettext(reason),
            gettext("Comment"): details.get("comment"),
        }
        return self.wording(label, lines)

    def queue_results(self, queue: Queue, found: Sequence[Outcome]) -> WritingResults:
        return WritingResults(
            notes=len({each.origin["note"] for each in found}),
            repeated_sentences=sum(each.origin["occurrences"] - 1 for each in found),
            from_draft=sum(map(_began_from_draft, found)),
            reasons=tally(REASONS, (each.reasons for each in found)),
            terms=suggested_terms(queue, found),
            splits=[describe_split(each) for each in queue.splits.select_related("development", "test")],
        )

    def queue_context(self, summary: Results, paginate: Paginate) -> dict[str, Any]:
        return {"page": paginate(summary["terms"]), "reasons": self.reason_rows(summary["reasons"])}

    def print_queue(self, summary: Results) -> None:
        if summary["splits"]:
            print_section("Datasets that were split off", split_rows(summary["splits"]))


def _writing_context(hold: Hold, typed: Answer) -> dict[str, Any]:
    item, draft = hold.item, draft_of(hold.item)
    corrected = typed.get("corrected", "")
    parts = parts_of(item, corrected)
    texts = _lay_versions(typed.get("text") or (draft if hold.saw_draft else "") or "", len(parts))
    words = (each.text for each in tokenize(corrected or item.original) if each.is_word)
    return {
        "uncorrected": item.original,
        "parts": [
            {"pieces": cut(part.text, [(each["start"], each["end"]) for each in part.ambiguous.values()]), "text": text}
            for part, text in zip(parts, texts, strict=True)
        ],
        "sentence_words": list(dict.fromkeys(words)),
        "around": item.context,
        "ambiguous": _ambiguous(item, parts, typed.get("senses", [])),
        "has_draft": draft is not None,
        "draft": draft if hold.saw_draft else None,
        "marked": [*typed.get("marked", []), ["", ""]],
        "reasons": list(zip(_REASON_KEYS, REASONS, REASONS.values(), strict=True)),
    }


def _lay_versions(text: str, count: int) -> list[str]:
    """Divide a lay version among `count` fields. The last has any lines left over, so a new correction loses none."""
    lines = text.split("\n", count - 1)
    return lines + [""] * (count - len(lines))


def _ambiguous(item: Item, parts: list[Part], chosen: list[str]) -> list[dict[str, Any]]:
    remaining = {number for part in parts for number in part.ambiguous}
    found = item.context["ambiguous"]
    return [
        {
            "short": item.original[each["start"] : each["end"]],
            "senses": [*enumerate(each["senses"], _FIRST_SENSE_KEY), (0, AS_WRITTEN)],
            "chosen": sense,
            "is_asked": number in remaining,
        }
        for number, (each, sense) in enumerate(zip_longest(found, chosen[: len(found)]))
    ]


def _posted_text(form: QueryDict) -> str:
    """Return a form's text. A split original has a field for each sentence, and each field becomes one line."""
    texts = form.getlist("text")
    if len(texts) < 2:
        return with_plain_breaks("".join(texts))
    return "\n".join(" ".join(each.split()) for each in texts).rstrip()


def _exclusion(answer: Answer) -> dict[str, str]:
    reason = one_of(REASONS, answer.get("reason"), gettext("Choose a reason for excluding the sentence."))
    comment = typed_text(gettext("The comment"), answer.get("comment", ""))
    if reason == "other" and not comment:
        raise InputError(gettext("Give the other reason in the comment."))
    return {"reason": reason, "comment": comment}


def sentence_pairs(details: Answer) -> list[tuple[str, str]]:
    """Return each original of a checked answer with its lay version."""
    originals = details["original"].split("\n")
    if len(originals) == 1:
        return [(details["original"], details["text"])]
    return list(zip(originals, details["text"].split("\n"), strict=True))


def _changes_nothing(text: str, originals: Sequence[str]) -> bool:
    """Return whether a lay version only repeats its originals. One that leaves an original out is refused."""
    if not text:
        raise InputError(gettext("Write the lay version, or leave the sentence unchanged."))
    versions = text.split("\n") if len(originals) > 1 else [text]
    if len(versions) != len(originals) or not all(map(str.strip, versions)):
        refusal = gettext("Give each of the %(number)s sentences its lay version, or repeat it as it stands.")
        raise InputError(refusal % {"number": len(originals)})
    return list(map(canonical, versions)) == list(map(canonical, originals))


def _senses(item: Shown, parts: Sequence[Part], answer: Answer) -> list[str]:
    """Return the sense of each ambiguous abbreviation, which is blank for one that a correction has removed."""
    ambiguous = item.context["ambiguous"]
    remaining = {number for part in parts for number in part.ambiguous}
    senses = []
    for number, (each, sense) in enumerate(zip_longest(ambiguous, answer.get("senses", [])[: len(ambiguous)])):
        refusal = gettext("Choose what %(short)s stands for.") % {"short": item.original[each["start"] : each["end"]]}
        senses.append(one_of([*each["senses"], AS_WRITTEN], sense, refusal) if number in remaining else "")
    return senses


def _written_out(part: Part, senses: Sequence[str], language: str) -> str:
    chosen = ["" if senses[number] == AS_WRITTEN else senses[number] for number in part.ambiguous]
    return write_out(part.text, list(part.ambiguous.values()), chosen, language)


def _marked(sentence: str, rows: Sequence[Sequence[str]]) -> list[list[str]]:
    """Check and return the marked complex words, each with its lay term or a blank."""
    cleaned = (
        [" ".join(typed_text(gettext("A marked word"), cell, MAX_TERM_CHARACTERS).split()) for cell in row]
        for row in rows
    )
    marked = [row for row in cleaned if any(row)]
    if len(marked) > MAX_MARKED_WORDS:
        refusal = gettext("At most %(limit)s words can be marked in one sentence.")
        raise InputError(refusal % {"limit": MAX_MARKED_WORDS})
    for term, lay in marked:
        if not term:
            raise InputError(gettext("Give the complex word that “%(lay)s” replaces.") % {"lay": lay})
        if f" {term_key(term)} " not in f" {term_key(sentence)} ":
            refusal = gettext("“%(term)s” is not in the sentence. Mark words as they are written there.")
            raise InputError(refusal % {"term": term})
    return marked


REFERENCE = ReferenceRubric(
    "reference",
    gettext_noop("Reference writing"),
    gettext_noop("How would you say this to a patient?"),
    {REWRITTEN: gettext_noop("Rewritten"), UNCHANGED: gettext_noop("Unchanged"), EXCLUDED: gettext_noop("Excluded")},
)


def marked_in(outcome: Outcome) -> list[tuple[str, str]]:
    return [(term, lay) for review in outcome.reviews for term, lay in review.details.get("marked", ())]


def require_writing(queue: Queue) -> None:
    """Refuse a Queue in which no references are written."""
    if rubric_of(queue) != REFERENCE:
        raise InputError(f"Queue {queue.pk} reviews {queue.rubric_name}. No references are written in it.")


def suggested_terms(queue: Queue, found: Sequence[Outcome] | None = None) -> list[SuggestedTerm]:
    """Return the words that the writers marked, the commonest first. `found` saves reading the Items again."""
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


def describe_split(split: Split) -> DescribedSplit:
    development, test = (
        SplitSide(id=each.pk, name=each.name, sentences=each.size) for each in (split.development, split.test)
    )
    return DescribedSplit(
        id=split.pk, seed=split.seed, development_percent=split.development_percent, development=development, test=test
    )


def split_rows(splits: Iterable[DescribedSplit]) -> list[dict[str, Any]]:
    """Return a row for each Dataset of these Splits, for a command's table."""
    return [{**side, "split": each["id"]} for each in splits for side in (each["development"], each["test"])]


def _began_from_draft(outcome: Outcome) -> bool:
    return any(each.from_draft and "text" in each.details for each in outcome.deciding)
