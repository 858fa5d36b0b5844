"""The forms that add model judges, and that have a model draft questions and key facts."""

from dataclasses import replace
from typing import Any

from django import forms

from annotations.chat.forms import ChatForm
from annotations.core.forms import SettingsForm, field_for
from annotations.models import Study
from annotations.predictions import operations


class _WithOwnSystems(SettingsForm):
    """The base of a form that has a box to tick for each of a Study's Systems."""

    def __init__(self, study: Study, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        setting = next(each for each in self.settings if each.name == operations.OWN_SYSTEMS.name)
        names = {each.name: each.name for each in study.systems.all()}
        self.fields[setting.name] = field_for(replace(setting, choices=names))


class JudgeForm(_WithOwnSystems, ChatForm):
    settings = operations.PLAN_JUDGE.settings


class ScoresForm(_WithOwnSystems):
    settings = operations.ADD_SCORES.settings


class OwnSystemsForm(_WithOwnSystems):
    settings = operations.DECLARE_OWN.settings


class QuestionsForm(ChatForm):
    settings = operations.PLAN_QUESTIONS.settings


class KeyFactsForm(ChatForm):
    settings = operations.PLAN_KEY_FACTS.settings


class AcceptForm(SettingsForm):
    """A drafted question as the researcher left it. The page shows its wording, so an emptied field is a mistake."""

    settings = operations.ACCEPT_DRAFT.settings

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.required, field.help_text = True, ""
        self.fields["text"].widget = forms.Textarea({"rows": 2})
        self.fields["wrong"].label = "Wrong answers, one on each line"
