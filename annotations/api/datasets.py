from functools import partial

from rest_framework.request import Request
from rest_framework.response import Response

from annotations.actions.datasets import import_dataset, name_from
from annotations.actions.deletion import delete_dataset
from annotations.actions.systems import delete_system
from annotations.api.base import MemberEndpoint
from annotations.api.filters import DatasetFilter, SentenceFilter
from annotations.api.serializers import DatasetSerializer, NewDatasetSerializer, UploadSerializer
from annotations.files.datasets import read_dataset, read_dataset_table, table_preview
from annotations.files.text import read_limited
from annotations.models import Dataset, Project, Role, System
from annotations.queries.datasets import sentences_of, with_outputs


class Datasets(MemberEndpoint):
    model, roles = Project, {"GET": Role.VIEWER, "POST": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        datasets = Dataset.objects.filter(ready=True, **self.checked(DatasetFilter))
        return self.listed(DatasetSerializer, datasets.prefetch_related("systems").order_by("pk"))

    def post(self, request: Request, pk: int) -> Response:
        upload = self.checked(NewDatasetSerializer)
        file = upload.get("file")
        filename, data = (file.name, read_limited(file)) if file else ("Text.txt", upload["text"].encode())
        dataset = import_dataset(
            project=self.row,
            name=upload.get("name") or name_from(filename),
            file=read_dataset(filename, data, upload.get("columns")),
            language=upload["language"],
        )
        return self.shown(DatasetSerializer, dataset, 201)


class UploadPreview(MemberEndpoint):
    model, roles = Project, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        file = self.checked(UploadSerializer)["file"]
        return Response(table_preview(read_dataset_table(file.name, read_limited(file))))


class OneDataset(MemberEndpoint):
    model, roles = Dataset, {"GET": Role.VIEWER, "DELETE": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        return self.shown(DatasetSerializer, self.row)

    def delete(self, request: Request, pk: int) -> Response:
        delete_dataset(self.row)
        return Response(status=204)


class OneSystem(MemberEndpoint):
    model, roles = System, {"DELETE": Role.RESEARCHER}

    def delete(self, request: Request, pk: int) -> Response:
        delete_system(self.row)
        return Response(status=204)


class Sentences(MemberEndpoint):
    model, roles = Dataset, {"GET": Role.VIEWER}

    def get(self, request: Request, pk: int) -> Response:
        chosen = self.checked(SentenceFilter)
        sentences = sentences_of(self.row, chosen.pop("flagged", None)).filter(**chosen)
        return self.paged(sentences, partial(with_outputs, self.row))
