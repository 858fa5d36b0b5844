"""The forms that plan chat Systems, clear a plan and raise a cap."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django import forms

from annotations.chat.operations import CHAT_PROMPTS, CLEAR_PLAN, MODELS, PLAN_SYSTEMS, SET_CAP
from annotations.core.forms import SettingsForm, field_for
from annotations.datasets.operations import CHAT_SETTINGS, ENDPOINT
from annotations.operations import Setting
from simplifier.chat.endpoints import endpoints
from simplifier.chat.rewriting import DEFAULT_PROMPT_NAME, MAX_PROMPT_CHARACTERS, PROMPTS


class ChatForm(SettingsForm):
    """The base of every form that plans requests. It offers the endpoints that this server has."""

    settings: Sequence[Setting] = CHAT_SETTINGS

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        offered = {name: f"{name}: {endpoint.url}" for name, endpoint in endpoints().items()}
        self.fields["endpoint"] = field_for(replace(ENDPOINT, choices=offered, when_unset=""), help_text="")


class SystemsForm(ChatForm):
    """The form that plans Systems. It has a box to tick for each of our prompts, and one field for the user's own."""

    settings = PLAN_SYSTEMS.settings
    models = field_for(MODELS, help_text=f"{MODELS.help} Separate them by lines or commas.")
    prompts = field_for(
        replace(CHAT_PROMPTS, choices={name: f"{name}: {each.summary}" for name, each in PROMPTS.items()}),
        help_text="",
        initial=[DEFAULT_PROMPT_NAME],
    )
    own_prompt = forms.CharField(
        label="Your own prompt",
        help_text="{text} stands for the original. Other braces are sent as they are.",
        required=False,
        max_length=MAX_PROMPT_CHARACTERS,
        widget=forms.Textarea({"rows": 3}),
    )

    def clean(self) -> dict[str, Any]:
        given = super().clean()
        own = given.pop("own_prompt", "")
        given["prompts"] = [*given.get("prompts", []), *([own] if own else [])]
        if not given["prompts"] and not self.errors:
            self.add_error("prompts", "Tick a prompt, or write your own.")
        return given


class ClearForm(SettingsForm):
    settings = CLEAR_PLAN.settings
    cleared = forms.BooleanField(label="Clearance", error_messages={"required": "Tick the box to clear the texts."})


class CapForm(SettingsForm):
    settings = SET_CAP.settings
