"""What forms share: fields made from Settings, how a field is drawn, and how a refusal is shown."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

from django import forms
from django.forms import BoundField
from django.forms.renderers import DjangoTemplates
from django.http import QueryDict
from django.utils.html import format_html
from django.utils.safestring import SafeString

from annotations.operations import Setting, Type, in_cents
from simplifier.errors import InputError


class Field(BoundField):
    def label_tag(self, contents: Any = None, attrs: Any = None, label_suffix: Any = "", tag: Any = None) -> SafeString:
        """Return the label without the colon that Django adds."""
        return super().label_tag(contents, attrs, label_suffix or "", tag)

    def as_field_group(self) -> SafeString:
        """Return the field with its label and errors. A checkbox stands inside its label, not under it."""
        if self.widget_type != "checkbox":
            return super().as_field_group()
        group = format_html('{}<label for="{}">{} {}</label>', self.errors, self.id_for_label, self, self.label)
        if not self.help_text:
            return group
        return format_html('{}<div class="helptext" id="{}_helptext">{}</div>', group, self.auto_id, self.help_text)


class Renderer(DjangoTemplates):
    """The renderer that the Django setting FORM_RENDERER names."""

    bound_field_class = Field


class MoneyField(forms.DecimalField):
    """An amount that is typed in dollars or pounds, and cleaned to cents."""

    def __init__(self, *, least_cents: int = 0, **options: Any) -> None:
        super().__init__(min_value=Decimal(least_cents) / 100, max_digits=10, decimal_places=2, **options)

    def clean(self, value: Any) -> int | None:
        amount = super().clean(value)
        return None if amount is None else in_cents(amount)


class LinesField(forms.CharField):
    """A list of texts that is typed one on each line."""

    widget = forms.Textarea({"rows": 3})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list | tuple) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


def field_for(setting: Setting, **overrides: Any) -> forms.Field:
    """Return the form field for a Setting. `overrides` are the field's arguments that one page needs otherwise."""
    blank = f"Blank for {setting.when_unset}." if setting.when_unset and not setting.choices else ""
    options: dict[str, Any] = {
        "label": setting.label,
        "help_text": " ".join(filter(None, [setting.help, blank])),
        "initial": setting.default,
        "required": setting.required,
    }
    if setting.choices is not None:
        options |= {"choices": lambda: _choices_of(setting), "coerce": int if setting.type is Type.INTEGER else str}
        if setting.many:
            options["widget"] = forms.CheckboxSelectMultiple
            return forms.TypedMultipleChoiceField(**options | overrides)
        return forms.TypedChoiceField(**options | overrides)
    if setting.many:
        return LinesField(**options | overrides)
    limits = {"min_value": setting.minimum, "max_value": setting.maximum}
    fields: dict[Type, tuple[type[forms.Field], dict[str, Any]]] = {
        Type.TEXT: (forms.CharField, {"max_length": setting.max_length}),
        Type.LONG_TEXT: (forms.CharField, {"max_length": setting.max_length, "widget": forms.Textarea({"rows": 4})}),
        Type.INTEGER: (forms.IntegerField, limits),
        Type.NUMBER: (forms.FloatField, limits),
        Type.YES_NO: (forms.BooleanField, {"required": False}),
        Type.MONEY: (MoneyField, {"least_cents": setting.minimum or 0}),
        Type.DATE: (forms.DateField, {"input_formats": ["%Y-%m-%d"]}),
    }
    field, particulars = fields[setting.type]
    return field(**options | particulars | overrides)


def _choices_of(setting: Setting) -> list[tuple[str, str]]:
    choices = setting.choices() if callable(setting.choices) else setting.choices or {}
    unset = [("", setting.when_unset.capitalize())] if setting.when_unset and not setting.many else []
    return [*unset, *choices.items()]


class SettingsForm(forms.Form):
    """A form with a field for each of `settings`, in their order. A field that a subclass declares wins."""

    settings: Sequence[Setting] = ()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields = {setting.name: field_for(setting) for setting in self.settings} | self.fields

    def clean(self) -> dict[str, Any]:
        """Leave out each Setting whose field is empty, so that its default applies, unless it can be cleared."""
        for setting in self.settings:
            if setting.name in self.cleaned_data and self.cleaned_data[setting.name] in (None, "", []):
                if setting.clearable:
                    self.cleaned_data[setting.name] = setting.empty_value
                else:
                    del self.cleaned_data[setting.name]
        return self.cleaned_data


def tick_from_address(form: forms.BaseForm, query: QueryDict, *names: str) -> None:
    """Have a new form start with the boxes ticked that its address names, for each of these fields that it names."""
    form.initial.update({name: query.getlist(name) for name in names if name in query})


def checked(form: forms.BaseForm) -> dict[str, Any]:
    """Return a small form’s values, or raise its first error, which the page then shows as a message."""
    for name, errors in form.errors.items():
        raise InputError(f"{form[name].label}: {errors[0]}")
    return form.cleaned_data


@contextmanager
def refusal_shown_on(form: forms.BaseForm) -> Iterator[None]:
    """Show an action’s refusal on the form itself, because a redirect to an empty long form would lose its contents."""
    try:
        yield
    except InputError as refusal:
        form.add_error(None, str(refusal))
