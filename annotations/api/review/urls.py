from django.urls import path

from annotations.api.review import samples
from annotations.review.actions.queues import renew_link, revoke_link
from annotations.review.api import queues, writing

urlpatterns = [
    path("datasets/<int:pk>/samples/", samples.Samples.as_view()),
    path("datasets/<int:pk>/export/<slug:kind>/", writing.DatasetExport.as_view()),
    path("samples/<int:pk>/", samples.OneSample.as_view()),
    path("projects/<int:pk>/queues/", queues.Queues.as_view()),
    path("projects/<int:pk>/notes/", writing.Notes.as_view()),
    path("projects/<int:pk>/abbreviations/", writing.Abbreviations.as_view()),
    path("abbreviations/<int:pk>/", writing.OneAbbreviation.as_view()),
    path("queues/<int:pk>/", queues.OneQueue.as_view()),
    path("queues/<int:pk>/items/", queues.Items.as_view()),
    path("queues/<int:pk>/export/<slug:kind>/", queues.Export.as_view()),
    path("queues/<int:pk>/reviewers/", queues.Reviewers.as_view()),
    path("queues/<int:pk>/invite/", queues.Invite.as_view()),
    path("queues/<int:pk>/split/", writing.Splits.as_view()),
    path("queues/<int:pk>/accept/", writing.Accept.as_view()),
    path("splits/<int:pk>/", writing.OneSplit.as_view()),
    path("reviewers/<int:pk>/renew/", queues.LinkStep.as_view(), {"action": renew_link}),
    path("reviewers/<int:pk>/revoke/", queues.LinkStep.as_view(), {"action": revoke_link}),
]
