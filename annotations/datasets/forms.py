from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django import forms

from annotations.core.forms import SettingsForm, field_for
from annotations.datasets.operations import MODEL, SIMPLIFIER_SETTINGS, VOCABULARIES
from annotations.datasets.queries import allowed_models, vocabulary_names
from annotations.files.text import MAX_TEXT_CHARACTERS
from annotations.models import Dataset
from annotations.operations import Setting
from simplifier.config import DEFAULT_PROMPT, LANGUAGES


class DatasetForm(forms.ModelForm):
    class Meta:
        model = Dataset
        fields = ["name", "language"]


class SimplifierForm(SettingsForm):
    """The base of every form that runs the simplifier. It offers the models and vocabularies that this server has."""

    settings: Sequence[Setting] = SIMPLIFIER_SETTINGS

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["prompt"].widget.attrs |= {"rows": 3, "placeholder": DEFAULT_PROMPT}
        for setting, names in ((MODEL, allowed_models()), (VOCABULARIES, vocabulary_names())):
            self.fields[setting.name] = field_for(replace(setting, choices={name: name for name in names}))


class RunForm(SimplifierForm):
    name = forms.CharField(label="System name", max_length=190, required=False)


class TrialForm(SimplifierForm):
    text = forms.CharField(label="Clinical text", widget=forms.Textarea({"rows": 6, "maxlength": MAX_TEXT_CHARACTERS}))
    language = forms.ChoiceField(choices=LANGUAGES)


class TermForm(forms.Form):
    term = forms.CharField(required=False)
    replacement = forms.CharField(required=False, help_text="Leave it blank to block the term.")
    file = forms.FileField(label="Or a table of terms and replacements", required=False)
    language = forms.ChoiceField(choices=LANGUAGES)
