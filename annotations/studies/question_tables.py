"""Comprehension Questions as a table: reading one that a researcher made, and writing one that can be read again."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from string import ascii_uppercase

from django.utils.translation import gettext

from annotations.core.wording import in_language
from annotations.files.column_names import DOCUMENT_HEADER, folded, names_id, original_rank
from annotations.files.exports import csv_rows
from annotations.files.grid import Row, Table, plain_name, required_cell, shortened
from annotations.files.question_columns import QuestionColumns, columns_of_whole_questions, question_columns
from annotations.files.tables import read_table
from annotations.files.text import InputFile
from annotations.models import Dataset, Sentence
from annotations.studies.questions import MAX_QUESTIONS, NOT_SAID, Kind, Question, checked_question
from simplifier.errors import InputError
from simplifier.text import canonical

ByText = dict[Sentence, list[Question]]

NOT_SAID_LABEL = "The text doesn’t say"
_NOT_SAID = re.compile(r"(?:the)?(?:text|passage)?(?:doesnt|doesnot)say|notsaid|notstated|notinthetext|unanswerable")
_BLANKS = ("", "NA", "NaN", "nan")  # "None" and "N/A" can be options.
# Not ID or ORIGINAL, which the sheet of texts in the same workbook has too.
_KEY_COLUMNS = ("QUESTION", "QUESTION 1", "Q1", "STEM", "KEY", "OPTIONS")
_MARK = re.compile(r"(?:option |choice )?\(?([a-z]|-?\d{1,3})(?:[.,]0|[.)])?", re.I)
_LETTERED = re.compile(r"(?:^|(?<=[\s;|]))\(?([A-La-l])[.)]\s+")
_USUAL_OPTIONS = 4


def read_questions(dataset: Dataset, file: InputFile) -> ByText:
    """Return the Questions of each text that a table names. A text whose rows have none gets an empty list."""
    table = read_table(file, *_KEY_COLUMNS)
    layout = _checked_layout(table)
    finder = TextFinder(dataset, table, [column for each in layout for column in each.columns])
    rows: list[tuple[Sentence, Row]] = []
    sentences: list[Sentence] = []
    for row in table.rows:
        if named := finder.sentences_in(row):
            sentences = named
        elif sentences:  # As under a merged cell.
            file.reading.remarks["questions"] = f"{file.name}: a row that names no text belongs to the text above it."
        else:
            raise InputError(f"{table.place(row, finder.columns[0])} is blank.")
        rows += [(sentence, row) for sentence in sentences]
    found = _questions_in(table, rows, layout, dataset.language)
    if not any(found.values()):
        raise InputError(f"{file.name} has no questions: its column {table.header[layout[0].parts['text']]} is blank.")
    return found


def read_question_files(dataset: Dataset, files: Sequence[InputFile]) -> ByText:
    """Return the Questions of several tables, each of which must be about other texts."""
    found: ByText = {}
    for file in files:
        for sentence, questions in read_questions(dataset, file).items():
            if questions and found.get(sentence):
                raise InputError(f"{file.name}: an earlier file has questions about {shortened(sentence.label)} too.")
            found[sentence] = questions or found.get(sentence, [])
    return found


@dataclass(frozen=True)
class _Notes(Table):
    """A Dataset's notes, whose rows are numbered by position and named by their IDs."""

    labels: Sequence[str] = field(default_factory=list)

    def place(self, row: Row, column: int) -> str:
        return f"{self.name}, text {shortened(self.labels[row.number])}, column {shortened(self.header[column])}"


def questions_in_notes(dataset: Dataset) -> ByText:
    """Return the Questions that came in the Dataset's own spreadsheet, which are stored among its notes."""
    header = list(dataset.sentences.get(position=0).notes)
    if not (whole := columns_of_whole_questions(header)):
        return {}
    layout = [each for each in question_columns(header) if each.parts["text"] in whole]
    sentences = list(dataset.sentences.order_by("position"))
    table = _Notes(f"The dataset {shortened(dataset.name)}", header, [], labels=[each.label for each in sentences])
    rows = [(each, Row(each.position, [each.notes.get(name) or "" for name in header])) for each in sentences]
    return _questions_in(table, rows, layout, dataset.language)


def _questions_in(
    table: Table, rows: Sequence[tuple[Sentence, Row]], layout: Sequence[QuestionColumns], language: str
) -> ByText:
    found: ByText = {}
    with in_language(language):
        for sentence, row in rows:
            _add_questions(found.setdefault(sentence, []), table, row, layout)
    return found


def _checked_layout(table: Table) -> list[QuestionColumns]:
    columns = f"Its columns are: {', '.join(map(shortened, table.header[:12]))}."
    if not (layout := question_columns(table.header)):
        raise InputError(f"{table.name}: the column QUESTION is missing. {columns}")
    for each in layout:
        name = shortened(table.header[each.parts["text"]])
        if not each.has_options:
            raise InputError(f"{table.name}: {name} has no options. Name them A, B, C…, or OPTIONS. {columns}")
        if "key" not in each.parts:
            raise InputError(f"{table.name}: {name} has no column KEY with its right answer. {columns}")
    return layout


class TextFinder:
    """Finds the Sentences that a row is about, by its ID, its original or both."""

    def __init__(self, dataset: Dataset, table: Table, taken: Sequence[int]) -> None:
        self.table, self.sentences = table, list(dataset.sentences.defer("notes").order_by("position"))
        self.by_label = {plain_name(each.label): [each] for each in self.sentences}
        free = {column: name for column, name in enumerate(table.header) if column not in taken}
        ids = [column for column, name in free.items() if _could_name_texts(name)]
        ranks = {column: original_rank(name) for column, name in free.items() if column not in ids}
        originals = [column for column, rank in ranks.items() if rank == 0 or (rank and self._matches(column))]
        # Beside "Text ID", a plain "ID" numbers the questions, and can match the texts' numbers by chance.
        best_id = max(ids, key=lambda each: (_is_specific(free[each]), self._matches(each)), default=None)
        self.columns = [*([] if best_id is None else [best_id]), *originals[:1]]
        if not self.columns:
            raise InputError(f"{table.name} needs a column ID or ORIGINAL, to say which text each row is about.")

    @cached_property
    def by_text(self) -> dict[str, list[Sentence]]:
        """The Sentences with each original, and the one Sentence of each Document that has no other."""
        texts, documents = defaultdict(list), defaultdict(list)
        for each in self.sentences:
            texts[canonical(each.text)].append(each)
            documents[canonical(each.document)].append(each)
        return {name: some for name, some in documents.items() if name and len(some) == 1} | texts

    def _named(self, cell: str) -> list[Sentence]:
        by_label = self.by_label.get(plain_name(cell)) or self.by_label.get(cell.removesuffix(".0"))
        return by_label or self.by_text.get(canonical(cell), [])

    def _matches(self, column: int) -> int:
        return sum(bool(self._named(row.cells[column])) for row in self.table.rows)

    def sentences_in(self, row: Row) -> list[Sentence]:
        """Return the Sentences on which the row's cells agree, or none if those are blank."""
        found: list[Sentence] = []
        for column in (each for each in self.columns if row.cells[each]):
            place, cell = self.table.place(row, column), row.cells[column]
            if not (named := self._named(cell)):
                raise InputError(f"{place}: the dataset has no text “{shortened(cell)}”.")
            if not (found := [each for each in named if each in found] if found else named):
                raise InputError(f"{place} is not the text with this row's ID. Correct one, or remove its column.")
        return found


def _could_name_texts(name: str) -> bool:
    return names_id(name) or _is_specific(name) or bool(DOCUMENT_HEADER.fullmatch(name))


def _is_specific(name: str) -> bool:
    return bool(re.fullmatch(r"(?:text|sent|sentence|passage|abstract|article)(?:id|no|number)", folded(name)))


def _add_questions(questions: list[Question], table: Table, row: Row, layout: Sequence[QuestionColumns]) -> None:
    """Add a row's Questions to those that its text has so far."""
    for columns in layout:
        if all(row.cells[each] in _BLANKS for each in columns.columns):
            continue
        text, place = required_cell(table, row, columns.parts["text"]), table.place(row, columns.parts["text"])
        options, key = _options_and_key(table, row, columns)
        name = row.cells[columns.parts["name"]] if "name" in columns.parts else ""
        given = {"name": name, "text": text, "options": options, "key": key}
        try:
            question = checked_question(given, f"Q{len(questions) + 1}", [Kind.CHOICE])
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        if any(each["name"].casefold() == question["name"].casefold() for each in questions):
            raise InputError(f"{place}: another question about this text has the name {shortened(question['name'])}.")
        if any((each["text"], each["options"]) == (question["text"], question["options"]) for each in questions):
            raise InputError(f"{place}: this text has the same question already.")
        if len(questions) == MAX_QUESTIONS:
            raise InputError(f"{place}: a text can have at most {MAX_QUESTIONS} questions.")
        questions.append(question)


def _options_and_key(table: Table, row: Row, columns: QuestionColumns) -> tuple[list[str], int]:
    """Return a Question's options, without blanks and without the one that every Question gets, and its key."""
    key_cell = required_cell(table, row, columns.parts["key"])
    if columns.options:
        ordered = [column for _, column in sorted(columns.options.items())]
        cells = ["" if row.cells[each] in _BLANKS else required_cell(table, row, each) for each in ordered]
    else:
        cells = _split_options(required_cell(table, row, columns.parts["options"]))
    if columns.has_distractors:
        cells, places = [key_cell, *cells], {0}
    else:
        places = _places_meant(key_cell, cells)
    where = f"{table.place(row, columns.parts['key'])}: “{shortened(key_cell)}”"
    if not places:
        raise InputError(
            f"{where} is none of the options. Give a letter, a number from 1, the option's text or “{NOT_SAID_LABEL}”."
        )
    if len(places) > 1:
        first, second, *_ = (f"“option {_letter(each)}”" for each in sorted(places))
        raise InputError(f"{where} could mean {first} or {second}. Write one of those.")
    kept, [key] = [place for place, cell in enumerate(cells) if cell and not _is_not_said(cell)], places
    return [cells[place] for place in kept], kept.index(key) if key in kept else NOT_SAID


def _letter(place: int) -> str:
    return ascii_uppercase[place : place + 1] or str(place + 1)


def _is_not_said(cell: str) -> bool:
    """Return whether a cell is "The text doesn't say", in English or as the active language's readers see it."""
    return bool(_NOT_SAID.fullmatch(folded(cell))) or folded(cell) == folded(gettext("The text doesn’t say"))


def _split_options(cell: str) -> list[str]:
    """Return the options in one cell: a JSON list, "A) … B) …", or texts between line breaks, bars or semicolons."""
    with suppress(ValueError, RecursionError):
        if isinstance(listed := json.loads(cell, parse_int=str, parse_float=str), list):
            return [each if isinstance(each, str) else "" for each in listed]
    before, *parts = _LETTERED.split(cell)
    if not before and len(parts) > 2 and ascii_uppercase.startswith("".join(parts[::2]).upper()):
        return [each.strip(" \n;|,") for each in parts[1::2]]
    separator = next((each for each in "\n|" if each in cell), ";")
    return [each.strip() for each in cell.split(separator) if each.strip()]


def _places_meant(key: str, options: Sequence[str]) -> set[int]:
    """Return each place among the options that a key could mean, as a text, a letter or a number from 1."""
    if _is_not_said(key):
        return {NOT_SAID}
    texts = [_plain(each) for each in options]
    places = {texts.index(_plain(key))} if _plain(key) in texts else set()
    if mark := _MARK.fullmatch(key):
        places.add(ord(mark[1].lower()) - ord("a") if mark[1].isalpha() else int(mark[1]) - 1)
    elif lettered := _LETTERED.match(key):  # "B) After meals" counts only if both parts agree.
        place = ord(lettered[1].lower()) - ord("a")
        places |= {place} if texts[place : place + 1] == [_plain(key[lettered.end() :])] else set()
    return {place for place in places if 0 <= place < len(options) and options[place]}


def _plain(text: str) -> str:
    return plain_name(text).casefold().removesuffix(".")


def questions_csv(texts: Sequence[tuple[int, str, str]], asked: Mapping[int, Sequence[Question]]) -> Iterator[bytes]:
    """Return a table with a row for each Question, and an empty row for each text that has none.

    `texts` has each Sentence's id, ID and original, and `asked` its Questions by id.
    """
    width = max([_USUAL_OPTIONS, *(len(each["options"]) for some in asked.values() for each in some)])

    def rows() -> Iterator[list[str]]:
        for pk, label, text in texts:
            for each in asked.get(pk, ()):
                options = [*each["options"], *[""] * width][:width]
                yield [label, text, each["text"], *options, _written_key(each), each["name"]]
            if not asked.get(pk):
                yield [label, text, *[""] * (width + 3)]

    return csv_rows(["ID", "ORIGINAL", "QUESTION", *ascii_uppercase[:width], "KEY", "QUESTION_NAME"], rows())


def _written_key(question: Question) -> str:
    """Return a key as its letter, unless another option's text is that letter."""
    if (key := question["key"]) == NOT_SAID:
        return NOT_SAID_LABEL
    spellings = (_letter(key), f"option {_letter(key)}", f"option {key + 1}")
    return next((each for each in spellings if _places_meant(each, question["options"]) == {key}), spellings[0])
