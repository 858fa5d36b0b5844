from django.urls import path

from annotations.core.pages import step
from annotations.crowds.api import entrances as entrances_api
from annotations.crowds.api import recruitments as recruitments_api
from annotations.crowds.api import workers as workers_api
from annotations.crowds.payments import approve_all
from annotations.crowds.prolific import views
from annotations.crowds.recruitments import (
    allow_reconciling,
    pause_recruitment,
    run_recruitment,
    stop_recruitment,
    sync_soon,
)
from annotations.crowds.views import entrances as entrances_pages
from annotations.crowds.views import recruitments as recruitments_pages
from annotations.crowds.views import workers as workers_pages
from annotations.models import Recruitment
from annotations.operations import Role

urlpatterns = [
    path("judge/<slug:token>/preview/", views.preview, name="prolific-preview"),
    path("studies/<int:pk>/recruit/", entrances_pages.recruit, name="recruit"),
    path("studies/<int:pk>/invite/", entrances_pages.invite, name="invite"),
    path("studies/<int:pk>/batch-files/", entrances_pages.batch_files, name="batch-files"),
    path("entrances/<int:pk>/revoke/", entrances_pages.revoke, name="revoke-entrance"),
    path("projects/<int:pk>/judgements/", entrances_pages.upload, name="upload-judgements"),
    path("uploads/<int:pk>/judgements/", entrances_pages.mapping, name="map-judgements"),
    path("studies/<int:pk>/quote/", recruitments_pages.quote, name="quote"),
    path("recruitments/<int:pk>/", recruitments_pages.recruitment, name="recruitment"),
    path("recruitments/<int:pk>/run/", recruitments_pages.owners_step(run_recruitment), name="run-recruitment"),
    path("recruitments/<int:pk>/reconcile/", recruitments_pages.owners_step(allow_reconciling), name="reconcile"),
    path("recruitments/<int:pk>/pause/", step(Recruitment, pause_recruitment), name="pause-recruitment"),
    path("recruitments/<int:pk>/stop/", step(Recruitment, stop_recruitment), name="stop-recruitment"),
    path("recruitments/<int:pk>/sync/", step(Recruitment, sync_soon), name="sync-recruitment"),
    path("recruitments/<int:pk>/approve/", step(Recruitment, approve_all, Role.OWNER), name="approve-all"),
    path("recruitments/<int:pk>/budget/", recruitments_pages.budget, name="budget"),
    path("recruitments/<int:pk>/top-up/", recruitments_pages.top_up, name="top-up"),
    path("ledger/<int:pk>/settle/", recruitments_pages.settle_entry, name="settle"),
    path("studies/<int:pk>/erase-ids/", workers_pages.erase_ids, name="erase-ids"),
    path("studies/<int:pk>/workers/", workers_pages.workers, name="workers"),
    path("studies/<int:pk>/workers/<slug:pseudonym>/", workers_pages.worker, name="worker"),
    *(
        path(f"studies/<int:pk>/workers/<slug:pseudonym>/{name}/", getattr(workers_pages, name), name=name)
        for name in ("exclude", "restore", "approve", "reject", "bonus", "withdraw")
    ),
    path("api/studies/<int:pk>/quote/", recruitments_api.Quote.as_view()),
    path("api/studies/<int:pk>/recruitments/", recruitments_api.Recruitments.as_view()),
    path("api/recruitments/<int:pk>/", recruitments_api.OneRecruitment.as_view()),
    path("api/recruitments/<int:pk>/run/", recruitments_api.OwnersStep.as_view(), {"action": run_recruitment}),
    path("api/recruitments/<int:pk>/reconcile/", recruitments_api.OwnersStep.as_view(), {"action": allow_reconciling}),
    path("api/recruitments/<int:pk>/pause/", recruitments_api.Step.as_view(), {"action": pause_recruitment}),
    path("api/recruitments/<int:pk>/stop/", recruitments_api.Step.as_view(), {"action": stop_recruitment}),
    path("api/recruitments/<int:pk>/sync/", recruitments_api.Step.as_view(), {"action": sync_soon}),
    path("api/recruitments/<int:pk>/approve/", recruitments_api.ApproveAll.as_view()),
    path("api/recruitments/<int:pk>/budget/", recruitments_api.Budget.as_view()),
    path("api/recruitments/<int:pk>/top-up/", recruitments_api.TopUp.as_view()),
    path("api/recruitments/<int:pk>/ledger/", recruitments_api.Ledger.as_view()),
    path("api/ledger/<int:pk>/settle/", recruitments_api.Settle.as_view()),
    path("api/studies/<int:pk>/entrances/", entrances_api.Entrances.as_view()),
    path("api/studies/<int:pk>/invite/", entrances_api.Invite.as_view()),
    path("api/entrances/<int:pk>/revoke/", entrances_api.Revoke.as_view()),
    path("api/studies/<int:pk>/batch-files/", entrances_api.BatchFiles.as_view()),
    path("api/studies/<int:pk>/judgements/", entrances_api.Import.as_view()),
    path("api/projects/<int:pk>/judgements/", entrances_api.OldStudy.as_view()),
    path("api/projects/<int:pk>/judgements/preview/", entrances_api.MappingPreview.as_view()),
    path("api/studies/<int:pk>/reports/", workers_api.Reports.as_view()),
    path("api/studies/<int:pk>/erase-ids/", workers_api.EraseIds.as_view()),
    path("api/studies/<int:pk>/workers/", workers_api.Workers.as_view()),
    path("api/studies/<int:pk>/workers/<slug:pseudonym>/", workers_api.OneWorker.as_view()),
    *(
        path(f"api/studies/<int:pk>/workers/<slug:pseudonym>/{view.__name__.lower()}/", view.as_view())
        for view in workers_api.Decision.__subclasses__()
    ),
]
