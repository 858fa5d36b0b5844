"""The routes of a Project's tables of strings."""

from django.urls import path

from annotations.languages import api, views

urlpatterns = [
    path("projects/<int:pk>/strings/", views.strings, name="strings"),
    path("projects/<int:pk>/strings.csv", views.download, name="download-strings"),
    path("strings/<int:pk>/delete/", views.remove, name="delete-strings"),
    path("api/projects/<int:pk>/strings/", api.StringTables.as_view()),
    path("api/projects/<int:pk>/strings.csv", api.StringsToFill.as_view()),
    path("api/strings/<int:pk>/", api.OneStringTable.as_view()),
]
