from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm

from annotations.files.text import MAX_TEXT_CHARACTERS
from annotations.models import Dataset, Role, Study, User
from annotations.models.studies import default_texts
from annotations.projects.accounts import FIRST_USERNAME
from annotations.queries.catalogue import allowed_models, vocabulary_names
from annotations.studies.actions import SETTINGS
from annotations.studies.reuse import describe_donor, possible_donors
from simplifier.config import BUILTIN, DEFAULT_PROMPT, LANGUAGES, MAX_ROUNDS, METHODS, Config
from simplifier.errors import InputError


def checked(form: forms.BaseForm) -> dict[str, Any]:
    """A small form's values, or its first error as a message."""
    for name, errors in form.errors.items():
        raise InputError(f"{form[name].label}: {errors[0]}")
    return form.cleaned_data


@contextmanager
def refusal_shown_on(form: forms.BaseForm) -> Iterator[None]:
    """For a long form, whose contents would be lost if an action's refusal led back to an empty one."""
    try:
        yield
    except InputError as refusal:
        form.add_error(None, str(refusal))


class ProjectForm(forms.Form):
    name = forms.CharField(max_length=200)


class MemberForm(forms.Form):
    username = forms.CharField(max_length=150)
    role = forms.ChoiceField(choices=Role.choices, required=False)


class InvitationForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices, initial=Role.RESEARCHER)


class NewAccountForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username"]

    def clean_username(self) -> str:
        if self.cleaned_data["username"].casefold() == FIRST_USERNAME:
            raise forms.ValidationError("That name is taken.")
        return super().clean_username()


class DatasetForm(forms.ModelForm):
    class Meta:
        model = Dataset
        fields = ["name", "language"]


class SimplifierForm(forms.Form):
    method = forms.ChoiceField(choices=METHODS, required=False)
    model = forms.ChoiceField(
        choices=lambda: [("", "The language’s default"), *((name, name) for name in allowed_models())], required=False
    )
    alpha = forms.FloatField(
        label="Weight of the language model (α)",
        min_value=0,
        max_value=1,
        required=False,
        help_text="Blank for the default.",
    )
    max_rounds = forms.IntegerField(
        label="Rounds at most", min_value=1, max_value=MAX_ROUNDS, initial=Config.max_rounds, required=False
    )
    vocabularies = forms.MultipleChoiceField(
        choices=lambda: [(name, name) for name in vocabulary_names()],
        initial=[BUILTIN],
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    keep_term = forms.BooleanField(label="Keep each term beside its lay form", required=False)
    explain_inline = forms.BooleanField(label="Write each explanation into the text, at first use", required=False)
    prompt = forms.CharField(
        widget=forms.Textarea({"rows": 3, "placeholder": DEFAULT_PROMPT}),
        max_length=5000,
        required=False,
        help_text="For an instruction-tuned model. {text} stands for the original.",
    )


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


class StudyForm(forms.ModelForm):
    systems = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)
    reuse = forms.TypedMultipleChoiceField(
        label="Reuse the judgements of",
        coerce=int,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Their answers then count here in place of new ones, so tick a study only if you want its readers.",
    )

    class Meta:
        model = Study
        fields = SETTINGS
        widgets = {name: forms.Textarea({"rows": 4}) for name in ("instructions", "warning", "consent", "debrief")}

    def __init__(self, data: Any, *, dataset: Dataset, instance: Study | None = None) -> None:
        systems = list(dataset.systems.filter(ready=True))
        names, whole = [each.name for each in systems], [each.name for each in systems if each.run_on is None]
        initial: dict[str, Any] = {"name": dataset.name, "systems": whole, **default_texts(dataset.language)}
        if instance:
            initial = {
                "systems": [system.name for system in instance.systems.all()],
                "reuse": [each.pk for each in instance.reuse.all()],
            }
        super().__init__(data, instance=instance, initial=initial)
        donors = possible_donors().filter(language=dataset.language, simulated=bool(instance and instance.simulated))
        self.fields["reuse"].choices = [  # type: ignore[attr-defined]
            (each.pk, f"{each.name}, closed on {each.closed_at:%Y-%m-%d}: {describe_donor(each)}") for each in donors
        ]
        self.fields["systems"].choices = [(name, name) for name in names]  # type: ignore[attr-defined]
