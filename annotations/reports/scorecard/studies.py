"""Which Studies can fill the columns "easier" and "understood", and the figures that each gives."""

from collections.abc import Iterable, Iterator

from django.db.models import Count

from annotations.models import Dataset, Seat, Study
from annotations.reports.scorecard.records import (
    EASIER,
    UNDERSTOOD,
    Candidate,
    Difference,
    Figure,
    Reading,
    Source,
    cell_from,
    progress_cautions,
)
from annotations.results.queries import answer_results, gain_results
from annotations.studies.designs import design_of
from annotations.studies.questions import Kind
from simplifier.metrics.comparisons import Comparison
from simplifier.metrics.designs.answers import CONTROL, arm_name
from simplifier.metrics.gain import judged_count

_PRECEDENCE = ("gain", "rating", "strength", "net-preference", "accuracy")
"""The Measures of Studies. Of those for "easier", the first are those that say most about the original."""


def measure_of(study: Study) -> str | None:
    """Return the key of the Measure that a Study gives a scorecard, or None if it asks something else."""
    design = design_of(study)
    if design.has_text_questions:
        return "accuracy"
    if not design.compares:
        return "rating" if _simplicity_question(study) else None
    if study.finding_word != EASIER:
        return None
    if not design.reports_gain:
        return "strength"
    return "net-preference" if design.has_baseline else "gain"


def _simplicity_question(study: Study) -> str | None:
    scales = (each["name"] for each in study.questions if each["kind"] in (Kind.SCALE, Kind.SLIDER))
    return next((name for name in scales if name.casefold() == "simplicity"), None)


def column_of(study: Study) -> str | None:
    """Return the key of the column that a Study can fill, if there is one."""
    measure = measure_of(study)
    return measure and (UNDERSTOOD if measure == "accuracy" else EASIER)


def study_candidates(dataset: Dataset, *, simulated: bool) -> Iterator[tuple[str, Candidate]]:
    """Yield each Study that can fill a column, with that column's key. Drafts are among them, without answers."""
    studies = dataset.studies.filter(simulated=simulated).prefetch_related("systems")
    seats = Seat._base_manager.filter(study__in=[each.pk for each in studies])
    # The Studies are in scope. Without a condition for the Project, one pass over an index gives these counts.
    counts = {(pk, state): count for pk, state, count in seats.values_list("study", "state").annotate(Count("pk"))}
    for study in studies:
        if not (column := column_of(study)):
            continue
        source = Source(
            kind="study",
            id=study.pk,
            name=study.name,
            finished=study.state == Study.State.CLOSED,
            answers=0 if study.state == Study.State.DRAFT else counts.get((study.pk, Seat.State.FILLED), 0),
            planned=sum(counts.get((study.pk, state), 0) for state in Seat.State),
        )
        cautions = progress_cautions(source) + (("differing-only",) if study.only_differing else ())
        systems = frozenset(each.name for each in study.systems.all())
        precedence = _PRECEDENCE.index(measure_of(study))
        yield column, Candidate(f"study-{study.pk}", study, source, systems, cautions, precedence)


def read_study(candidate: Candidate, study: Study) -> Reading:
    """Return a Study's figures, which are those of its Snapshot if it is closed."""
    readers = {"accuracy": _accuracies, "rating": _ratings, "strength": _strengths}
    return readers.get(str(measure_of(study)), _gains)(candidate, study)


def _gains(candidate: Candidate, study: Study) -> Reading:
    results = gain_results(study)
    tests = results["ranking"]["against_zero"]
    if results["head_to_head"]:
        # Its one test, against zero, is of the second System against the first.
        first = results["head_to_head"]["win_rates"][0]["system"]
        measure, differences, ahead = "net-preference", {}, _ahead({**each, "against": first} for each in tests)
    else:
        measure, ahead = "gain", _ahead(results["ranking"]["between"])
        differences = {each["system"]: _difference(each) for each in tests}
    stopped = results["stopped"] or {}
    cells = {
        name: cell_from(
            candidate,
            measure,
            Figure(value=gain["sg"], ci=gain["ci"], n=round(judged_count(gain))),
            differences.get(name),
            ["dropped"] if stopped.get(name) else [],
        )
        for name, gain in results["systems"].items()
        if gain["sg"] is not None
    }
    return Reading(cells, ahead=ahead)


def _strengths(candidate: Candidate, study: Study) -> Reading:
    if not (ranking := answer_results(study)["ranking"]):
        return Reading()
    figures = {
        name: Figure(value=each["strength"], ci=each["ci"], n=each["wins"] + each["losses"] + each["ties"])
        for name, each in ranking["systems"].items()
        if each["strength"] is not None
    }
    return _with_control(candidate, "strength", figures, ranking["between"])


def _ratings(candidate: Candidate, study: Study) -> Reading:
    ratings = answer_results(study)["ratings"]
    if not (scale := ratings["questions"].get(str(_simplicity_question(study))) if ratings else None):
        return Reading()
    figures = {name: Figure(value=each["mean"], ci=each["ci"], n=each["n"]) for name, each in scale["systems"].items()}
    return _with_control(candidate, "rating", figures, scale["between"])


def _accuracies(candidate: Candidate, study: Study) -> Reading:
    if not (test := answer_results(study)["comprehension"]):
        return Reading()
    figures = {
        name: Figure(value=each["accuracy"], ci=each["ci"], n=each["n"]) for name, each in test["systems"].items()
    }
    return _with_control(candidate, "accuracy", figures, [*test["against_control"], *test["between"]])


def _with_control(candidate: Candidate, measure: str, figures: dict[str, Figure], tests: list[Comparison]) -> Reading:
    """Return the Reading of a Study in which the original can be one of the arms."""
    control = next((name for name in figures if arm_name(name) == CONTROL), None)
    differences = {each["system"]: _difference(each) for each in tests if each["against"] == control}
    differences |= {str(each["against"]): _turned(each) for each in tests if each["system"] == control}
    cells = {name: cell_from(candidate, measure, figure, differences.get(name)) for name, figure in figures.items()}
    return Reading(cells, cells[control] if control else None, _ahead(tests))


def _difference(test: Comparison) -> Difference:
    return Difference(value=test["difference"], ci=test["ci"], established=test["established"])


def _turned(test: Comparison) -> Difference:
    """Return the difference of a test's second side from its first."""
    ci = test["ci"] and [-end for end in reversed(test["ci"])]
    return Difference(value=-test["difference"], ci=ci, established=test["established"])


def _ahead(tests: Iterable[Comparison]) -> frozenset[tuple[str, str]]:
    """Return the winner and the loser of each test that establishes a difference."""
    sides = ((each["system"], str(each["against"]), each["difference"]) for each in tests if each["established"])
    return frozenset((one, other) if difference > 0 else (other, one) for one, other, difference in sides)
