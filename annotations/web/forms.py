from typing import Any

from django import forms

from annotations.actions.studies import SETTINGS
from annotations.models import Dataset, Role, Study
from annotations.queries.mturk import MAX_REWARD_CENTS
from simplifier.config import Config
from simplifier.errors import InputError


def checked(form: forms.BaseForm) -> dict[str, Any]:
    """A small form's values, or its first error as a message."""
    for name, errors in form.errors.items():
        raise InputError(f"{form[name].label}: {errors[0]}")
    return form.cleaned_data


class ProjectForm(forms.Form):
    name = forms.CharField(max_length=200)


class MemberForm(forms.Form):
    username = forms.CharField(max_length=150)
    role = forms.ChoiceField(choices=Role.choices, required=False)


class DatasetForm(forms.ModelForm):
    class Meta:
        model = Dataset
        fields = ["name", "language"]


class SimplifierForm(forms.Form):
    name = forms.CharField(max_length=190, required=False)
    alpha = forms.FloatField(min_value=0, max_value=1, initial=Config.alpha)


class RewardForm(forms.Form):
    reward = forms.DecimalField(min_value=0, max_value=MAX_REWARD_CENTS // 100, decimal_places=2)


class ConfirmCostForm(forms.Form):
    reward_cents = forms.IntegerField()
    confirmed_cents = forms.IntegerField()


class StudyForm(forms.ModelForm):
    systems = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)

    class Meta:
        model = Study
        fields = SETTINGS
        widgets = {"instructions": forms.Textarea({"rows": 4}), "consent": forms.Textarea({"rows": 5})}

    def __init__(self, data: Any, *, dataset: Dataset, instance: Study | None = None) -> None:
        names = list(dataset.systems.filter(ready=True).values_list("name", flat=True))
        initial: dict[str, Any] = {"name": dataset.name, "systems": names}
        if instance:
            initial = {"systems": [system.name for system in instance.systems.all()]}
        super().__init__(data, instance=instance, initial=initial, label_suffix="")
        self.fields["systems"].choices = [(name, name) for name in names]  # type: ignore[attr-defined]
