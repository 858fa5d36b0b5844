from functools import partial

from django.urls import path, re_path

from annotations.actions.sharing import revoke_report, share_report
from annotations.api import datasets, projects
from annotations.api.crowd import urls as crowd_urls
from annotations.api.schema import views as schema_views
from annotations.core import api_policies
from annotations.datasets.api import simplifier
from annotations.jobs.actions import cancel_job, resume_job
from annotations.projects import api
from annotations.results import api as results_api
from annotations.studies import api as studies_api
from annotations.studies.actions import close_study, open_study, pause_study, replace_link

urlpatterns = [
    path("schema/", schema_views.schema, name="api-schema"),
    path("docs/", schema_views.docs),
    path("projects/", projects.Projects.as_view()),
    path("projects/<int:pk>/", projects.OneProject.as_view()),
    path("projects/<int:pk>/invitations/", api.Invitations.as_view()),
    path("projects/<int:pk>/audit/", api.Audit.as_view()),
    path("projects/<int:pk>/delete/", api.Delete.as_view()),
    path("projects/<int:pk>/members/", projects.Members.as_view()),
    path("projects/<int:pk>/datasets/", datasets.Datasets.as_view()),
    path("projects/<int:pk>/datasets/preview/", datasets.UploadPreview.as_view()),
    path("projects/<int:pk>/try/", simplifier.Trial.as_view()),
    path("projects/<int:pk>/terms/", simplifier.Terms.as_view()),
    path("projects/<int:pk>/jobs/", simplifier.Jobs.as_view()),
    path("projects/<int:pk>/studies/", studies_api.ProjectStudies.as_view()),
    path("terms/<int:pk>/", simplifier.OneTerm.as_view()),
    path("catalogue/", simplifier.Catalogue.as_view()),
    path("datasets/<int:pk>/tune/", simplifier.Tune.as_view()),
    path("datasets/<int:pk>/", datasets.OneDataset.as_view()),
    path("datasets/<int:pk>/sentences/", datasets.Sentences.as_view()),
    path("datasets/<int:pk>/simplify/", simplifier.Run.as_view()),
    path("datasets/<int:pk>/studies/", studies_api.Studies.as_view()),
    path("systems/<int:pk>/", datasets.OneSystem.as_view()),
    path("jobs/<int:pk>/", simplifier.OneJob.as_view()),
    path("jobs/<int:pk>/reading/", simplifier.ReadingView.as_view()),
    path("jobs/<int:pk>/cancel/", simplifier.JobStep.as_view(), {"action": cancel_job}),
    path("jobs/<int:pk>/resume/", simplifier.JobStep.as_view(), {"action": resume_job}),
    path("studies/<int:pk>/", studies_api.OneStudy.as_view()),
    path("studies/<int:pk>/preview/", studies_api.Preview.as_view()),
    path("studies/<int:pk>/clear/", studies_api.Clear.as_view()),
    path("studies/<int:pk>/open/", studies_api.Step.as_view(), {"action": open_study}),
    path("studies/<int:pk>/pause/", studies_api.Step.as_view(), {"action": pause_study}),
    path("studies/<int:pk>/close/", studies_api.Step.as_view(), {"action": close_study}),
    path(
        "studies/<int:pk>/abandon-hits/",
        studies_api.Step.as_view(),
        {"action": partial(close_study, abandon_hits=True)},
    ),
    path("studies/<int:pk>/replace-link/", studies_api.Step.as_view(), {"action": replace_link}),
    path("studies/<int:pk>/results/", studies_api.Results.as_view()),
    path("studies/<int:pk>/pairs/", studies_api.Pairs.as_view()),
    path("studies/<int:pk>/export/<slug:kind>/", studies_api.Export.as_view()),
    path("projects/<int:pk>/planner/", results_api.Planner.as_view()),
    path("studies/<int:pk>/analysis/", results_api.Analysis.as_view()),
    path("studies/<int:pk>/scores/", results_api.Scores.as_view()),
    path("studies/<int:pk>/add-system/", results_api.AddSystem.as_view()),
    path("studies/<int:pk>/files/<slug:name>.<slug:kind>", results_api.Download.as_view()),
    path("studies/<int:pk>/share/", results_api.Share.as_view(), {"action": share_report}),
    path("studies/<int:pk>/unshare/", studies_api.Step.as_view(), {"action": revoke_report}),
    *crowd_urls.urlpatterns,
    re_path("", api_policies.no_such_route),
]
