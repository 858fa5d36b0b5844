"""The routes of the API’s schema and of its docs."""

from django.urls import include, path, re_path

from annotations.core import schema
from annotations.core.api import no_such_route

urlpatterns = [
    path("api/schema/", schema.schema, name="api-schema"),
    path("api/docs/", schema.docs),
    path("api/", include([re_path("", no_such_route)])),  # The root lists this feature last.
]
