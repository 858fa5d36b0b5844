"""The routes of the health check and of Jobs."""

from django.urls import path

from annotations.jobs import api, health, views

urlpatterns = [
    path("healthz", health.health, name="health"),
    path("jobs/<int:pk>/progress/", views.progress, name="progress"),
    path("jobs/<int:pk>/outcome/", views.outcome, name="outcome"),
    path("api/projects/<int:pk>/jobs/", api.Jobs.as_view()),
    path("api/jobs/<int:pk>/cancel/", api.Cancel.as_view()),
    path("api/jobs/<int:pk>/resume/", api.Resume.as_view()),
]
