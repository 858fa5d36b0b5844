from rest_framework.request import Request
from rest_framework.response import Response

from annotations.actions.mturk import declare_not_sent, post_hits
from annotations.api.base import MemberEndpoint
from annotations.api.serializers import ConfirmCostSerializer, LedgerEntrySerializer, RewardSerializer
from annotations.models import LedgerEntry, Role, Study
from annotations.queries.mturk import mturk_status, quote


class Quote(MemberEndpoint):
    model, roles = Study, {"GET": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        return Response(quote(self.row, **self.checked(RewardSerializer)))


class Hits(MemberEndpoint):
    model, roles = Study, {"GET": Role.RESEARCHER, "POST": Role.OWNER}

    def get(self, request: Request, pk: int) -> Response:
        return Response(mturk_status(self.row))

    def post(self, request: Request, pk: int) -> Response:
        post_hits(study=self.row, owner=self.user, **self.checked(ConfirmCostSerializer))
        return Response(mturk_status(self.row), status=202)


class Ledger(MemberEndpoint):
    model, roles = Study, {"GET": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        return self.listed(LedgerEntrySerializer, self.row.ledger.order_by("pk"))


class NotSent(MemberEndpoint):
    model, roles = LedgerEntry, {"POST": Role.OWNER}

    def post(self, request: Request, pk: int) -> Response:
        declare_not_sent(self.row, owner=self.user)
        return self.shown(LedgerEntrySerializer, self.row)
