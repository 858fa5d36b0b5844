"""What a Dataset, a draft or a pilot tells the planners of rankings, ratings and comprehension tests."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from statistics import fmean
from typing import Any

from annotations.datasets.queries import sentences_at
from annotations.models import Dataset, Study
from annotations.results.designs.base import Records
from annotations.results.designs.records import read_counted
from annotations.results.operations import LIBRARY_SETTINGS
from annotations.results.plans import ReadingPlan, plan_readings
from annotations.studies.designs.base import Design, Plan, PlannedPair
from annotations.studies.plan import plan_pairs, plan_study
from annotations.studies.questions import Kind, checked_questions, scale_ends
from annotations.studies.selection import drawn_positions, study_sentences
from annotations.studies.timing import page_seconds
from simplifier.errors import InputError
from simplifier.metrics.designs.answers import NO_TEXT, arm_name
from simplifier.metrics.designs.pilots import comparison_spread, comprehension_spread, rating_spread

SENTENCES_READ = 2000
"""A random sample of this many shows the planner how long a Dataset's pairs are, and how many it gives."""
_USUAL_QUESTION = {"text": "How often are the new tablets taken?", "options": ["Every day", "Twice a day", "Weekly"]}
"""It stands in, for its length, for the comprehension Questions that are still to be written."""
_USUAL_WIDTH = 4
"""The library's defaults for ratings are for a scale from 1 to 5."""


def some_sentences(dataset: Dataset) -> list[tuple[int, str, str]]:
    """Return the id, text and Document of each of a Dataset's Sentences, or of a random sample if it is large."""
    positions = drawn_positions(dataset, SENTENCES_READ) if dataset.size > SENTENCES_READ else None
    return sentences_at(dataset, positions, "pk", "text", "document")


def plan_stored_readings(
    design: Design, pilot: Study | None, texts: Study | Dataset | None, settings: dict[str, Any]
) -> ReadingPlan:
    """Plan a Study on the `texts` of a Study or a Dataset, with the spread of the pilot's answers if there is one."""
    given = dict(settings)
    question = given.pop("question", None)
    study = texts if isinstance(texts, Study) else _usual_study(design)
    known, notes = _of_texts(design, study, texts, given.get("questions")) if texts else ({}, [])
    records = read_counted(pilot).records() if pilot else None
    if "deviation" in LIBRARY_SETTINGS[design.name]:
        question, (low, high) = _scale(pilot or study, question)
        if study.pk and _scale(study, question)[1] != (low, high):
            raise InputError(f"The pilot can't show the spread of “{question}”, since the draft has another scale.")
        if pilot and pilot.imported_digest and records:  # Only the ratings themselves show such a scale.
            ends = (each.scale_ends for each in records.answers["ratings"] if each.question == question)
            low, high = next(ends, (low, high))
        for name in ("difference", "deviation"):
            known[name] = float(LIBRARY_SETTINGS[design.name][name].default) * (high - low) / _USUAL_WIDTH
        notes.insert(0, f"It is for the question “{question}”, on a scale from {low:g} to {high:g}.")
    measured = _spread(design, records, question) if records else {}
    plan = plan_readings(
        design.name, given, known=known, measured=measured, notes=notes, simulated=bool(pilot and pilot.simulated)
    )
    needed = plan["needed"]
    if needed and study.once_per_original and (least := needed["readings"] // needed["texts"]) > needed["readers"]:
        plan["notes"].append(f"Paid readers see each original once, so it takes at least {least:,} of them.")
    return plan


def _spread(design: Design, records: Records, question: str | None) -> dict[str, float]:
    """Return the planner's settings that a pilot's answers show. Those of a rating study are for one `question`."""
    if design.has_text_questions:
        answers = records.answers["comprehension"]
        return comprehension_spread([each for each in answers if arm_name(each.system) != NO_TEXT])
    if design.compares:
        choice = records.asking["choice"]
        return comparison_spread([each for each in records.answers["comparisons"] if each.question == choice])
    return rating_spread([each for each in records.answers["ratings"] if each.question == question])


def _usual_study(design: Design) -> Study:
    """Return an unsaved Study with the settings that a new draft of the Design would have."""
    study = Study(design=design.name, **design.usual_settings)
    study.questions = checked_questions(design.usual_questions(study), language="en")
    return study


def _of_texts(
    design: Design, study: Study, texts: Study | Dataset, questions: int | None
) -> tuple[dict[str, float], list[str]]:
    """Return the planner's settings that follow from the texts, and what a reader of the plan should know of them."""
    if study.imported_digest:
        return _of_imported(design, study)
    if isinstance(texts, Dataset):
        sentences, size = some_sentences(texts), texts.size
        plan = plan_pairs(study, list(texts.systems.filter(ready=True)), sentences)
    else:
        sentences, plan = study_sentences(study, "pk", "text", "document"), plan_study(study)
        size = (plan.size or len(sentences)) if study.state == Study.State.DRAFT else study.dataset.size
    # Until there are rewrites or questions, a page is taken to be as long as the original makes it.
    pages = plan.pairs or [PlannedPair("", text if design.compares else "", text, 0) for _, text, _ in sentences]
    known: dict[str, float] = {"texts": size, "systems": _versions(design, study, plan)}
    if design.has_text_questions:
        if questions or not plan.pairs:
            pages = _with_questions(pages, questions)
        known |= {"questions": round(fmean(len(page.questions) for page in pages)), "no_text": int(study.no_text)}
    known["seconds"] = round(fmean(page_seconds(study, page) for page in pages[:: len(pages) // SENTENCES_READ + 1]))
    if study.pk:
        known["judges"] = study.judges
    if study.pairings:
        known["pairings"] = study.pairings
    return known, list(_cautions(plan, [document for _, _, document in sentences], known["systems"]))


def _of_imported(design: Design, study: Study) -> tuple[dict[str, float], list[str]]:
    """Return the same for a Study that was run elsewhere, of which only what its file had is known."""
    arms = {arm_name(name) for both in study.showings.values_list("system", "rival").distinct() for name in both}
    pages = list(study.pairs.all()[:SENTENCES_READ])
    versions = len(arms - {"", NO_TEXT})
    known: dict[str, float] = {"texts": study.dataset.size, "systems": versions, "judges": study.judges}
    if design.has_text_questions:
        known |= {"questions": round(fmean(len(page.questions) for page in pages)), "no_text": int(NO_TEXT in arms)}
    if not (with_text := [page for page in pages if page.candidate]):
        return known, ["The pilot’s file had no texts, so the time for a page is a guess: give your own."]
    return known | {"seconds": round(fmean(page_seconds(study, page) for page in with_text))}, []


def _versions(design: Design, study: Study, plan: Plan) -> int:
    """Return how many versions of a text are compared. The original is one wherever readers get it by itself."""
    return len(plan.systems) + (0 if design.compares or study.show_original else 1)


def _with_questions(pages: Sequence[PlannedPair], count: int | None) -> list[PlannedPair]:
    """Return the pages with so many comprehension Questions each, or with as many as the planner assumes."""
    setting = LIBRARY_SETTINGS["comprehension"]["questions"]
    count = int(min(max(count or int(setting.default), setting.least), setting.most))
    usual = checked_questions([_USUAL_QUESTION], language="en")
    return [replace(page, questions=list(islice(cycle(page.questions or usual), count))) for page in pages]


def _cautions(plan: Plan, documents: Sequence[str], versions: float) -> Iterator[str]:
    if versions < 2:
        yield "A difference takes two versions of each text, and so far there are fewer."
    if plan.ties or any(len(pair.uses) > 1 for pair in plan.pairs):
        yield "Some versions are identical and are paid for only once, so the cost will be lower."
    named = [each for each in documents if each]
    if len(set(named)) < len(named):
        yield (
            "Several of your texts come from one document, and such texts tend to be alike, so the power is lower "
            "than this. To be safe, take the number of texts as the number of documents."
        )


def _scale(study: Study, name: str | None) -> tuple[str, tuple[float, ...]]:
    """Return the name of the chosen scale or slider, or of the first, and its two ends."""
    scales = {each["name"]: each for each in study.questions if each["kind"] in (Kind.SCALE, Kind.SLIDER)}
    which = f"“{study.name}”" if study.pk else "A new rating study"
    if not scales:
        raise InputError(f"{which} has no question with a scale or slider, and the planner compares mean ratings.")
    name = name or next(iter(scales))
    if name not in scales:
        raise InputError(f"{which} has no scale or slider named “{name}”. It has {', '.join(scales)}.")
    return name, tuple(scale_ends(scales[name]))
