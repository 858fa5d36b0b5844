"""The addresses of the pages and the API for recruiting, workers and imported judgements."""

from django.urls import path

from annotations.core.pages import step
from annotations.crowds import api, operations, payments, recruitments, views
from annotations.crowds.imports import views as import_views
from annotations.crowds.platforms import all_platforms
from annotations.models import Recruitment

urlpatterns = [
    *(pattern for platform in all_platforms() for pattern in platform.urlpatterns),
    path("studies/<int:pk>/recruit/", views.recruit, name="recruit"),
    path("studies/<int:pk>/invite/", views.invite, name="invite"),
    path("entrances/<int:pk>/revoke/", views.revoke, name="revoke-entrance"),
    path("projects/<int:pk>/judgements/", import_views.upload, name="upload-judgements"),
    path("uploads/<int:pk>/judgements/", import_views.mapping, name="map-judgements"),
    path("studies/<int:pk>/quote/", views.quote, name="quote"),
    path("recruitments/<int:pk>/", views.recruitment, name="recruitment"),
    path(
        "recruitments/<int:pk>/run/",
        views.owners_step(recruitments.run_recruitment, operations.RUN),
        name="run-recruitment",
    ),
    path(
        "recruitments/<int:pk>/reconcile/",
        views.owners_step(recruitments.allow_reconciling, operations.RECONCILE),
        name="reconcile",
    ),
    path(
        "recruitments/<int:pk>/pause/",
        step(Recruitment, recruitments.pause_recruitment, operations.PAUSE, "Recruiting is being paused."),
        name="pause-recruitment",
    ),
    path(
        "recruitments/<int:pk>/stop/",
        step(
            Recruitment,
            recruitments.stop_recruitment,
            operations.STOP,
            "Recruiting is being stopped. Work under way is still paid.",
        ),
        name="stop-recruitment",
    ),
    path(
        "recruitments/<int:pk>/sync/",
        step(Recruitment, recruitments.sync_soon, operations.SYNC, "The platform will be read in a moment."),
        name="sync-recruitment",
    ),
    path(
        "recruitments/<int:pk>/approve/",
        step(Recruitment, payments.approve_all, operations.APPROVE, "The waiting work is being approved."),
        name="approve-all",
    ),
    path("recruitments/<int:pk>/budget/", views.budget, name="budget"),
    path("recruitments/<int:pk>/top-up/", views.top_up, name="top-up"),
    path("ledger/<int:pk>/settle/", views.settle_entry, name="settle"),
    path("studies/<int:pk>/erase-ids/", views.erase_ids, name="erase-ids"),
    path("studies/<int:pk>/workers/", views.workers, name="workers"),
    path("studies/<int:pk>/workers/<slug:pseudonym>/", views.worker, name="worker"),
    path("studies/<int:pk>/workers/<slug:pseudonym>/exclude/", views.exclude, name="exclude"),
    path("studies/<int:pk>/workers/<slug:pseudonym>/restore/", views.restore, name="restore"),
    path("studies/<int:pk>/workers/<slug:pseudonym>/approve/", views.approve, name="approve"),
    path("studies/<int:pk>/workers/<slug:pseudonym>/reject/", views.reject, name="reject"),
    path("studies/<int:pk>/workers/<slug:pseudonym>/bonus/", views.bonus, name="bonus"),
    path("studies/<int:pk>/workers/<slug:pseudonym>/withdraw/", views.withdraw, name="withdraw"),
    path("api/studies/<int:pk>/quote/", api.Quote.as_view()),
    path("api/studies/<int:pk>/recruitments/", api.Recruitments.as_view()),
    path("api/recruitments/<int:pk>/", api.OneRecruitment.as_view()),
    path("api/recruitments/<int:pk>/run/", api.Run.as_view()),
    path("api/recruitments/<int:pk>/reconcile/", api.Reconcile.as_view()),
    path("api/recruitments/<int:pk>/pause/", api.Pause.as_view()),
    path("api/recruitments/<int:pk>/stop/", api.Stop.as_view()),
    path("api/recruitments/<int:pk>/sync/", api.Sync.as_view()),
    path("api/recruitments/<int:pk>/approve/", api.ApproveAll.as_view()),
    path("api/recruitments/<int:pk>/budget/", api.Budget.as_view()),
    path("api/recruitments/<int:pk>/top-up/", api.TopUp.as_view()),
    path("api/recruitments/<int:pk>/ledger/", api.Ledger.as_view()),
    path("api/ledger/<int:pk>/settle/", api.Settle.as_view()),
    path("api/studies/<int:pk>/entrances/", api.Entrances.as_view()),
    path("api/studies/<int:pk>/invite/", api.Invite.as_view()),
    path("api/entrances/<int:pk>/revoke/", api.Revoke.as_view()),
    path("api/studies/<int:pk>/judgements/", api.Import.as_view()),
    path("api/projects/<int:pk>/judgements/", api.OldStudy.as_view()),
    path("api/projects/<int:pk>/judgements/preview/", api.MappingPreview.as_view()),
    path("api/studies/<int:pk>/reports/", api.Reports.as_view()),
    path("api/studies/<int:pk>/erase-ids/", api.EraseIds.as_view()),
    path("api/studies/<int:pk>/workers/", api.Workers.as_view()),
    path("api/studies/<int:pk>/workers/<slug:pseudonym>/", api.OneWorker.as_view()),
    path("api/studies/<int:pk>/workers/<slug:pseudonym>/exclude/", api.Exclude.as_view()),
    path("api/studies/<int:pk>/workers/<slug:pseudonym>/restore/", api.Restore.as_view()),
    path("api/studies/<int:pk>/workers/<slug:pseudonym>/approve/", api.Approve.as_view()),
    path("api/studies/<int:pk>/workers/<slug:pseudonym>/reject/", api.Reject.as_view()),
    path("api/studies/<int:pk>/workers/<slug:pseudonym>/bonus/", api.Bonus.as_view()),
    path("api/studies/<int:pk>/workers/<slug:pseudonym>/withdraw/", api.Withdraw.as_view()),
]
