"""The results of choices between two systems' texts: a ranking, and a Study's own comparison Questions."""

from collections.abc import Iterator, Sequence

from annotations.results.design_sheets import comparison_sheets
from annotations.results.designs.base import Asking, Family, Figures, renamed
from annotations.results.sections import Plot, Section, dots
from simplifier.metrics.designs.answers import ComparisonAnswer
from simplifier.metrics.designs.by_column import AnswerColumns
from simplifier.metrics.designs.comparisons import ComparisonResults, analyse_comparisons
from simplifier.metrics.display import format_gain


class Comparisons(Family):
    name, kind = "comparisons", ComparisonAnswer
    columns = ("question", "system_a", "system_b", "winner")

    def analyse(self, answers: Sequence[ComparisonAnswer], asking: Asking, figures: Figures) -> None:
        def results(name: str, question: str, word: str = "") -> ComparisonResults:
            own = AnswerColumns.of(answers, ComparisonAnswer).having("question", name)
            return analyse_comparisons(own, question=question, word=word)

        if asking["choice"] is not None:
            figures["ranking"] = results(asking["choice"], asking["choice"], asking["word"])
        for name, asked in asking["questions"].items():
            if asked["is_comparison"]:
                figures["comparisons"][name] = results(name, asked["text"])

    def sections(self, figures: Figures, *, on_pairs: bool) -> Iterator[Section]:
        if figures["ranking"]:
            yield _section(figures["ranking"])
        for number, (name, results) in enumerate(figures["comparisons"].items(), 1):
            yield _section(results, f"comparison-{number}-", name)

    def methods(self, figures: Figures) -> Iterator[str]:
        if figures["ranking"] or figures["comparisons"]:
            yield (
                "From the choices between two texts we report win rates and Bradley–Terry strengths, with a tie as "
                "half a win, and Holm’s correction over the tests between systems."
            )
        if figures["ranking"] and (alpha := figures["ranking"]["agreement"]["krippendorff_alpha"]) is not None:
            yield f"Agreement on the choice was Krippendorff’s α = {format_gain(alpha)}."


def _section(results: ComparisonResults, prefix: str = "", name: str = "") -> Section:
    title = f"Ranking: {name}" if name else "Ranking"
    strengths = dots(
        ((system, row["strength"], row["ci"]) for system, row in results["systems"].items()), results["tiers"]
    )
    plot = Plot(
        key=f"{prefix}ranking",
        title=title,
        measure="Bradley–Terry strength",
        dots=strengths,
        is_share=False,
        span=[0],
        mark=0,
    )
    sheets = renamed(comparison_sheets(results), prefix, name)
    return Section(title, results["findings"], [plot], sheets, (f"{prefix}ranking", f"{prefix}win-matrix"))
