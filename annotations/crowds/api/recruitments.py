from collections.abc import Callable

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.api import MemberEndpoint
from annotations.core.api_input import one_of
from annotations.crowds import payments, recruitments
from annotations.crowds.pay import top_up
from annotations.crowds.prolific.study import MAX_FILTER_CHARACTERS
from annotations.crowds.queries import recruitment_status
from annotations.crowds.quotes import quote
from annotations.crowds.registry import PLATFORMS
from annotations.crowds.sync import settle
from annotations.models import LedgerEntry, Recruitment, Study
from annotations.operations import Role


def _texts(most: int) -> serializers.ListField:
    text = serializers.CharField(max_length=MAX_FILTER_CHARACTERS)
    return serializers.ListField(child=text, max_length=most, required=False)


class TermsSerializer(serializers.Serializer):
    platform = serializers.ChoiceField(Recruitment.Platform.choices)
    reward_cents = serializers.IntegerField(required=False)
    minutes = serializers.IntegerField(min_value=1, required=False)
    filters = _texts(50)
    approval_rate = serializers.IntegerField(required=False)
    countries = _texts(50)
    qualifications = _texts(50)

    def validate_platform(self, platform: str) -> str:
        # Unlike a platform that can't be reached, this won't pass if the client tries again.
        if missing := PLATFORMS[platform].missing_setup():
            raise serializers.ValidationError(missing)
        return platform


class StartSerializer(TermsSerializer):
    confirmed_cents = serializers.IntegerField(help_text="The quote's total.")
    budget_cents = serializers.IntegerField()
    draft = serializers.BooleanField(required=False)


class BudgetSerializer(serializers.Serializer):
    budget_cents = serializers.IntegerField()


class RateSerializer(serializers.Serializer):
    hourly_cents = serializers.IntegerField(min_value=1, required=False)


class TopUpSerializer(RateSerializer):
    confirmed_cents = serializers.IntegerField()


class SettleSerializer(serializers.Serializer):
    arrived = serializers.BooleanField()


class LedgerEntrySerializer(serializers.ModelSerializer):
    worker = serializers.CharField(source="worker.pseudonym", allow_null=True)

    class Meta:
        model = LedgerEntry
        fields = ["id", "kind", "key", "state", "cents", "refunded_cents", "worker", "remote_id", "error", "sent_at"]


class RecruitmentFilter(serializers.Serializer):
    platform = one_of(Recruitment.Platform.values)
    state = one_of(Recruitment.State.values)


class LedgerFilter(serializers.Serializer):
    kind = one_of(LedgerEntry.Kind.values)
    state = one_of(LedgerEntry.State.values)


class Quote(MemberEndpoint):
    model, operations = Study, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        return Response(quote(self.row, **self.checked(TermsSerializer)))


class Recruitments(MemberEndpoint):
    model, operations = Study, {"GET": Role.RESEARCHER, "POST": Role.OWNER}

    def get(self, request: Request, pk: int) -> Response:
        chosen = self.row.recruitments.filter(**self.checked(RecruitmentFilter))
        return self.paged(chosen.order_by("pk"), lambda page: list(map(recruitment_status, page)))

    def post(self, request: Request, pk: int) -> Response:
        given = self.checked(StartSerializer)
        started = recruitments.start_recruitment(study=self.row, owner=self.user, **given)
        return Response(recruitment_status(started), status=202)


class RecruitmentEndpoint(MemberEndpoint):
    model, operations = Recruitment, {"POST": Role.OWNER}

    def status(self) -> Response:
        return Response(recruitment_status(self.row))


class OneRecruitment(RecruitmentEndpoint):
    operations = {"GET": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        return self.status()


class Step(RecruitmentEndpoint):
    operations = {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int, action: Callable[[Recruitment], None]) -> Response:
        action(self.row)
        return self.status()


class OwnersStep(RecruitmentEndpoint):
    def post(self, request: Request, pk: int, action: Callable[..., None]) -> Response:
        action(self.row, owner=self.user)
        return self.status()


class ApproveAll(RecruitmentEndpoint):
    def post(self, request: Request, pk: int) -> Response:
        payments.approve_all(self.row)
        return self.status()


class Budget(RecruitmentEndpoint):
    def post(self, request: Request, pk: int) -> Response:
        recruitments.set_budget(self.row, owner=self.user, **self.checked(BudgetSerializer))
        return self.status()


class TopUp(RecruitmentEndpoint):
    operations = {"GET": Role.RESEARCHER, "POST": Role.OWNER}

    def get(self, request: Request, pk: int) -> Response:
        return Response(top_up(self.row, **self.checked(RateSerializer))[0])

    def post(self, request: Request, pk: int) -> Response:
        payments.pay_top_up(self.row, owner=self.user, **self.checked(TopUpSerializer))
        return self.status()


class Ledger(RecruitmentEndpoint):
    operations = {"GET": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        entries = self.row.ledger.filter(**self.checked(LedgerFilter))
        return self.listed(LedgerEntrySerializer, entries.select_related("worker").order_by("pk"))


class Settle(MemberEndpoint):
    model, operations = LedgerEntry, {"POST": Role.OWNER}

    def post(self, request: Request, pk: int) -> Response:
        settle(self.row, owner=self.user, **self.checked(SettleSerializer))
        return self.shown(LedgerEntrySerializer, self.row)
