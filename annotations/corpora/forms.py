"""The forms for uploading a Corpus and for drawing a Batch from it."""

from dataclasses import replace

from django import forms
from django.http import QueryDict

from annotations.core.forms import SettingsForm, field_for
from annotations.corpora.operations import COLLECTIONS, DRAW_BATCH, ENCODER, IMPORT_CORPUS
from annotations.corpora.queries import allowed_encoders, collections_of
from annotations.models.corpora import Corpus


class CorpusForm(SettingsForm):
    settings = IMPORT_CORPUS.settings
    file = forms.FileField(
        allow_empty_file=True,
        help_text="A zip with each professional text as source/X.src and its lay version as target/X.trg, in one "
        "folder for each source if you have several. Or a table with those texts in the columns SOURCE and TARGET. "
        "At most 100 MB, and 500 MB unpacked.",
    )
    model = field_for(replace(ENCODER, help="", choices=lambda: {name: name for name in allowed_encoders()}))


class BatchForm(SettingsForm):
    settings = DRAW_BATCH.settings

    def __init__(self, data: QueryDict | None, *, corpus: Corpus) -> None:
        super().__init__(data)
        names = collections_of(corpus)
        # Every box starts ticked, so a form with none ticked is a mistake, and does not mean all of them.
        offered = replace(COLLECTIONS, choices={name: name for name in names}, default=names, required=True)
        self.fields["collections"] = field_for(offered)
