"""A Recruitment as a Prolific study."""

from collections.abc import Iterable
from typing import Any, cast

from django.conf import settings
from django.utils.html import format_html_join
from django.utils.translation import gettext, override

from annotations.models import Entrance, Recruitment, Route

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
