"""The routes of chat plans and their runs."""

from django.urls import path

from annotations.chat import api, views

urlpatterns = [
    path("datasets/<int:pk>/chat/", views.new_systems, name="new-chat-systems"),
    path("chat-plans/<int:pk>/", views.plan, name="chatplan"),
    path("chat-plans/<int:pk>/clear/", views.clear, name="clear-chat-plan"),
    path("chat-plans/<int:pk>/delete/", views.remove_plan, name="delete-chat-plan"),
    path("chat-plans/<int:pk>/export/<slug:format>/", views.export, name="export-chat-plan"),
    path("chat-runs/<int:pk>/", views.run, name="chatrun"),
    path("chat-runs/<int:pk>/cap/", views.cap, name="chat-cap"),
    path("chat-runs/<int:pk>/delete/", views.remove_run, name="delete-chat-run"),
    path("api/chat/", api.Catalogue.as_view()),
    path("api/datasets/<int:pk>/chat-plans/", api.Plans.as_view()),
    path("api/chat-plans/<int:pk>/", api.OnePlan.as_view()),
    path("api/chat-plans/<int:pk>/clear/", api.Clear.as_view()),
    path("api/chat-plans/<int:pk>/export/<slug:kind>/", api.PlanExport.as_view()),
    path("api/chat-runs/<int:pk>/", api.OneRun.as_view()),
    path("api/chat-runs/<int:pk>/requests/", api.Requests.as_view()),
]
