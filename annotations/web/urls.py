from functools import partial

from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from annotations.actions.studies import close_study, open_study, pause_study, replace_link
from annotations.web import (
    accounts,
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

urlpatterns = [
    path("judge/<slug:token>/<slug:secret>/", judging.judge, name="judge"),
    path("judge/<slug:token>/", consent.consent, name="consent"),
    path("healthz", health.health, name="health"),
    path("sign-in/", LoginView.as_view(template_name="sign_in.html"), name="sign-in"),
    path("sign-in/<slug:secret>/", accounts.sign_in_by_link, name="sign-in-link"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("account/", accounts.account, name="account"),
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
    path("studies/<int:pk>/open/", studies.step(open_study), name="open-study"),
    path("studies/<int:pk>/pause/", studies.step(pause_study), name="pause-study"),
    path("studies/<int:pk>/close/", studies.step(close_study), name="close-study"),
    path("studies/<int:pk>/abandon-hits/", studies.step(partial(close_study, abandon_hits=True)), name="abandon-hits"),
    path("studies/<int:pk>/replace-link/", studies.step(replace_link), name="replace-link"),
    path("studies/<int:pk>/pairs/", results.pairs, name="pairs"),
    path("studies/<int:pk>/export/<slug:format>/", results.export, name="export"),
    *crowd_urls.urlpatterns,
]
