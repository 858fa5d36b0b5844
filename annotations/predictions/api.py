"""The API for model judges, and for a model's drafts."""

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.chat.queries import PlanSummary, plan_summary
from annotations.core.api import MemberEndpoint
from annotations.core.api_input import PageSerializer, ReadingSerializer, SettingsSerializer
from annotations.core.schema import A_FILE, NO_CONTENT, paged_schema_of, schema_of
from annotations.models import Dataset, DraftedQuestion, Predictor, Study
from annotations.operations import READ
from annotations.predictions import actions, drafting, operations
from annotations.predictions.asking import plan_judge
from annotations.predictions.drafting import DescribedDraft, describe_draft
from annotations.predictions.exports import export_response
from annotations.predictions.queries import DescribedPredictor, JudgeReport, describe_predictor, judge_reports

_NOTHING_SENT = "Nothing is sent until the plan is cleared"


class ChatJudgeSerializer(SettingsSerializer):
    settings = operations.PLAN_JUDGE.settings


class PredictingScoresSerializer(ReadingSerializer):
    settings = operations.ADD_SCORES.settings
    file = serializers.FileField(allow_empty_file=True, required=False)


class OwnSystemsSerializer(SettingsSerializer):
    settings = operations.DECLARE_OWN.settings


class DraftQuestionsSerializer(SettingsSerializer):
    settings = operations.PLAN_QUESTIONS.settings


class DraftKeyFactsSerializer(SettingsSerializer):
    settings = operations.PLAN_KEY_FACTS.settings


class AcceptedQuestionSerializer(SettingsSerializer):
    settings = operations.ACCEPT_DRAFT.settings


class Judges(MemberEndpoint):
    model, operations = Study, {"GET": READ}

    @extend_schema(
        summary="List a study's model judges, with their assisted estimates and how far they can be trusted",
        parameters=[PageSerializer],
        responses={200: paged_schema_of(JudgeReport)},
    )
    def get(self, request: Request, pk: int) -> Response:
        return self.paged(judge_reports(self.row))


class ChatJudge(MemberEndpoint):
    model, operations = Study, {"POST": operations.PLAN_JUDGE}

    @extend_schema(
        summary=f"Plan a chat model's answers to a study. {_NOTHING_SENT}",
        request=ChatJudgeSerializer,
        responses={201: schema_of(PlanSummary)},
    )
    def post(self, request: Request, pk: int) -> Response:
        return Response(plan_summary(plan_judge(self.row, **self.checked(ChatJudgeSerializer))), 201)


class Scores(MemberEndpoint):
    model, operations = Study, {"POST": operations.ADD_SCORES}

    @extend_schema(
        summary="Make a model judge of a file of scores, or of a score that the dataset has",
        request=PredictingScoresSerializer,
        responses={201: schema_of(DescribedPredictor)},
    )
    def post(self, request: Request, pk: int) -> Response:
        predictor = actions.add_scores(self.row, **self.checked(PredictingScoresSerializer))
        return Response(describe_predictor(predictor), 201)


class OneJudge(MemberEndpoint):
    model, operations = Predictor, {"PATCH": operations.DECLARE_OWN, "DELETE": operations.REMOVE_JUDGE}

    @extend_schema(
        summary="Say which systems a model judge wrote itself",
        request=OwnSystemsSerializer,
        responses={200: schema_of(DescribedPredictor)},
    )
    def patch(self, request: Request, pk: int) -> Response:
        if given := self.checked(OwnSystemsSerializer):
            actions.declare_own_systems(self.row, **given)
        return Response(describe_predictor(self.row))

    @extend_schema(summary="Remove a model judge with its predictions", responses=NO_CONTENT)
    def delete(self, request: Request, pk: int) -> Response:
        actions.remove_predictor(self.row)
        return Response(status=204)


class Export(MemberEndpoint):
    model, operations = Predictor, {"GET": READ}

    @extend_schema(summary="Download a model judge's predictions as csv or jsonl", responses=A_FILE)
    def get(self, request: Request, pk: int, kind: str) -> StreamingHttpResponse:
        return export_response(self.row, kind)


class DraftedQuestions(MemberEndpoint):
    model, operations = Study, {"GET": operations.READ_DRAFTS, "POST": operations.PLAN_QUESTIONS}

    @extend_schema(
        summary="List the drafted questions that wait for a decision",
        parameters=[PageSerializer],
        responses={200: paged_schema_of(DescribedDraft)},
    )
    def get(self, request: Request, pk: int) -> Response:
        return self.paged(drafting.waiting_questions(self.row), lambda page: [describe_draft(each) for each in page])

    @extend_schema(
        summary=f"Plan a chat model's drafts of comprehension questions. {_NOTHING_SENT}",
        request=DraftQuestionsSerializer,
        responses={201: schema_of(PlanSummary)},
    )
    def post(self, request: Request, pk: int) -> Response:
        return Response(plan_summary(drafting.plan_questions(self.row, **self.checked(DraftQuestionsSerializer))), 201)


class Accept(MemberEndpoint):
    model, operations = DraftedQuestion, {"POST": operations.ACCEPT_DRAFT}

    @extend_schema(
        summary="Accept one drafted question, as it is or corrected",
        request=AcceptedQuestionSerializer,
        responses={200: schema_of(DescribedDraft)},
    )
    def post(self, request: Request, pk: int) -> Response:
        drafting.accept_question(self.row, **self.checked(AcceptedQuestionSerializer))
        return Response(describe_draft(self.row))


class Reject(MemberEndpoint):
    model, operations = DraftedQuestion, {"POST": operations.REJECT_DRAFT}

    @extend_schema(summary="Reject one drafted question", request=None, responses={200: schema_of(DescribedDraft)})
    def post(self, request: Request, pk: int) -> Response:
        drafting.reject_question(self.row)
        return Response(describe_draft(self.row))


class DraftKeyFacts(MemberEndpoint):
    model, operations = Dataset, {"POST": operations.PLAN_KEY_FACTS}

    @extend_schema(
        summary=f"Plan a chat model's drafts of key facts. {_NOTHING_SENT}",
        request=DraftKeyFactsSerializer,
        responses={201: schema_of(PlanSummary)},
    )
    def post(self, request: Request, pk: int) -> Response:
        return Response(plan_summary(drafting.plan_key_facts(self.row, **self.checked(DraftKeyFactsSerializer))), 201)
