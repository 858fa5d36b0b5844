"""The roles that the preview page proposes. It can guess where a command can't, since a person confirms them."""

import re
from statistics import fmean

from annotations.files.datasets import ColumnRole, column_roles
from annotations.files.grid import Table

ROWS_READ = 200
LABEL_CHARACTERS = 30
_ORIGINAL = re.compile(r"\b(original|source|src|input|complex|fuente)(\b|_)", re.I)
_REMARKS = re.compile(r"(comment|note|remark|comentario|nota)s?", re.I)


def guessed_roles(table: Table) -> list[ColumnRole]:
    roles = column_roles(table)
    lengths = [_mean_length(table, i) for i in range(len(roles))]
    if ColumnRole.ORIGINAL not in roles and ColumnRole.DOCUMENT in roles:
        column = roles.index(ColumnRole.DOCUMENT)
        if lengths[column] > max(lengths) / 2 > LABEL_CHARACTERS:  # It holds the documents themselves, not their names.
            roles[column] = ColumnRole.ORIGINAL
    unnamed = [
        i for i, name in enumerate(table.header) if roles[i] == ColumnRole.SYSTEM and not name.endswith("(system)")
    ]
    # A specialty or a ward taken for a System would have workers paid to compare a sentence with "Cardiology".
    label_length = min(LABEL_CHARACTERS, max(lengths) / 4)
    for i in unnamed:
        if 0 < lengths[i] < label_length or _REMARKS.fullmatch(table.header[i]):
            roles[i] = ColumnRole.NOTE
    texts = [i for i in unnamed if roles[i] == ColumnRole.SYSTEM and lengths[i]]
    if texts and ColumnRole.ORIGINAL not in roles:
        roles[next((i for i in texts if _ORIGINAL.search(table.header[i])), texts[0])] = ColumnRole.ORIGINAL
    return roles


def _mean_length(table: Table, column: int) -> float:
    return fmean([len(cell) for row in table.rows[:ROWS_READ] if (cell := row.cells[column])] or [0])
