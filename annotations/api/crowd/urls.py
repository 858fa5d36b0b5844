from django.urls import path

from annotations.api.crowd import recruitments
from annotations.crowds.api import entrances, workers
from annotations.crowds.recruitments import (
    allow_reconciling,
    pause_recruitment,
    run_recruitment,
    stop_recruitment,
    sync_soon,
)

urlpatterns = [
    path("studies/<int:pk>/quote/", recruitments.Quote.as_view()),
    path("studies/<int:pk>/recruitments/", recruitments.Recruitments.as_view()),
    path("recruitments/<int:pk>/", recruitments.OneRecruitment.as_view()),
    path("recruitments/<int:pk>/run/", recruitments.OwnersStep.as_view(), {"action": run_recruitment}),
    path("recruitments/<int:pk>/reconcile/", recruitments.OwnersStep.as_view(), {"action": allow_reconciling}),
    path("recruitments/<int:pk>/pause/", recruitments.Step.as_view(), {"action": pause_recruitment}),
    path("recruitments/<int:pk>/stop/", recruitments.Step.as_view(), {"action": stop_recruitment}),
    path("recruitments/<int:pk>/sync/", recruitments.Step.as_view(), {"action": sync_soon}),
    path("recruitments/<int:pk>/approve/", recruitments.ApproveAll.as_view()),
    path("recruitments/<int:pk>/budget/", recruitments.Budget.as_view()),
    path("recruitments/<int:pk>/top-up/", recruitments.TopUp.as_view()),
    path("recruitments/<int:pk>/ledger/", recruitments.Ledger.as_view()),
    path("ledger/<int:pk>/settle/", recruitments.Settle.as_view()),
    path("studies/<int:pk>/entrances/", entrances.Entrances.as_view()),
    path("studies/<int:pk>/invite/", entrances.Invite.as_view()),
    path("entrances/<int:pk>/revoke/", entrances.Revoke.as_view()),
    path("studies/<int:pk>/batch-files/", entrances.BatchFiles.as_view()),
    path("studies/<int:pk>/judgements/", entrances.Import.as_view()),
    path("projects/<int:pk>/judgements/", entrances.OldStudy.as_view()),
    path("projects/<int:pk>/judgements/preview/", entrances.MappingPreview.as_view()),
    path("studies/<int:pk>/reports/", workers.Reports.as_view()),
    path("studies/<int:pk>/groups/", workers.Groups.as_view()),
    path("studies/<int:pk>/identified/", workers.Identified.as_view()),
    path("studies/<int:pk>/erase-ids/", workers.EraseIds.as_view()),
    path("studies/<int:pk>/workers/", workers.Workers.as_view()),
    path("studies/<int:pk>/workers/<slug:pseudonym>/", workers.OneWorker.as_view()),
    *(
        path(f"studies/<int:pk>/workers/<slug:pseudonym>/{view.__name__.lower()}/", view.as_view())
        for view in workers.Decision.__subclasses__()
    ),
]
