"""The rubric for whether a System's Output keeps the meaning (Moramarco et al., AMIA 2021).

The details of a changed meaning are our own: the kinds of error, and which replacements are to blame.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, TypedDict

from django.http import QueryDict
from django.utils.translation import gettext, gettext_noop

from annotations.models import Term
from annotations.models.review import Hold, Item, Review, Sample
from annotations.review.passages import is_long, shown_passages
from annotations.review.printing import print_section
from annotations.review.queries.outcomes import Outcome, StandingReview, tally
from annotations.review.rubrics import (
    Answer,
    Drawn,
    Filter,
    Measure,
    Paginate,
    Results,
    Rubric,
    Shown,
    Wording,
    items_link,
    one_of,
    posted_texts,
    typed_text,
)
from simplifier.differences import differences
from simplifier.languages import base_language
from simplifier.tokens import term_key, words

PRESERVED, CHANGED = "preserved", "changed"
ERROR_KINDS = {
    "omission": gettext_noop("Omission"),
    "addition": gettext_noop("Addition"),
    "wrong-term": gettext_noop("Wrong term"),
    "negation": gettext_noop("Negation"),
    "number": gettext_noop("Number"),
    "side": gettext_noop("Side"),
}


KINDS_AND_HARM = ERROR_KINDS | {"harm": gettext_noop("Could harm")}
# Initials where they are free: U and S are undo and skip on every screen.
_KIND_KEYS = "oawnbl"
M = Measure("M %", "M: meaning preserved", "meaning", PRESERVED)

Replacement = tuple[str, str]
"""A term, and what a System wrote in its place."""


class MeaningDetails(TypedDict, total=False):
    """What a Reviewer says of a changed meaning. `edits` has the words of the ticked `differences`."""

    kinds: list[str]
    harm: bool
    differences: list[str]
    edits: list[list[str]]
    words: str
    comment: str


class Errors(TypedDict):
    """How many of a System's Items have each kind of error, and how many could harm."""

    kinds: dict[str, int]
    harm: int


class RiskyReplacement(TypedDict):
    """A replacement, how often it is blamed for a changed meaning, and how often it was reviewed."""

    term: str
    replacement: str
    changed: int
    reviewed: int
    blocked: bool


class MeaningResults(TypedDict):
    replacements: list[RiskyReplacement]


class Meaning(Rubric):
    is_default = True
    derived = ("edits",)
    details_record = MeaningDetails
    detail_columns = ("kinds", "harm", "edits", "words", "comment")
    printed_details = ("words", "comment")
    sample_template = "review/rubrics/meaning_sample.html"
    rates_record, results_record = Errors, MeaningResults
    filters = {
        "kind": Filter(
            lambda outcome, kind: could_harm(outcome) if kind == "harm" else kind in kinds_in(outcome),
            lambda kind: KINDS_AND_HARM.get(kind, kind),
        ),
        "replacement": Filter(lambda outcome, pair: pair in map(replacement_filter, replacements_in(outcome))),
        "blamed": Filter(
            lambda outcome, pair: pair in map(replacement_filter, blamed(outcome)),
            lambda pair: f"Meaning changed by {pair}",
        ),
    }

    def form_context(self, hold: Hold, typed: Answer, disputed: Sequence[Review], form: QueryDict) -> dict[str, Any]:
        kinds = list(zip(_KIND_KEYS, ERROR_KINDS, ERROR_KINDS.values(), strict=True))
        passages = shown_passages(hold.item) if is_long(hold.item.original, hold.item.rewrite) else []
        return super().form_context(hold, typed, disputed, form) | {"kinds": kinds, "passages": passages}

    def posted(self, form: QueryDict) -> Answer:
        return {
            **super().posted(form),
            **posted_texts(form, "words", "comment"),
            "kinds": form.getlist("kinds"),
            "differences": form.getlist("differences"),
            "harm": bool(form.get("harm")),
        }

    def read(self, item: Shown, answer: Answer) -> tuple[str, dict[str, Any]]:
        label, _ = super().read(item, answer)
        if label == PRESERVED:
            return label, {}
        kinds = {one_of(ERROR_KINDS, kind, gettext("That is not a kind of error.")) for kind in answer.get("kinds", ())}
        ticked = answer.get("differences", ())
        found = differences(item.original, item.rewrite) if ticked else []
        chosen = {str(n): [each.before, each.after] for n, each in enumerate(found) if str(n) in ticked}
        return label, {
            "kinds": [kind for kind in ERROR_KINDS if kind in kinds],
            "harm": bool(answer.get("harm")),
            "differences": list(chosen),
            "edits": list(chosen.values()),
            "words": typed_text(gettext("The words concerned"), answer.get("words", "")),
            "comment": typed_text(gettext("The comment"), answer.get("comment", "")),
        }

    def worded(self, label: str, details: Answer) -> Wording:
        tags = [gettext(ERROR_KINDS[kind]) for kind in details.get("kinds", ()) if kind in ERROR_KINDS]
        if details.get("harm"):
            tags.append(gettext(KINDS_AND_HARM["harm"]))
        edits = "; ".join(f"{before or '…'} → {after or '…'}" for before, after in details.get("edits", ()))
        lines = {
            gettext_noop("Differences"): edits,
            gettext_noop("Words"): details.get("words"),
            "Comment": details.get("comment"),
        }
        return self.wording(label, {gettext(name): text for name, text in lines.items()}, tags)

    def worded_form(self, item: Item, typed: Answer) -> Wording:
        ticked, found = typed.get("differences", ()), differences(item.original, item.rewrite)
        edits = [(each.before, each.after) for number, each in enumerate(found) if str(number) in ticked]
        return super().worded_form(item, {**typed, "edits": edits})

    def measures(self) -> list[Measure]:
        return [M]

    def rates(self, drawn: Drawn) -> Errors:
        changed = [each for each in drawn.outcomes if CHANGED in each.labels]
        return Errors(kinds=tally(ERROR_KINDS, map(kinds_in, changed)), harm=sum(map(could_harm, changed)))

    def sample_results(self, sample: Sample, reviewed: Sequence[Outcome]) -> MeaningResults:
        return MeaningResults(replacements=risky_replacements(reviewed, base_language(sample.dataset.language)))

    def sample_context(self, results: Results, paginate: Paginate) -> dict[str, Any]:
        page = paginate(results["replacements"])
        return {
            "scatter": _gain_against_meaning(results),
            "kinds": _kinds_table(results),
            "replacements": _linked_replacements(results, page.object_list),
            "page": page,
        }

    def print_sample(self, results: Results) -> None:
        errors = {name: system[self.name] for name, system in results["systems"].items()}
        kinds = [{"system": name, **each["kinds"], "could harm": each["harm"]} for name, each in errors.items()]
        print_section("Kinds of error", kinds)
        print_section(
            "Replacements that change meaning (block one with `laymaker term block`)", results["replacements"]
        )


MEANING = Meaning(
    "meaning",
    gettext_noop("Meaning"),
    gettext_noop("Does the rewrite keep the meaning?"),
    {PRESERVED: gettext_noop("Preserved"), CHANGED: gettext_noop("Changed")},
)


def kinds_in(outcome: Outcome) -> set[str]:
    return {kind for each in outcome.upheld for kind in each.details.get("kinds", ())}


def could_harm(outcome: Outcome) -> bool:
    return any(each.details.get("harm") for each in outcome.upheld)


def replacements_in(outcome: Outcome) -> list[Replacement]:
    return [(term, label) for term, label in outcome.origin.get("replacements", ())]


def blamed(outcome: Outcome) -> set[Replacement]:
    """Return the replacements that a Reviewer pointed to or, if nobody pointed to any words, all in the Item."""
    changed = [each for each in outcome.upheld if each.label == CHANGED]
    pointing = [each for each in changed if each.details["edits"] or each.details["words"]]
    if changed and not pointing:
        return set(replacements_in(outcome))
    return {each for review in pointing for each in replacements_in(outcome) if _points_to(review, *each)}


def _points_to(review: StandingReview, term: str, label: str) -> bool:
    edits, typed = review.details["edits"], term_key(review.details["words"])
    # A ticked difference is often part of a recorded replacement, or spans two.
    return any(_overlap(before, term) if before else _overlap(after, label) for before, after in edits) or any(
        _within(typed, each) or _within(each, typed) for each in (term_key(term), term_key(label))
    )


def _overlap(first: str, second: str) -> bool:
    return not set(words(first)).isdisjoint(words(second))


def _within(part: str, whole: str) -> bool:
    return bool(part) and f" {part} " in f" {whole} "


def risky_replacements(reviewed: Sequence[Outcome], language: str) -> list[RiskyReplacement]:
    """Return every replacement that is blamed for a changed meaning, the most often blamed first."""
    seen = Counter(each for outcome in reviewed for each in replacements_in(outcome))
    changed = Counter(each for outcome in reviewed if CHANGED in outcome.labels for each in blamed(outcome))
    blocked = set(map(term_key, Term.objects.filter(language=language, replacement="").values_list("term", flat=True)))
    return [
        {
            "term": term,
            "replacement": label,
            "changed": changed[term, label],
            "reviewed": seen[term, label],
            "blocked": term_key(term) in blocked,
        }
        for term, label in sorted(changed, key=lambda each: (-changed[each], seen[each], each))
    ]


def replacement_filter(replacement: Sequence[str]) -> str:
    """Return a replacement as the value of the filters `replacement` and `blamed`."""
    return " → ".join(replacement)


def _gain_against_meaning(results: Results) -> dict[str, Any] | None:
    """Return what the chart of gain against M draws, or None if no System has both."""
    from annotations.results.charts import gain_chart

    systems = {
        name: system
        for name, system in results["systems"].items()
        if system[M.rubric]["n"] and system["gain"] and system["gain"]["sg"] is not None
    }
    if not systems:
        return None
    across = gain_chart({name: system["gain"] for name, system in systems.items()})
    lowest = min(M.of(system)["ci"][0] for system in systems.values())
    step = 10 if lowest >= 0.5 else 20
    floor = step * math.floor(100 * lowest / step)

    def y(share: float) -> str:
        return f"{88 - 82 * (100 * share - floor) / (100 - floor):.1f}%"

    points = [
        {**gain, **M.cell(results, name), "y": y(M.of(system)["value"]), "heights": list(map(y, M.of(system)["ci"]))}
        for gain, (name, system) in zip(across["rows"], systems.items(), strict=True)
    ]
    y_ticks = [{"y": y(percent / 100), "label": f"{percent}%"} for percent in range(floor, 101, step)]
    return across | {"points": points, "y_ticks": y_ticks}


def _kinds_table(results: Results) -> dict[str, Any]:
    rows = [
        {
            "name": name,
            "cells": [
                {"count": count, "link": items_link(results, MEANING.name, system=name, kind=kind)}
                for kind, count in (system[MEANING.name]["kinds"] | {"harm": system[MEANING.name]["harm"]}).items()
            ],
        }
        for name, system in results["systems"].items()
    ]
    return {"headings": KINDS_AND_HARM.values(), "rows": rows}


def _linked_replacements(results: Results, rows: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    def link(row: Results, filter: str, **more: object) -> str:
        pair = replacement_filter((row["term"], row["replacement"]))
        return items_link(results, MEANING.name, **{filter: pair}, **more)

    return [
        row | {"changed_link": link(row, "blamed"), "reviewed_link": link(row, "replacement", reviews=1)}
        for row in rows
    ]
