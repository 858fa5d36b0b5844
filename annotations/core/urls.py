from django.urls import path

from annotations.core.schema import views

urlpatterns = [
    path("api/schema/", views.schema, name="api-schema"),
    path("api/docs/", views.docs),
]
