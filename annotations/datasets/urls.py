from django.urls import path

from annotations.datasets.api import overview as overview_api
from annotations.datasets.api import simplifier as simplifier_api
from annotations.datasets.views import overview as overview_pages
from annotations.datasets.views import simplifier as simplifier_pages
from annotations.datasets.views import uploads as uploads_pages

urlpatterns = [
    path("projects/<int:pk>/upload/", uploads_pages.upload, name="upload"),
    path("projects/<int:pk>/try/", simplifier_pages.trial, name="try"),
    path("projects/<int:pk>/terms/", simplifier_pages.terms, name="terms"),
    path("terms/<int:pk>/delete/", simplifier_pages.delete_term, name="delete-term"),
    path("jobs/<int:pk>/", simplifier_pages.job, name="job"),
    path("uploads/<int:pk>/", uploads_pages.columns, name="columns"),
    path("datasets/<int:pk>/", overview_pages.dataset, name="dataset"),
    path("datasets/<int:pk>/delete/", overview_pages.delete, name="delete-dataset"),
    path("datasets/<int:pk>/simplify/", simplifier_pages.run, name="simplify"),
    path("jobs/<int:pk>/reading/", simplifier_pages.reading_view, name="reading-view"),
    path("jobs/<int:pk>/reading/download/", simplifier_pages.download_reading_view, name="download-reading-view"),
    path("jobs/<int:pk>/cancel/", simplifier_pages.cancel, name="cancel-job"),
    path("jobs/<int:pk>/resume/", simplifier_pages.resume, name="resume-job"),
    path("jobs/<int:pk>/delete/", simplifier_pages.remove_run, name="delete-run"),
    path("systems/<int:pk>/delete/", overview_pages.remove_system, name="delete-system"),
    path("datasets/<int:pk>/export/<slug:format>/", overview_pages.export, name="export-dataset"),
    path("api/projects/<int:pk>/datasets/", overview_api.Datasets.as_view()),
    path("api/projects/<int:pk>/datasets/preview/", overview_api.UploadPreview.as_view()),
    path("api/projects/<int:pk>/try/", simplifier_api.Trial.as_view()),
    path("api/projects/<int:pk>/terms/", simplifier_api.Terms.as_view()),
    path("api/terms/<int:pk>/", simplifier_api.OneTerm.as_view()),
    path("api/catalogue/", simplifier_api.Catalogue.as_view()),
    path("api/datasets/<int:pk>/tune/", simplifier_api.Tune.as_view()),
    path("api/datasets/<int:pk>/", overview_api.OneDataset.as_view()),
    path("api/datasets/<int:pk>/sentences/", overview_api.Sentences.as_view()),
    path("api/datasets/<int:pk>/simplify/", simplifier_api.Run.as_view()),
    path("api/systems/<int:pk>/", overview_api.OneSystem.as_view()),
    path("api/jobs/<int:pk>/", simplifier_api.OneJob.as_view()),
    path("api/jobs/<int:pk>/reading/", simplifier_api.ReadingView.as_view()),
    path("api/datasets/<int:pk>/export/<slug:kind>/", overview_api.DatasetExport.as_view()),
]
