"""The routes of every feature, gathered in one list."""

from django.urls import include, path

# Later features come first, because `judging` ends with patterns that catch mistyped judging and review links.
urlpatterns = [
    path("", include("annotations.reports.urls")),
    path("", include("annotations.corpora.urls")),
    path("", include("annotations.review.urls")),
    path("", include("annotations.results.urls")),
    path("", include("annotations.crowds.urls")),
    path("", include("annotations.predictions.urls")),
    path("", include("annotations.judging.urls")),
    path("", include("annotations.studies.urls")),
    path("", include("annotations.chat.urls")),
    path("", include("annotations.datasets.urls")),
    path("", include("annotations.languages.urls")),
    path("", include("annotations.projects.urls")),
    path("", include("annotations.jobs.urls")),
    path("", include("annotations.core.urls")),
]
