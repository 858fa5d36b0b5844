"""The full analysis of a Study that reports no gain, which adds its groups, its free text and its methods."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

from annotations.files.sheets import Column, Sheet
from annotations.models import Study
from annotations.predictions.queries import WithJudges, with_judges
from annotations.results.designs.archive import ItemKey
from annotations.results.designs.base import Records
from annotations.results.designs.methods import answers_methods
from annotations.results.designs.records import Comment, Counted, WorkerGroups, read_counted
from annotations.results.designs.results import AnsweredResults, answered_results, answered_sections
from annotations.results.facts import Facts, study_facts
from annotations.results.model_judges import judge_sections
from annotations.results.queries import Named, named
from annotations.results.readers import publishable_groups
from annotations.results.sections import Section
from annotations.results.sheets import ResultParts
from annotations.studies.designs.base import ORIGINAL


class AnswerAnalysisResults(Named, AnsweredResults, WithJudges):
    """The results of a ranking, rating or comprehension study by groups too, with its free text and its methods."""

    free_text: list[Comment]
    facts: Facts
    methods: str


@dataclass(frozen=True)
class AnswerAnalysis:
    """A Study's analysis, with the answers that an archive holds."""

    results: AnswerAnalysisResults
    counted: Counted
    groups: WorkerGroups
    parts: ResultParts
    """The results in the form that tables and charts are made from."""

    @cached_property
    def records(self) -> Records:
        return self.counted.records(self.groups)


def analyse_answers(study: Study, *, quoting: bool = True) -> AnswerAnalysis:
    """Return a Study's analysis, as of now. Without `quoting`, it lacks free text and each text's Questions."""
    found = read_counted(study)
    groups = dividing_groups(found)
    answered = answered_results(found, groups)
    if not quoting and answered["comprehension"]:
        answered["comprehension"]["by_question"] = []
    routes = Counter[str]()
    for worker, count in found.counts_by_worker():
        routes[worker.route] += count
    facts = study_facts(study, sentences=answered["sentences"], sources=found.sources, routes=routes)
    judges = with_judges(study, in_full=True)
    results: AnswerAnalysisResults = {
        **named(study),
        **answered,
        **judges,
        "free_text": found.comments() if quoting else [],
        "facts": facts,
        "methods": answers_methods(found, facts, answered, judges.get("model_judges", [])),
    }
    sections = [
        *answered_sections(study, results),
        *judge_sections(study, results),
        *free_text_sections(study, results["free_text"]),
    ]
    return AnswerAnalysis(results, found, groups, ResultParts(study.simulated, sections=sections))


def dividing_groups(found: Counted) -> WorkerGroups:
    """Return every grouping of a Study's Workers that may be published and that divides them."""
    groups = publishable_groups(found.study, found.worker_ids)
    return {by: each for by, each in groups.items() if len(set(each)) > 1}


def grouped_records(found: Counted) -> Records:
    return found.records(dividing_groups(found))


def free_text_sections(study: Study, comments: list[Comment]) -> list[Section]:
    """Return the Section with what readers wrote in their own words, or nothing if they wrote nothing."""
    columns = [Column(name) for name in ("Question", "Text", "System", "Answer")]
    rows = [[each["question"], each["item"], each["system"], each["text"]] for each in comments]
    note = "Readers can write anything here, so it is left out of the archive and of the read-only link."
    sheet = Sheet("free-text", "Free text", columns, rows, note, study.simulated)
    return [Section(sheet.title, sheets=[sheet], headline=(sheet.key,))] if rows else []


def shown_texts(found: Counted) -> dict[ItemKey, dict[str, str]]:
    """Return the texts that Workers saw of each item, by system. An item that nobody saw has none."""
    texts: dict[ItemKey, dict[str, str]] = defaultdict(dict)
    pairs: dict[int | None, list[str]] = {
        pk: own for pk, *own in found.study.pairs.values_list("pk", "source", "original", "candidate")
    }
    for pk, showings in found.shows.shown.items():
        for each in showings:
            shown = zip((ORIGINAL, each.rival, each.system), pairs.get(pk, ()), strict=False)
            texts[each.document, each.item] |= {system: text for system, text in shown if text}
    return texts
