from django.urls import path

from annotations.core import schema

urlpatterns = [
    path("api/schema/", schema.schema, name="api-schema"),
    path("api/docs/", schema.docs),
]
