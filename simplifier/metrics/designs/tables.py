"""Turning rows into answers, in the same way for a file, a list of mappings and a data frame."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, is_dataclass, replace
from typing import Any, Generic, TypeVar

from simplifier.cells import as_number, as_truth
from simplifier.checks import checked_list, is_missing
from simplifier.errors import InputError
from simplifier.metrics.designs.answers import (
    GAIN_VERDICTS,
    WINNERS,
    ComparisonAnswer,
    ComparisonPrediction,
    ComprehensionAnswer,
    GainAnswer,
    ItemAnswer,
    Prediction,
    RatingAnswer,
)
from simplifier.metrics.designs.by_column import AnswerColumns
from simplifier.metrics.designs.roles import (
    COMPARISON_PREDICTION_ROLES,
    COMPARISON_ROLES,
    COMPREHENSION_ROLES,
    GAIN_ROLES,
    PREDICTION_ROLES,
    RATING_ROLES,
    ColumnMapping,
    Roles,
    Slot,
    find_columns,
    slots_of,
)
from simplifier.metrics.evaluation import MAX_JUDGES

Kind = TypeVar("Kind", bound=ItemAnswer)

UNORDERED = "unordered"
"""In place of a scale's ends: the question's answers are options, even those that look like numbers."""
_WINNERS = {
    **{winner: winner for winner in WINNERS},
    **dict.fromkeys(("left", "model_a", "system_a"), "a"),
    **dict.fromkeys(("right", "model_b", "system_b"), "b"),
    **dict.fromkeys(("tie", "equal", "both", "draw"), "same"),
    "tie (bothbad)": "neither",
}


@dataclass(frozen=True)
class AnswerRows:
    """Rows of cells by the name of their column, and how an error names the table and a place in it."""

    name: str
    header: Sequence[str]
    rows: Sequence[Mapping[str, Any]]
    place: Callable[[int, str], str]
    """A function that takes the index of a row and the name of a column."""
    no_value: Collection[str] = ("",)
    """The texts that stand for an empty cell."""


@dataclass(frozen=True)
class AnswerTable(Generic[Kind]):
    """The answers in a table, and how its columns were read."""

    answers: list[Kind]
    columns: dict[str, list[str]]
    """By role, the columns that were given or guessed."""
    unanswered: int
    """How many cells for an answer were empty, and so were left out."""


def answers_in(
    records: object, kind: type[Kind], columns: ColumnMapping | None = None, name: str = "records"
) -> list[Kind]:
    """Return the answers in a pandas DataFrame, or in an iterable of answers, mappings or other named records.

    Errors call the records by `name`.
    """
    if hasattr(records, "columns") and hasattr(records, "to_dict"):
        records = records.to_dict("records")
    listed = checked_list(name, records)
    if all(isinstance(each, kind) for each in listed):
        return listed
    rows = [_as_mapping(f"{name}[{place}]", each) for place, each in enumerate(listed)]
    header = list(dict.fromkeys(column for row in rows for column in row))
    source = AnswerRows(f"`{name}`", header, rows, lambda place, column: f"`{name}[{place}]`, column {column}")
    return parse_answers(source, kind, columns).answers


def answer_columns_in(records: object, kind: type[Kind], columns: ColumnMapping | None = None) -> AnswerColumns[Kind]:
    """Return what `answers_in` finds, as columns."""
    if isinstance(records, AnswerColumns) and records.kind is kind:
        return records
    return AnswerColumns.of(answers_in(records, kind, columns), kind)


def roles_of(kind: type[ItemAnswer]) -> Roles:
    """Return the roles that the columns can have in a table of this kind of answer."""
    return _KINDS[kind][0]


def guessed_columns(source: AnswerRows, kind: type[ItemAnswer], columns: ColumnMapping) -> dict[str, list[str]]:
    """Return the columns of each role that has any: those in `columns`, and guesses for the other roles."""

    def has_answers(column: str) -> bool:
        texts = [text for row in source.rows if (text := _as_text(row.get(column))) not in source.no_value]
        read = as_truth if kind is ComprehensionAnswer else as_number
        return 2 * sum(read(text) is not None for text in texts) > len(texts)

    try:
        return find_columns(roles_of(kind), source.header, columns, has_answers)
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from error


def parse_answers(source: AnswerRows, kind: type[Kind], columns: ColumnMapping | None = None) -> AnswerTable[Kind]:
    """Return the answers in the rows of a long or a wide table. Every row counts, even if it repeats another."""
    roles, parse = _KINDS[kind]
    found = guessed_columns(source, kind, columns or {})
    try:
        slots = slots_of(roles, found)
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from error
    spellings: dict[str, str] = {}
    cells = [_Cells(source, place, slot, spellings) for place in range(len(source.rows)) for slot in slots]
    answered = [each for each in cells if each.optional(roles.value if roles.value in each.slot.columns else "answer")]
    if not answered:
        raise InputError(f"{source.name} has no answers: every cell for one is empty.")
    return AnswerTable(_with_documents(list(parse(answered))), found, len(cells) - len(answered))


def _with_documents(answers: list[Kind]) -> list[Kind]:
    """Return the answers with a blank document filled in, where the item's other rows name just one."""
    named = defaultdict(set)
    for each in answers:
        if each.document is not None:
            named[each.item].add(each.document)
    only = {item: documents.pop() for item, documents in named.items() if len(documents) == 1}
    return [
        replace(each, document=only[each.item]) if each.document is None and each.item in only else each
        for each in answers
    ]


def _as_mapping(place: str, record: Any) -> Mapping[str, Any]:
    if is_dataclass(record):
        record = vars(record)
    elif hasattr(record, "_asdict"):
        record = record._asdict()
    if not isinstance(record, Mapping):
        raise InputError(f"`{place}` must be a mapping of columns to values, not {type(record).__name__}.")
    return {str(name): value for name, value in record.items()}


def _as_text(value: object) -> str:
    """Return a cell as text. A whole number has no decimals, since pandas makes IDs floats if one is missing."""
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value.strip())
    if is_missing(value):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


def _one_line(text: str) -> str:
    return " ".join(text.split())


@dataclass(frozen=True)
class _Cells:
    """The cells of one answer, by role."""

    source: AnswerRows
    place: int
    slot: Slot
    spellings: dict[str, str]
    """The first spelling of each name in the table, so that "LLM" in one row and "llm" in the next are one system."""

    def _texts(self, role: str) -> list[str]:
        row = self.source.rows[self.place]
        return [_as_text(row.get(column)) for column in self.slot.columns.get(role, ())]

    def place_of(self, role: str) -> str:
        """Return the words that name the cell with this role, or the table if it has no such column."""
        columns = self.slot.columns.get(role)
        return self.source.place(self.place, columns[0]) if columns else self.source.name

    def error(self, role: str, cause: str) -> InputError:
        return InputError(f"{self.place_of(role)}: {cause}.")

    def refused(self, role: str, wanted: str) -> InputError:
        return self.error(role, f"{_one_line(self.optional(role))[:40]} is not {wanted}")

    def optional(self, role: str) -> str:
        if role not in self.slot.columns:
            return ""
        if role == "rating" and self.is_unordered:
            return self._texts(role)[0]  # "N/A" can be an option.
        return " / ".join([text for text in self._texts(role) if text not in self.source.no_value])

    def required(self, role: str) -> str:
        texts = self._texts(role)
        for column, text in zip(self.slot.columns[role], texts, strict=True):
            if text in self.source.no_value:
                cause = f"has {text}, which stands for no value" if text else "is blank"
                raise InputError(f"{self.source.place(self.place, column)} {cause}.")
        return _one_line(" / ".join(texts))

    def system(self, role: str = "system") -> str:
        return self._as_first_spelled("system", self.slot.from_header.get(role) or self.required(role))

    def question(self, otherwise: str) -> str:
        in_header = self.slot.from_header.get("question")
        if "question" not in self.slot.columns:
            return in_header or otherwise
        return self._as_first_spelled("question", " / ".join(filter(None, [self.required("question"), in_header])))

    def _as_first_spelled(self, kind: str, name: str) -> str:
        return self.spellings.setdefault(f"{kind} {name.casefold()}", name)

    def option(self) -> str:
        return self._as_first_spelled("option", _one_line(self.optional("rating")))

    @property
    def is_unordered(self) -> bool:
        return self.optional("scale_ends").casefold() == UNORDERED

    def scale_ends(self) -> tuple[float, float] | None:
        if self.is_unordered or not (text := self.optional("scale_ends")):
            return None
        low, high = (as_number(end.strip()) for end in text.partition(" to ")[::2])
        if low is None or high is None or low > high:
            raise self.refused("scale_ends", f"the ends of a scale, such as 1 to 5, or {UNORDERED}")
        return low, high

    def truth(self, role: str) -> bool:
        if (truth := as_truth(self.optional(role))) is None:
            raise self.refused(role, "1 or 0, or true or false")
        return truth

    def judgements(self, role: str, least: int) -> int | None:
        """Return a number of judgements for each pair, or None if the cell is empty."""
        if not self.optional(role):
            return None
        number = as_number(self.optional(role))
        if number is None or number % 1 or not least <= number <= MAX_JUDGES:
            raise self.refused(role, f"a whole number from {least} to {MAX_JUDGES}")
        return int(number)

    def of_any_answer(self) -> dict[str, Any]:
        """Return the fields of ItemAnswer."""
        groups = zip(self.slot.columns.get("group", ()), self._texts("group"), strict=True)
        return {
            "item": self.required("item"),
            "worker": _one_line(self.optional("worker")) or None,
            "document": _one_line(self.optional("document")) or None,
            "groups": {
                by: self._as_first_spelled(f"group {by}", _one_line(group))
                for by, group in groups
                if group not in self.source.no_value
            },
            "original": self.optional("original"),
        }

    def of_any_prediction(self) -> dict[str, Any]:
        """Return the fields of ItemPrediction."""
        if (number := as_number(self.optional("prediction"))) is None:
            raise self.refused("prediction", "a number")
        return {**self.of_any_answer(), "prediction": number, "question": self.question(""), "place": self.place_of}


def _comparisons(answered: Sequence[_Cells]) -> Iterator[ComparisonAnswer]:
    rows = [(each, each.system("system_a"), each.system("system_b"), each.required("winner")) for each in answered]
    # With systems called A, B and C, a winner "C" shows that "A" names a system too, and not a side.
    names_systems = any(
        winner.casefold() in (a.casefold(), b.casefold()) and winner.casefold() not in _WINNERS
        for _, a, b, winner in rows
    )
    for cells, a, b, written in rows:
        if a == b:
            raise cells.error("system_b", f"{b} is compared with itself")
        winners = _WINNERS | {a.casefold(): "a", b.casefold(): "b"} if names_systems else _WINNERS
        if written.casefold() not in winners:
            raise cells.refused("winner", "a, b, same, neither or one of the row's two systems")
        yield ComparisonAnswer(
            **cells.of_any_answer(),
            system_a=a,
            system_b=b,
            winner=winners[written.casefold()],
            question=cells.question(""),
            text_a=cells.optional("text_a"),
            text_b=cells.optional("text_b"),
        )


def _ratings(answered: Sequence[_Cells]) -> Iterator[RatingAnswer]:
    rows = [(each, each.question("rating"), as_number(each.optional("rating"))) for each in answered]
    are_numbers: dict[str, Counter[bool]] = defaultdict(Counter)
    for _, question, number in rows:
        are_numbers[question][number is not None] += 1
    for cells, question, number in rows:
        is_scale = not cells.is_unordered and are_numbers[question][True] >= are_numbers[question][False]
        if is_scale and number is None:
            raise cells.refused("rating", "a number, as the other answers to its question are")
        yield RatingAnswer(
            **cells.of_any_answer(),
            system=cells.system(),
            question=question,
            rating=number if is_scale and number is not None else cells.option(),
            scale_ends=cells.scale_ends(),
            wording=cells.optional("wording"),
            text=cells.optional("text"),
        )


def _comprehension(answered: Sequence[_Cells]) -> Iterator[ComprehensionAnswer]:
    for cells in answered:
        seconds = as_number(cells.optional("seconds"))
        if cells.optional("seconds") and (seconds is None or seconds < 0):
            raise cells.refused("seconds", "a number of seconds")
        if "correct" in cells.slot.columns:
            correct = cells.truth("correct")
        else:
            correct = cells.required("answer").casefold() == cells.required("key").casefold()
        yield ComprehensionAnswer(
            **cells.of_any_answer(),
            system=cells.system(),
            question=cells.question("1"),
            correct=correct,
            unanswerable=cells.truth("unanswerable") if cells.optional("unanswerable") else None,
            seconds=seconds,
            wording=cells.optional("wording"),
            text=cells.optional("text"),
        )


def _verdicts(answered: Sequence[_Cells]) -> Iterator[GainAnswer]:
    for cells in answered:
        if (verdict := cells.required("verdict").upper()) not in GAIN_VERDICTS:
            raise cells.refused("verdict", f"one of {', '.join(GAIN_VERDICTS)}")
        yield GainAnswer(
            **cells.of_any_answer(),
            system=cells.system(),
            verdict=verdict,
            pair=cells.optional("pair") or None,
            side=cells.optional("side"),
            judges=cells.judgements("judges", least=1),
            baseline=cells.optional("baseline") or None,
            stopped=cells.judgements("stopped", least=0),
            simulated=bool(cells.optional("simulated")) and cells.truth("simulated"),
            word=cells.optional("word"),
        )


def _predictions(answered: Sequence[_Cells]) -> Iterator[Prediction]:
    for cells in answered:
        yield Prediction(**cells.of_any_prediction(), system=cells.system(), text=cells.optional("text"))


def _comparison_predictions(answered: Sequence[_Cells]) -> Iterator[ComparisonPrediction]:
    for cells in answered:
        a, b = cells.system("system_a"), cells.system("system_b")
        if a == b:
            raise cells.error("system_b", f"{b} is compared with itself")
        text_a, text_b = cells.optional("text_a"), cells.optional("text_b")
        yield ComparisonPrediction(**cells.of_any_prediction(), system_a=a, system_b=b, text_a=text_a, text_b=text_b)


_KINDS: dict[type[ItemAnswer], tuple[Roles, Callable[[Sequence[_Cells]], Iterator[Any]]]] = {
    ComparisonAnswer: (COMPARISON_ROLES, _comparisons),
    RatingAnswer: (RATING_ROLES, _ratings),
    ComprehensionAnswer: (COMPREHENSION_ROLES, _comprehension),
    GainAnswer: (GAIN_ROLES, _verdicts),
    Prediction: (PREDICTION_ROLES, _predictions),
    ComparisonPrediction: (COMPARISON_PREDICTION_ROLES, _comparison_predictions),
}
