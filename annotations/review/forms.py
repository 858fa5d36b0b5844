"""The forms for drawing a Sample, adding key facts, inviting people, and writing references."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django import forms

from annotations.core.forms import SettingsForm, field_for
from annotations.datasets.forms import SimplifierForm
from annotations.models import Dataset
from annotations.models.review import Sample
from annotations.review.actions.samples import systems_to_review
from annotations.review.operations import (
    ACCEPT_KEY_FACT,
    ACCEPT_TERM,
    BLOCK_TERM,
    DRAW_SAMPLE,
    FLAGGED,
    HUNT,
    IMPORT_NOTES,
    INVITE_REVIEWER,
    MAX_ITEMS,
    QUESTIONS,
    RUBRIC_NAMES,
    SAMPLE_SIZE,
    SENSES,
    SHORT,
    SPLIT,
    SYSTEMS,
    UPLOAD_KEY_FACTS,
    WRITE_KEY_FACTS,
)
from annotations.review.rubrics import default_rubrics, fixed_rubrics

PAPERS_SAMPLE_SIZE = 1250


class SampleForm(SettingsForm):
    """The form for a new Sample. Its choices start ticked, and one list stands for `flagged`, `hunt` and "all".

    The page edits the Questions with a QuestionEditor beside this form.
    """

    settings = tuple(each for each in DRAW_SAMPLE.settings if each not in (FLAGGED, HUNT, QUESTIONS))
    selection = forms.ChoiceField(
        label="Outputs",
        choices=Sample.Selection.choices,
        help_text="A random sample, or all whatever the size, estimates each system’s rates. Flagged or suspect "
        "outputs hunt errors, with hints, and give no rates.",
    )
    size = field_for(
        replace(SAMPLE_SIZE, default=PAPERS_SAMPLE_SIZE, when_unset="", required=True, minimum=1, maximum=MAX_ITEMS)
    )

    def __init__(self, data: Any, *, dataset: Dataset, rubrics: Sequence[str] = ()) -> None:
        systems = [each.name for each in systems_to_review(dataset, None)]
        super().__init__(data, initial={"systems": systems, "rubrics": list(rubrics) or default_rubrics()})
        names = {name: name for name in dataset.systems.filter(ready=True).values_list("name", flat=True)}
        titles = {name: rubric.title for name, rubric in fixed_rubrics().items()}
        for setting, choices in ((SYSTEMS, names), (RUBRIC_NAMES, titles)):
            self.fields[setting.name] = field_for(
                replace(setting, choices=choices, required=setting is SYSTEMS, help="")
            )

    def chosen(self) -> dict[str, Any]:
        """Return the valid form as the arguments of `draw_sample`."""
        settings = {"rubrics": [], **self.cleaned_data}
        selection = settings.pop("selection")
        size = None if selection == Sample.Selection.ALL else settings["size"]
        kinds = {"flagged": selection == Sample.Selection.FLAGGED, "hunt": selection == Sample.Selection.SUSPECT}
        return settings | {"size": size, **kinds}


class KeyFactsForm(SettingsForm):
    settings = WRITE_KEY_FACTS.settings


class KeyFactsUploadForm(SettingsForm):
    settings = UPLOAD_KEY_FACTS.settings


class AcceptFactForm(SettingsForm):
    settings = ACCEPT_KEY_FACT.settings


class NotesForm(SimplifierForm):
    settings = IMPORT_NOTES.settings


class InviteForm(SettingsForm):
    settings = INVITE_REVIEWER.settings


class SplitForm(SettingsForm):
    settings = SPLIT.settings


class BlockForm(SettingsForm):
    settings = BLOCK_TERM.settings


class AcceptForm(SettingsForm):
    settings = ACCEPT_TERM.settings


class AbbreviationForm(forms.Form):
    """One abbreviation with its expansions on one line, or a table of them. The address has the language."""

    abbreviation = field_for(SHORT)
    expansions = field_for(replace(SENSES, many=False, help=f"Put | between them. {SENSES.help}"))
    file = forms.FileField(label="Or a table with the columns ABBREVIATION and EXPANSION", required=False)
