from functools import partial

from django.urls import path

from annotations.core.pages import step
from annotations.models import Study
from annotations.studies import api, views
from annotations.studies.actions import close_study, open_study, pause_study, replace_link

urlpatterns = [
    path("datasets/<int:pk>/new-study/", views.new, name="new-study"),
    path("studies/<int:pk>/edit/", views.edit, name="edit-study"),
    path("studies/<int:pk>/cleanup/", views.cleanup, name="cleanup"),
    path("studies/<int:pk>/clear/", views.clear, name="clear-study"),
    path("studies/<int:pk>/delete/", views.delete, name="delete-study"),
    path("studies/<int:pk>/open/", step(Study, open_study), name="open-study"),
    path("studies/<int:pk>/pause/", step(Study, pause_study), name="pause-study"),
    path("studies/<int:pk>/close/", step(Study, close_study), name="close-study"),
    path("studies/<int:pk>/abandon-hits/", step(Study, partial(close_study, abandon_hits=True)), name="abandon-hits"),
    path("studies/<int:pk>/replace-link/", step(Study, replace_link), name="replace-link"),
    path("studies/<int:pk>/add-system/", views.add_system, name="add-system"),
    path("uploads/<int:pk>/", views.columns, name="columns"),
    path("api/projects/<int:pk>/studies/", api.ProjectStudies.as_view()),
    path("api/datasets/<int:pk>/studies/", api.Studies.as_view()),
    path("api/studies/<int:pk>/", api.OneStudy.as_view()),
    path("api/studies/<int:pk>/preview/", api.Preview.as_view()),
    path("api/studies/<int:pk>/clear/", api.Clear.as_view()),
    path("api/studies/<int:pk>/open/", api.Step.as_view(), {"action": open_study}),
    path("api/studies/<int:pk>/pause/", api.Step.as_view(), {"action": pause_study}),
    path("api/studies/<int:pk>/close/", api.Step.as_view(), {"action": close_study}),
    path("api/studies/<int:pk>/abandon-hits/", api.Step.as_view(), {"action": partial(close_study, abandon_hits=True)}),
    path("api/studies/<int:pk>/replace-link/", api.Step.as_view(), {"action": replace_link}),
    path("api/studies/<int:pk>/add-system/", api.AddSystem.as_view()),
]
