"""A Recruitment as a Prolific study."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, cast

from django.conf import settings
from django.utils.html import format_html_join
from django.utils.translation import gettext, override

from annotations.models import Entrance, Recruitment, Route
from simplifier.config import LANGUAGES
from simplifier.errors import InputError

PARTICIPANT, SUBMISSION = "PROLIFIC_PID", "SESSION_ID"


def default_filters(language: str) -> list[str]:
    return [f"fluent-languages = {LANGUAGES[language]}", "approval_rate = 95-100"]


def resolve_filters(lines: Sequence[str], catalogue: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Turn "filter = Choice; Choice" and "filter = 95-100" into the IDs that Prolific wants."""
    known = {name.casefold(): each for each in catalogue for name in (each.get("title") or "", each["filter_id"])}
    resolved: dict[str, dict[str, Any]] = {}
    for line in lines:
        name, _, wanted = (part.strip() for part in line.partition("="))
        found = _look_up(name, known, "Prolific has no filter")
        if not wanted or found["filter_id"] in resolved:
            raise InputError(f"Give the filter {name} once, as `{name} = choice; choice` or `{name} = low-high`.")
        resolved[found["filter_id"]] = {"filter_id": found["filter_id"], **_selection(found, wanted)}
    return list(resolved.values())


def _selection(found: Mapping[str, Any], wanted: str) -> dict[str, Any]:
    name = found["filter_id"]
    if found["type"] == "range":
        if not (ends := re.fullmatch(r"([0-9]{1,9})\s*[-–]\s*([0-9]{1,9})", wanted)):
            raise InputError(f"The filter {name} takes a range of whole numbers, such as 18-65, not {wanted}.")
        return {"selected_range": {"lower": int(ends[1]), "upper": int(ends[2])}}
    ids = {label.casefold(): key for key, label in (found.get("choices") or {}).items()}
    labels = [label.strip() for label in wanted.split(";") if label.strip()]
    return {"selected_values": [_look_up(label, ids, f"The filter {name} has no choice") for label in labels]}


def _look_up(name: str, known: Mapping[str, Any], complaint: str) -> Any:
    if not name or name.casefold() not in known:
        close = get_close_matches(name.casefold(), known, cutoff=0.4)
        raise InputError(f"{complaint} “{name}”." + (f" The closest: {'; '.join(close)}." if close else ""))
    return known[name.casefold()]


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
    blocklists = [{"filter_id": name, "selected_values": ids} for name, ids in blocked.items() if ids]
    query = "&".join(f"{each}={{{{%{each}%}}}}" for each in (PARTICIPANT, "STUDY_ID", SUBMISSION))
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
        "filters": [*quote["resolved_filters"], *blocklists],
    }
