"""The routes of the pages and the API for results."""

from django.urls import path

from annotations.results import api, planner_views, views

urlpatterns = [
    path("studies/<int:pk>/", views.study, name="study"),
    path("studies/<int:pk>/pairs/", views.pairs, name="pairs"),
    path("studies/<int:pk>/export/<slug:format>/", views.export, name="export"),
    path("projects/<int:pk>/planner/", planner_views.planner, name="planner"),
    path("studies/<int:pk>/analysis/", views.analysis, name="analysis"),
    path("studies/<int:pk>/scores/", views.scores, name="scores"),
    path("studies/<int:pk>/groups/", views.groups, name="groups"),
    path("studies/<int:pk>/identified/", views.identified, name="identified"),
    path("api/studies/<int:pk>/results/", api.Results.as_view()),
    path("api/studies/<int:pk>/pairs/", api.Pairs.as_view()),
    path("api/studies/<int:pk>/export/<slug:kind>/", api.Export.as_view()),
    path("api/projects/<int:pk>/planner/", planner_views.Planner.as_view()),
    path("api/studies/<int:pk>/scores/", api.Scores.as_view()),
    path("api/studies/<int:pk>/groups/", api.Groups.as_view()),
    path("api/studies/<int:pk>/identified/", api.Identified.as_view()),
]
