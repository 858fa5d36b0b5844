"""What a scorecard consists of: its columns, the measures that can fill them, and the records that the API returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypedDict

from annotations.models import Study
from annotations.models.review import Queue
from simplifier.metrics.display import format_interval

NEARLY_ALL = 0.9
"""The share of its planned answers from which a source is preferred to those that have fewer."""

EASIER, UNDERSTOOD, GRAMMAR, MEANING = "easier", "understood", "grammar", "meaning"
FACTS_KEPT, HARMFUL_ERRORS = "facts_kept", "harmful_errors"
COLUMNS = {
    EASIER: "Easier",
    UNDERSTOOD: "Understood",
    GRAMMAR: "Grammar",
    MEANING: "Meaning",
    FACTS_KEPT: "Facts kept",
    HARMFUL_ERRORS: "Harmful errors",
}
"""The heading of each column that people's answers fill, by its key."""
READERS_COLUMNS = (EASIER, UNDERSTOOD)
"""The columns that Studies fill. Expert reviews fill the others."""


def _decimal(value: float) -> str:
    return f"{value:z.2f}".replace("-", "−")


def _tenths(value: float) -> str:
    return f"{value:z.1f}".replace("-", "−")


def _percent(share: float) -> str:
    return f"{_tenths(100 * share)}%"


class Measure(NamedTuple):
    """What a Cell's number is. Only numbers of one Measure can share an axis."""

    label: str
    explanation: str
    unit: str
    """What the sample size counts."""
    show: Callable[[float], str] = _decimal
    span: Sequence[float] = ()
    """The values that an axis must include."""
    mark: float | None = None
    """The value that means no difference."""

    @property
    def is_share(self) -> bool:
        return self.show is _percent

    def interval(self, ci: Sequence[float] | None) -> str:
        """Return an interval as it is printed. That of a share has no percent signs, to keep a table narrow."""
        return format_interval(ci, self.show).replace("%", "")


def _share(label: str, explanation: str, unit: str) -> Measure:
    return Measure(label, explanation, unit, _percent, (0, 1))


MEASURES = {
    "gain": Measure(
        "Simplification Gain",
        "the share of judgements for the rewrite less that for the original, from −1 to 1",
        "judgement",
        span=(0,),
        mark=0,
    ),
    "net-preference": Measure(
        "Net preference", "wins less losses against one other system, from −1 to 1", "judgement", span=(0,), mark=0
    ),
    "strength": Measure(
        "Strength in a ranking",
        "a Bradley–Terry strength, where 0 is the systems’ mean",
        "comparison",
        span=(0,),
        mark=0,
    ),
    "rating": Measure("Mean rating", "readers’ mean rating of simplicity", "rating"),
    "accuracy": _share("Right answers", "the share of questions that readers answered correctly", "answer"),
    GRAMMAR: _share("No errors", "the share of changed outputs without an error of grammar", "output"),
    MEANING: _share("Meaning kept", "the share of changed outputs that keep the meaning", "output"),
    FACTS_KEPT: _share("Key facts kept", "the share of the originals’ key facts that changed outputs keep", "output"),
    HARMFUL_ERRORS: Measure(
        "Errors per document", "the mean number of errors that could harm, in a changed output", "output", span=(0,)
    ),
    "sari": Measure("SARI", "agreement of the edits with those of the references, from 0 to 100", "text", _tenths),
    "bleu": Measure("BLEU", "overlap with the references, from 0 to 100", "text", _tenths),
    "flesch_kincaid": Measure("Flesch-Kincaid", "a school grade, where lower is plainer", "text", _tenths),
    "inflesz": Measure("Inflesz", "a score of readability, where higher is plainer", "text", _tenths),
    "flagged": _share("Flagged", "the share of outputs in which the automatic check suspects a changed fact", "output"),
    "flagged_provisionally": _share(
        "Flagged (quick check)",
        "the share of flagged outputs while the full check has not reached them all, which overstates the errors of "
        "free rewrites",
        "output",
    ),
}


class Caution(NamedTuple):
    """A reason to read a figure with care, as a few words beside it and as a sentence under the table."""

    tag: str
    explanation: str


CAUTIONS = {
    "unfinished": Caution("unfinished", "Its source is not finished, so the figure can still change."),
    "closed-early": Caution("closed early", "Its source was closed with under nine tenths of its planned answers."),
    "other-source": Caution(
        "not comparable", "It comes from another study or review than the rest of its column, with other people."
    ),
    "differing-only": Caution("differing texts only", "Its study took only the texts on which the systems differ."),
    "dropped": Caution("dropped", "A search for the best system dropped this one early, so it has fewer judgements."),
}


class Figure(TypedDict):
    """A number with its 95% interval and its sample size. A share is of 1."""

    value: float
    ci: list[float] | None
    n: int


class Difference(TypedDict):
    """A system's figure less the original's. Its study's corrected test says whether it is established."""

    value: float
    ci: list[float] | None
    established: bool


def in_points(difference: Difference) -> str:
    """Return a difference of shares in percentage points, as in "+12.0 points (3.1 to 20.9)"."""
    points = f"{100 * difference['value']:+z.1f} points".replace("-", "−")
    return f"{points} ({MEASURES['accuracy'].interval(difference['ci'])})" if difference["ci"] else points


class Cell(Figure):
    """One system's figure in one column, from the one study or review that `source` is the key of."""

    measure: str
    source: str
    against_original: Difference | None
    cautions: list[str]


class Row(TypedDict):
    """One system's cells. One that nothing fills is null."""

    easier: Cell | None
    understood: Cell | None
    grammar: Cell | None
    meaning: Cell | None
    facts_kept: Cell | None
    harmful_errors: Cell | None
    automatic: dict[str, Figure]


def cell_in(row: Row, column: str) -> Cell | None:
    """Return a Row's Cell in a column whose key is not known in advance."""
    return row[column]  # type: ignore[literal-required]


class Source(TypedDict):
    """A study, or one queue of an expert review. For a review, `id` is that of its sample."""

    kind: Literal["study", "review"]
    id: int
    name: str
    finished: bool
    answers: int
    planned: int
    """The answers that a study wants, or the items of a review."""


class Finding(TypedDict):
    """What the intervals support about one system, and what they leave unknown. Either text can be blank."""

    system: str
    trade_off: bool
    """Whether it is easier than the original or than another system, but less faithful or less understood."""
    text: str
    unknown: str


class Scorecard(TypedDict):
    """A dataset's scorecard. It rests either on people's answers alone, or on simulated ones alone."""

    dataset: int
    name: str
    simulated: bool
    systems: dict[str, Row]
    original: Row
    """The same figures for the original texts, where they have any."""
    missing: dict[str, int]
    """For each system that lacks an output for some of the texts that it was given, the number of those texts."""
    sources: dict[str, Source]
    leading: dict[str, str]
    """For each column that has figures, the key of the source that the others are not comparable with."""
    findings: list[Finding]


@dataclass(frozen=True)
class Candidate:
    """A Study or a Queue that could fill a column, as far as that is known without computing its results."""

    key: str
    row: Study | Queue
    source: Source
    systems: frozenset[str]
    cautions: tuple[str, ...]
    precedence: int = 0
    """Among Designs that answer the same question, the one with the lower number is preferred."""

    @property
    def rank(self) -> tuple[int, ...]:
        """The key that puts a column's preferred Candidate first. docs/reference/scorecard.md gives the rule."""
        return (
            is_short_of_answers(self.source),
            "differing-only" in self.cautions,
            self.precedence,
            -len(self.systems),
            -self.source["answers"],
            -self.row.pk,
        )


@dataclass(frozen=True)
class Reading:
    """What one source says in one column."""

    cells: dict[str, Cell] = field(default_factory=dict)
    original: Cell | None = None
    ahead: frozenset[tuple[str, str]] = frozenset()
    """Each two Systems of which the first is established to do better than the second."""


def is_short_of_answers(source: Source) -> bool:
    return source["answers"] < NEARLY_ALL * source["planned"]


def progress_cautions(source: Source) -> tuple[str, ...]:
    """Return the caution, if any, that a source's figures need because of how far it has come."""
    if not source["finished"]:
        return ("unfinished",)
    return ("closed-early",) if is_short_of_answers(source) else ()


def cell_from(
    candidate: Candidate,
    measure: str,
    figure: Figure,
    against_original: Difference | None = None,
    cautions: Sequence[str] = (),
) -> Cell:
    """Return a figure as a Cell, with the cautions of its source and any of its own."""
    return Cell(
        **figure,
        measure=measure,
        source=candidate.key,
        against_original=against_original,
        cautions=[*candidate.cautions, *cautions],
    )
