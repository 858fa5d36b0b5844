"""The API for chat models: planning Systems, clearing a plan, and following its runs."""

from typing import TypedDict

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.chat import operations
from annotations.chat.plans import clear_plan, delete_chat_run, delete_plan, set_cap
from annotations.chat.queries import (
    PlanSummary,
    RunSummary,
    ShownRequest,
    plan_response,
    plan_summary,
    plans_of,
    requests_of,
    run_summary,
)
from annotations.chat.systems import plan_systems
from annotations.core.api import Endpoint, MemberEndpoint
from annotations.core.api_input import PageSerializer, SettingsSerializer
from annotations.core.schema import A_FILE, NO_CONTENT, paged_schema_of, schema_of
from annotations.models import ChatPlan, ChatRun, Dataset
from annotations.operations import READ
from simplifier.chat.endpoints import endpoints
from simplifier.chat.rewriting import PROMPTS


class ChatCatalogue(TypedDict):
    """The address of each endpoint, and the template of each of our prompts, by their names."""

    endpoints: dict[str, str]
    prompts: dict[str, str]


class ChatSystemsSerializer(SettingsSerializer):
    settings = operations.PLAN_SYSTEMS.settings


class ChatClearanceSerializer(SettingsSerializer):
    settings = operations.CLEAR_PLAN.settings


class ChatCapSerializer(SettingsSerializer):
    settings = operations.SET_CAP.settings


class ChatRequestFilter(SettingsSerializer):
    settings = operations.READ_REQUESTS.settings


class Catalogue(Endpoint):
    @extend_schema(summary="List the chat endpoints and our prompts", responses={200: schema_of(ChatCatalogue)})
    def get(self, request: Request) -> Response:
        addresses = {name: endpoint.url for name, endpoint in endpoints().items()}
        return Response(ChatCatalogue(endpoints=addresses, prompts={n: each.template for n, each in PROMPTS.items()}))


class Plans(MemberEndpoint):
    model, operations = Dataset, {"GET": READ, "POST": operations.PLAN_SYSTEMS}

    @extend_schema(
        summary="List a dataset's chat plans",
        parameters=[PageSerializer],
        responses={200: paged_schema_of(PlanSummary)},
    )
    def get(self, request: Request, pk: int) -> Response:
        return self.paged(plans_of(self.row), lambda plans: [plan_summary(plan) for plan in plans])

    @extend_schema(
        summary="Plan a system for each chat model and prompt. Nothing is sent until the plan is cleared",
        request=ChatSystemsSerializer,
        responses={201: schema_of(PlanSummary)},
    )
    def post(self, request: Request, pk: int) -> Response:
        return Response(plan_summary(plan_systems(dataset=self.row, **self.checked(ChatSystemsSerializer))), 201)


class OnePlan(MemberEndpoint):
    model, operations = ChatPlan, {"GET": READ, "DELETE": operations.DELETE_PLAN}

    @extend_schema(summary="Read a chat plan, with the progress of its runs", responses={200: schema_of(PlanSummary)})
    def get(self, request: Request, pk: int) -> Response:
        return Response(plan_summary(self.row))

    @extend_schema(summary="Delete a chat plan that has not been cleared", responses=NO_CONTENT)
    def delete(self, request: Request, pk: int) -> Response:
        delete_plan(self.row)
        return Response(status=204)


class Clear(MemberEndpoint):
    model, operations = ChatPlan, {"POST": operations.CLEAR_PLAN}

    @extend_schema(
        summary="Clear a chat plan's texts for its address, and start its runs",
        request=ChatClearanceSerializer,
        responses={200: schema_of(PlanSummary)},
    )
    def post(self, request: Request, pk: int) -> Response:
        clear_plan(self.row, owner=self.user, **self.checked(ChatClearanceSerializer))
        return Response(plan_summary(self.row))


class PlanExport(MemberEndpoint):
    model, operations = ChatPlan, {"GET": READ}

    @extend_schema(summary="Download a chat plan's requests and replies as csv or jsonl", responses=A_FILE)
    def get(self, request: Request, pk: int, kind: str) -> StreamingHttpResponse:
        return plan_response(self.row, kind)


class OneRun(MemberEndpoint):
    model, operations = ChatRun, {"PATCH": operations.SET_CAP, "DELETE": operations.DELETE_CHAT_RUN}

    @extend_schema(
        summary="Change a chat run's cap on tokens, and go on if it has stopped",
        request=ChatCapSerializer,
        responses={200: schema_of(RunSummary)},
    )
    def patch(self, request: Request, pk: int) -> Response:
        set_cap(self.row, owner=self.user, **self.checked(ChatCapSerializer))
        return Response(run_summary(self.row))

    @extend_schema(summary="Remove a failed or cancelled chat run", responses=NO_CONTENT)
    def delete(self, request: Request, pk: int) -> Response:
        delete_chat_run(self.row)
        return Response(status=204)


class Requests(MemberEndpoint):
    model, operations = ChatRun, {"GET": operations.READ_REQUESTS}

    @extend_schema(
        summary="List a chat run's requests, with their replies",
        parameters=[ChatRequestFilter, PageSerializer],
        responses={200: paged_schema_of(ShownRequest)},
    )
    def get(self, request: Request, pk: int) -> Response:
        return self.paged(requests_of(self.row, **self.checked(ChatRequestFilter)))
