from typing import Any

from django import forms

from annotations.crowds.entrances import PANEL_SETTINGS
from annotations.crowds.prolific.client import REJECTION_GROUNDS
from annotations.crowds.prolific.study import MAX_FILTER_CHARACTERS
from annotations.crowds.quotes import BLOCK_MINUTES
from annotations.models import Entrance, Recruitment
from annotations.operations import in_cents

_IN_MAJOR_UNITS = "In dollars or pounds, as the account is."


class MoneyField(forms.DecimalField):
    """Typed in dollars or pounds, and cleaned to cents."""

    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_digits=10, decimal_places=2, **options)

    def clean(self, value: Any) -> int | None:
        amount = super().clean(value)
        return None if amount is None else in_cents(amount)


class ListField(forms.CharField):
    def __init__(self, *, by_line: bool = False, **options: Any) -> None:
        super().__init__(required=False, max_length=MAX_FILTER_CHARACTERS, **options)
        self.by_line = by_line

    def clean(self, value: Any) -> list[str]:
        text = super().clean(value)
        return text.splitlines() if self.by_line else text.replace(",", " ").split()


class TermsForm(forms.Form):
    platform = forms.ChoiceField(choices=Recruitment.Platform.choices, widget=forms.HiddenInput)
    reward_cents = MoneyField(
        label="Reward", required=False, help_text=f"{_IN_MAJOR_UNITS} Blank pays the recommended hourly rate."
    )


class ProlificTermsForm(TermsForm):
    minutes = forms.IntegerField(
        label="Minutes for each participant, at most",
        min_value=1,
        required=False,
        help_text=f"Blank for {BLOCK_MINUTES}.",
    )
    filters = ListField(
        by_line=True,
        widget=forms.Textarea({"rows": 3}),
        help_text="One of Prolific’s filters on each line, with choices or IDs separated by semicolons, or a range "
        "such as 18-65 or 18-.",
    )


class MTurkTermsForm(TermsForm):
    approval_rate = forms.IntegerField(label="Least approval rate, in percent", required=False)
    countries = ListField(help_text="Two-letter codes, such as US, GB.")
    qualifications = ListField(help_text="IDs of other qualifications that workers must hold.")


class BudgetForm(forms.Form):
    budget = MoneyField()


class ConfirmForm(forms.Form):
    confirmed_cents = forms.IntegerField()


class StartForm(ConfirmForm, BudgetForm):
    draft = forms.BooleanField(required=False)


class PanelForm(forms.ModelForm):
    class Meta:
        model = Entrance
        fields = PANEL_SETTINGS


class ReasonForm(forms.Form):
    reason = forms.CharField(max_length=1000)


class RejectForm(forms.Form):
    ground = forms.ChoiceField(
        choices=[(each, each.replace("_", " ").capitalize()) for each in REJECTION_GROUNDS], required=False
    )
    feedback = forms.CharField(label="Feedback to the worker", widget=forms.Textarea({"rows": 3}))


class BonusForm(ReasonForm):
    cents = MoneyField(label="Amount", help_text=_IN_MAJOR_UNITS)


class DateForm(forms.Form):
    on = forms.DateField(label="Date", required=False, input_formats=["%Y-%m-%d"])
