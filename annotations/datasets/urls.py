"""The routes of Datasets, Systems, the simplifier's Jobs and a Project's terms."""

from django.urls import path

from annotations.datasets import api, views

urlpatterns = [
    path("projects/<int:pk>/upload/", views.upload, name="upload"),
    path("projects/<int:pk>/try/", views.trial, name="try"),
    path("projects/<int:pk>/terms/", views.terms, name="terms"),
    path("terms/<int:pk>/delete/", views.delete_term, name="delete-term"),
    path("jobs/<int:pk>/", views.job, name="job"),
    path("datasets/<int:pk>/", views.dataset, name="dataset"),
    path("datasets/<int:pk>/delete/", views.delete, name="delete-dataset"),
    path("datasets/<int:pk>/simplify/", views.run, name="simplify"),
    path("datasets/<int:pk>/check/", views.check_facts, name="check-facts"),
    path("datasets/<int:pk>/flags/<slug:format>/", views.export_flags, name="export-flags"),
    path("jobs/<int:pk>/reading/", views.reading_view, name="reading-view"),
    path("jobs/<int:pk>/reading/download/", views.download_reading_view, name="download-reading-view"),
    path("jobs/<int:pk>/cancel/", views.cancel, name="cancel-job"),
    path("jobs/<int:pk>/resume/", views.resume, name="resume-job"),
    path("jobs/<int:pk>/delete/", views.remove_run, name="delete-run"),
    path("systems/<int:pk>/delete/", views.remove_system, name="delete-system"),
    path("datasets/<int:pk>/export/<slug:format>/", views.export, name="export-dataset"),
    path("api/projects/<int:pk>/datasets/", api.Datasets.as_view()),
    path("api/projects/<int:pk>/datasets/preview/", api.UploadPreview.as_view()),
    path("api/projects/<int:pk>/try/", api.Trial.as_view()),
    path("api/projects/<int:pk>/terms/", api.Terms.as_view()),
    path("api/terms/<int:pk>/", api.OneTerm.as_view()),
    path("api/catalogue/", api.Catalogue.as_view()),
    path("api/datasets/<int:pk>/tune/", api.Tune.as_view()),
    path("api/datasets/<int:pk>/", api.OneDataset.as_view()),
    path("api/datasets/<int:pk>/sentences/", api.Sentences.as_view()),
    path("api/datasets/<int:pk>/simplify/", api.Run.as_view()),
    path("api/datasets/<int:pk>/check/", api.FactCheck.as_view()),
    path("api/datasets/<int:pk>/flags/", api.Flags.as_view()),
    path("api/datasets/<int:pk>/flags/<slug:kind>/", api.FlagsExport.as_view()),
    path("api/systems/<int:pk>/", api.OneSystem.as_view()),
    path("api/jobs/<int:pk>/", api.OneJob.as_view()),
    path("api/jobs/<int:pk>/reading/", api.ReadingView.as_view()),
    path("api/datasets/<int:pk>/export/<slug:kind>/", api.DatasetExport.as_view()),
]
