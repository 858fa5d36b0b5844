"""The API for Samples, Queues and their Reviewers, and for writing references."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.http import StreamingHttpResponse
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.access import role_of
from annotations.core.api import MemberEndpoint
from annotations.core.api_input import ReadingSerializer, one_of
from annotations.datasets.api import SimplifierSerializer
from annotations.datasets.queries import project_config
from annotations.models import Dataset, Project
from annotations.models.review import Abbreviation, Item, Queue, Reviewer, Sample, Split
from annotations.operations import Role
from annotations.review.actions.queues import change_queue, invite
from annotations.review.actions.samples import delete_sample, draw_sample
from annotations.review.actions.writing import (
    accept_term,
    delete_notes,
    delete_split,
    import_notes,
    remove_abbreviation,
    set_abbreviations,
    split_references,
)
from annotations.review.notes import abbreviation_list, one_abbreviation, read_abbreviations
from annotations.review.queries.queues import (
    FILTERS,
    describe_invitation,
    describe_items,
    describe_queue,
    matching_items,
    project_queues,
    queue_summary,
    reviewer_progress,
    reviews_response,
)
from annotations.review.queries.samples import describe_sample, project_samples, sample_results
from annotations.review.rubrics.reference import describe_split
from simplifier.config import LANGUAGES


class QueueSettingsSerializer(serializers.Serializer):
    reviews_per_item = serializers.IntegerField(required=False)
    batch_size = serializers.IntegerField(required=False)
    guidance = serializers.CharField(required=False, allow_blank=True)


class SampleSerializer(QueueSettingsSerializer):
    name = serializers.CharField(required=False)
    systems = serializers.ListField(child=serializers.CharField(), required=False)
    rubrics = serializers.ListField(child=serializers.CharField(), required=False)
    size = serializers.IntegerField(required=False)
    flagged = serializers.BooleanField(required=False)
    seed = serializers.IntegerField(required=False)


class StudyChoiceSerializer(serializers.Serializer):
    study = serializers.IntegerField(required=False)


class QueueChangeSerializer(serializers.Serializer):
    closed = serializers.BooleanField()
    guidance = serializers.CharField(allow_blank=True)
    guidance_version = serializers.CharField(
        allow_blank=True, help_text="The version that `guidance` replaces. If another is current, nothing is saved."
    )


class InviteSerializer(serializers.Serializer):
    name = serializers.CharField()
    adjudicates = serializers.BooleanField(default=False)
    doctor = serializers.BooleanField(default=False)
    language = serializers.ChoiceField(list(LANGUAGES), required=False)


class LanguageSerializer(serializers.Serializer):
    language = serializers.ChoiceField(list(LANGUAGES), default="en")


class ItemFilter(serializers.Serializer):
    def get_fields(self) -> dict[str, Any]:
        typed = {
            "batch": serializers.RegexField(r"^\d+$", required=False),
            "reviews": serializers.RegexField(r"^\d+$", required=False, help_text="The least number of reviews."),
            "state": one_of(Item.State.values),
            "from_draft": one_of(["true", "false"]),
        }
        return {name: serializers.CharField(required=False) for name in FILTERS} | typed


class Queues(MemberEndpoint):
    model, operations = Project, {"GET": Role.VIEWER}

    def get(self, request: Request, pk: int) -> Response:
        return self.paged(project_queues(), lambda page: list(map(describe_queue, page)))


class OneQueue(MemberEndpoint):
    model, operations = Queue, {"GET": Role.VIEWER, "PATCH": Role.RESEARCHER, "DELETE": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        return Response(queue_summary(self.row))

    def patch(self, request: Request, pk: int) -> Response:
        change_queue(self.row, **self.checked(QueueChangeSerializer, partial=True))
        return self.get(request, pk)

    def delete(self, request: Request, pk: int) -> Response:
        delete_notes(self.row)
        return Response(status=204)


class Items(MemberEndpoint):
    model, operations = Queue, {"GET": Role.VIEWER}

    def get(self, request: Request, pk: int) -> Response:
        return self.paged(matching_items(self.row, self.checked(ItemFilter)), partial(describe_items, self.row))


class Export(MemberEndpoint):
    model, operations = Queue, {"GET": Role.VIEWER}

    def get(self, request: Request, pk: int, kind: str) -> StreamingHttpResponse:
        return reviews_response(self.row, kind)


class Reviewers(MemberEndpoint):
    model, operations = Queue, {"GET": Role.VIEWER}

    def get(self, request: Request, pk: int) -> Response:
        return self.paged(reviewer_progress(self.row, with_links=role_of(self.user, self.row.project_id) == Role.OWNER))


class Invite(MemberEndpoint):
    model, operations = Queue, {"POST": Role.OWNER}

    def post(self, request: Request, pk: int) -> Response:
        return Response(describe_invitation(invite(self.row, **self.checked(InviteSerializer))), status=201)


class LinkStep(MemberEndpoint):
    model, operations = Reviewer, {"POST": Role.OWNER}

    def post(self, request: Request, pk: int, action: Callable[[Reviewer], None]) -> Response:
        action(self.row)
        return Response(describe_invitation(self.row))


class Samples(MemberEndpoint):
    model, operations = Dataset, {"GET": Role.VIEWER, "POST": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        return self.paged(project_samples().filter(dataset=pk), lambda page: list(map(describe_sample, page)))

    def post(self, request: Request, pk: int) -> Response:
        return Response(describe_sample(draw_sample(dataset=self.row, **self.checked(SampleSerializer))), status=201)


class OneSample(MemberEndpoint):
    model, operations = Sample, {"GET": Role.VIEWER, "DELETE": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        return Response(sample_results(self.row, self.checked(StudyChoiceSerializer).get("study")))

    def delete(self, request: Request, pk: int) -> Response:
        delete_sample(self.row)
        return Response(status=204)


class NotesSerializer(QueueSettingsSerializer, LanguageSerializer, SimplifierSerializer, ReadingSerializer):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), min_length=1)
    name = serializers.CharField(required=False)
    text_column = serializers.CharField(required=False)
    blank_lines = serializers.BooleanField(default=False)
    drafts = serializers.BooleanField(default=False)


class SplitSerializer(serializers.Serializer):
    seed = serializers.IntegerField(required=False)
    development_percent = serializers.IntegerField(required=False)
    without_drafts = serializers.BooleanField(required=False)


class AcceptSerializer(serializers.Serializer):
    term = serializers.CharField()
    replacement = serializers.CharField()


class AbbreviationSerializer(LanguageSerializer, ReadingSerializer):
    short = serializers.CharField(default="")
    senses = serializers.ListField(child=serializers.CharField(), default=list)
    file = serializers.FileField(required=False, allow_empty_file=True)


class Notes(MemberEndpoint):
    model, operations = Project, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        given = self.checked(NotesSerializer)
        settings = {name: given.pop(name) for name in SimplifierSerializer().get_fields() if name in given}
        drafts = project_config(language=given["language"], **settings) if given.pop("drafts") else None
        queue = import_notes(project=self.row, drafts=drafts, **given)
        return Response(queue_summary(queue), status=201)


class Splits(MemberEndpoint):
    model, operations = Queue, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        split = split_references(self.row, **self.checked(SplitSerializer))
        return Response(describe_split(split), status=201)


class OneSplit(MemberEndpoint):
    model, operations = Split, {"DELETE": Role.RESEARCHER}

    def delete(self, request: Request, pk: int) -> Response:
        delete_split(self.row)
        return Response(status=204)


class Accept(MemberEndpoint):
    model, operations = Queue, {"POST": Role.OWNER}

    def post(self, request: Request, pk: int) -> Response:
        accept_term(self.row, **self.checked(AcceptSerializer))
        return Response(status=204)


class Abbreviations(MemberEndpoint):
    model, operations = Project, {"GET": Role.VIEWER, "POST": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        return self.paged(abbreviation_list(self.checked(LanguageSerializer)["language"]))

    def post(self, request: Request, pk: int) -> Response:
        given = self.checked(AbbreviationSerializer)
        if file := given.get("file"):
            senses = read_abbreviations(file)
        else:
            senses = one_abbreviation(given["short"], "|".join(given["senses"]))
        set_abbreviations(project=self.row, language=given["language"], senses=senses)
        return self.paged(abbreviation_list(given["language"]))


class OneAbbreviation(MemberEndpoint):
    model, operations = Abbreviation, {"DELETE": Role.RESEARCHER}

    def delete(self, request: Request, pk: int) -> Response:
        remove_abbreviation(self.row)
        return Response(status=204)
