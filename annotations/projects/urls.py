"""The routes of accounts, Projects and their members."""

from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from annotations.projects import api, views

urlpatterns = [
    path("sign-in/", LoginView.as_view(template_name="projects/sign_in.html"), name="sign-in"),
    path("sign-in/<slug:secret>/", views.sign_in_by_link, name="sign-in-link"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("account/", views.account, name="account"),
    path("account/reset/", views.reset_password, name="reset-password"),
    path("join/<slug:secret>/", views.join, name="join"),
    path("projects/<int:pk>/manage/", views.administration, name="administration"),
    path("projects/<int:pk>/invitations/", views.invite, name="invite-member"),
    path("projects/<int:pk>/delete/", views.delete, name="delete-project"),
    path("", views.projects, name="projects"),
    path("projects/<int:pk>/members/", views.members, name="members"),
    path("api/projects/", api.Projects.as_view()),
    path("api/projects/<int:pk>/", api.OneProject.as_view()),
    path("api/projects/<int:pk>/invitations/", api.Invitations.as_view()),
    path("api/projects/<int:pk>/audit/", api.Audit.as_view()),
    path("api/projects/<int:pk>/delete/", api.Delete.as_view()),
    path("api/projects/<int:pk>/members/", api.Members.as_view()),
]
