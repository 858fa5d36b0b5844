from django import forms
from django.contrib.auth.forms import UserCreationForm

from annotations.core.access import FIRST_USERNAME
from annotations.models import User
from annotations.operations import ROLE_LABELS, Role


class ProjectForm(forms.Form):
    name = forms.CharField(max_length=200)


class MemberForm(forms.Form):
    username = forms.CharField(max_length=150)
    role = forms.ChoiceField(choices=list(ROLE_LABELS.items()), required=False)


class InvitationForm(forms.Form):
    role = forms.ChoiceField(choices=list(ROLE_LABELS.items()), initial=Role.RESEARCHER)


class NewAccountForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username"]

    def clean_username(self) -> str:
        if self.cleaned_data["username"].casefold() == FIRST_USERNAME:
            raise forms.ValidationError("That name is taken.")
        return super().clean_username()
