"""The records that the analyses take, each of which is one answer by one reader."""

import math
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from numbers import Real

from simplifier.checks import check_one_of
from simplifier.errors import InputError
from simplifier.metrics.evaluation import VERDICTS

WINNERS = ("a", "b", "same", "neither")
UNJUDGED = "PENDING"
"""The verdict in the row of an output that is changed but has no judgement yet."""
GAIN_VERDICTS = (*VERDICTS, "U", UNJUDGED)
"""The verdicts of a judgement, and the marks of an output that is unchanged or has no judgement yet."""
CONTROL = "original"
NO_TEXT = "no text"
"""The name of the arm whose readers get the questions alone, which shows what can be guessed."""


@dataclass(frozen=True, kw_only=True)
class ItemAnswer:
    """What every answer says: which text it is about and, where that is known, who gave it."""

    item: Hashable
    """The name of the original text, which all its versions share. One name in two documents is two items."""
    worker: Hashable = None
    document: Hashable = None
    groups: Mapping[str, str] = field(default_factory=dict)
    """The reader's group for each way to group readers, as in {"Age": "65 or over"}."""
    original: str = ""
    """The original text. Texts are only carried along, for an import: no analysis of a design reads them."""


@dataclass(frozen=True, kw_only=True)
class ComparisonAnswer(ItemAnswer):
    """A reader's choice between two systems' versions of an item."""

    system_a: str
    system_b: str
    winner: str
    """One of WINNERS."""
    question: str = ""
    text_a: str = ""
    text_b: str = ""

    def __post_init__(self) -> None:
        check_one_of("winner", self.winner, WINNERS)
        if self.system_a == self.system_b:
            raise InputError(f"{self.system_a} is compared with itself.")


@dataclass(frozen=True, kw_only=True)
class RatingAnswer(ItemAnswer):
    """A reader's answer to a question about one system's version of an item."""

    system: str
    rating: float | str
    """A number on a scale, or the name of one of several unordered options."""
    question: str = "rating"
    scale_ends: tuple[float, float] | None = None
    """The lowest and the highest rating that the question allows, if that is known."""
    wording: str = ""
    text: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.rating, str) and (self.rating is None or not math.isfinite(self.rating)):
            raise InputError(f"A rating must be a number or the name of an option, not {self.rating}.")


@dataclass(frozen=True, kw_only=True)
class ComprehensionAnswer(ItemAnswer):
    """Whether a reader of one version of an item answered one of that item's questions correctly."""

    system: str
    correct: bool
    question: str = "1"
    unanswerable: bool | None = None
    """Whether the reader chose "The text doesn't say", or None if that was not offered."""
    seconds: float | None = None
    """How long the reading took. Every answer that follows one reading repeats its time."""
    wording: str = ""
    text: str = ""

    def __post_init__(self) -> None:
        if self.correct not in (0, 1):
            raise InputError(f"`correct` must be true or false, not {self.correct}.")


@dataclass(frozen=True, kw_only=True)
class GainAnswer(ItemAnswer):
    """A reader's verdict on one system's version of an item against the original."""

    system: str
    verdict: str
    """One of GAIN_VERDICTS."""
    pair: Hashable = None
    """A name that outputs share if they are one text, which was judged once for all of them."""
    side: str = ""
    """Where the original stood, A or B, if that is known."""
    judges: int | None = None
    """How many judgements the study wanted for each pair."""
    baseline: str | None = None
    """In a head-to-head study, the system that stood in the original's place."""
    stopped: int | None = None
    """In a search for the best system, the round after which this one was dropped, or 0 if it never was."""
    simulated: bool = False
    word: str = ""
    """What findings call the text that readers chose, if it is not "easier"."""

    def __post_init__(self) -> None:
        check_one_of("verdict", self.verdict, GAIN_VERDICTS)


@dataclass(frozen=True, kw_only=True)
class ItemPrediction(ItemAnswer):
    """What a model expects readers to say about an item."""

    prediction: float
    question: str = ""
    place: Callable[[str], str] | None = field(default=None, compare=False, repr=False)
    """If it comes from a table, a function that names the cell with a role, such as "system"."""

    def __post_init__(self) -> None:
        if not isinstance(self.prediction, Real) or not math.isfinite(self.prediction):
            raise InputError(f"A prediction must be a number, not {self.prediction}.")

    def refused(self, role: str, cause: str) -> InputError:
        """Return an error, for the caller to raise, that says where the prediction stands and what is wrong."""
        return InputError(f"{self.place(role) if self.place else f'The prediction for {self.item}'}: {cause}.")


@dataclass(frozen=True, kw_only=True)
class Prediction(ItemPrediction):
    """A model's gain or rating for one system's version of an item."""

    system: str
    text: str = ""


@dataclass(frozen=True, kw_only=True)
class ComparisonPrediction(ItemPrediction):
    """A model's choice between two versions of an item, in the order shown: from −1 if B surely wins to 1 if A does."""

    system_a: str
    system_b: str
    text_a: str = ""
    text_b: str = ""


def arm_name(system: str) -> str:
    """Return CONTROL or NO_TEXT for a name that is a spelling of either, such as "No_Text", or else the name."""
    folded = system.casefold().replace("_", " ")
    return folded if folded in (CONTROL, NO_TEXT) else system
