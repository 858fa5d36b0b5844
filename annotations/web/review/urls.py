from django.urls import path

from annotations.corpora.views import discussion
from annotations.datasets.views import overview
from annotations.review.actions.queues import renew_link, revoke_link
from annotations.review.views import queues, reviewer, writing
from annotations.web.review import samples

urlpatterns = [
    path("review/<slug:token>/", reviewer.review, name="review"),
    path("review/<slug:token>/discussion/", discussion.discussion, name="discussion"),
    path("datasets/<int:pk>/new-sample/", samples.new, name="new-sample"),
    path("datasets/<int:pk>/export/<slug:format>/", overview.export, name="export-dataset"),
    path("samples/<int:pk>/", samples.sample, name="sample"),
    path("samples/<int:pk>/table/<slug:format>/", samples.table, name="sample-table"),
    path("samples/<int:pk>/block/", samples.block, name="block-replacement"),
    path("samples/<int:pk>/delete/", samples.delete, name="delete-sample"),
    path("queues/<int:pk>/", queues.queue, name="queue"),
    path("queues/<int:pk>/items/", queues.items, name="queue-items"),
    path("queues/<int:pk>/export/<slug:format>/", queues.export, name="export-reviews"),
    path("queues/<int:pk>/guidance/", queues.guidance, name="queue-guidance"),
    path("queues/<int:pk>/close/", queues.change, {"closed": True}, name="close-queue"),
    path("queues/<int:pk>/reopen/", queues.change, {"closed": False}, name="reopen-queue"),
    path("queues/<int:pk>/invite/", queues.invite_person, name="invite-reviewer"),
    path("queues/<int:pk>/split/", writing.split, name="split"),
    path("queues/<int:pk>/accept/", writing.accept, name="accept-term"),
    path("queues/<int:pk>/delete/", writing.delete, name="delete-notes"),
    path("splits/<int:pk>/delete/", writing.remove_split, name="delete-split"),
    path("reviewers/<int:pk>/renew/", queues.link_step(renew_link), name="renew-invitation"),
    path("reviewers/<int:pk>/revoke/", queues.link_step(revoke_link), name="revoke-invitation"),
    path("projects/<int:pk>/new-notes/", writing.notes, name="new-notes"),
    path("projects/<int:pk>/abbreviations/", writing.abbreviations, name="abbreviations"),
    path("abbreviations/<int:pk>/delete/", writing.delete_abbreviation, name="delete-abbreviation"),
]
