from django.urls import path

from annotations.core.pages import step
from annotations.crowds.payments import approve_all
from annotations.crowds.recruitments import (
    allow_reconciling,
    pause_recruitment,
    run_recruitment,
    stop_recruitment,
    sync_soon,
)
from annotations.crowds.views import entrances as views_entrances
from annotations.crowds.views import recruitments, workers
from annotations.models import Recruitment, Role
from annotations.web.crowd import entrances

urlpatterns = [
    path("studies/<int:pk>/recruit/", entrances.recruit, name="recruit"),
    path("studies/<int:pk>/invite/", entrances.invite, name="invite"),
    path("studies/<int:pk>/batch-files/", entrances.batch_files, name="batch-files"),
    path("entrances/<int:pk>/revoke/", entrances.revoke, name="revoke-entrance"),
    path("projects/<int:pk>/judgements/", views_entrances.upload, name="upload-judgements"),
    path("uploads/<int:pk>/judgements/", views_entrances.mapping, name="map-judgements"),
    path("studies/<int:pk>/quote/", recruitments.quote, name="quote"),
    path("recruitments/<int:pk>/", recruitments.recruitment, name="recruitment"),
    path("recruitments/<int:pk>/run/", recruitments.owners_step(run_recruitment), name="run-recruitment"),
    path("recruitments/<int:pk>/reconcile/", recruitments.owners_step(allow_reconciling), name="reconcile"),
    path("recruitments/<int:pk>/pause/", step(Recruitment, pause_recruitment), name="pause-recruitment"),
    path("recruitments/<int:pk>/stop/", step(Recruitment, stop_recruitment), name="stop-recruitment"),
    path("recruitments/<int:pk>/sync/", step(Recruitment, sync_soon), name="sync-recruitment"),
    path("recruitments/<int:pk>/approve/", step(Recruitment, approve_all, Role.OWNER), name="approve-all"),
    path("recruitments/<int:pk>/budget/", recruitments.budget, name="budget"),
    path("recruitments/<int:pk>/top-up/", recruitments.top_up, name="top-up"),
    path("ledger/<int:pk>/settle/", recruitments.settle_entry, name="settle"),
    path("studies/<int:pk>/groups/", workers.groups, name="groups"),
    path("studies/<int:pk>/identified/", workers.identified, name="identified"),
    path("studies/<int:pk>/erase-ids/", workers.erase_ids, name="erase-ids"),
    path("studies/<int:pk>/workers/", workers.workers, name="workers"),
    path("studies/<int:pk>/workers/<slug:pseudonym>/", workers.worker, name="worker"),
    *(
        path(f"studies/<int:pk>/workers/<slug:pseudonym>/{name}/", getattr(workers, name), name=name)
        for name in ("exclude", "restore", "approve", "reject", "bonus", "withdraw")
    ),
]
