"""The language in which readers' and reviewers' pages are drawn, with a Project's uploaded strings laid over ours.

Use `in_language_of` and `in_language` in place of Django's `override`, which knows nothing of uploaded strings and
drops them when it ends. Django's catalogues are shared by all threads, so uploaded strings never go into them.
"""

import gettext
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import django.conf
from django.template import Context, Node, Variable, VariableDoesNotExist
from django.templatetags.i18n import BlockTranslateNode, TranslateNode
from django.utils.html import escape
from django.utils.safestring import SafeData
from django.utils.translation import to_locale, trans_real
from django_scopes import get_scope

from annotations.models import StringTable, Study
from simplifier.languages import base_language, script_of

SHIPPED = {"en": "English", "es": "Español", "fr": "Français", "de": "Deutsch", "pt": "Português"}
"""The languages in which our pages come, each with its own name for itself. All but English are model-written."""
PLACEHOLDER = re.compile(r"%\(\w+\)[sd]")
PROMISES = (
    "This study counts how often you copy text or leave this tab, as possible signs of using an AI tool. "
    "The counts never exclude you by themselves.",
    "A wrong answer about a text never costs you any pay.",
)
"""What readers must be told, whatever a researcher uploads. Our wording of these stays after the uploaded one."""

Strings = dict[str, dict[str, str]]
"""Uploaded wording, by the English string and then by a number that takes that plural form, or "" if it has none."""

# Django has no public way to activate a catalogue that it didn't load. This is where it keeps each thread's.
_active: Any = trans_real._active  # type: ignore[attr-defined]


@lru_cache(maxsize=1000)
def plural_rule(language: str) -> Callable[[int], int]:
    """Return the function that numbers the plural form for a count: Django's for the language, or else English's."""
    folder = Path(django.conf.__file__).with_name("locale")
    names = [to_locale(language), f"{base_language(language)}_{script_of(language)}"]
    return getattr(gettext.translation("django", folder, names, fallback=True), "plural", lambda count: int(count != 1))


class Wording:
    """The catalogue of one request: the uploaded strings, then ours for the language, then English."""

    def __init__(self, language: str, strings: Strings) -> None:
        self.language, self.strings = language, strings
        base = base_language(language)
        self._ours = trans_real.translation(base if base in SHIPPED else "en")
        self._shown = language if strings or base in SHIPPED else "en"
        self.in_tag: dict[str, bool] = {}
        """The string that a template tag is now asking for, and whether the tag will take it as HTML."""

    def to_language(self) -> str:
        """Return the language of the page, which is English if nobody has worded it in the one that was asked for."""
        return self._shown

    def gettext(self, message: str) -> str:
        text = self.strings.get(message, {}).get("")
        if text and message in PROMISES and text != (ours := self._ours.gettext(message)):
            text = f"{text} ({ours})"
        return self._as_text(text, message) if text else self._ours.gettext(message)

    def ngettext(self, singular: str, plural: str, count: int) -> str:
        for example, text in self.strings.get(singular, {}).items():
            form = plural_rule(self.language)
            if example and form(int(example)) == form(count):
                return self._as_text(text, singular, plural)
        return self._ours.ngettext(singular, plural, count)

    def _as_text(self, text: str, message: str, plural: str = "") -> str:
        """Return uploaded wording in the form that shows as it was typed, after `%` and a template have had it."""
        if message in self.in_tag or PLACEHOLDER.search(message + plural):
            text = re.sub(rf"({PLACEHOLDER.pattern})|%", lambda found: found[1] or "%%", text)
        # Adding a plain string takes away the mark of safety, which only the tag may give.
        return escape(text) + "" if self.in_tag.get(message) else text


def active_wording() -> Wording | None:
    found = getattr(_active, "value", None)
    return found if isinstance(found, Wording) else None


@contextmanager
def speaking(language: str, strings: Strings | None = None) -> Iterator[None]:
    """Translate into the language within the block, in this thread only, with these strings laid over ours."""
    before = getattr(_active, "value", None)
    _active.value = Wording(language, strings or {})
    try:
        yield
    finally:
        if before is None:
            trans_real.deactivate()
        else:
            _active.value = before


def uploaded_strings(project: Any, language: str) -> Strings:
    """Return a Project's strings for a language. Those of "pt" serve "pt-BR" too, wherever that has none of its own."""
    parts = language.split("-")
    wider = ["-".join(parts[:length]) for length in range(1, len(parts) + 1)]
    codes = [code for code in wider if code == language or script_of(code) == script_of(language)]
    tables = StringTable._base_manager.filter(project=project, language__in=codes).order_by("language")
    return {message: forms for table in tables for message, forms in table.strings.items()}


def in_language(language: str) -> AbstractContextManager[None]:
    """Speak a language as the page that is being drawn does or, outside one, as the Project in scope words it."""
    if (wording := active_wording()) and wording.language == language:
        return speaking(language, wording.strings)
    project = get_scope().get("project")
    return speaking(language, uploaded_strings(project, language) if project else {})


def in_language_of(study: Study) -> AbstractContextManager[None]:
    """Speak as a Study does to its Workers."""
    return speaking(study.language, study.strings) if has_fixed_wording(study) else in_language(study.language)


def has_fixed_wording(study: Study) -> bool:
    """Return whether a Study speaks with its own `strings`, and no longer follows its Project's.

    It does once it has opened. A draft that reuses answers does too, with the strings under which those were given.
    """
    return study.state != Study.State.DRAFT or bool(study.pk and study.reuse.exists())


class TextOnlyNode(Node):
    """One of Django's translation tags, made to escape uploaded wording. Django trusts every translation as HTML."""

    child_nodelists = ()

    def __init__(self, tag: TranslateNode | BlockTranslateNode) -> None:
        self.tag = tag

    def render(self, context: Context) -> str:
        wording = active_wording()
        if not (wording and wording.strings):
            return self.tag.render(context)
        message, is_trusted = self._message(context)
        before, wording.in_tag = wording.in_tag, {message: is_trusted and context.autoescape}
        try:
            return self.tag.render(context)
        finally:
            wording.in_tag = before

    def _message(self, context: Context) -> tuple[str, bool]:
        """Return the string that the tag looks up, and whether Django would leave its translation unescaped."""
        if isinstance(self.tag, BlockTranslateNode):
            return self.tag.render_token_list(self.tag.singular)[0], True
        source: object = ""
        with suppress(VariableDoesNotExist):
            variable = self.tag.filter_expression.var
            source = variable.literal or Variable(variable.var).resolve(context)
        return str(source).replace("%", "%%"), isinstance(source, SafeData)
