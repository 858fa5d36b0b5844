"""Which of a Study's Pairs each row of a file of judgements is about."""

import html
from functools import cache

from annotations.crowds.imports.files import Record
from annotations.models import (
    Study,
    StudyPair,
)
from simplifier.errors import InputError
from simplifier.text import canonical

Matched = tuple[Record, StudyPair, bool]
"""With whether the original is the first of the Record's texts."""


def match_records(study: Study, records: list[Record], *, skip_unmatched: bool) -> list[Matched]:
    if not records:
        return []
    pairs = {pair.pk: pair for pair in study.pairs.all()}
    by_texts = {(canonical(pair.original), canonical(pair.candidate)): pair for pair in pairs.values()}
    changes = study.changes.values_list("system__name", "sentence__label", "study_pair")
    by_name = {(system.casefold(), label): pairs[pk] for system, label, pk in changes}

    @cache
    def by_shown(texts: tuple[str, str], original_first: bool | None) -> list[tuple[StudyPair, bool]]:
        for read in (str, html.unescape):  # A HIT's input is HTML.
            shown = [canonical(read(text)) for text in texts]
            orders = [(True, (shown[0], shown[1])), (False, (shown[1], shown[0]))]
            if found := [
                (by_texts[key], first) for first, key in orders if key in by_texts and original_first in (None, first)
            ]:
                return found
        return []

    matched = []
    for record in records:
        named = by_name.get((record.system.casefold(), record.sentence))
        found = by_shown(record.texts, record.original_first) if record.texts else []
        found = [(named, bool(record.original_first))] if named and not record.texts else found
        if len(found) > 1:
            raise InputError(f"{record.place}: either text could be the original here. Add a column with its side.")
        if found:
            matched.append((record, *found[0]))
        elif not skip_unmatched:
            raise InputError(f"{record.place}: the study has no such pair. Check the columns, or skip unmatched rows.")
    return matched
