"""The methods paragraph of a Study that reports no gain."""

from collections.abc import Iterator, Sequence

from annotations.models import Judgement, Study
from annotations.predictions.findings import judge_methods
from annotations.predictions.queries import JudgeReport
from annotations.results.designs.records import Counted
from annotations.results.designs.results import AnsweredResults
from annotations.results.facts import Facts
from annotations.results.methods import (
    analysis_of_answers,
    choice_sentence,
    conduct,
    different_workers,
    origin_sentences,
    simulation_warning,
    texts_phrase,
)
from annotations.studies.designs import design_of
from annotations.studies.designs.base import ORIGINAL
from annotations.studies.text_questions import question_counts, texts_with_questions
from simplifier.metrics.designs.answers import NO_TEXT, arm_name
from simplifier.metrics.display import counted, listed


def answers_methods(found: Counted, facts: Facts, results: AnsweredResults, judges: Sequence[JudgeReport]) -> str:
    """Return the paragraph that describes how a ranking, rating or comprehension Study was run and analysed."""
    study = found.study
    excluded = study.exclusions.filter(undone_at=None).values("worker")
    left_out = Judgement.objects.filter(study_pair__study=study, worker__in=excluded, superseded=False).count()
    unit = "document" if results["documents"] else "text"
    by_worker = " and by worker" if study.has_worker_ids else ""
    return " ".join(
        [
            *simulation_warning(study),
            *_design(found, facts, results),
            *origin_sentences(facts, results),
            *(() if facts["is_imported"] else _task(study, results)),
            *conduct(study, facts, results, left_out),
            *analysis_of_answers(results),
            f"The 95% intervals and the tests use a variance clustered by {unit}{by_worker}.",
            *judge_methods(study, judges),
            f"The analysis used laymaker-eval {facts['version']}.",
        ]
    )


def _design(found: Counted, facts: Facts, results: AnsweredResults) -> Iterator[str]:
    study, design, texts = found.study, design_of(found.study), texts_phrase(facts)
    names = set(map(arm_name, found.shows.systems))
    controls = {ORIGINAL: "the original as the control", NO_TEXT: "the questions with no text"}
    arms = listed([*sorted(names - controls.keys()), *(words for name, words in controls.items() if name in names)])
    if design.compares:
        yield f"We ranked {arms} on {texts}, by comparing two at a time."
    elif design.has_text_questions:
        yield f"We tested the comprehension of {texts}, with {counted(len(names), 'arm')}: {arms}."
    else:
        yield f"We collected ratings of {arms} on {texts}."
    if study.pairings and study.pairings < len(names) * (len(names) - 1) // 2:
        yield f"Each text had {counted(study.pairings, 'pairing')} of systems, taken in turn so that all were balanced."
    if results["identical"]:
        yield f"In {counted(results['identical'], 'comparison')} the outputs were identical, and counted as ties."


def _task(study: Study, results: AnsweredResults) -> Iterator[str]:
    design = design_of(study)
    if design.compares:
        yield choice_sentence(study)
    elif design.has_text_questions:
        texts = texts_with_questions(study)
        asked = question_counts(texts)["questions"]
        book = "closed-book: a text was taken away before" if study.closed_book else "open-book: a text stayed beside"
        yield (
            "Readers were assigned to the arms at random and in balance, and none saw two versions of a document. "
            f"The texts had {counted(asked, 'multiple-choice question')} in all, whose options were shuffled for each "
            f"reader and, with a text, included “The text doesn’t say”. The test was {book} its questions. "
            "A wrong answer never affected pay."
        )
        if drafters := [each["drafted_by"] for text in texts for each in text["questions"] if "drafted_by" in each]:
            yield (
                f"Of the questions, {len(drafters):,} {'was' if len(drafters) == 1 else 'were'} model-drafted, by "
                f"{listed(sorted(set(drafters)))} from the originals alone, and accepted one by one by a researcher."
            )
    else:
        yield "Workers saw one text at a time, in random order and with no system named."
    if study.show_original:
        yield "The original was shown above."
    yield f"Each {study.terms.unit} was to be read by {different_workers(study.judges)}."
    if skips := [f"{count:,} for {name}" for name, count in results["skipped"].items() if count]:
        yield f"The number of skipped pages was {listed(skips)}."
