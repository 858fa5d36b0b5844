from typing import Any

from django import forms

from annotations.models import Dataset, Study
from annotations.models.studies import default_texts
from annotations.studies.actions import SETTINGS
from annotations.studies.reuse import describe_donor, possible_donors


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
