"""The routes of model judges and of a model's drafts."""

from django.urls import path

from annotations.predictions import api, views

urlpatterns = [
    path("studies/<int:pk>/model-judges/", views.judges, name="model-judges"),
    path("studies/<int:pk>/model-judges/chat/", views.new_chat_judge, name="new-chat-judge"),
    path("studies/<int:pk>/model-judges/scores/", views.new_scores, name="new-score-judge"),
    path("model-judges/<int:pk>/own-systems/", views.own_systems, name="own-systems"),
    path("model-judges/<int:pk>/delete/", views.remove, name="delete-model-judge"),
    path("model-judges/<int:pk>/export/<slug:format>/", views.export, name="export-predictions"),
    path("studies/<int:pk>/drafted-questions/", views.drafted_questions, name="drafted-questions"),
    path("drafted-questions/<int:pk>/accept/", views.accept, name="accept-question"),
    path("drafted-questions/<int:pk>/reject/", views.reject, name="reject-question"),
    path("datasets/<int:pk>/draft-key-facts/", views.draft_key_facts, name="draft-key-facts"),
    path("api/studies/<int:pk>/model-judges/", api.Judges.as_view()),
    path("api/studies/<int:pk>/model-judges/chat/", api.ChatJudge.as_view()),
    path("api/studies/<int:pk>/model-judges/scores/", api.Scores.as_view()),
    path("api/model-judges/<int:pk>/", api.OneJudge.as_view()),
    path("api/model-judges/<int:pk>/export/<slug:kind>/", api.Export.as_view()),
    path("api/studies/<int:pk>/drafted-questions/", api.DraftedQuestions.as_view()),
    path("api/drafted-questions/<int:pk>/accept/", api.Accept.as_view()),
    path("api/drafted-questions/<int:pk>/reject/", api.Reject.as_view()),
    path("api/datasets/<int:pk>/draft-key-facts/", api.DraftKeyFacts.as_view()),
]
