"""The results of scales, sliders and choices: the Questions of a rating Study, and those asked beside a pair."""

from collections.abc import Iterator, Sequence

from annotations.results.design_sheets import rating_sheets
from annotations.results.designs.base import Asking, Family, Figures, renamed
from annotations.results.sections import Plot, Section, dots
from simplifier.metrics.designs.answers import RatingAnswer
from simplifier.metrics.designs.ratings import Asked, analyse_ratings
from simplifier.metrics.display import format_gain, listed


class Ratings(Family):
    name, kind = "ratings", RatingAnswer
    columns = ("system", "question", "rating", "scale_ends")

    def analyse(self, answers: Sequence[RatingAnswer], asking: Asking, figures: Figures) -> None:
        """Analyse each Question under its name, which is what the findings and the tables then call it."""
        asked = {name: Asked(options=each["options"]) for name, each in asking["questions"].items()}
        figures["ratings"] = analyse_ratings(answers, questions=asked)

    def sections(self, figures: Figures, *, on_pairs: bool) -> Iterator[Section]:
        if not (results := figures["ratings"]):
            return
        prefix = "questions-" if on_pairs else ""
        plots = [
            Plot(
                key=f"{prefix}rating-{number}",
                title=f"Mean rating: {name}",
                measure=f"Mean of “{name}”",
                dots=dots(
                    ((system, row["mean"], row["ci"]) for system, row in scale["systems"].items()), scale["tiers"]
                ),
                is_share=False,
                span=scale["scale"],
                mark=None,
            )
            for number, (name, scale) in enumerate(results["questions"].items(), 1)
        ]
        sheets = renamed(rating_sheets(results), prefix, "your own questions" if on_pairs else "")
        title = "Your own questions" if on_pairs else "Ratings"
        yield Section(title, results["findings"], plots, sheets, (f"{prefix}ratings", f"{prefix}choices"))

    def methods(self, figures: Figures) -> Iterator[str]:
        if not (results := figures["ratings"]):
            return
        if results["questions"]:
            yield "For each scale we report means, and tests paired by text with Holm’s correction within the question."
        if results["choices"]:
            yield "For each question with unordered options we report the share of each option."
        alphas = [
            f"{format_gain(alpha)} for {name}"
            for name, scale in results["questions"].items()
            if (alpha := scale["agreement"]["krippendorff_alpha"]) is not None
        ]
        if alphas:
            yield f"Agreement, as Krippendorff’s ordinal α, was {listed(alphas)}."
