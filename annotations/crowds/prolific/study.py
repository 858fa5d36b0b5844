"""Prolific's filters on participants, from lines that a researcher types.

A Recruitment as a Prolific study.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from difflib import get_close_matches
from typing import Any, cast

from django.conf import settings
from django.utils.html import format_html_join
from django.utils.translation import gettext, override

from annotations.models import Entrance, Recruitment, Route
from simplifier.config import LANGUAGES
from simplifier.errors import InputError

MAX_FILTER_CHARACTERS = 50_000
"""Room for an allowlist of 2,000 participants."""
PROLIFIC_ID = re.compile(r"[0-9a-f]{24}")
_BOUNDS: dict[str, tuple[str, Callable[[str], Any], str]] = {
    "integer": (r"[0-9]{1,9}", int, "whole numbers, such as 18-65, 18- or -65"),
    "float": (r"[0-9]{1,9}(?:\.[0-9]{1,9})?", float, "numbers, such as 1.5-2, 1.5- or -2"),
    "date": (r"[0-9]{4}-[0-9]{2}-[0-9]{2}", lambda day: str(date.fromisoformat(day)), "dates, such as 2020-01-31-"),
}
"""By a range's data type: how one end is spelt, how it is read, and what to tell someone who spelt it otherwise."""


def default_filters(language: str) -> list[str]:
    return [f"fluent-languages = {LANGUAGES[language]}", "approval_rate = 95-100"]


def resolve_filters(lines: Sequence[str], catalogue: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Turn "filter = Choice; Choice" and "filter = 95-100" into the IDs that Prolific wants."""
    known = {name.casefold(): each for each in catalogue for name in (each.get("title") or "", each["filter_id"])}
    resolved: dict[str, dict[str, Any]] = {}
    for line in lines:
        name, _, wanted = (part.strip() for part in line.partition("="))
        if name.endswith(("<", ">")):
            name, wanted = name[:-1].strip(), f"{name[-1]}={wanted}"
        found = _look_up(name, known, "Prolific has no filter")
        if not wanted.strip(";, ") or found["filter_id"] in resolved:
            raise InputError(f"Give the filter {name} once, as `{name} = choice; choice` or `{name} = low-high`.")
        if found["type"] == "range":
            selection: dict[str, Any] = {"selected_range": _range(found, wanted)}
        else:
            selection = {"selected_values": _choices(found, wanted)}
        resolved[found["filter_id"]] = {"filter_id": found["filter_id"], **selection}
    return list(resolved.values())


def _range(found: Mapping[str, Any], wanted: str) -> dict[str, Any]:
    end, read, examples = _BOUNDS.get(found.get("data_type", ""), _BOUNDS["integer"])
    lower, upper = f"(?P<lower>{end})", f"(?P<upper>{end})"
    spellings = (f"{lower}?[-–]{upper}?", rf"{lower}\+", f">={lower}", f"<={upper}")
    matches = (re.fullmatch(spelling, wanted.replace(" ", "")) for spelling in spellings)
    typed: dict[str, str] = next((match.groupdict() for match in matches if match), {})
    try:
        ends = {name: read(text) for name, text in typed.items() if text}
    except ValueError:  # No such day.
        ends = {}
    if not ends or list(ends.values()) != sorted(ends.values()):
        raise InputError(f"The filter {found['filter_id']} takes a range of {examples}, not {wanted}.")
    return ends


def _choices(found: Mapping[str, Any], wanted: str) -> list[str]:
    """Return the IDs of the choices. Participants, groups and studies can be given by their own IDs."""
    name, kind = found["filter_id"], found.get("data_type", "ChoiceID")
    if kind == "ParticipantID":
        ids = re.findall(r"[^;,\s]+", wanted.lower())
        if wrong := [each for each in ids if not PROLIFIC_ID.fullmatch(each)]:
            raise InputError(f"The filter {name} takes Prolific IDs, of 24 digits and letters, not “{wrong[0]}”.")
        return list(dict.fromkeys(ids))
    by_label = {label.casefold(): key for key, label in (found.get("choices") or {}).items()}
    if kind != "ChoiceID":
        by_label |= {each: each for each in PROLIFIC_ID.findall(wanted.lower())}
    labels = [label.strip() for label in wanted.split(";") if label.strip()]
    return [_look_up(label, by_label, f"The filter {name} has no choice") for label in labels]


def _look_up(name: str, known: Mapping[str, Any], complaint: str) -> Any:
    if not name or name.casefold() not in known:
        close = get_close_matches(name.casefold(), known, cutoff=0.4)
        raise InputError(f"{complaint} “{name}”." + (f" The closest: {'; '.join(close)}." if close else ""))
    return known[name.casefold()]


PARTICIPANT, STUDY, SUBMISSION = "PROLIFIC_PID", "STUDY_ID", "SESSION_ID"


def create_request(recruitment: Recruitment, *, internal_name: str, after: Iterable[str]) -> dict[str, Any]:
    """`after` are the Study's earlier Prolific studies, whose participants have had their block."""
    study, quote, entrance = recruitment.study, recruitment.quote, cast(Entrance, recruitment.entrance)
    with override(study.language):
        name = gettext("Which medical text is easier to understand?")
        paragraphs = [study.instructions, study.warning]
        if study.lay_only:
            paragraphs.append(gettext("This study is for people without medical training."))
    excluded = study.exclusions.filter(undone_at=None, worker__route=Route.PROLIFIC).exclude(worker__external_id="")
    blocked = {
        "previous_studies_blocklist": list(after),
        "custom_blocklist": list(excluded.values_list("worker__external_id", flat=True)),
    }
    filters = {each["filter_id"]: each for each in quote["resolved_filters"]}
    for blocklist, ids in blocked.items():
        if ids := [*filters.get(blocklist, {}).get("selected_values", []), *ids]:
            filters[blocklist] = {"filter_id": blocklist, "selected_values": list(dict.fromkeys(ids))}
    query = "&".join(f"{each}={{{{%{each}%}}}}" for each in (PARTICIPANT, STUDY, SUBMISSION))
    return {
        "name": name,
        "internal_name": internal_name,
        "description": format_html_join("", "<p>{}</p>", ((text,) for text in paragraphs if text)),
        "project": quote["project"],
        "external_study_url": f"{settings.PUBLIC_URL}{entrance.path}?{query}",
        "prolific_id_option": "url_parameters",
        "total_available_places": quote["units"],
        "estimated_completion_time": quote["minutes"],
        # Far above Prolific's least, since a slow reader who times out loses their reward.
        "maximum_allowed_time": 4 * quote["minutes"] + 30,
        "reward": recruitment.reward_cents,
        "completion_codes": [
            {"code": entrance.completion_code, "code_type": "COMPLETED", "actions": [{"action": "MANUALLY_REVIEW"}]}
        ],
        "filters": list(filters.values()),
    }
