"""What every members' page shares: sign-in, access, scope and errors."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any, cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Page, Paginator
from django.db.models import Model, QuerySet
from django.db.models.functions import Length
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, HttpResponseNotAllowed, QueryDict
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from annotations.core.access import NotFound, access, role_of
from annotations.core.transfers import audited, show_remarks
from annotations.models import Project, User
from annotations.operations import Operation, Role
from simplifier.errors import LaymakerError

View = Callable[..., HttpResponseBase]
ROWS_PER_PAGE = 50
FEWEST_ROWS_PER_PAGE = 5
CHARACTERS_PER_PAGE = 10_000


def user_of(request: HttpRequest) -> User:
    """Return the signed-in user of a request that requires one."""
    return cast(User, request.user)


def public_address(request: HttpRequest) -> str:
    """Return the server’s address as other people reach it, without a slash at the end."""
    return settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")


def posted(request: HttpRequest) -> QueryDict | None:
    """Return the data to bind a form to, which is None unless the form was sent."""
    return request.POST if request.method == "POST" else None


def member_page(model: type[Model], **operations: Operation) -> Callable[[View], View]:
    """Give the view the row that the URL's `pk` names, if the member's Role allows the request's Operation.

    `operations` has one for each HTTP method that the view allows.
    """

    def decorate(view: View) -> View:
        @login_required
        @wraps(view)
        def guarded(request: HttpRequest, pk: int, **kwargs: Any) -> HttpResponseBase:
            if request.method not in operations:
                # Where signing in leads, if the session had ended when a button was pressed.
                return HttpResponseNotAllowed(operations, render_to_string("405.html", request=request))
            try:
                with access(user_of(request), model, pk, operations[request.method].role) as row:
                    response = audited(view(request, row, **kwargs), row)
                    if response.status_code == HTTPStatus.FOUND:
                        show_remarks(request)
                    return response
            except NotFound as error:
                raise Http404 from error
            except LaymakerError as error:
                messages.error(request, str(error))
                return redirect(came_from(request))

        return guarded

    return decorate


def step(
    model: type[Model],
    action: Callable[[Any], None],
    operation: Operation,
    confirmation: str,
    *,
    slow: Callable[[View], View] | None = None,
) -> View:
    """Return the view for a button that runs one action on a row, confirms it and leads to that row’s page.

    For an action that can take long, `slow` is the `page` of its SlowWork.
    """

    def view(request: HttpRequest, row: Model) -> HttpResponse:
        action(row)
        messages.success(request, confirmation)
        return redirect(model.__name__.lower(), row.pk)

    return member_page(model, POST=operation)(slow(view) if slow else view)


def came_from(request: HttpRequest) -> str:
    """Return the page that the request came from, or the list of Projects if going there would loop or leave."""
    referrer = request.headers.get("Referer", "")
    loops = request.method == "GET" and referrer == request.build_absolute_uri()
    is_ours = url_has_allowed_host_and_scheme(referrer, allowed_hosts={request.get_host()})
    return referrer if is_ours and not loops else reverse("projects")


def show(request: HttpRequest, template: str, project: Project, **context: Any) -> HttpResponse:
    """Render a Project’s page. The template gets `project`, and `can.owner` and so on for the member’s Role."""
    role = role_of(user_of(request), project.pk)
    can = {each.value: bool(role and role.includes(each)) for each in Role}
    return render(request, template, {"project": project, "can": can, **context})


def page_of(request: HttpRequest, rows: Any, per_page: int = ROWS_PER_PAGE) -> Page[Any]:
    """Return the page of `rows` that the address asks for."""
    return Paginator(rows, per_page).get_page(request.GET.get("page"))


def page_of_texts(request: HttpRequest, rows: QuerySet[Any, Any], column: str) -> Page[Any]:
    """Return the page of `rows` that the address asks for. Where the texts in `column` are long, a page has fewer."""
    lengths = list(rows.values_list(Length(column), flat=True)[:ROWS_PER_PAGE])
    fitting = len(lengths) * CHARACTERS_PER_PAGE // sum(lengths) if sum(lengths) else ROWS_PER_PAGE
    return page_of(request, rows, max(FEWEST_ROWS_PER_PAGE, min(fitting, ROWS_PER_PAGE)))
