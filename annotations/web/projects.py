from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotations.actions.projects import create_project, set_role
from annotations.core.access import projects_of, role_of
from annotations.core.pages import member_page, posted, show, user_of
from annotations.corpora.queries import project_corpora
from annotations.datasets.forms import MemberForm, ProjectForm, checked
from annotations.models import Dataset, Project, Role, Study
from annotations.review.queries.progress import project_queues
from annotations.review.queries.reviewer import invitations_of
from annotations.review.queries.samples import project_samples


@login_required
def projects(request: HttpRequest) -> HttpResponse:
    form = ProjectForm(posted(request))
    if form.is_valid():
        return redirect("project", create_project(owner=user_of(request), name=form.cleaned_data["name"]).pk)
    return render(request, "projects.html", {"projects": projects_of(user_of(request)), "form": form})


@member_page(Project, GET=Role.REVIEWER)
def project(request: HttpRequest, project: Project) -> HttpResponse:
    return show(
        request,
        "project.html",
        project,
        datasets=Dataset.objects.filter(ready=True).order_by("-pk"),
        studies=Study.objects.order_by("-pk"),
        samples=project_samples().reverse(),
        writing=project_queues().filter(sample=None, corpus=None).reverse(),
        corpora=project_corpora().reverse(),
        invitations=invitations_of(user_of(request)),
        members=project.memberships.select_related("user").order_by("pk"),
        roles=Role.choices,
    )


@member_page(Project, POST=Role.OWNER)
def members(request: HttpRequest, project: Project) -> HttpResponse:
    set_role(project=project, **checked(MemberForm(request.POST)))
    return redirect("project", project.pk) if role_of(user_of(request), project.pk) else redirect("projects")
