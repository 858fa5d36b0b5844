from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, cast

from django.db.models import Model
from django.http import HttpRequest, HttpResponseBase
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer, Serializer, ValidationError

from annotations.access import access
from annotations.downloads import audited
from annotations.models import Role, User


class Endpoint(GenericAPIView):
    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def checked(self, serializer: type[Serializer], **options: Any) -> dict[str, Any]:
        """The valid values of the body or, for a GET, of the query."""
        data = self.request.query_params if self.request.method == "GET" else self.request.data
        instance = serializer(data=data, context=self.get_serializer_context(), **options)
        instance.is_valid(raise_exception=True)
        if unknown := sorted(set(data) - set(instance.fields)):  # A misspelt setting must not fall back to its default.
            raise ValidationError(dict.fromkeys(unknown, "There is no such field."))
        return dict(instance.validated_data)

    def shown(self, serializer: type[BaseSerializer], instance: Any, status: int = 200) -> Response:
        return Response(serializer(instance, context=self.get_serializer_context()).data, status=status)

    def listed(self, serializer: type[BaseSerializer], rows: Any) -> Response:
        return self.paged(rows, lambda page: serializer(page, many=True, context=self.get_serializer_context()).data)

    def paged(self, rows: Any, describe: Callable[[list[Any]], Any] = list) -> Response:
        return self.get_paginated_response(describe(list(self.paginate_queryset(rows) or [])))


class MemberEndpoint(Endpoint):
    """Puts the row that the URL's `pk` names in `row`, for a member with at least `roles[method]`."""

    model: type[Model]
    roles: dict[str, Role]
    row: Any = None
    http_method_names = ["get", "post", "patch", "delete"]

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with ExitStack() as self._scope:
            return audited(super().dispatch(request, *args, **kwargs), self.row)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        method = str(request.method)
        if method not in self.roles:
            self.http_method_not_allowed(request)
        self.row = self._scope.enter_context(access(self.user, self.model, kwargs["pk"], self.roles[method]))
