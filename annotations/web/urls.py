from functools import partial

from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from annotations.actions.studies import close_study, open_study, pause_study, replace_link
from annotations.models import Study
from annotations.web import (
    accounts,
    administration,
    analysis,
    consent,
    datasets,
    health,
    judging,
    projects,
    results,
    simplifier,
    studies,
    uploads,
)
from annotations.web.crowd import urls as crowd_urls
from annotations.web.pages import step

urlpatterns = [
    path("judge/<slug:token>/<slug:secret>/", judging.judge, name="judge"),
    path("judge/<slug:token>/", consent.consent, name="consent"),
    path("healthz", health.health, name="health"),
    path("sign-in/", LoginView.as_view(template_name="sign_in.html"), name="sign-in"),
    path("sign-in/<slug:secret>/", accounts.sign_in_by_link, name="sign-in-link"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("account/", accounts.account, name="account"),
    path("account/reset/", accounts.reset_password, name="reset-password"),
    path("join/<slug:secret>/", accounts.join, name="join"),
    path("projects/<int:pk>/manage/", administration.administration, name="administration"),
    path("projects/<int:pk>/invitations/", administration.invite, name="invite-member"),
    path("projects/<int:pk>/delete/", administration.delete, name="delete-project"),
    path("", projects.projects, name="projects"),
    path("projects/<int:pk>/", projects.project, name="project"),
    path("projects/<int:pk>/members/", projects.members, name="members"),
    path("projects/<int:pk>/upload/", uploads.upload, name="upload"),
    path("projects/<int:pk>/try/", simplifier.trial, name="try"),
    path("projects/<int:pk>/terms/", simplifier.terms, name="terms"),
    path("terms/<int:pk>/delete/", simplifier.delete_term, name="delete-term"),
    path("jobs/<int:pk>/", simplifier.job, name="job"),
    path("uploads/<int:pk>/", uploads.columns, name="columns"),
    path("datasets/<int:pk>/", datasets.dataset, name="dataset"),
    path("datasets/<int:pk>/simplify/", simplifier.run, name="simplify"),
    path("datasets/<int:pk>/new-study/", studies.new, name="new-study"),
    path("jobs/<int:pk>/cancel/", simplifier.cancel, name="cancel-job"),
    path("jobs/<int:pk>/resume/", simplifier.resume, name="resume-job"),
    path("studies/<int:pk>/", studies.study, name="study"),
    path("studies/<int:pk>/edit/", studies.edit, name="edit-study"),
    path("studies/<int:pk>/cleanup/", studies.cleanup, name="cleanup"),
    path("studies/<int:pk>/clear/", studies.clear, name="clear-study"),
    path("studies/<int:pk>/delete/", studies.delete, name="delete-study"),
    path("studies/<int:pk>/open/", step(Study, open_study), name="open-study"),
    path("studies/<int:pk>/pause/", step(Study, pause_study), name="pause-study"),
    path("studies/<int:pk>/close/", step(Study, close_study), name="close-study"),
    path("studies/<int:pk>/abandon-hits/", step(Study, partial(close_study, abandon_hits=True)), name="abandon-hits"),
    path("studies/<int:pk>/replace-link/", step(Study, replace_link), name="replace-link"),
    path("studies/<int:pk>/pairs/", results.pairs, name="pairs"),
    path("studies/<int:pk>/export/<slug:format>/", results.export, name="export"),
    path("projects/<int:pk>/planner/", analysis.planner, name="planner"),
    path("studies/<int:pk>/analysis/", analysis.analysis, name="analysis"),
    path("studies/<int:pk>/scores/", analysis.scores, name="scores"),
    path("studies/<int:pk>/add-system/", analysis.add_system, name="add-system"),
    path("studies/<int:pk>/publish/", analysis.publish, name="publish"),
    path("studies/<int:pk>/files/<slug:name>.<slug:format>", analysis.download, name="study-file"),
    path("studies/<int:pk>/share/", analysis.share, name="share"),
    path("studies/<int:pk>/unshare/", analysis.unshare, name="unshare"),
    path("report/<slug:token>/", analysis.shared_report, name="shared-report"),
    *crowd_urls.urlpatterns,
]
