"""What lists can be narrowed by. A field's `source` is its lookup, so most results go straight to `filter`."""

from typing import Any

from rest_framework import serializers

from annotations.models import AuditEvent, Job, LedgerEntry, Recruitment, Role, Route, Study
from annotations.models.review import Item
from annotations.queries.groups import GROUPINGS
from annotations.queries.search import MAX_SEARCH_CHARACTERS, in_any_case
from annotations.results.pairs import ORDERS
from annotations.review.queries.items import FILTERS
from simplifier.config import LANGUAGES


class Search(serializers.CharField):
    def __init__(self, column: str) -> None:
        help_text = f"Part of the {column}, in any letter case."
        super().__init__(source=f"{column}__regex", required=False, help_text=help_text)

    def to_internal_value(self, data: Any) -> str:
        if len(data) > MAX_SEARCH_CHARACTERS:
            self.fail("max_length", max_length=MAX_SEARCH_CHARACTERS)
        return in_any_case(super().to_internal_value(data))


def _one_of(choices: Any) -> serializers.ChoiceField:
    return serializers.ChoiceField(list(choices), required=False)


class ProjectFilter(serializers.Serializer):
    search = Search("name")


class MemberFilter(serializers.Serializer):
    role = _one_of(Role.values)


class AuditFilter(serializers.Serializer):
    kind = _one_of(AuditEvent.Kind.values)


class DatasetFilter(serializers.Serializer):
    search = Search("name")
    language = _one_of(LANGUAGES)


class SentenceFilter(serializers.Serializer):
    id = serializers.CharField(source="label", required=False)
    search = Search("text")
    flagged = serializers.CharField(required=False, help_text="A system whose output for the sentence has a flag.")


class TermFilter(serializers.Serializer):
    search = Search("term")
    language = _one_of(LANGUAGES)


class JobFilter(serializers.Serializer):
    dataset = serializers.IntegerField(required=False)
    kind = _one_of(Job.Kind.values)
    state = _one_of(Job.State.values)


class StudyFilter(serializers.Serializer):
    search = Search("name")
    state = _one_of(Study.State.values)
    simulated = serializers.BooleanField(required=False)


class PairFilter(serializers.Serializer):
    system = serializers.CharField(required=False, help_text="The name of one of the study's systems.")
    search = serializers.CharField(
        required=False, max_length=MAX_SEARCH_CHARACTERS, help_text="Words that are all in the pair's texts."
    )
    order = _one_of(ORDERS)


class WorkerFilter(serializers.Serializer):
    id = serializers.CharField(required=False, help_text="A worker's own ID or completion code.")
    route = _one_of(Route.values)
    flagged = serializers.BooleanField(required=False)
    excluded = serializers.BooleanField(required=False)


class GroupFilter(serializers.Serializer):
    by = serializers.ChoiceField(list(GROUPINGS), default="training")


class EntranceFilter(serializers.Serializer):
    route = _one_of([Route.PANEL.value, Route.INVITATION.value])
    revoked = serializers.BooleanField(required=False)


class RecruitmentFilter(serializers.Serializer):
    platform = _one_of(Recruitment.Platform.values)
    state = _one_of(Recruitment.State.values)


class ItemFilter(serializers.Serializer):
    def get_fields(self) -> dict[str, Any]:
        typed = {
            "batch": serializers.RegexField(r"^\d+$", required=False),
            "reviews": serializers.RegexField(r"^\d+$", required=False, help_text="The least number of reviews."),
            "state": _one_of(Item.State.values),
            "from_draft": _one_of(["true", "false"]),
        }
        return {name: serializers.CharField(required=False) for name in FILTERS} | typed


class LedgerFilter(serializers.Serializer):
    kind = _one_of(LedgerEntry.Kind.values)
    state = _one_of(LedgerEntry.State.values)
