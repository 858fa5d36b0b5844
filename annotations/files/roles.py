"""Guessing the role of each column of a dataset, alike for the page, the API, the commands and the library."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from annotations.files.column_names import (
    DOCUMENT_HEADER,
    ID_HEADER,
    REFERENCE_HEADER,
    is_vague,
    names_comments,
    names_id,
    names_other_text,
    names_reference,
    names_rewrites,
    names_system_label,
    original_rank,
)
from annotations.files.grid import INVISIBLE, NO_VALUE, SPREADSHEET_ERRORS, Table, plain_name, shortened
from annotations.files.question_columns import columns_of_whole_questions
from annotations.files.rewrites import (
    ROWS_READ,
    Likeness,
    Pairs,
    are_citations_or_codes,
    are_lists,
    are_numbers,
    is_prose,
)
from simplifier.errors import InputError
from simplifier.text import canonical

_COLUMNS_COMPARED = 5
_STATED_ROLE = re.compile(r"(.+) \((reference|system|note|document)\)", re.I)


class ColumnRole(StrEnum):
    """What a column of a dataset holds. A note is kept but never judged, and an ignored column is left out."""

    ID = "id"
    DOCUMENT = "document"
    ORIGINAL = "original"
    REFERENCE = "reference"
    SYSTEM = "system"
    NOTE = "note"
    IGNORE = "ignore"


class Guess(NamedTuple):
    """A column's role, or the reason why it could not be guessed."""

    role: ColumnRole | None
    """None if only the user can say."""
    doubt: str = ""
    """Why the user is asked, as the rest of a sentence that starts with the column's name."""


@dataclass(frozen=True)
class KnownColumns:
    """What a stored Dataset tells about a table that brings more of its outputs."""

    originals: Collection[str] = ()
    """The Dataset's originals, in canonical form."""
    roles: Mapping[str, ColumnRole] = field(default_factory=dict)
    """The role of each of its references, systems and notes, by its casefolded name."""


def parse_role(column: str, role: str) -> ColumnRole:
    """Return the role that a user typed for `column`, in any letter case."""
    if role.lower() not in list(ColumnRole):
        raise InputError(f"The role of {shortened(column)} must be one of {', '.join(ColumnRole)}.")
    return ColumnRole(role.lower())


def name_in(header: str) -> str:
    """Return a column's name without a role that its header states, as "ward (note)" does."""
    return stated[1] if (stated := _STATED_ROLE.fullmatch(header)) else header


def output_text(cell: str, original: str) -> str | None:
    """Return a rewrite, or None if it is missing. Beside an original as short as "No allergies", NA is text."""
    if cell in NO_VALUE or cell == "None":
        is_text = cell and cell not in SPREADSHEET_ERRORS and len(original.split(maxsplit=2)) < 3
        return cell if is_text else None
    return cell if cell.strip(INVISIBLE) else None


def header_for(name: str, role: ColumnRole, pairs: Pairs = ()) -> str:
    """Return the header under which an exported column is imported again with this name and role.

    `pairs` has its first filled rows. The header states the role, as in "ward (note)", unless it would be guessed.
    """
    guessed = _role_by_name(name)
    if guessed == ColumnRole.REFERENCE and _doubt_about_references(pairs):
        guessed = None
    elif not (guessed or names_reference(name)) and pairs:
        guessed = _role_by_content(name, pairs).role
    return name if guessed == role and not _STATED_ROLE.fullmatch(name) else f"{name} ({role})"


def guess_roles(
    table: Table, chosen: Mapping[str, str] | None = None, known: KnownColumns | None = None
) -> list[Guess]:
    """Return each column's role: the one that `chosen` gives to its name or position, or else a guess.

    A column is a System only if it reads like rewrites of the originals. Otherwise workers would be paid to compare a
    sentence with a ward or a patient's name, and would see those.
    """
    known = known or KnownColumns()
    given = {i: ColumnRole(role) for i, role in table.stated_roles.items()}
    given |= {_column_named(table, name): parse_role(name, role) for name, role in (chosen or {}).items()}
    roles = _settled_roles(table, given, known)
    open_columns = [i for i in range(len(table.header)) if i not in roles]
    if ColumnRole.ID not in roles.values() and (id_column := _id_column(table, open_columns)) is not None:
        roles[id_column] = ColumnRole.ID
    if ColumnRole.ORIGINAL not in roles.values():
        candidates = _original_candidates(table, roles, known)
        if len(candidates) != 1:
            either = Guess(None, "could be the original or a rewrite")
            return [
                either if i in candidates else Guess(roles.get(i) or _role_without_original(table, i))
                for i in range(len(table.header))
            ]
        roles[candidates[0]] = ColumnRole.ORIGINAL
    original = next(i for i, role in roles.items() if role == ColumnRole.ORIGINAL)
    has_references = ColumnRole.REFERENCE in roles.values()
    guesses = []
    for i, header in enumerate(table.header):
        if i not in roles:
            guess = _guess(table, i, original, known)
            # Beside a column REFERENCE, one called "gold" or "target" is someone's system.
            if guess.role == ColumnRole.SYSTEM and not has_references and names_reference(header):
                guess = Guess(ColumnRole.REFERENCE)
        elif i not in given and REFERENCE_HEADER.fullmatch(header):
            doubt = _doubt_about_references(_pairs(table, original, i))
            guess = Guess(None, doubt) if doubt else Guess(roles[i])
        else:
            guess = Guess(roles[i])
        guesses.append(guess)
    return guesses


def _settled_roles(table: Table, given: Mapping[int, ColumnRole], known: KnownColumns) -> dict[int, ColumnRole]:
    """Return by column the roles that the user gave, or that a header leaves in no doubt."""
    roles = dict.fromkeys(columns_of_whole_questions(table.header), ColumnRole.NOTE) | dict(given)
    for i, header in enumerate(table.header):
        role = _role_by_name(header)
        if not role and known.roles.get(header.casefold()) in (ColumnRole.NOTE, ColumnRole.REFERENCE):
            role = known.roles[header.casefold()]
        # A table may have a document's ID and its name. The one that the user chose, or else the first, counts.
        is_single = role in (ColumnRole.ID, ColumnRole.DOCUMENT, ColumnRole.ORIGINAL)
        if role and i not in given:
            roles[i] = ColumnRole.NOTE if is_single and role in roles.values() else role
    return roles


def _column_named(table: Table, name: str) -> int:
    """Return the column with this name or, failing that, with this position."""
    columns = {str(i + 1): i for i in range(len(table.header))}
    columns |= {name_in(header).casefold(): i for i, header in enumerate(table.header)}
    columns |= {header.casefold(): i for i, header in enumerate(table.header)}
    if (key := plain_name(name).casefold()) not in columns:
        found = ", ".join(map(shortened, table.header[:10]))
        raise InputError(f"{table.name} has no column {shortened(name)}. Its columns are: {found}.")
    return columns[key]


def _role_by_name(header: str) -> ColumnRole | None:
    """Return the role that a header leaves in no doubt, or None."""
    if stated := _STATED_ROLE.fullmatch(header):
        return ColumnRole(stated[2].lower())
    if header.lower() in (ColumnRole.ID, ColumnRole.ORIGINAL):
        return ColumnRole(header.lower())
    if DOCUMENT_HEADER.fullmatch(header):
        return ColumnRole.DOCUMENT
    return ColumnRole.REFERENCE if REFERENCE_HEADER.fullmatch(header) else None


def _cells(table: Table, column: int) -> list[str]:
    """Return the first cells of a column that have a value."""
    return list(islice((cell for row in table.rows if (cell := row.cells[column]) not in NO_VALUE), ROWS_READ))


def _id_column(table: Table, columns: Sequence[int]) -> int | None:
    """Return the first column that is named as an ID is, or leads a table without a header, and names each row once."""
    for i in columns:
        is_first = i == 0 and not table.has_header and len(table.header) > 1
        if ID_HEADER.fullmatch(table.header[i]) or (is_first and not any(" " in cell for cell in _cells(table, i))):
            labels = {row.cells[i] for row in table.rows}
            is_text = is_first and not any(map(str.isdigit, table.rows[0].cells[i]))
            if len(labels) == len(table.rows) and labels.isdisjoint(NO_VALUE) and not is_text:
                return i
    return None


def column_of_originals(table: Table, known: KnownColumns) -> int | None:
    """Return the column that holds a stored Dataset's originals, whatever it is called."""
    if not known.originals:
        return None
    columns = [_cells(table, i) for i in range(len(table.header))]
    shares = [sum(canonical(cell) in known.originals for cell in cells) / (len(cells) or 1) for cells in columns]
    # A system that changes little matches too, so the best match wins, and the name decides a tie.
    best = [i for i, share in enumerate(shares) if share == max(shares) > 0.5]
    best.sort(key=lambda i: original_rank(table.header[i]) is None)
    has_ids = any(map(names_id, table.header))
    # In a table of IDs and outputs, the best match is a system, which has changed some originals.
    is_system = has_ids and best and max(shares) < 1 and original_rank(table.header[best[0]]) is None
    return best[0] if best and not is_system else None


def _original_candidates(table: Table, roles: Mapping[int, ColumnRole], known: KnownColumns) -> list[int]:
    """Return the columns that could be the original: just one if the table shows which it is."""
    # A column called "document" can hold the documents themselves, and not their names.
    unsettled = (i for i in range(len(table.header)) if roles.get(i, ColumnRole.DOCUMENT) == ColumnRole.DOCUMENT)
    texts = {
        i: cells for i in unsettled if (cells := _cells(table, i)) and not (are_numbers(cells) or are_lists(cells))
    }
    if (match := column_of_originals(table, known)) is not None and match in texts:
        return [match]
    prose = [i for i, cells in texts.items() if is_prose(cells)] or [i for i in texts if i not in roles]
    if not table.has_header:
        return prose[:1]
    ranks = {i: rank for i in prose if (rank := original_rank(table.header[i])) is not None}
    if len(ranks) > 1:  # "source" can name a journal, and "input" can hold the original inside a prompt.
        ranks = {i: rank for i, rank in ranks.items() if _is_rewritten(table, i, prose)} or ranks
    if ranks:
        return [i for i, rank in ranks.items() if rank == min(ranks.values())]
    unnamed = [i for i in prose if not (names_rewrites(table.header[i]) or names_other_text(table.header[i]))]
    return unnamed if len(unnamed) == 1 else prose


def _is_rewritten(table: Table, column: int, columns: Sequence[int]) -> bool:
    """Return whether another of `columns` reads like rewrites of this one, and this one wraps none of them."""
    others = [i for i in columns if i != column and _pairs(table, column, i)][:_COLUMNS_COMPARED]
    if any(Likeness(pairs).wraps_original for i in others if (pairs := _pairs(table, i, column))):
        return False
    return any(Likeness(_pairs(table, column, i)).is_related for i in others)


def _pairs(table: Table, original: int, column: int) -> Pairs:
    """Return the first rows that have both an original and a text in `column`."""
    rows = ((row.cells[original], row.cells[column]) for row in table.rows)
    return list(islice(((text, cell) for text, cell in rows if text and output_text(cell, text)), ROWS_READ))


def _role_without_original(table: Table, column: int) -> ColumnRole | None:
    """Return a column's role while it is not known which is the original. For one of sentences, that is None."""
    cells = _cells(table, column)
    if is_prose(cells):
        return None
    return ColumnRole.NOTE if table.header[column] else ColumnRole.IGNORE


def _guess(table: Table, column: int, original: int, known: KnownColumns) -> Guess:
    """Return the role of a column that neither the user nor its header has settled."""
    name = table.header[column]
    guess = _role_by_content(name, _pairs(table, original, column))
    if guess.role is None and known.roles.get(name.casefold()) == ColumnRole.SYSTEM:
        return Guess(ColumnRole.SYSTEM)
    if guess.role == ColumnRole.NOTE and _names_each_rows_system(table, column, original):
        return Guess(None, "names each row's system, but each system needs a column of its own")
    return Guess(ColumnRole.IGNORE) if guess.role == ColumnRole.NOTE and not name else guess


def _role_by_content(name: str, pairs: Pairs) -> Guess:
    """Return the role that a column's cells suggest.

    Its name only settles what the cells leave open, since a column called "model" often holds a label.
    """
    system, note, cells = Guess(ColumnRole.SYSTEM), Guess(ColumnRole.NOTE), [cell for _, cell in pairs]
    is_named_system = names_rewrites(name)
    if not pairs:
        return system if is_named_system else note
    if are_numbers(cells) or names_comments(name):
        return note
    if are_lists(cells):
        return Guess(None, "holds lists, and not plain texts") if is_named_system else note
    like = Likeness(pairs)
    if like.is_prompt:
        return note
    # A title, a keyword or the answer to a question has the original's words too, but few of them.
    if like.is_related and like.length_ratio >= (0.15 if like.is_prose else 0.5):
        doubt = _doubt_about_related(name, like)
        return Guess(None, doubt) if doubt else system
    unsure = Guess(None, "does not clearly read like rewrites of the originals")
    if names_other_text(name) or (is_vague(name) and (like.is_repetitive or not like.is_prose)):
        return note
    if like.is_repetitive:
        return unsure if like.is_prose else note
    if like.is_prose or not like.originals_are_prose:
        return system if (is_named_system or like.are_both_terse) and not like.adds_identifiers else unsure
    return unsure if like.is_related or is_named_system else note


def _doubt_about_related(name: str, like: Likeness) -> str:
    """Return why a column that shares its originals' words may still be something else, or nothing."""
    if like.adds_identifiers:
        return "has names, dates or record numbers that the originals lack"
    if names_other_text(name) or is_vague(name):
        return "reads like rewrites, but is not named like a system"
    if names_rewrites(name):
        return ""
    if like.wraps_original:
        return "repeats each original whole, with other text around it"
    return "has fragments or markup, where the originals have sentences" if like.is_of_another_form else ""


def _doubt_about_references(pairs: Pairs) -> str:
    """Return why a column called "Reference" may hold no rewrites, as when it has citations or codes, or nothing."""
    cells = [cell for _, cell in pairs]
    if len(pairs) > 1 and are_citations_or_codes(cells) and not Likeness(pairs).is_related:
        return "holds citations or codes, and not rewrites"
    return ""


def _names_each_rows_system(table: Table, column: int, original: int) -> bool:
    """Return whether the table has a row for each output, whose one column of outputs would pool all the systems."""
    if not names_system_label(table.header[column]) or are_numbers(_cells(table, column)):
        return False
    first_labels: dict[str, str] = {}
    return any(
        first_labels.setdefault(row.cells[original], row.cells[column]) != row.cells[column] for row in table.rows
    )
