"""The addresses of the pages and the API for corpora."""

from django.urls import path

from annotations.core.pages import step
from annotations.corpora import actions, api
from annotations.corpora.views import discussion as discussion_pages
from annotations.corpora.views import overview as overview_pages
from annotations.jobs.operations import STEER_JOB
from annotations.models.corpora import Corpus

urlpatterns = [
    path("review/<slug:token>/discussion/", discussion_pages.discussion, name="discussion"),
    path("projects/<int:pk>/new-corpus/", overview_pages.new, name="new-corpus"),
    path("corpora/<int:pk>/", overview_pages.corpus, name="corpus"),
    path("corpora/<int:pk>/batches/", overview_pages.draw, name="draw-batch"),
    path("corpora/<int:pk>/cancel/", step(Corpus, actions.cancel_aligning, STEER_JOB), name="cancel-aligning"),
    path("corpora/<int:pk>/resume/", step(Corpus, actions.resume_aligning, STEER_JOB), name="resume-aligning"),
    path("corpora/<int:pk>/export/<slug:format>/", overview_pages.export, name="export-pairs"),
    path("corpora/<int:pk>/links/<slug:format>/", overview_pages.export, {"unreviewed": True}, name="export-links"),
    path("corpora/<int:pk>/dataset/", overview_pages.make_dataset, name="corpus-dataset"),
    path("corpora/<int:pk>/delete/", overview_pages.delete, name="delete-corpus"),
    path("api/projects/<int:pk>/corpora/", api.Corpora.as_view()),
    path("api/corpora/<int:pk>/", api.OneCorpus.as_view()),
    path("api/corpora/<int:pk>/batches/", api.Batches.as_view()),
    path("api/corpora/<int:pk>/export/<slug:kind>/", api.AcceptedPairs.as_view()),
    path("api/corpora/<int:pk>/links/<slug:kind>/", api.UnreviewedLinks.as_view()),
    path("api/corpora/<int:pk>/dataset/", api.MakeDataset.as_view()),
]
