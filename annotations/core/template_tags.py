"""Template filters and tags, built into every template."""

import json
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from django.template import Library
from django.template.base import Parser, Token
from django.template.loader import render_to_string
from django.templatetags import i18n
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import get_language

from annotations.core.reruns import is_being_imported_into
from annotations.core.wording import TextOnlyNode, active_wording
from annotations.files.sheets import Sheet
from annotations.files.text import ENCODINGS
from annotations.operations import major_units
from simplifier.languages import direction, language_name, limits
from simplifier.metrics.display import format_count, format_gain, format_interval, format_money, format_score

register = Library()
register.filter("is_being_imported_into", is_being_imported_into)
register.filter("count", format_count)
register.filter("gain", format_gain)
register.filter("interval", format_interval)
register.filter("score", format_score)
register.filter("money", format_money)
register.filter("major", major_units)
register.filter("language_in_words", language_name)
register.filter("language_limits", limits)


@register.tag("translate")
@register.tag("trans")
def translate(parser: Parser, token: Token) -> TextOnlyNode:
    return TextOnlyNode(i18n.do_translate(parser, token))


@register.tag("blocktranslate")
@register.tag("blocktrans")
def block_translate(parser: Parser, token: Token) -> TextOnlyNode:
    return TextOnlyNode(i18n.do_block_translate(parser, token))


@register.simple_tag
def page_language() -> SafeString:
    """Return the attributes `lang` and `dir` of the page's `html` element."""
    code = wording.to_language() if (wording := active_wording()) else "en"
    return format_html('lang="{}" dir="rtl"' if code != "en" and direction(code) == "rtl" else 'lang="{}"', code)


@register.simple_tag
def encodings() -> list[tuple[str, str]]:
    return list(ENCODINGS.items())


@register.filter
def percent(share: float) -> str:
    """Show a share as a percentage. It is rounded down, so that 100% means finished."""
    return f"{int(share * 100 + 1e-9)}%"


@register.filter
def highlighted(original: str, replacements: Sequence[Mapping[str, Any]]) -> SafeString:
    """Show the original with each term struck out before its replacement."""
    ends = [0, *(each["end"] for each in replacements)]
    edited = format_html_join(
        "",
        '{}<del>{}</del> <ins title="From {}">{}</ins>',
        (
            (original[end : each["start"]], each["term"], each["source"], each["replacement"])
            for end, each in zip(ends, replacements, strict=False)
        ),
    )
    return format_html_join("", "{}{}", [(edited, original[ends[-1] :])])


@register.filter
def table_rows(sheet: Sheet) -> SafeString:
    """Show a Sheet’s rows as HTML. A template’s loops would take longer over the cells than the analysis took."""
    cells = "".join('<td class="words">{}</td>' if column.is_words else "<td>{}</td>" for column in sheet.columns[1:])
    return format_html_join("\n", f'<tr><th scope="row">{{}}</th>{cells}</tr>', sheet.shown_rows())


@register.filter
def pairs(mapping: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """Return a mapping’s items, for keys that users chose: `mapping.items` would find a System named "items"."""
    return list(mapping.items())


@register.filter
def cut_after(rows: Iterable[Any], count: int) -> list[list[Any]]:
    """Return the first rows and the rest. A single further row stays with the first, as folding it saves no room."""
    rows = list(rows)
    return [rows, []] if len(rows) <= count + 1 else [rows[:count], rows[count:]]


@register.filter
def as_json(value: object) -> str:
    return json.dumps(value, indent=1, ensure_ascii=False)


@register.simple_tag
def include_cached(name: str, **values: Hashable) -> SafeString:
    """Include a template that is rendered once for each language and set of `values`, which must be few and short."""
    if (wording := active_wording()) and wording.strings:  # The cache is shared by every Project.
        return render_to_string(name, values)
    return _rendered(name, get_language(), **values)


@lru_cache(maxsize=256)
def _rendered(name: str, language: str, **values: Hashable) -> SafeString:
    return render_to_string(name, values)
