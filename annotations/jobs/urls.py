from django.urls import path

from annotations.jobs import api, health
from annotations.jobs.actions import cancel_job, resume_job

urlpatterns = [
    path("healthz", health.health, name="health"),
    path("api/projects/<int:pk>/jobs/", api.Jobs.as_view()),
    path("api/jobs/<int:pk>/cancel/", api.JobStep.as_view(), {"action": cancel_job}),
    path("api/jobs/<int:pk>/resume/", api.JobStep.as_view(), {"action": resume_job}),
]
