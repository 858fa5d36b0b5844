"""The API for bringing workers into a Study, importing judgements, steering paid work and deciding about workers."""

from dataclasses import replace
from datetime import date
from typing import Any, TypedDict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.api import MemberEndpoint
from annotations.core.api_input import NamesField, PageSerializer, ReadingSerializer, SettingsSerializer, one_of
from annotations.core.schema import Schema, paged_schema_of, schema_of
from annotations.crowds import entrances, operations, pay, payments, quotes, recruitments
from annotations.crowds.evidence import (
    ReportedPair,
    WorkerDetails,
    WorkerSummary,
    reported_pairs,
    study_workers,
    worker_evidence,
)
from annotations.crowds.imports import columns
from annotations.crowds.imports.actions import ImportOutcome, import_judgements
from annotations.crowds.imports.answer_tables import AnswersPreview
from annotations.crowds.imports.any_kind import import_file, preview_file, read_judgements
from annotations.crowds.imports.columns import MEANINGS, ROLES
from annotations.crowds.imports.slow import IMPORTING_SENT_JUDGEMENTS
from annotations.crowds.platforms import all_platforms, platform_named
from annotations.crowds.queries import RecruitmentStatus, recruitment_status
from annotations.crowds.registry import listings
from annotations.crowds.sync import settle
from annotations.judging import exclusions, withdrawal
from annotations.judging.exclusions import worker_named
from annotations.models import Entrance, LedgerEntry, Project, Recruitment, Study, Worker
from annotations.studies.routes import worker_routes
from annotations.studies.slow import WITHDRAWING

# Links and files


class PanelSerializer(SettingsSerializer):
    settings = operations.ADD_PANEL.settings


class InvitationsSerializer(SettingsSerializer):
    settings = operations.INVITE.settings


class EntranceSerializer(serializers.ModelSerializer):
    path = serializers.CharField()
    path_with_id = serializers.CharField()

    class Meta:
        model = Entrance
        fields = [
            "id",
            "route",
            "path",
            "path_with_id",
            "revoked",
            *(each.name for each in operations.ADD_PANEL.settings),
        ]


class ColumnsField(NamesField):
    """A JSON object with the name of each role's column, or a list with the names of several."""

    def is_value(self, value: object) -> bool:
        return all(isinstance(each, str) for each in (value if isinstance(value, list) else [value]))


class MappingSerializer(ReadingSerializer):
    file = serializers.FileField(allow_empty_file=True)
    columns = ColumnsField(
        required=False,
        help_text=f"A JSON object of columns by role. For gain the roles are {', '.join(ROLES)}. The other kinds have "
        "those of `laymaker analyse`, and a role can have a list of columns.",
    )
    answers = NamesField(required=False, help_text=f"A JSON object of meanings by answer: {', '.join(MEANINGS)}.")

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        return {"columns": {}, "answers": {}, **super().validate(given)}


class PreviewSerializer(MappingSerializer):
    settings = (operations.KIND,)


class ImportSerializer(MappingSerializer):
    settings = operations.IMPORT_INTO_STUDY.settings


class OldStudySerializer(MappingSerializer):
    settings = operations.IMPORT_AS_STUDY.settings


class ImportedStudy(ImportOutcome):
    study: int


class EntranceFilter(serializers.Serializer):
    route = one_of(route.value for route in entrances.LINK_ROUTES)
    revoked = serializers.BooleanField(required=False)


class Entrances(MemberEndpoint):
    model, operations = Study, {"GET": operations.INSPECT, "POST": operations.ADD_PANEL}

    @extend_schema(
        summary="List the panel links and personal invitations",
        parameters=[EntranceFilter],
        responses=EntranceSerializer(many=True),
    )
    def get(self, request: Request, pk: int) -> Response:
        links = self.row.entrances.filter(route__in=entrances.LINK_ROUTES).filter(**self.checked(EntranceFilter))
        return self.listed(EntranceSerializer, links.order_by("pk"))

    @extend_schema(summary="Make a link for a panel", request=PanelSerializer, responses={201: EntranceSerializer})
    def post(self, request: Request, pk: int) -> Response:
        panel = entrances.add_panel(study=self.row, **self.checked(PanelSerializer))
        return self.shown(EntranceSerializer, panel, 201)


class Invite(MemberEndpoint):
    model, operations = Study, {"POST": operations.INVITE}
    pagination_class = None

    @extend_schema(
        summary="Make a personal link for each name",
        request=InvitationsSerializer,
        responses={201: EntranceSerializer(many=True)},
    )
    def post(self, request: Request, pk: int) -> Response:
        links = entrances.invite(study=self.row, **self.checked(InvitationsSerializer))
        return self.shown(EntranceSerializer, links, 201, many=True)


class Revoke(MemberEndpoint):
    model, operations = Entrance, {"POST": operations.REVOKE_LINK}

    @extend_schema(summary="Revoke a panel's or a person's link", responses=EntranceSerializer)
    def post(self, request: Request, pk: int) -> Response:
        entrances.revoke_entrance(self.row)
        return self.shown(EntranceSerializer, self.row)


class MappingPreview(MemberEndpoint):
    model, operations = Project, {"POST": operations.UPLOAD_JUDGEMENTS}

    @extend_schema(
        summary="See how a file's columns and answers would be read",
        request=PreviewSerializer,
        responses={200: {"anyOf": [schema_of(columns.MappingPreview), schema_of(AnswersPreview)]}},
    )
    def post(self, request: Request, pk: int) -> Response:
        return Response(preview_file(**self.checked(PreviewSerializer)))


class Import(MemberEndpoint):
    model, operations = Study, {"POST": operations.IMPORT_INTO_STUDY}

    @extend_schema(
        summary="Import judgements into a study", request=ImportSerializer, responses={200: schema_of(ImportOutcome)}
    )
    @IMPORTING_SENT_JUDGEMENTS.api
    def post(self, request: Request, pk: int) -> Response:
        given = self.checked(ImportSerializer)
        file = read_judgements(given.pop("file"), given.pop("columns"), given.pop("answers"), given.pop("given_by", ""))
        return Response(import_judgements(study=self.row, file=file, **given))


class OldStudy(MemberEndpoint):
    model, operations = Project, {"POST": operations.IMPORT_AS_STUDY}

    @extend_schema(
        summary="Make a new study from a file of judgements, comparisons, ratings or comprehension answers",
        request=OldStudySerializer,
        responses={200: schema_of(ImportedStudy)},
    )
    @IMPORTING_SENT_JUDGEMENTS.api
    def post(self, request: Request, pk: int) -> Response:
        study, outcome = import_file(project=self.row, **self.checked(OldStudySerializer))
        return Response({"study": study.pk, **outcome})


# Recruitments

_STATUS = schema_of(RecruitmentStatus)
_TERMS = (replace(operations.platform_setting(), required=True, default=None), *operations.quote_settings())


def _quote_schema() -> Schema:
    """Return the schema of a Quote, with the figures that its platform adds."""
    shared = schema_of(quotes.Quote)
    offers = [schema_of(platform.offer_type) for platform in all_platforms()]
    return {"anyOf": [shared | {"properties": shared["properties"] | offer["properties"]} for offer in offers]}


class TermsSerializer(SettingsSerializer):
    settings = _TERMS

    def validate_platform(self, platform: str) -> str:
        # Unlike a platform that can't be reached, this won't pass if the client tries again.
        if missing := platform_named(platform).missing_setup():
            raise serializers.ValidationError(missing)
        return platform


class StartSerializer(TermsSerializer):
    settings = (*_TERMS, *operations.START.settings)


class BudgetSerializer(SettingsSerializer):
    settings = operations.SET_BUDGET.settings


class RateSerializer(SettingsSerializer):
    settings = operations.PRICE_TOP_UP.settings


class TopUpSerializer(SettingsSerializer):
    settings = operations.PAY_TOP_UP.settings


class SettleSerializer(SettingsSerializer):
    settings = operations.SETTLE.settings


class LedgerEntrySerializer(serializers.ModelSerializer):
    worker = serializers.CharField(source="worker.pseudonym", allow_null=True)

    class Meta:
        model = LedgerEntry
        fields = ["id", "kind", "key", "state", "cents", "refunded_cents", "worker", "remote_id", "error", "sent_at"]


class RecruitmentFilter(serializers.Serializer):
    platform = one_of(listings())
    state = one_of(Recruitment.State.values)


class LedgerFilter(serializers.Serializer):
    kind = one_of(LedgerEntry.Kind.values)
    state = one_of(LedgerEntry.State.values)


class Quote(MemberEndpoint):
    model, operations = Study, {"POST": operations.QUOTE}

    @extend_schema(
        summary="Price the open seats on a platform, spending nothing",
        request=TermsSerializer,
        responses={200: _quote_schema()},
    )
    def post(self, request: Request, pk: int) -> Response:
        return Response(quotes.quote(self.row, **self.checked(TermsSerializer)))


class Recruitments(MemberEndpoint):
    model, operations = Study, {"GET": operations.INSPECT, "POST": operations.START}

    @extend_schema(
        summary="List the recruitments",
        parameters=[RecruitmentFilter, PageSerializer],
        responses={200: paged_schema_of(RecruitmentStatus)},
    )
    def get(self, request: Request, pk: int) -> Response:
        chosen = self.row.recruitments.filter(**self.checked(RecruitmentFilter))
        return self.paged(chosen.order_by("pk"), lambda page: list(map(recruitment_status, page)))

    @extend_schema(summary="Start paid work at the quoted total", request=StartSerializer, responses={202: _STATUS})
    def post(self, request: Request, pk: int) -> Response:
        given = self.checked(StartSerializer)
        started = recruitments.start_recruitment(study=self.row, owner=self.user, **given)
        return Response(recruitment_status(started), status=202)


class RecruitmentEndpoint(MemberEndpoint):
    """The base of the Endpoints about one Recruitment."""

    model = Recruitment

    def status(self) -> Response:
        return Response(recruitment_status(self.row))


class OneRecruitment(RecruitmentEndpoint):
    operations = {"GET": operations.INSPECT}

    @extend_schema(summary="Read a recruitment's state and spending", responses={200: _STATUS})
    def get(self, request: Request, pk: int) -> Response:
        return self.status()


class Run(RecruitmentEndpoint):
    operations = {"POST": operations.RUN}

    @extend_schema(summary="Publish or resume a recruitment", responses={200: _STATUS})
    def post(self, request: Request, pk: int) -> Response:
        recruitments.run_recruitment(self.row, owner=self.user)
        return self.status()


class Reconcile(RecruitmentEndpoint):
    operations = {"POST": operations.RECONCILE}

    @extend_schema(summary="Allow a restored ledger to be reconciled with the platform", responses={200: _STATUS})
    def post(self, request: Request, pk: int) -> Response:
        recruitments.allow_reconciling(self.row, owner=self.user)
        return self.status()


class Pause(RecruitmentEndpoint):
    operations = {"POST": operations.PAUSE}

    @extend_schema(summary="Pause a recruitment", responses={200: _STATUS})
    def post(self, request: Request, pk: int) -> Response:
        recruitments.pause_recruitment(self.row)
        return self.status()


class Stop(RecruitmentEndpoint):
    operations = {"POST": operations.STOP}

    @extend_schema(summary="Stop a recruitment", responses={200: _STATUS})
    def post(self, request: Request, pk: int) -> Response:
        recruitments.stop_recruitment(self.row)
        return self.status()


class Sync(RecruitmentEndpoint):
    operations = {"POST": operations.SYNC}

    @extend_schema(summary="Read the platform soon", responses={200: _STATUS})
    def post(self, request: Request, pk: int) -> Response:
        recruitments.sync_soon(self.row)
        return self.status()


class ApproveAll(RecruitmentEndpoint):
    operations = {"POST": operations.APPROVE}

    @extend_schema(summary="Approve all work that awaits a decision", responses={200: _STATUS})
    def post(self, request: Request, pk: int) -> Response:
        payments.approve_all(self.row)
        return self.status()


class Budget(RecruitmentEndpoint):
    operations = {"POST": operations.SET_BUDGET}

    @extend_schema(summary="Change the budget", request=BudgetSerializer, responses={200: _STATUS})
    def post(self, request: Request, pk: int) -> Response:
        recruitments.set_budget(self.row, owner=self.user, **self.checked(BudgetSerializer))
        return self.status()


class TopUp(RecruitmentEndpoint):
    operations = {"GET": operations.PRICE_TOP_UP, "POST": operations.PAY_TOP_UP}

    @extend_schema(
        summary="Price the bonuses that would reach an hourly rate",
        parameters=[RateSerializer],
        responses={200: schema_of(pay.TopUp)},
    )
    def get(self, request: Request, pk: int) -> Response:
        return Response(pay.top_up(self.row, **self.checked(RateSerializer))[0])

    @extend_schema(summary="Pay those bonuses", request=TopUpSerializer, responses={200: _STATUS})
    def post(self, request: Request, pk: int) -> Response:
        payments.pay_top_up(self.row, owner=self.user, **self.checked(TopUpSerializer))
        return self.status()


class Ledger(RecruitmentEndpoint):
    operations = {"GET": operations.INSPECT}

    @extend_schema(
        summary="List the writes to the platform", parameters=[LedgerFilter], responses=LedgerEntrySerializer(many=True)
    )
    def get(self, request: Request, pk: int) -> Response:
        entries = self.row.ledger.filter(**self.checked(LedgerFilter))
        return self.listed(LedgerEntrySerializer, entries.select_related("worker").order_by("pk"))


class Settle(MemberEndpoint):
    model, operations = LedgerEntry, {"POST": operations.SETTLE}

    @extend_schema(
        summary="Say whether a write of unknown outcome arrived",
        request=SettleSerializer,
        responses=LedgerEntrySerializer,
    )
    def post(self, request: Request, pk: int) -> Response:
        settle(self.row, owner=self.user, **self.checked(SettleSerializer))
        return self.shown(LedgerEntrySerializer, self.row)


# Workers

_DETAILS = schema_of(WorkerDetails)


class ExcludeSerializer(SettingsSerializer):
    settings = operations.EXCLUDE.settings


class RejectSerializer(SettingsSerializer):
    settings = operations.REJECT.settings


class BonusSerializer(SettingsSerializer):
    settings = operations.PAY_BONUS.settings


class ErasureSerializer(SettingsSerializer):
    settings = (replace(operations.ERASURE_DATE, required=True),)  # An empty body must not cancel an erasure.


class Erasure(TypedDict):
    on: date | None


class WorkerFilter(SettingsSerializer):
    settings = operations.LIST_WORKERS.settings
    route = one_of(worker_routes())
    flagged = serializers.BooleanField(required=False)
    excluded = serializers.BooleanField(required=False)


class Workers(MemberEndpoint):
    model, operations = Study, {"GET": operations.LIST_WORKERS}

    @extend_schema(
        summary="List the workers, under their pseudonyms",
        parameters=[WorkerFilter, PageSerializer],
        responses={200: paged_schema_of(WorkerSummary)},
    )
    def get(self, request: Request, pk: int) -> Response:
        chosen = self.checked(WorkerFilter)
        workers = study_workers(self.row, chosen.pop("id", ""))
        return self.paged([each for each in workers if chosen.items() <= _traits(each).items()])


def _traits(worker: WorkerSummary) -> dict[str, object]:
    """Return the values by which WorkerFilter chooses."""
    return {"route": worker["route"], "flagged": bool(worker["flags"]), "excluded": worker["excluded"] is not None}


class WorkerEndpoint(MemberEndpoint):
    """The base of the Endpoints about one of a Study's Workers, all of which reply with that Worker's details."""

    model = Study

    def details(self, worker: Worker) -> Response:
        return Response(worker_evidence(self.row, worker))


class OneWorker(WorkerEndpoint):
    operations = {"GET": operations.INSPECT}

    @extend_schema(summary="Read a worker's answers, checks and payments", responses={200: _DETAILS})
    def get(self, request: Request, pk: int, pseudonym: str) -> Response:
        return self.details(worker_named(self.row, pseudonym))


class Exclude(WorkerEndpoint):
    operations = {"POST": operations.EXCLUDE}

    @extend_schema(summary="Stop counting a worker's judgements", request=ExcludeSerializer, responses={200: _DETAILS})
    def post(self, request: Request, pk: int, pseudonym: str) -> Response:
        worker = worker_named(self.row, pseudonym)
        exclusions.exclude_worker(study=self.row, worker=worker, by=self.user, **self.checked(ExcludeSerializer))
        return self.details(worker)


class Restore(WorkerEndpoint):
    operations = {"POST": operations.RESTORE}

    @extend_schema(summary="Undo an exclusion", responses={200: _DETAILS})
    def post(self, request: Request, pk: int, pseudonym: str) -> Response:
        worker = worker_named(self.row, pseudonym)
        exclusions.restore_worker(study=self.row, worker=worker)
        return self.details(worker)


class Approve(WorkerEndpoint):
    operations = {"POST": operations.APPROVE}

    @extend_schema(summary="Approve a worker's submissions", responses={200: _DETAILS})
    def post(self, request: Request, pk: int, pseudonym: str) -> Response:
        worker = worker_named(self.row, pseudonym)
        payments.approve_worker(study=self.row, worker=worker)
        return self.details(worker)


class Reject(WorkerEndpoint):
    operations = {"POST": operations.REJECT}

    @extend_schema(summary="Reject a worker's submissions", request=RejectSerializer, responses={200: _DETAILS})
    def post(self, request: Request, pk: int, pseudonym: str) -> Response:
        worker = worker_named(self.row, pseudonym)
        payments.reject_worker(study=self.row, worker=worker, **self.checked(RejectSerializer))
        return self.details(worker)


class Bonus(WorkerEndpoint):
    operations = {"POST": operations.PAY_BONUS}

    @extend_schema(summary="Pay a worker a bonus", request=BonusSerializer, responses={200: _DETAILS})
    def post(self, request: Request, pk: int, pseudonym: str) -> Response:
        worker = worker_named(self.row, pseudonym)
        payments.pay_bonus(study=self.row, worker=worker, owner=self.user, **self.checked(BonusSerializer))
        return self.details(worker)


class Withdraw(WorkerEndpoint):
    operations = {"POST": operations.WITHDRAW}

    @extend_schema(summary="Erase a worker's answers and identity", responses={200: _DETAILS})
    @WITHDRAWING.api
    def post(self, request: Request, pk: int, pseudonym: str) -> Response:
        worker = worker_named(self.row, pseudonym)
        withdrawal.withdraw(study=self.row, worker=worker)
        return self.details(worker)


class Reports(MemberEndpoint):
    model, operations = Study, {"GET": operations.INSPECT}

    @extend_schema(
        summary="List the problems that workers reported",
        parameters=[PageSerializer],
        responses={200: paged_schema_of(ReportedPair)},
    )
    def get(self, request: Request, pk: int) -> Response:
        return self.paged(reported_pairs(self.row))


class EraseIds(MemberEndpoint):
    model, operations = Study, {"POST": operations.ERASE_IDS}

    @extend_schema(
        summary="Set or clear the date on which workers' IDs are erased",
        request=ErasureSerializer,
        responses={200: schema_of(Erasure)},
    )
    def post(self, request: Request, pk: int) -> Response:
        withdrawal.schedule_erasure(self.row, **self.checked(ErasureSerializer))
        return Response({"on": self.row.erase_ids_on})
