from typing import Any

from django.http import HttpResponseBase
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.filters import GroupFilter, WorkerFilter
from annotations.core.api import MemberEndpoint
from annotations.core.downloads import identified_response
from annotations.crowds import payments
from annotations.crowds.api import recruitments
from annotations.crowds.evidence import reported_pairs, study_workers, worker_evidence, worker_named
from annotations.judging import exclusions, withdrawal
from annotations.models import Role, Study, Worker
from annotations.queries.groups import group_results, mean_ratings


class Workers(MemberEndpoint):
    model, roles = Study, {"GET": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        chosen = self.checked(WorkerFilter)
        workers = study_workers(self.row, chosen.pop("id", ""))
        return self.paged([each for each in workers if chosen.items() <= _traits(each).items()])


def _traits(worker: dict[str, Any]) -> dict[str, object]:
    return {"route": worker["route"], "flagged": bool(worker["flags"]), "excluded": worker["excluded"] is not None}


class OneWorker(MemberEndpoint):
    model, roles = Study, {"GET": Role.RESEARCHER}

    def get(self, request: Request, pk: int, pseudonym: str) -> Response:
        return Response(worker_evidence(self.row, worker_named(self.row, pseudonym)))


class Decision(MemberEndpoint):
    model, roles = Study, {"POST": Role.OWNER}

    def post(self, request: Request, pk: int, pseudonym: str) -> Response:
        self.decide(worker := worker_named(self.row, pseudonym))
        return Response(worker_evidence(self.row, worker))

    def decide(self, worker: Worker) -> None:
        raise NotImplementedError


class Exclude(Decision):
    roles = {"POST": Role.RESEARCHER}

    def decide(self, worker: Worker) -> None:
        given = self.checked(recruitments.ReasonSerializer)
        exclusions.exclude_worker(study=self.row, worker=worker, by=self.user, **given)


class Restore(Decision):
    roles = {"POST": Role.RESEARCHER}

    def decide(self, worker: Worker) -> None:
        exclusions.restore_worker(study=self.row, worker=worker)


class Approve(Decision):
    def decide(self, worker: Worker) -> None:
        payments.approve_worker(study=self.row, worker=worker)


class Reject(Decision):
    def decide(self, worker: Worker) -> None:
        payments.reject_worker(study=self.row, worker=worker, **self.checked(recruitments.RejectSerializer))


class Bonus(Decision):
    def decide(self, worker: Worker) -> None:
        payments.pay_bonus(study=self.row, worker=worker, owner=self.user, **self.checked(recruitments.BonusSerializer))


class Withdraw(Decision):
    def decide(self, worker: Worker) -> None:
        withdrawal.withdraw(study=self.row, worker=worker)


class Reports(MemberEndpoint):
    model, roles = Study, {"GET": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        return self.paged(reported_pairs(self.row))


class Groups(MemberEndpoint):
    model, roles = Study, {"GET": Role.VIEWER}

    def get(self, request: Request, pk: int) -> Response:
        groups = group_results(self.row, **self.checked(GroupFilter))
        return Response({"simulated": self.row.simulated, "groups": groups, "ratings": mean_ratings(self.row)})


class Identified(MemberEndpoint):
    model, roles = Study, {"GET": Role.OWNER}

    def get(self, request: Request, pk: int) -> HttpResponseBase:
        return identified_response(self.row)


class EraseIds(MemberEndpoint):
    model, roles = Study, {"POST": Role.OWNER}

    def post(self, request: Request, pk: int) -> Response:
        withdrawal.schedule_erasure(self.row, **self.checked(recruitments.DateSerializer))
        return Response({"on": self.row.erase_ids_on})
