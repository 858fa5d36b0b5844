"""The base classes of the API’s views, and how the API reports errors."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, cast

from django.db.models import Model
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer, Serializer, ValidationError
from rest_framework.views import exception_handler

from annotations.core.access import NotFound, access
from annotations.core.api_input import PageSerializer, ReadingSerializer, refuse_faults
from annotations.core.progress import is_followed
from annotations.core.transfers import audited
from annotations.files.datasets import as_one_file
from annotations.files.text import InputFile, Reading
from annotations.models import User
from annotations.operations import Operation
from simplifier.errors import InputError, LaymakerError


class Endpoint(GenericAPIView):
    """The base of every API view. Each handler states what it takes and gives with `extend_schema`."""

    http_method_names = ["get", "post", "patch", "delete"]
    _has_checked = False
    reading: Reading | None = None

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def perform_authentication(self, request: Request) -> None:
        if is_followed():  # The token was checked when the call was stored for this Job, and was not stored with it.
            request.user = request._request.user
        super().perform_authentication(request)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        # A client that asks for text/csv from an export must not be refused because errors come as JSON.
        return super().perform_content_negotiation(request, force=True)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self._valid(PageSerializer, self._query(paging=True))

    def checked(self, serializer: type[Serializer], **options: Any) -> dict[str, Any]:
        """Return the valid values of the body or, for a GET, of the query."""
        self._has_checked = True
        data = self._query(paging=False) if self.request.method == "GET" else self.request.data
        given = self._valid(serializer, data, **options)
        return self._with_files_read(given, serializer) if issubclass(serializer, ReadingSerializer) else given

    def _with_files_read(self, given: dict[str, Any], serializer: type[ReadingSerializer]) -> dict[str, Any]:
        """Return the values with an InputFile for each upload, and without the fields that say how to read those."""
        self.reading = Reading(**{name: given.pop(name) for name in ("encoding", "sheet", "layout") if name in given})
        for field, uploads in self.request.FILES.lists():
            files = [InputFile.read(each.name or field, each, self.reading) for each in uploads]
            if field == "file" and len(files) > 1 and not serializer.takes_several_files:
                raise ValidationError({field: ["Give it only once."]})
            given[field] = as_one_file(files) if field == "file" else files
        return given

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        """Add `remarks` to the reply to a file, if anything about it had to be guessed."""
        remarks = list(self.reading.remarks.values()) if self.reading else []
        if remarks and response.status_code < 400 and isinstance(getattr(response, "data", None), dict):
            response.data["remarks"] = remarks
        return super().finalize_response(request, response, *args, **kwargs)

    def _query(self, *, paging: bool) -> dict[str, str]:
        """Return the query’s parameters that choose a page, or all the others.

        They come as a plain dict, because in a QueryDict DRF would take a missing yes-or-no for a no.
        """
        query = self.request.query_params
        if repeated := [name for name, values in query.lists() if len(values) > 1]:
            raise ValidationError({name: ["Give it only once."] for name in repeated})
        return {name: query[name] for name in query if (name in PageSerializer().fields) == paging}

    def _valid(self, serializer: type[Serializer], data: Any, **options: Any) -> dict[str, Any]:
        refuse_faults(data)
        instance = serializer(data=data, context=self.get_serializer_context(), **options)
        instance.is_valid(raise_exception=True)
        if unknown := sorted(set(data) - set(instance.fields)):  # A misspelt setting must not fall back to its default.
            raise ValidationError({name: ["There is no such field."] for name in unknown})
        refuse_faults(instance.validated_data)  # In a form or a query, numbers were still text.
        return dict(instance.validated_data)

    def shown(self, serializer: type[BaseSerializer], instance: Any, status: int = 200, many: bool = False) -> Response:
        """Reply with a row as its serializer shows it."""
        return Response(serializer(instance, many=many, context=self.get_serializer_context()).data, status=status)

    def listed(self, serializer: type[BaseSerializer], rows: Any) -> Response:
        """Reply with one page of rows as their serializer shows them."""
        return self.paged(rows, lambda page: serializer(page, many=True, context=self.get_serializer_context()).data)

    def paged(self, rows: Any, describe: Callable[[list[Any]], Any] = list) -> Response:
        """Reply with one page of `rows`, as `describe` shows them."""
        if self.request.method == "GET" and not self._has_checked:
            self.checked(Serializer)  # A list that has no filters refuses them all.
        return self.get_paginated_response(describe(list(self.paginate_queryset(rows) or [])))


class MemberEndpoint(Endpoint):
    """An Endpoint about the row that the URL’s `pk` names, which handlers find in `row`.

    It lets in only a member whose Role allows `operations[method]`.
    """

    model: type[Model]
    operations: dict[str, Operation]
    row: Any = None

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with ExitStack() as self._scope:
            return audited(super().dispatch(request, *args, **kwargs), self.row)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        method = str(request.method)
        if method not in self.operations:
            self.http_method_not_allowed(request)
        self.row = self._scope.enter_context(access(self.user, self.model, kwargs["pk"], self.operations[method].role))


@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    """Answer 404 to an unknown API address.

    Django would redirect to the address with a slash, and clients follow that by turning a POST into a GET.
    """
    return JsonResponse({"detail": "There is no such route. Each one ends with a slash."}, status=404)


def handle_error(error: Exception, context: dict[str, Any]) -> Response | None:
    """Reply to one of the product’s own errors with its message, and leave all others to DRF."""
    if not isinstance(error, LaymakerError):
        return exception_handler(error, context)
    status = 404 if isinstance(error, NotFound) else 400 if isinstance(error, InputError) else 503
    return Response({"detail": str(error)}, status=status)
