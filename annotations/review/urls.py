"""The addresses of the pages and the API for expert review."""

from django.urls import path

from annotations.review import api, key_facts_api
from annotations.review.actions.queues import renew_link, revoke_link
from annotations.review.views import key_facts as key_facts_pages
from annotations.review.views import queues as queues_pages
from annotations.review.views import reviewer as reviewer_pages
from annotations.review.views import samples as samples_pages
from annotations.review.views import writing as writing_pages

urlpatterns = [
    path("review/<slug:token>/", reviewer_pages.review, name="review"),
    path("datasets/<int:pk>/new-sample/", samples_pages.new, name="new-sample"),
    path("datasets/<int:pk>/key-facts/", key_facts_pages.key_facts, name="key-facts"),
    path("datasets/<int:pk>/key-facts/upload/", key_facts_pages.upload, name="upload-key-facts"),
    path("datasets/<int:pk>/key-facts/export/", key_facts_pages.export, name="export-key-facts"),
    path("key-facts/<int:pk>/accept/", key_facts_pages.accept, name="accept-key-fact"),
    path("key-facts/<int:pk>/delete/", key_facts_pages.remove, name="remove-key-fact"),
    path("samples/<int:pk>/", samples_pages.sample, name="sample"),
    path("samples/<int:pk>/table/<slug:format>/", samples_pages.table, name="sample-table"),
    path("samples/<int:pk>/block/", samples_pages.block, name="block-replacement"),
    path("samples/<int:pk>/delete/", samples_pages.delete, name="delete-sample"),
    path("queues/<int:pk>/", queues_pages.queue, name="queue"),
    path("queues/<int:pk>/items/", queues_pages.items, name="queue-items"),
    path("queues/<int:pk>/export/<slug:format>/", queues_pages.export, name="export-reviews"),
    path("queues/<int:pk>/guidance/", queues_pages.guidance, name="queue-guidance"),
    path("queues/<int:pk>/close/", queues_pages.change, {"closed": True}, name="close-queue"),
    path("queues/<int:pk>/reopen/", queues_pages.change, {"closed": False}, name="reopen-queue"),
    path("queues/<int:pk>/invite/", queues_pages.invite_person, name="invite-reviewer"),
    path("queues/<int:pk>/split/", writing_pages.split, name="split"),
    path("queues/<int:pk>/accept/", writing_pages.accept, name="accept-term"),
    path("queues/<int:pk>/delete/", writing_pages.delete, name="delete-notes"),
    path("splits/<int:pk>/delete/", writing_pages.remove_split, name="delete-split"),
    path("reviewers/<int:pk>/renew/", queues_pages.link_step(renew_link), name="renew-invitation"),
    path("reviewers/<int:pk>/revoke/", queues_pages.link_step(revoke_link), name="revoke-invitation"),
    path("projects/<int:pk>/new-notes/", writing_pages.notes, name="new-notes"),
    path("projects/<int:pk>/abbreviations/", writing_pages.abbreviations, name="abbreviations"),
    path("abbreviations/<int:pk>/delete/", writing_pages.delete_abbreviation, name="delete-abbreviation"),
    path("api/datasets/<int:pk>/samples/", api.Samples.as_view()),
    path("api/datasets/<int:pk>/key-facts/", key_facts_api.KeyFacts.as_view()),
    path("api/datasets/<int:pk>/key-facts/upload/", key_facts_api.UploadKeyFacts.as_view()),
    path("api/datasets/<int:pk>/key-facts/export/", key_facts_api.ExportKeyFacts.as_view()),
    path("api/key-facts/<int:pk>/", key_facts_api.OneKeyFact.as_view()),
    path("api/key-facts/<int:pk>/accept/", key_facts_api.AcceptKeyFact.as_view()),
    path("api/samples/<int:pk>/", api.OneSample.as_view()),
    path("api/projects/<int:pk>/queues/", api.Queues.as_view()),
    path("api/projects/<int:pk>/notes/", api.Notes.as_view()),
    path("api/projects/<int:pk>/abbreviations/", api.Abbreviations.as_view()),
    path("api/abbreviations/<int:pk>/", api.OneAbbreviation.as_view()),
    path("api/queues/<int:pk>/", api.OneQueue.as_view()),
    path("api/queues/<int:pk>/items/", api.Items.as_view()),
    path("api/queues/<int:pk>/export/<slug:kind>/", api.Export.as_view()),
    path("api/queues/<int:pk>/reviewers/", api.Reviewers.as_view()),
    path("api/queues/<int:pk>/invite/", api.Invite.as_view()),
    path("api/queues/<int:pk>/split/", api.Splits.as_view()),
    path("api/queues/<int:pk>/accept/", api.Accept.as_view()),
    path("api/splits/<int:pk>/", api.OneSplit.as_view()),
    path("api/reviewers/<int:pk>/renew/", api.RenewLink.as_view()),
    path("api/reviewers/<int:pk>/revoke/", api.RevokeLink.as_view()),
]
