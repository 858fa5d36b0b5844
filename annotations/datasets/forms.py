"""The forms that import a Dataset, run the simplifier and add a Project's terms."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django import forms

from annotations.core.forms import SettingsForm, field_for
from annotations.datasets.operations import (
    ADD_TERMS,
    DATASET_NAME,
    IMPORT,
    LIKE,
    MODEL,
    RUN,
    SIMPLIFIER_SETTINGS,
    TRY,
    VOCABULARIES,
)
from annotations.datasets.queries import allowed_models, vocabulary_names
from annotations.files.text import MAX_TEXT_CHARACTERS
from annotations.operations import Setting
from simplifier.config import DEFAULT_PROMPT


class DatasetForm(SettingsForm):
    """The form that confirms an import. The page fills in the file's name, so here a name is required."""

    settings = IMPORT.settings
    name = field_for(DATASET_NAME, required=True, help_text="")


class SimplifierForm(SettingsForm):
    """The base of every form that runs the simplifier. It offers the models and vocabularies that this server has."""

    settings: Sequence[Setting] = SIMPLIFIER_SETTINGS

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["prompt"].widget.attrs |= {"rows": 3, "placeholder": DEFAULT_PROMPT}
        # The model's help says which names can be typed, and a page has a list to choose from.
        self.fields["model"] = field_for(_offering(MODEL, allowed_models()), help_text="")
        self.fields["vocabularies"] = field_for(_offering(VOCABULARIES, vocabulary_names()))


def _offering(setting: Setting, names: Sequence[str]) -> Setting:
    return replace(setting, choices={name: name for name in names})


class RunForm(SimplifierForm):
    """The form that runs or tunes the simplifier. It always sends settings, so it can't repeat another System's."""

    settings = [each for each in RUN.settings if each is not LIKE]


class TrialForm(SimplifierForm):
    settings = TRY.settings

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["text"].widget.attrs |= {"rows": 6, "maxlength": MAX_TEXT_CHARACTERS}


class TermForm(SettingsForm):
    settings = ADD_TERMS.settings
    file = forms.FileField(label="Or a table of terms and replacements", required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.order_fields(["term", "replacement", "file"])
