from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from annotations.projects import api
from annotations.projects.views import accounts as accounts_pages
from annotations.projects.views import projects as projects_pages

urlpatterns = [
    path("sign-in/", LoginView.as_view(template_name="projects/sign_in.html"), name="sign-in"),
    path("sign-in/<slug:secret>/", accounts_pages.sign_in_by_link, name="sign-in-link"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("account/", accounts_pages.account, name="account"),
    path("account/reset/", accounts_pages.reset_password, name="reset-password"),
    path("join/<slug:secret>/", accounts_pages.join, name="join"),
    path("projects/<int:pk>/manage/", projects_pages.administration, name="administration"),
    path("projects/<int:pk>/invitations/", projects_pages.invite, name="invite-member"),
    path("projects/<int:pk>/delete/", projects_pages.delete, name="delete-project"),
    path("", projects_pages.projects, name="projects"),
    path("projects/<int:pk>/members/", projects_pages.members, name="members"),
    path("api/projects/", api.Projects.as_view()),
    path("api/projects/<int:pk>/", api.OneProject.as_view()),
    path("api/projects/<int:pk>/invitations/", api.Invitations.as_view()),
    path("api/projects/<int:pk>/audit/", api.Audit.as_view()),
    path("api/projects/<int:pk>/delete/", api.Delete.as_view()),
    path("api/projects/<int:pk>/members/", api.Members.as_view()),
]
