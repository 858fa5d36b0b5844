"""The routes of a Project's page, and of the pages and the API for a scorecard and for publishing a Study."""

from django.urls import path

from annotations.reports import api, views

urlpatterns = [
    path("projects/<int:pk>/", views.project, name="project"),
    path("datasets/<int:pk>/scorecard/", views.scorecard, name="scorecard"),
    path("datasets/<int:pk>/files/<slug:name>.<slug:format>", views.download_paper, name="dataset-file"),
    path("studies/<int:pk>/publish/", views.publish, name="publish"),
    path("studies/<int:pk>/files/<slug:name>.<slug:format>", views.download, name="study-file"),
    path("studies/<int:pk>/share/", views.share, name="share"),
    path("studies/<int:pk>/unshare/", views.unshare, name="unshare"),
    path("report/<slug:token>/", views.shared_report, name="shared-report"),
    path("api/datasets/<int:pk>/scorecard/", api.DatasetScorecard.as_view()),
    path("api/datasets/<int:pk>/files/<slug:name>.<slug:kind>", api.PaperDownload.as_view()),
    path("api/studies/<int:pk>/files/<slug:name>.<slug:kind>", api.Download.as_view()),
    path("api/studies/<int:pk>/analysis/", api.Analysis.as_view()),
    path("api/studies/<int:pk>/share/", api.Share.as_view()),
    path("api/studies/<int:pk>/unshare/", api.Unshare.as_view()),
]
