"""The addresses of the pages and the API for corpora."""

from django.urls import path

from annotations.core.pages import step
from annotations.corpora import actions, api, views
from annotations.jobs.operations import STEER_JOB
from annotations.models.corpora import Corpus

urlpatterns = [
    path("review/<slug:token>/discussion/", views.discussion, name="discussion"),
    path("projects/<int:pk>/new-corpus/", views.new, name="new-corpus"),
    path("corpora/<int:pk>/", views.corpus, name="corpus"),
    path("corpora/<int:pk>/batches/", views.draw, name="draw-batch"),
    path(
        "corpora/<int:pk>/cancel/",
        step(Corpus, actions.cancel_aligning, STEER_JOB, "The aligning is stopped."),
        name="cancel-aligning",
    ),
    path(
        "corpora/<int:pk>/resume/",
        step(Corpus, actions.resume_aligning, STEER_JOB, "The aligning goes on where it stopped."),
        name="resume-aligning",
    ),
    path("corpora/<int:pk>/export/<slug:format>/", views.export, name="export-pairs"),
    path("corpora/<int:pk>/links/<slug:format>/", views.export, {"unreviewed": True}, name="export-links"),
    path("corpora/<int:pk>/dataset/", views.make_dataset, name="corpus-dataset"),
    path("corpora/<int:pk>/delete/", views.delete, name="delete-corpus"),
    path("api/projects/<int:pk>/corpora/", api.Corpora.as_view()),
    path("api/corpora/<int:pk>/", api.OneCorpus.as_view()),
    path("api/corpora/<int:pk>/batches/", api.Batches.as_view()),
    path("api/corpora/<int:pk>/export/<slug:kind>/", api.AcceptedPairs.as_view()),
    path("api/corpora/<int:pk>/links/<slug:kind>/", api.UnreviewedLinks.as_view()),
    path("api/corpora/<int:pk>/dataset/", api.MakeDataset.as_view()),
]
