"""The results of questions that have a right answer."""

from collections.abc import Iterator, Sequence

from annotations.results.design_sheets import comprehension_sheets
from annotations.results.designs.base import Asking, Family, Figures
from annotations.results.sections import Plot, Section, dots
from simplifier.metrics.designs.answers import ComprehensionAnswer
from simplifier.metrics.designs.comprehension import analyse_comprehension


class Comprehension(Family):
    name, kind = "comprehension", ComprehensionAnswer
    columns = ("system", "question", "wording", "correct", "unanswerable", "seconds")

    def analyse(self, answers: Sequence[ComprehensionAnswer], asking: Asking, figures: Figures) -> None:
        figures["comprehension"] = analyse_comprehension(answers)

    def sections(self, figures: Figures, *, on_pairs: bool) -> Iterator[Section]:
        if not (results := figures["comprehension"]):
            return
        systems, control = results["systems"].items(), results["control"]
        accuracy = Plot(
            key="accuracy",
            title="Accuracy",
            measure="Share of right answers",
            dots=dots(((name, row["accuracy"], row["ci"]) for name, row in systems), []),
            is_share=True,
            span=[0, 1],
            mark=None,
        )
        differences = ((name, row["difference"], row["difference_ci"]) for name, row in systems if name != control)
        difference = Plot(
            key="difference",
            title=f"Difference from {control}",
            measure=f"Share of right answers, less that with {control}",
            dots=dots(differences, []),
            is_share=True,
            span=[0],
            mark=0,
        )
        sheets = list(comprehension_sheets(results).values())
        headline = ("accuracy", "unanswerable", "reading-time", "flagged-questions")
        yield Section("Comprehension", results["findings"], [accuracy, difference], sheets, headline)

    def methods(self, figures: Figures) -> Iterator[str]:
        if not (results := figures["comprehension"]):
            return
        yield "We report the share of right answers for each version, and the median reading time where it is known."
        if results["control"]:
            yield (
                f"Differences from the control, {results['control']}, are paired by question. Those tests, and "
                "separately the tests between rewrites, have Holm’s correction."
            )
