"""The forms for accounts, Projects and their members."""

from django import forms
from django.contrib.auth.forms import UserCreationForm

from annotations.core.access import FIRST_USERNAME
from annotations.core.forms import SettingsForm
from annotations.models import User
from annotations.projects.operations import INVITE, NAME, READ_AUDIT_LOG, SET_ROLE


class ProjectForm(SettingsForm):
    settings = (NAME,)


class MemberForm(SettingsForm):
    settings = SET_ROLE.settings


class InvitationForm(SettingsForm):
    settings = INVITE.settings


class AuditFilterForm(SettingsForm):
    settings = READ_AUDIT_LOG.settings


class NewAccountForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username"]

    def clean_username(self) -> str:
        if self.cleaned_data["username"].casefold() == FIRST_USERNAME:
            raise forms.ValidationError("That name is taken.")
        return super().clean_username()
