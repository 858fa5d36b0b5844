"""How every form's fields are drawn. The setting FORM_RENDERER points here."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.forms import BoundField
from django.forms.renderers import DjangoTemplates
from django.utils.html import format_html
from django.utils.safestring import SafeString

from simplifier.errors import InputError


class Field(BoundField):
    def label_tag(self, contents: Any = None, attrs: Any = None, label_suffix: Any = "", tag: Any = None) -> SafeString:
        """Without Django's colon."""
        return super().label_tag(contents, attrs, label_suffix or "", tag)

    def as_field_group(self) -> SafeString:
        """A checkbox stands inside its label, not under it."""
        if self.widget_type != "checkbox" or self.help_text:
            return super().as_field_group()
        return format_html('{}<label for="{}">{} {}</label>', self.errors, self.id_for_label, self, self.label)


class Renderer(DjangoTemplates):
    bound_field_class = Field


def checked(form: forms.BaseForm) -> dict[str, Any]:
    """A small form's values, or its first error as a message."""
    for name, errors in form.errors.items():
        raise InputError(f"{form[name].label}: {errors[0]}")
    return form.cleaned_data


@contextmanager
def refusal_shown_on(form: forms.BaseForm) -> Iterator[None]:
    """For a long form, whose contents would be lost if an action's refusal led back to an empty one."""
    try:
        yield
    except InputError as refusal:
        form.add_error(None, str(refusal))
