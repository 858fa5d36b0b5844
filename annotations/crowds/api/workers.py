from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.api import MemberEndpoint
from annotations.core.api_input import one_of
from annotations.crowds import payments
from annotations.crowds.evidence import reported_pairs, study_workers, worker_evidence
from annotations.judging import exclusions, withdrawal
from annotations.judging.exclusions import worker_named
from annotations.models import Route, Study, Worker
from annotations.operations import Role


class ReasonSerializer(serializers.Serializer):
    reason = serializers.CharField(max_length=1000)


class RejectSerializer(serializers.Serializer):
    feedback = serializers.CharField()
    ground = serializers.CharField(required=False)


class BonusSerializer(ReasonSerializer):
    cents = serializers.IntegerField()


class DateSerializer(serializers.Serializer):
    on = serializers.DateField(allow_null=True)


class WorkerFilter(serializers.Serializer):
    id = serializers.CharField(required=False, help_text="A worker's own ID or completion code.")
    route = one_of(Route.values)
    flagged = serializers.BooleanField(required=False)
    excluded = serializers.BooleanField(required=False)


class Workers(MemberEndpoint):
    model, operations = Study, {"GET": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        chosen = self.checked(WorkerFilter)
        workers = study_workers(self.row, chosen.pop("id", ""))
        return self.paged([each for each in workers if chosen.items() <= _traits(each).items()])


def _traits(worker: dict[str, Any]) -> dict[str, object]:
    return {"route": worker["route"], "flagged": bool(worker["flags"]), "excluded": worker["excluded"] is not None}


class OneWorker(MemberEndpoint):
    model, operations = Study, {"GET": Role.RESEARCHER}

    def get(self, request: Request, pk: int, pseudonym: str) -> Response:
        return Response(worker_evidence(self.row, worker_named(self.row, pseudonym)))


class Decision(MemberEndpoint):
    model, operations = Study, {"POST": Role.OWNER}

    def post(self, request: Request, pk: int, pseudonym: str) -> Response:
        self.decide(worker := worker_named(self.row, pseudonym))
        return Response(worker_evidence(self.row, worker))

    def decide(self, worker: Worker) -> None:
        raise NotImplementedError


class Exclude(Decision):
    operations = {"POST": Role.RESEARCHER}

    def decide(self, worker: Worker) -> None:
        given = self.checked(ReasonSerializer)
        exclusions.exclude_worker(study=self.row, worker=worker, by=self.user, **given)


class Restore(Decision):
    operations = {"POST": Role.RESEARCHER}

    def decide(self, worker: Worker) -> None:
        exclusions.restore_worker(study=self.row, worker=worker)


class Approve(Decision):
    def decide(self, worker: Worker) -> None:
        payments.approve_worker(study=self.row, worker=worker)


class Reject(Decision):
    def decide(self, worker: Worker) -> None:
        payments.reject_worker(study=self.row, worker=worker, **self.checked(RejectSerializer))


class Bonus(Decision):
    def decide(self, worker: Worker) -> None:
        payments.pay_bonus(study=self.row, worker=worker, owner=self.user, **self.checked(BonusSerializer))


class Withdraw(Decision):
    def decide(self, worker: Worker) -> None:
        withdrawal.withdraw(study=self.row, worker=worker)


class Reports(MemberEndpoint):
    model, operations = Study, {"GET": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        return self.paged(reported_pairs(self.row))


class EraseIds(MemberEndpoint):
    model, operations = Study, {"POST": Role.OWNER}

    def post(self, request: Request, pk: int) -> Response:
        withdrawal.schedule_erasure(self.row, **self.checked(DateSerializer))
        return Response({"on": self.row.erase_ids_on})
