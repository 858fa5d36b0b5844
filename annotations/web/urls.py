from functools import partial

from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from annotations.core.pages import step
from annotations.crowds.prolific import views as prolific_views
from annotations.datasets.views import overview, simplifier, uploads
from annotations.jobs import health
from annotations.judging.views import base, consent, pairs
from annotations.models import Study
from annotations.projects.views import accounts
from annotations.projects.views import projects as views_projects
from annotations.results import views
from annotations.studies import views as studies_views
from annotations.studies.actions import close_study, open_study, pause_study, replace_link
from annotations.web import projects, results
from annotations.web.crowd import urls as crowd_urls

urlpatterns = [
    path("judge/<slug:token>/preview/", prolific_views.preview, name="prolific-preview"),
    path("judge/<slug:token>/<slug:secret>/", pairs.judge, name="judge"),
    path("judge/<slug:token>/", consent.consent, name="consent"),
    path("judge/<path:rest>", base.mistyped_link),
    path("review/<path:rest>", base.mistyped_link),
    path("healthz", health.health, name="health"),
    path("sign-in/", LoginView.as_view(template_name="sign_in.html"), name="sign-in"),
    path("sign-in/<slug:secret>/", accounts.sign_in_by_link, name="sign-in-link"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("account/", accounts.account, name="account"),
    path("account/reset/", accounts.reset_password, name="reset-password"),
    path("join/<slug:secret>/", accounts.join, name="join"),
    path("projects/<int:pk>/manage/", views_projects.administration, name="administration"),
    path("projects/<int:pk>/invitations/", views_projects.invite, name="invite-member"),
    path("projects/<int:pk>/delete/", views_projects.delete, name="delete-project"),
    path("", projects.projects, name="projects"),
    path("projects/<int:pk>/", projects.project, name="project"),
    path("projects/<int:pk>/members/", projects.members, name="members"),
    path("projects/<int:pk>/upload/", uploads.upload, name="upload"),
    path("projects/<int:pk>/try/", simplifier.trial, name="try"),
    path("projects/<int:pk>/terms/", simplifier.terms, name="terms"),
    path("terms/<int:pk>/delete/", simplifier.delete_term, name="delete-term"),
    path("jobs/<int:pk>/", simplifier.job, name="job"),
    path("uploads/<int:pk>/", uploads.columns, name="columns"),
    path("datasets/<int:pk>/", overview.dataset, name="dataset"),
    path("datasets/<int:pk>/delete/", overview.delete, name="delete-dataset"),
    path("datasets/<int:pk>/simplify/", simplifier.run, name="simplify"),
    path("datasets/<int:pk>/new-study/", studies_views.new, name="new-study"),
    path("jobs/<int:pk>/reading/", simplifier.reading_view, name="reading-view"),
    path("jobs/<int:pk>/reading/download/", simplifier.download_reading_view, name="download-reading-view"),
    path("jobs/<int:pk>/cancel/", simplifier.cancel, name="cancel-job"),
    path("jobs/<int:pk>/resume/", simplifier.resume, name="resume-job"),
    path("jobs/<int:pk>/delete/", simplifier.remove_run, name="delete-run"),
    path("systems/<int:pk>/delete/", overview.remove_system, name="delete-system"),
    path("studies/<int:pk>/", studies_views.study, name="study"),
    path("studies/<int:pk>/edit/", studies_views.edit, name="edit-study"),
    path("studies/<int:pk>/cleanup/", studies_views.cleanup, name="cleanup"),
    path("studies/<int:pk>/clear/", studies_views.clear, name="clear-study"),
    path("studies/<int:pk>/delete/", studies_views.delete, name="delete-study"),
    path("studies/<int:pk>/open/", step(Study, open_study), name="open-study"),
    path("studies/<int:pk>/pause/", step(Study, pause_study), name="pause-study"),
    path("studies/<int:pk>/close/", step(Study, close_study), name="close-study"),
    path("studies/<int:pk>/abandon-hits/", step(Study, partial(close_study, abandon_hits=True)), name="abandon-hits"),
    path("studies/<int:pk>/replace-link/", step(Study, replace_link), name="replace-link"),
    path("studies/<int:pk>/pairs/", results.pairs, name="pairs"),
    path("studies/<int:pk>/export/<slug:format>/", results.export, name="export"),
    path("projects/<int:pk>/planner/", views.planner, name="planner"),
    path("studies/<int:pk>/analysis/", views.analysis, name="analysis"),
    path("studies/<int:pk>/scores/", views.scores, name="scores"),
    path("studies/<int:pk>/add-system/", uploads.add_system, name="add-system"),
    path("studies/<int:pk>/publish/", views.publish, name="publish"),
    path("studies/<int:pk>/files/<slug:name>.<slug:format>", views.download, name="study-file"),
    path("studies/<int:pk>/share/", views.share, name="share"),
    path("studies/<int:pk>/unshare/", views.unshare, name="unshare"),
    path("report/<slug:token>/", views.shared_report, name="shared-report"),
    *crowd_urls.urlpatterns,
]
