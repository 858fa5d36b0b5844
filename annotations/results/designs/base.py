"""What each family of answers must supply, and the records that the families share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypedDict

from annotations.files.sheets import Sheet
from annotations.results.sections import Section
from simplifier.metrics.designs.answers import ItemAnswer
from simplifier.metrics.designs.comparisons import ComparisonResults
from simplifier.metrics.designs.comprehension import ComprehensionResults
from simplifier.metrics.designs.ratings import RatingResults


class AskedQuestion(TypedDict):
    """What an analysis must know about one of a Study's own Questions, beyond the answers to it."""

    text: str
    is_comparison: bool
    options: list[str]
    """The options of a choice, and nothing for any other kind."""


class Asking(TypedDict):
    """What a Study asked, in its researcher's words."""

    choice: str | None
    """The question whose answers rank the systems, or None if the Study is no ranking."""
    word: str
    """What the winner of that choice is, such as "more faithful". Blank if the researcher gave no word."""
    questions: dict[str, AskedQuestion]


@dataclass(frozen=True)
class Records:
    """A Study's counted answers as the library takes them."""

    asking: Asking
    answers: Mapping[str, Sequence[Any]]
    """The answers of each Family that the Study has, by the Family's name."""


class Figures(TypedDict):
    """What a study's answers show. A part is null or empty if the study asks nothing of that kind."""

    ranking: ComparisonResults | None
    comparisons: dict[str, ComparisonResults]
    """The results of the study's own comparison questions, by name."""
    ratings: RatingResults | None
    comprehension: ComprehensionResults | None


class Family(ABC):
    """One kind of answer, with its analysis and the ways in which that is shown."""

    name: str
    """The name of its command under `laymaker analyse`, and of its table of answers."""
    kind: type[ItemAnswer]
    columns: tuple[str, ...]
    """The fields of its answers that its table has, beside those of every answer."""

    @abstractmethod
    def analyse(self, answers: Sequence[Any], asking: Asking, figures: Figures) -> None:
        """Fill in the Family's part of `figures`."""

    @abstractmethod
    def sections(self, figures: Figures, *, on_pairs: bool) -> Iterator[Section]:
        """Yield a Section for each of the Family's results. `on_pairs` says that the Study's pages show two texts."""

    @abstractmethod
    def methods(self, figures: Figures) -> Iterator[str]:
        """Yield the sentences of a methods paragraph that say how the Family's answers were analysed."""


def renamed(sheets: Mapping[str, Sheet], prefix: str, about: str = "") -> list[Sheet]:
    """Return the sheets with a prefix to their keys, and with what they are about in their titles."""
    return [
        replace(each, key=prefix + each.key, title=f"{each.title}: {about}" if about else each.title)
        for each in sheets.values()
    ]
