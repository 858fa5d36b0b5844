"""A model judge's report as findings, tables and sentences of a methods paragraph. Each names it as a model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from annotations.files.sheets import Sheet
from annotations.models import Population, Study
from annotations.predictions.queries import JudgeReport, QuestionReport
from annotations.predictions.sheets import assisted_sheets, trust_sheets
from annotations.studies.designs import design_of
from annotations.studies.selection import study_size
from simplifier.metrics.display import counted, format_gain, format_score, format_share, listed

_NOTHING_READ = "The model adds nothing, since it gave no answer that could be read."
_NOTHING_SHARED = "People have not yet judged any text that the model did, so there is nothing to compare it with."
_SOURCES = {
    "scores": "a score of each output",
    "votes": "a model whose answers were imported from a file",
    "simulated": "a random number generator, and no real model",
}
_BY_RANK = (
    "Its scores are not on people’s scale. To compare the two, the scores were cut by rank, so that each answer is as "
    "common as it is among people’s."
)


@dataclass(frozen=True)
class Part:
    """One half of a model judge's report: its assisted estimates, or how far it can be trusted."""

    title: str
    findings: Sequence[str]
    sheets: Sequence[Sheet]
    """The chief table comes first."""


def judge_label(report: JudgeReport) -> str:
    return f"{'simulated ' if report['simulated'] else ''}model judge “{report['name']}”"


def _named(question: QuestionReport, findings: Sequence[str]) -> list[str]:
    return [f"{question['question']}: {each}" if question["question"] else each for each in findings]


def _marked(study: Study, report: JudgeReport, sheets: Sequence[Sheet]) -> list[Sheet]:
    """Return the sheets with the model judge in their keys and titles, since a table is downloaded by itself."""
    return [
        replace(
            each,
            key=f"model-{report['id']}-{each.key}",
            title=f"{each.title} ({judge_label(report)})",
            simulated=study.simulated,
        )
        for each in sheets
    ]


def assisted_part(study: Study, report: JudgeReport) -> Part:
    """Return the assisted figures beside people's own, or the reason why there are none."""
    design, findings = design_of(study), [] if report["questions"] else [_NOTHING_READ]
    for each in report["questions"]:
        refusal = f"There is no assisted estimate. {each['refusal']}"
        findings += _named(each, each["assisted"]["findings"]) if each["assisted"] else [refusal]
    results = {each["question"]: each["assisted"] for each in report["questions"] if each["assisted"]}
    if design.reports_gain:
        sheets = assisted_sheets(results, "Net preference" if design.has_baseline else "Gain", format_gain)
    elif design.compares:
        sheets = assisted_sheets(results, "Win rate", format_share)
    else:
        sheets = assisted_sheets(results, "Mean rating", format_score)
    if sheets:
        sheets[0] = replace(sheets[0], note=_note_on_estimates(study, report))
    return Part(f"With the {judge_label(report)}", list(dict.fromkeys(findings)), _marked(study, report, sheets))


def _note_on_estimates(study: Study, report: JudgeReport) -> str:
    note = (
        f"The model judges {counted(report['texts'], 'text')}, and people’s answers on a random part of them correct "
        "it. So a poor model gains less, and does not shift the result."
    )
    if design_of(study).reports_gain and report["texts"] > (size := study_size(study)):
        note += (
            " Both figures take the share of unchanged outputs from all those texts, so people’s figure can differ a "
            f"little from that of the study’s own {size:,} texts."
        )
    return note


def trust_part(study: Study, report: JudgeReport) -> Part:
    """Return how the model compares with people. The report must have been made in full."""
    found = {each["question"]: trust for each in report["questions"] if (trust := each.get("trust"))}
    findings = [
        finding
        for each in report["questions"]
        if each["question"] in found
        for finding in _named(each, found[each["question"]]["findings"])
    ]
    if findings and any(each["by_rank"] for each in report["questions"]):
        findings.append(_BY_RANK)
    findings = findings or [_NOTHING_SHARED if report["questions"] else _NOTHING_READ]
    return Part(f"Can the {judge_label(report)} be trusted?", findings, _marked(study, report, trust_sheets(found)))


def judge_methods(study: Study, reports: Sequence[JudgeReport]) -> Iterator[str]:
    """Yield the sentences of a methods paragraph that say what model judges did, and how they were used."""
    for report in reports:
        yield f"The {judge_label(report)} was {_source_in_words(study, report)}."
        if report["own_systems"]:
            yield f"The same model wrote the outputs of {listed(report['own_systems'])}."
        if missing := sum(report["missing"].values()):
            yield f"Of its {missing + report['predictions']:,} answers, {missing:,} could not be used."
        for question in report["questions"]:
            yield from _question_methods(question)
    if any(question["assisted"] for report in reports for question in report["questions"]):
        yield (
            "Assisted estimates are prediction-powered, with a tuned weight (PPI++; Angelopoulos, Duchi and Zrnic, "
            "2023) and the same clustering, and are reported beside people’s own."
        )
    if removed := Population.objects.filter(study=study).values_list("removed_predictors", flat=True).first():
        yield f"We also tried {counted(removed, 'model judge')} that we removed and do not report."
    if reports:
        yield "No model’s answer was counted as a judgement."


def _source_in_words(study: Study, report: JudgeReport) -> str:
    if not (run := report["provenance"]):
        return _SOURCES[report["source"]]
    answered_as = [each for each in run["answered_by"] if each != run["model"]]
    version = f" ({listed(answered_as)})" if answered_as else ""
    temperature = (
        "the endpoint’s own temperature" if run["temperature"] is None else f"temperature {run['temperature']:g}"
    )
    asked = "each pair in both orders" if design_of(study).compares else "each text on one scale at a time"
    wording = "" if study.imported_digest else "with the readers’ instructions and question and "
    return (
        f"the chat model {run['model']}{version}, run on {run['date']} at {temperature}. It judged {asked}, for "
        f"{counted(report['texts'], 'text')}, {wording}with no system named"
    )


def _question_methods(question: QuestionReport) -> Iterator[str]:
    it = f"On {question['question']}, it" if question["question"] else "It"
    if (found := question.get("trust")) and (agreement := found["agreement"]) and not question["by_rank"]:
        people = f", and two people in {format_share(agreement['people']['value'])}" if agreement["people"] else ""
        yield f"{it} agreed with a person in {format_share(agreement['model']['value'])} of the cases{people}."
    if not (results := question["assisted"]):
        yield f"{it} assisted no estimate."
        return
    worth = [
        f"the {each['judgements']:,} judgements of {name} worth {each['worth']:,}"
        for name, each in results["systems"].items()
        if not each["adds_nothing"]
    ]
    if worth:
        yield f"{it} made {listed(worth)}."
    if idle := [name for name, each in results["systems"].items() if each["adds_nothing"]]:
        yield f"{it} added nothing for {listed(idle)}."
