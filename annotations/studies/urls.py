"""The addresses of the pages and the API for setting Studies up and steering them."""

from django.urls import path

from annotations.core.pages import step
from annotations.models import Study
from annotations.studies import api, question_views, views
from annotations.studies.actions import close_study, close_without_waiting, open_study, pause_study, replace_link
from annotations.studies.operations import STEER
from annotations.studies.slow import CLOSING, OPENING

urlpatterns = [
    path("datasets/<int:pk>/new-study/", views.new, name="new-study"),
    path("studies/<int:pk>/edit/", views.edit, name="edit-study"),
    path("datasets/<int:pk>/load-setup/", views.load_setup, name="load-setup"),
    path("studies/<int:pk>/setup/", views.save_setup, name="save-setup"),
    path("studies/<int:pk>/own-questions/", question_views.own_questions, name="own-questions"),
    path("studies/<int:pk>/questionnaire/", question_views.questionnaire, name="questionnaire"),
    path("studies/<int:pk>/questions/", question_views.text_questions, name="text-questions"),
    path("studies/<int:pk>/questions/table/", question_views.download, name="questions-table"),
    path("studies/<int:pk>/questions/text/", question_views.one_text, name="questions-of-text"),
    path("studies/<int:pk>/cleanup/", views.cleanup, name="cleanup"),
    path("studies/<int:pk>/clear/", views.clear, name="clear-study"),
    path("studies/<int:pk>/delete/", views.delete, name="delete-study"),
    path("studies/<int:pk>/open/", step(Study, open_study, STEER, views.OPENED, slow=OPENING.page), name="open-study"),
    path(
        "studies/<int:pk>/pause/",
        step(Study, pause_study, STEER, "The study is paused until you resume it."),
        name="pause-study",
    ),
    path(
        "studies/<int:pk>/close/", step(Study, close_study, STEER, views.CLOSED, slow=CLOSING.page), name="close-study"
    ),
    path(
        "studies/<int:pk>/abandon-hits/",
        step(Study, close_without_waiting, STEER, views.CLOSED, slow=CLOSING.page),
        name="abandon-hits",
    ),
    path(
        "studies/<int:pk>/replace-link/",
        step(Study, replace_link, STEER, "The study has a new link. The old one no longer works."),
        name="replace-link",
    ),
    path("studies/<int:pk>/add-system/", views.add_system, name="add-system"),
    path("uploads/<int:pk>/", views.columns, name="columns"),
    path("api/projects/<int:pk>/studies/", api.ProjectStudies.as_view()),
    path("api/datasets/<int:pk>/studies/", api.Studies.as_view()),
    path("api/studies/<int:pk>/", api.OneStudy.as_view()),
    path("api/studies/<int:pk>/preview/", api.Preview.as_view()),
    path("api/studies/<int:pk>/setup/", api.SavedSetup.as_view()),
    path("api/studies/<int:pk>/questions/", api.Questions.as_view()),
    path("api/studies/<int:pk>/questions/table/", api.QuestionsTable.as_view()),
    path("api/studies/<int:pk>/clear/", api.Clear.as_view()),
    path("api/studies/<int:pk>/open/", api.Open.as_view()),
    path("api/studies/<int:pk>/pause/", api.Pause.as_view()),
    path("api/studies/<int:pk>/close/", api.Close.as_view()),
    path("api/studies/<int:pk>/abandon-hits/", api.AbandonHits.as_view()),
    path("api/studies/<int:pk>/replace-link/", api.ReplaceLink.as_view()),
    path("api/studies/<int:pk>/add-system/", api.AddSystem.as_view()),
]
