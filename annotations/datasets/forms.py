from django import forms

from annotations.datasets.queries import allowed_models, vocabulary_names
from annotations.files.text import MAX_TEXT_CHARACTERS
from annotations.models import Dataset
from simplifier.config import BUILTIN, DEFAULT_PROMPT, LANGUAGES, MAX_ROUNDS, METHODS, Config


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
