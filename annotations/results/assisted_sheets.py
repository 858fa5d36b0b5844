"""The Section that shows the predictions in a file beside people's answers."""

from collections.abc import Callable, Mapping

from annotations.predictions.sheets import assisted_sheets, trust_sheets
from annotations.results.sections import Section
from simplifier.metrics.assisted.records import ModelResults


def assisted_section(by_question: Mapping[str, ModelResults], measure: str, show: Callable[[float], str]) -> Section:
    """Return the tables and findings of a model. `show` prints the `measure`, and a question can be blank."""
    sheets = [
        *assisted_sheets(by_question, measure, show),
        *trust_sheets({question: each["trust"] for question, each in by_question.items()}),
    ]
    findings = [
        f"{question}: {finding}" if question else finding
        for question, each in by_question.items()
        for finding in (*each["findings"], *each["trust"]["findings"])
    ]
    return Section("With a model", findings, sheets=sheets, headline=["assisted"])
