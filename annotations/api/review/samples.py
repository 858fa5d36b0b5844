from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.review.serializers import SampleSerializer, StudyChoiceSerializer
from annotations.core.api import MemberEndpoint
from annotations.models import Dataset, Role
from annotations.models.review import Sample
from annotations.review.actions.samples import delete_sample, draw_sample
from annotations.review.queries.samples import describe_sample, project_samples, sample_results


class Samples(MemberEndpoint):
    model, roles = Dataset, {"GET": Role.VIEWER, "POST": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        return self.paged(project_samples().filter(dataset=pk), lambda page: list(map(describe_sample, page)))

    def post(self, request: Request, pk: int) -> Response:
        return Response(describe_sample(draw_sample(dataset=self.row, **self.checked(SampleSerializer))), status=201)


class OneSample(MemberEndpoint):
    model, roles = Sample, {"GET": Role.VIEWER, "DELETE": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        return Response(sample_results(self.row, self.checked(StudyChoiceSerializer).get("study")))

    def delete(self, request: Request, pk: int) -> Response:
        delete_sample(self.row)
        return Response(status=204)
