from collections.abc import Callable

from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.filters import LedgerFilter, RecruitmentFilter
from annotations.core.api import MemberEndpoint
from annotations.crowds import payments, recruitments
from annotations.crowds.api import recruitments as api_recruitments
from annotations.crowds.queries import recruitment_status
from annotations.crowds.quotes import quote
from annotations.crowds.sync import settle
from annotations.models import LedgerEntry, Recruitment, Role, Study
from annotations.queries.pay import top_up


class Quote(MemberEndpoint):
    model, roles = Study, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        return Response(quote(self.row, **self.checked(api_recruitments.TermsSerializer)))


class Recruitments(MemberEndpoint):
    model, roles = Study, {"GET": Role.RESEARCHER, "POST": Role.OWNER}

    def get(self, request: Request, pk: int) -> Response:
        chosen = self.row.recruitments.filter(**self.checked(RecruitmentFilter))
        return self.paged(chosen.order_by("pk"), lambda page: list(map(recruitment_status, page)))

    def post(self, request: Request, pk: int) -> Response:
        given = self.checked(api_recruitments.StartSerializer)
        started = recruitments.start_recruitment(study=self.row, owner=self.user, **given)
        return Response(recruitment_status(started), status=202)


class RecruitmentEndpoint(MemberEndpoint):
    model, roles = Recruitment, {"POST": Role.OWNER}

    def status(self) -> Response:
        return Response(recruitment_status(self.row))


class OneRecruitment(RecruitmentEndpoint):
    roles = {"GET": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        return self.status()


class Step(RecruitmentEndpoint):
    roles = {"POST": Role.RESEARCHER}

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
        recruitments.set_budget(self.row, owner=self.user, **self.checked(api_recruitments.BudgetSerializer))
        return self.status()


class TopUp(RecruitmentEndpoint):
    roles = {"GET": Role.RESEARCHER, "POST": Role.OWNER}

    def get(self, request: Request, pk: int) -> Response:
        return Response(top_up(self.row, **self.checked(api_recruitments.RateSerializer))[0])

    def post(self, request: Request, pk: int) -> Response:
        payments.pay_top_up(self.row, owner=self.user, **self.checked(api_recruitments.TopUpSerializer))
        return self.status()


class Ledger(RecruitmentEndpoint):
    roles = {"GET": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        entries = self.row.ledger.filter(**self.checked(LedgerFilter))
        return self.listed(api_recruitments.LedgerEntrySerializer, entries.select_related("worker").order_by("pk"))


class Settle(MemberEndpoint):
    model, roles = LedgerEntry, {"POST": Role.OWNER}

    def post(self, request: Request, pk: int) -> Response:
        settle(self.row, owner=self.user, **self.checked(api_recruitments.SettleSerializer))
        return self.shown(api_recruitments.LedgerEntrySerializer, self.row)
