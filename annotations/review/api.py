"""The API for Samples, Queues and their Reviewers, and for writing references."""

from collections.abc import Iterable
from functools import partial

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.api import MemberEndpoint
from annotations.core.api_input import PageSerializer, Paging, ReadingSerializer, SettingsSerializer, one_of
from annotations.core.schema import A_FILE, NO_CONTENT, Schema, paged_schema_of, schema_of
from annotations.datasets.operations import LANGUAGE
from annotations.models import Dataset, Project
from annotations.models.review import Abbreviation, Queue, Reviewer, Sample, Split
from annotations.operations import READ
from annotations.review.actions.queues import change_queue, invite, renew_link, revoke_link
from annotations.review.actions.samples import delete_sample, draw_sample
from annotations.review.actions.writing import (
    accept_term,
    delete_notes,
    delete_split,
    import_notes,
    remove_abbreviation,
    set_abbreviations,
    split_references,
    with_drafts_config,
)
from annotations.review.notes import ListedAbbreviation, abbreviation_list, one_abbreviation, read_abbreviations
from annotations.review.operations import (
    ACCEPT_TERM,
    CHANGE_QUEUE,
    DELETE_NOTES,
    DELETE_SAMPLE,
    DELETE_SPLIT,
    DRAW_SAMPLE,
    IMPORT_NOTES,
    INVITE_REVIEWER,
    MANAGE_LINK,
    QUESTIONS,
    READ_ABBREVIATIONS,
    READ_SAMPLE,
    REMOVE_ABBREVIATION,
    SET_ABBREVIATIONS,
    SPLIT,
)
from annotations.review.queries.queues import (
    DescribedItem,
    DescribedQueue,
    DescribedReview,
    DescribedReviewer,
    QueueProgress,
    ReviewerProgress,
    describe_invitation,
    describe_items,
    describe_queue,
    item_filters,
    matching_items,
    may_see_links,
    project_queues,
    queue_summary,
    reviewer_progress,
    reviews_response,
)
from annotations.review.queries.samples import (
    DescribedSample,
    Rates,
    SampleResults,
    SystemResults,
    describe_sample,
    project_samples,
    sample_results,
)
from annotations.review.rubrics import RUBRICS, output_rubrics
from annotations.review.rubrics.reference import DescribedSplit, describe_split
from annotations.review.slow import DRAWING_SAMPLE, IMPORTING_NOTES
from annotations.studies.question_input import questions_field


class SampleSerializer(SettingsSerializer):
    settings = DRAW_SAMPLE.settings
    questions = questions_field(QUESTIONS)


class StudyChoiceSerializer(SettingsSerializer):
    settings = READ_SAMPLE.settings


class QueueChangeSerializer(SettingsSerializer):
    settings = CHANGE_QUEUE.settings


class InviteSerializer(SettingsSerializer):
    settings = INVITE_REVIEWER.settings


class ItemFilter(serializers.Serializer):
    batch = serializers.RegexField(r"^\d+$", required=False)
    reviews = serializers.RegexField(r"^\d+$", required=False, help_text="The least number of reviews.")

    def get_fields(self) -> dict[str, serializers.Field]:
        fields: dict[str, serializers.Field] = {
            name: one_of(each.choices) if each.choices else serializers.CharField(required=False)
            for name, each in item_filters().items()
        }
        return fields | super().get_fields()


class NotesSerializer(ReadingSerializer):
    settings = IMPORT_NOTES.settings
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), min_length=1)


class SplitSerializer(SettingsSerializer):
    settings = SPLIT.settings


class AcceptSerializer(SettingsSerializer):
    settings = ACCEPT_TERM.settings


class AbbreviationFilter(SettingsSerializer):
    settings = READ_ABBREVIATIONS.settings


class AbbreviationSerializer(ReadingSerializer):
    settings = SET_ABBREVIATIONS.settings
    file = serializers.FileField(required=False, allow_empty_file=True)


def _with_keys(schema: Schema, keys: Schema) -> Schema:
    """Return the schema of a record that may also have these keys."""
    return schema | {"properties": schema["properties"] | keys}


def _keys_of(records: Iterable[type | None]) -> Schema:
    return {key: each for record in records if record for key, each in schema_of(record)["properties"].items()}


def _sample_schema() -> Schema:
    """Return the schema of a Sample's results, with all that the rubrics add to them."""
    rubrics = output_rubrics().values()
    rates = {each.name: _with_keys(schema_of(Rates), _keys_of([each.rates_record])) for each in rubrics}
    systems = {"type": "object", "additionalProperties": _with_keys(schema_of(SystemResults), rates)}
    return _with_keys(
        schema_of(SampleResults), {"systems": systems} | _keys_of(each.results_record for each in rubrics)
    )


def _queue_schema() -> Schema:
    """Return the schema of a Queue's summary, with all that the rubrics add to it."""
    records = [each.results_record for each in RUBRICS.values() if not each.is_of_outputs]
    return _with_keys(schema_of(QueueProgress), _keys_of(records))


def _items_schema() -> Schema:
    """Return the schema of a page of Items, with every rubric's details and its columns for an Item's source."""
    sources = {name: schema_of(kind) for each in RUBRICS.values() for name, kind in each.source_columns.items()}
    details = {"type": "object", "properties": _keys_of(each.details_record for each in RUBRICS.values())}
    reviews = {"type": "array", "items": _with_keys(schema_of(DescribedReview), {"details": details})}
    item = _with_keys(schema_of(DescribedItem), sources | {"reviews": reviews})
    return Paging().get_paginated_response_schema({"type": "array", "items": item})


class Samples(MemberEndpoint):
    model, operations = Dataset, {"GET": READ, "POST": DRAW_SAMPLE}

    @extend_schema(
        summary="List the samples", parameters=[PageSerializer], responses={200: paged_schema_of(DescribedSample)}
    )
    def get(self, request: Request, pk: int) -> Response:
        return self.paged(project_samples().filter(dataset=pk), lambda page: list(map(describe_sample, page)))

    @extend_schema(
        summary="Draw a sample of outputs for review",
        request=SampleSerializer,
        responses={201: schema_of(DescribedSample)},
    )
    @DRAWING_SAMPLE.api
    def post(self, request: Request, pk: int) -> Response:
        return Response(describe_sample(draw_sample(dataset=self.row, **self.checked(SampleSerializer))), status=201)


class OneSample(MemberEndpoint):
    model, operations = Sample, {"GET": READ_SAMPLE, "DELETE": DELETE_SAMPLE}

    @extend_schema(
        summary="Read a sample's results", parameters=[StudyChoiceSerializer], responses={200: _sample_schema()}
    )
    def get(self, request: Request, pk: int) -> Response:
        return Response(sample_results(self.row, self.checked(StudyChoiceSerializer).get("study")))

    @extend_schema(summary="Delete a sample", responses=NO_CONTENT)
    def delete(self, request: Request, pk: int) -> Response:
        delete_sample(self.row)
        return Response(status=204)


class Queues(MemberEndpoint):
    model, operations = Project, {"GET": READ}

    @extend_schema(
        summary="List the queues", parameters=[PageSerializer], responses={200: paged_schema_of(DescribedQueue)}
    )
    def get(self, request: Request, pk: int) -> Response:
        return self.paged(project_queues(), lambda page: list(map(describe_queue, page)))


class OneQueue(MemberEndpoint):
    model, operations = Queue, {"GET": READ, "PATCH": CHANGE_QUEUE, "DELETE": DELETE_NOTES}

    @extend_schema(summary="Read a queue's progress", responses={200: _queue_schema()})
    def get(self, request: Request, pk: int) -> Response:
        return Response(queue_summary(self.row))

    @extend_schema(
        summary="Close or reopen a queue, or change its guidance",
        request=QueueChangeSerializer,
        responses={200: _queue_schema()},
    )
    def patch(self, request: Request, pk: int) -> Response:
        change_queue(self.row, **self.checked(QueueChangeSerializer))
        return self.get(request, pk)

    @extend_schema(summary="Delete a queue of notes", responses=NO_CONTENT)
    def delete(self, request: Request, pk: int) -> Response:
        delete_notes(self.row)
        return Response(status=204)


class Items(MemberEndpoint):
    model, operations = Queue, {"GET": READ}

    @extend_schema(
        summary="List the items with their reviews",
        parameters=[ItemFilter, PageSerializer],
        responses={200: _items_schema()},
    )
    def get(self, request: Request, pk: int) -> Response:
        return self.paged(matching_items(self.row, self.checked(ItemFilter)), partial(describe_items, self.row))


class Export(MemberEndpoint):
    model, operations = Queue, {"GET": READ}

    @extend_schema(summary="Download the reviews as csv or jsonl", responses=A_FILE)
    def get(self, request: Request, pk: int, kind: str) -> StreamingHttpResponse:
        return reviews_response(self.row, kind)


class Reviewers(MemberEndpoint):
    model, operations = Queue, {"GET": READ}

    @extend_schema(
        summary="List the reviewers with their progress",
        parameters=[PageSerializer],
        responses={200: paged_schema_of(ReviewerProgress)},
    )
    def get(self, request: Request, pk: int) -> Response:
        return self.paged(reviewer_progress(self.row, with_links=may_see_links(self.user, self.row)))


class Invite(MemberEndpoint):
    model, operations = Queue, {"POST": INVITE_REVIEWER}

    @extend_schema(
        summary="Make a reviewer's link", request=InviteSerializer, responses={201: schema_of(DescribedReviewer)}
    )
    def post(self, request: Request, pk: int) -> Response:
        return Response(describe_invitation(invite(self.row, **self.checked(InviteSerializer))), status=201)


class RenewLink(MemberEndpoint):
    model, operations = Reviewer, {"POST": MANAGE_LINK}

    @extend_schema(summary="Replace a reviewer's link", responses={200: schema_of(DescribedReviewer)})
    def post(self, request: Request, pk: int) -> Response:
        renew_link(self.row)
        return Response(describe_invitation(self.row))


class RevokeLink(MemberEndpoint):
    model, operations = Reviewer, {"POST": MANAGE_LINK}

    @extend_schema(summary="Revoke a reviewer's link", responses={200: schema_of(DescribedReviewer)})
    def post(self, request: Request, pk: int) -> Response:
        revoke_link(self.row)
        return Response(describe_invitation(self.row))


class Notes(MemberEndpoint):
    model, operations = Project, {"POST": IMPORT_NOTES}

    @extend_schema(
        summary="Turn notes into a queue of sentences to rewrite",
        request=NotesSerializer,
        responses={201: _queue_schema()},
    )
    @IMPORTING_NOTES.api
    def post(self, request: Request, pk: int) -> Response:
        queue = import_notes(project=self.row, **with_drafts_config(self.checked(NotesSerializer)))
        return Response(queue_summary(queue), status=201)


class Splits(MemberEndpoint):
    model, operations = Queue, {"POST": SPLIT}

    @extend_schema(
        summary="Split the written references into development and test datasets",
        request=SplitSerializer,
        responses={201: schema_of(DescribedSplit)},
    )
    def post(self, request: Request, pk: int) -> Response:
        split = split_references(self.row, **self.checked(SplitSerializer))
        return Response(describe_split(split), status=201)


class OneSplit(MemberEndpoint):
    model, operations = Split, {"DELETE": DELETE_SPLIT}

    @extend_schema(
        summary="Delete a split's two datasets, unless an opened study or an expert review uses either",
        responses=NO_CONTENT,
    )
    def delete(self, request: Request, pk: int) -> Response:
        delete_split(self.row)
        return Response(status=204)


class Accept(MemberEndpoint):
    model, operations = Queue, {"POST": ACCEPT_TERM}

    @extend_schema(
        summary="Add a term that a writer marked to the project's own", request=AcceptSerializer, responses=NO_CONTENT
    )
    def post(self, request: Request, pk: int) -> Response:
        accept_term(self.row, **self.checked(AcceptSerializer))
        return Response(status=204)


class Abbreviations(MemberEndpoint):
    model, operations = Project, {"GET": READ_ABBREVIATIONS, "POST": SET_ABBREVIATIONS}

    @extend_schema(
        summary="List the abbreviations",
        parameters=[AbbreviationFilter, PageSerializer],
        responses={200: paged_schema_of(ListedAbbreviation)},
    )
    def get(self, request: Request, pk: int) -> Response:
        return self.paged(abbreviation_list(self.checked(AbbreviationFilter).get("language", LANGUAGE.default)))

    @extend_schema(
        summary="Set an abbreviation, or a table of them",
        request=AbbreviationSerializer,
        responses={200: paged_schema_of(ListedAbbreviation)},
    )
    def post(self, request: Request, pk: int) -> Response:
        settings = self.checked(AbbreviationSerializer)
        language = settings.get("language", LANGUAGE.default)
        if file := settings.get("file"):
            senses = read_abbreviations(file)
        else:
            senses = one_abbreviation(settings.get("short", ""), "|".join(settings.get("senses", ())))
        set_abbreviations(project=self.row, language=language, senses=senses)
        return self.paged(abbreviation_list(language))


class OneAbbreviation(MemberEndpoint):
    model, operations = Abbreviation, {"DELETE": REMOVE_ABBREVIATION}

    @extend_schema(summary="Remove one of the project's abbreviations", responses=NO_CONTENT)
    def delete(self, request: Request, pk: int) -> Response:
        remove_abbreviation(self.row)
        return Response(status=204)
