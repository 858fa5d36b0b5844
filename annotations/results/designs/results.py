"""The results of a Study that reports no gain, as they are stored, served and shown."""

from dataclasses import replace

import numpy as np

from annotations.files.sheets import Column, Sheet
from annotations.models import Study
from annotations.results.design_sheets import with_unanswered_arms
from annotations.results.designs.base import Figures
from annotations.results.designs.families import sections_of
from annotations.results.designs.records import Counted, WorkerGroups
from annotations.results.readers import JudgementCounts, judgement_counts
from annotations.results.sections import Section
from annotations.studies.designs import design_of
from simplifier.metrics.display import format_count


class AnsweredResults(Figures):
    """The results that rest on the answers of a ranking, rating or comprehension study. A Snapshot stores these."""

    judges: int
    sentences: int
    documents: int | None
    pairs: int
    complete_pairs: int
    judgements: JudgementCounts
    workers: int
    missing: dict[str, int]
    identical: int
    """The comparisons of two identical outputs, which count as ties and were never shown."""
    skipped: dict[str, int]
    """How often readers skipped a text, for every system or arm."""
    findings: list[str]


def answered_results(found: Counted, groups: WorkerGroups | None = None) -> AnsweredResults:
    """Return what a Study's answers show, in these groups of Workers too, and how much of the Study is answered."""
    study, figures, has_seats = found.study, found.figures(groups), found.seats > 0
    filled = np.bincount(found.readings.pair, minlength=len(found.seats))
    unverified = sum(count for each, count in found.counts_by_worker() if study.has_worker_ids and not each.verified)
    needed = int(found.seats.sum())
    counts = judgement_counts(study, found.judgement_ids, needed=needed, sources=found.sources, unverified=unverified)
    return {
        "judges": study.judges,
        "sentences": found.shows.sentences,
        "documents": found.shows.documents or None,
        "pairs": int(has_seats.sum()),
        "complete_pairs": int((filled == found.seats)[has_seats].sum()),
        "judgements": counts,
        "workers": len(found.workers) if study.has_worker_ids else 0,
        "missing": {each.name: study.missing.get(str(each.pk), 0) for each in study.systems.all()},
        "identical": len(found.shows.shown[None]),
        "skipped": _skipped(found),
        **figures,
        "findings": [finding for each in study_sections(study, figures) for finding in each.findings],
    }


def _skipped(found: Counted) -> dict[str, int]:
    """Return how often Workers who are not excluded skipped each system's texts."""
    study = found.study
    excluded = study.exclusions.filter(undone_at=None).values("worker")
    counts = dict.fromkeys(found.shows.systems, 0)
    skips = study.assignments.filter(skipped=True).exclude(study_pair=None).exclude(worker__in=excluded)
    for pair in skips.values_list("study_pair", flat=True):
        for name in {name for each in found.shows.shown[pair] for name in (each.rival, each.system) if name}:
            counts[name] += 1
    return counts


def study_sections(study: Study, figures: Figures) -> list[Section]:
    return sections_of(figures, on_pairs=design_of(study).compares, simulated=study.simulated)


def answered_sections(study: Study, results: AnsweredResults) -> list[Section]:
    """Return the Sections of a Study's results, with what its answers alone can't show.

    That is the arms that have no answers yet and, where there are arms or any skips, a table of the skipped texts.
    """
    arms, sections = list(results["skipped"]), []
    for section in study_sections(study, results):
        sheets = [with_unanswered_arms(each, arms) if each.key == "accuracy" else each for each in section.sheets]
        sections.append(replace(section, sheets=sheets))
    is_expected = design_of(study).one_reading and not study.imported_digest and results["judgements"]["counted"]
    if sections and (is_expected or any(results["skipped"].values())):
        columns = [Column("System"), Column("Skipped", format_count)]
        note = "Readers who give up on one version more than on another can make it look better than it is."
        skipped = Sheet("skipped", "Skipped texts", columns, list(results["skipped"].items()), note, study.simulated)
        first = sections[0]
        sections[0] = replace(first, sheets=[*first.sheets, skipped], headline=(*first.headline, skipped.key))
    return sections
