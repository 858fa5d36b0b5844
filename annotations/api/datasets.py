from functools import partial

from rest_framework.request import Request
from rest_framework.response import Response

from annotations.actions.systems import delete_system
from annotations.api.filters import DatasetFilter, SentenceFilter
from annotations.core.api import MemberEndpoint
from annotations.core.deletion import delete_dataset
from annotations.datasets.actions.importing import import_dataset, name_from
from annotations.datasets.api.overview import DatasetSerializer, NewDatasetSerializer, UploadSerializer
from annotations.datasets.queries import sentences_of, with_outputs
from annotations.files.datasets import dataset_from, read_dataset_table, table_preview
from annotations.files.roles import guess_roles
from annotations.files.text import InputFile, Reading
from annotations.models import Dataset, Project, Role, System


class Datasets(MemberEndpoint):
    model, roles = Project, {"GET": Role.VIEWER, "POST": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        datasets = Dataset.objects.filter(ready=True, **self.checked(DatasetFilter))
        return self.listed(DatasetSerializer, datasets.prefetch_related("systems").order_by("pk"))

    def post(self, request: Request, pk: int) -> Response:
        upload = self.checked(NewDatasetSerializer)
        file = upload.get("file") or InputFile("Text.txt", upload["text"].encode(), self.reading or Reading())
        dataset = import_dataset(
            project=self.row,
            name=upload.get("name") or name_from(file.name),
            file=dataset_from(read_dataset_table(file), file.reading, upload.get("columns")),
            language=upload["language"],
        )
        return self.shown(DatasetSerializer, dataset, 201)


class UploadPreview(MemberEndpoint):
    model, roles = Project, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        upload = self.checked(UploadSerializer)
        table = read_dataset_table(upload["file"])
        return Response(table_preview(table, guess_roles(table, upload.get("columns"))))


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
