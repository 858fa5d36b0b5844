from typing import Any

from django import forms

from annotations.datasets.forms import SimplifierForm
from annotations.models import Dataset
from annotations.models.review import MAX_ITEMS, MAX_REVIEWS_PER_ITEM, Queue, Sample
from annotations.review.actions.samples import DEFAULT_RUBRICS, OUTPUT_RUBRICS, systems_to_review
from annotations.review.notes import TEXT_COLUMN
from simplifier.config import LANGUAGES

PAPERS_SAMPLE_SIZE = 1250


class QueueSettingsForm(forms.Form):
    reviews_per_item = forms.IntegerField(
        label="People for each item",
        min_value=1,
        max_value=MAX_REVIEWS_PER_ITEM,
        initial=1,
        help_text="With two or more, you get their agreement, and disagreements go to an adjudicator.",
    )
    batch_size = forms.IntegerField(
        label="Items in a batch",
        initial=Queue._meta.get_field("batch_size").default,
        help_text="Agreement is shown for each batch.",
    )


class SampleForm(QueueSettingsForm):
    name = forms.CharField(max_length=200, required=False, help_text="Reviewers don’t see it.")
    systems = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)
    rubrics = forms.MultipleChoiceField(
        label="What to judge",
        choices=[(name, rubric.title) for name, rubric in OUTPUT_RUBRICS.items()],
        initial=DEFAULT_RUBRICS,
        widget=forms.CheckboxSelectMultiple,
    )
    selection = forms.ChoiceField(
        label="Outputs",
        choices=Sample.Selection.choices,
        help_text="“All” takes no notice of the size. Flagged outputs show what goes wrong, but give no rates.",
    )
    size = forms.IntegerField(
        label="Items at most",
        min_value=1,
        max_value=MAX_ITEMS,
        initial=PAPERS_SAMPLE_SIZE,
        help_text="Shared equally between the systems. About 100 for each system gives its rates to within 10 points.",
    )
    seed = forms.IntegerField(min_value=0, initial=0, help_text="The same seed draws the same sample.")

    def __init__(self, data: Any, *, dataset: Dataset) -> None:
        super().__init__(data, initial={"systems": [each.name for each in systems_to_review(dataset, None)]})
        names = dataset.systems.filter(ready=True).values_list("name", flat=True)
        self.fields["systems"].choices = [(name, name) for name in names]  # type: ignore[attr-defined]

    def settings(self) -> dict[str, Any]:
        given = dict(self.cleaned_data)
        selection = given.pop("selection")
        size = None if selection == Sample.Selection.ALL else given["size"]
        return given | {"size": size, "flagged": selection == Sample.Selection.FLAGGED}


class NotesForm(QueueSettingsForm, SimplifierForm):
    name = forms.CharField(required=False, help_text="Blank for the first file’s name.")
    language = forms.ChoiceField(choices=LANGUAGES)
    text_column = forms.CharField(label="In a table, the column with the notes", initial=TEXT_COLUMN, required=False)
    blank_lines = forms.BooleanField(label="In a text file, a blank line starts a new note", required=False)
    drafts = forms.BooleanField(label="Offer our simplifier’s draft of each sentence", required=False)


class InviteForm(forms.Form):
    name = forms.CharField(max_length=150)
    adjudicates = forms.BooleanField(required=False)
    doctor = forms.BooleanField(required=False)
    language = forms.ChoiceField(choices=LANGUAGES, required=False)


class SplitForm(forms.Form):
    development_percent = forms.IntegerField(label="Percent for development", min_value=1, max_value=99, initial=20)
    seed = forms.IntegerField(min_value=0, initial=0)
    without_drafts = forms.BooleanField(label="Leave out references that began from a draft", required=False)


class TermChoiceForm(forms.Form):
    term = forms.CharField()
    replacement = forms.CharField(required=False)


class AbbreviationForm(forms.Form):
    abbreviation = forms.CharField(required=False)
    expansions = forms.CharField(
        required=False,
        help_text="Put | between several, and the writer is asked. Leave it blank to keep it as written.",
    )
    file = forms.FileField(label="Or a table with the columns ABBREVIATION and EXPANSION", required=False)
