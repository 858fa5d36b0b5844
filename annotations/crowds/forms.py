"""The forms of the pages about recruiting and workers, made from the Settings in `operations`."""

from collections.abc import Mapping

from django import forms

from annotations.core.forms import SettingsForm, field_for
from annotations.crowds import operations
from annotations.crowds.registry import Listing


class PanelForm(SettingsForm):
    settings = operations.ADD_PANEL.settings


class InviteForm(SettingsForm):
    settings = operations.INVITE.settings


class ImportForm(SettingsForm):
    settings = tuple(each for each in operations.IMPORT_INTO_STUDY.settings if each is not operations.GIVEN_BY)


class GivenByForm(SettingsForm):
    """Who gave a file's answers, which has to be known before its rows are read."""

    settings = (operations.GIVEN_BY,)


class OldStudyForm(SettingsForm):
    """The Settings of a new Study from one kind of file."""

    def __init__(self, kind: str, typed: Mapping[str, str] | None) -> None:
        self.settings = (operations.TEXTS_LANGUAGE, *operations.SETTINGS_OF_KIND.get(kind, ()))
        super().__init__(typed)


class TermsForm(SettingsForm):
    """The reward and the terms of one platform."""

    def __init__(self, listing: Listing, typed: Mapping[str, str]) -> None:
        self.settings = (operations.REWARD, *listing.terms)
        super().__init__({**typed, "platform": listing.name})
        self.fields["platform"] = field_for(operations.platform_setting(), widget=forms.HiddenInput)


class ConfirmingForm(SettingsForm):
    """The base of a form that sends a quoted total back. Nobody types that total, so it stays in cents."""

    confirmed_cents = forms.IntegerField(label=operations.CONFIRMED.label)


class StartForm(ConfirmingForm):
    settings = operations.START.settings


class TopUpForm(ConfirmingForm):
    settings = operations.PAY_TOP_UP.settings


class BudgetForm(SettingsForm):
    settings = operations.SET_BUDGET.settings


class SettleForm(SettingsForm):
    settings = operations.SETTLE.settings


class ExcludeForm(SettingsForm):
    settings = operations.EXCLUDE.settings


class RejectForm(SettingsForm):
    settings = operations.REJECT.settings


class BonusForm(SettingsForm):
    settings = operations.PAY_BONUS.settings


class ErasureForm(SettingsForm):
    settings = operations.ERASE_IDS.settings
