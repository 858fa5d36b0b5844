"""The Sections in which a Study's results show its model judges, after all that rests on people alone."""

from annotations.models import Study
from annotations.predictions.findings import assisted_part, trust_part
from annotations.predictions.queries import WithJudges
from annotations.results.sections import Section


def judge_sections(study: Study, results: WithJudges) -> list[Section]:
    """Return each model judge's assisted estimates and, if the results were made in full, how far it can be trusted."""
    sections, reports = [], results.get("model_judges", [])
    for report in reports:
        parts = [assisted_part(study, report)]
        if any("trust" in each for each in report["questions"]):
            parts.append(trust_part(study, report))
        for part in parts:
            headline = [each.key for each in part.sheets[:1]]
            # A command prints all Sections' findings together.
            findings = [f"{report['name']}: {each}" for each in part.findings] if len(reports) > 1 else part.findings
            sections.append(Section(part.title, findings, sheets=part.sheets, headline=headline))
    return sections
