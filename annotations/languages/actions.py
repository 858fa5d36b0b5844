"""Uploading and removing a table of strings. Drafts follow it, and a Study that has opened keeps its wording."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.utils.translation import gettext

from annotations.core.strings import messages, read_strings
from annotations.core.wording import in_language_of
from annotations.files.text import InputFile
from annotations.models import Project, StringTable, Study
from annotations.studies.configuring import our_texts
from simplifier.languages import base_language, language_code


def upload_strings(*, project: Project, language: str, file: InputFile) -> StringTable:
    """Store a filled-in table, in place of the one that the Project had for the language."""
    language = language_code(language)
    strings = read_strings(file, language)
    with _drafts_following(language):
        return StringTable.objects.update_or_create(project=project, language=language, defaults={"strings": strings})[
            0
        ]


def remove_strings(table: StringTable) -> None:
    with _drafts_following(table.language):
        table.delete()


@contextmanager
def _drafts_following(language: str) -> Iterator[None]:
    """Reword the default texts and ready-made Questions of the language's drafts after the block has changed them."""
    with transaction.atomic():
        drafts = Study.objects.filter(state=Study.State.DRAFT, frozen_at=None).select_for_update(no_key=True)
        before = [
            (draft, our_texts(draft), _ready_wording(draft))
            for draft in drafts.filter(language__startswith=base_language(language))
        ]
        yield
        for draft, texts, ready in before:
            changes: dict[str, Any] = {
                name: text for name, text in our_texts(draft).items() if getattr(draft, name) == texts[name]
            }
            reworded = dict(zip(ready, _ready_wording(draft), strict=True))
            for name in ("questions", "questionnaire"):
                changes[name] = [_reworded(question, reworded) for question in getattr(draft, name)]
            Study.objects.filter(pk=draft.pk).update(**changes)


def _ready_wording(draft: Study) -> list[str]:
    with in_language_of(draft):
        return [gettext(each.singular) for each in messages() if "Ready-made" in each.places]


def _reworded(question: dict[str, Any], wording: dict[str, str]) -> dict[str, Any]:
    """Return a ready-made Question in the new wording. A researcher's own is returned as it is."""
    if question["text"] not in wording:
        return question
    options = [wording.get(each, each) for each in question["options"]]
    return question | {"text": wording[question["text"]], "options": options}
