from collections.abc import Callable
from functools import partial

from django.http import StreamingHttpResponse
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.actions.review.notes import delete_notes
from annotations.api.filters import ItemFilter
from annotations.api.review.serializers import InviteSerializer, QueueChangeSerializer
from annotations.core.access import role_of
from annotations.core.api import MemberEndpoint
from annotations.core.downloads import reviews_response
from annotations.models import Project, Role
from annotations.models.review import Queue, Reviewer
from annotations.review.actions.queues import change_queue, invite
from annotations.review.queries.items import describe_items, matching_items
from annotations.review.queries.progress import describe_invitation, describe_queue, project_queues, reviewer_progress
from annotations.review.queries.summary import queue_summary


class Queues(MemberEndpoint):
    model, roles = Project, {"GET": Role.VIEWER}

    def get(self, request: Request, pk: int) -> Response:
        return self.paged(project_queues(), lambda page: list(map(describe_queue, page)))


class OneQueue(MemberEndpoint):
    model, roles = Queue, {"GET": Role.VIEWER, "PATCH": Role.RESEARCHER, "DELETE": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        return Response(queue_summary(self.row))

    def patch(self, request: Request, pk: int) -> Response:
        change_queue(self.row, **self.checked(QueueChangeSerializer, partial=True))
        return self.get(request, pk)

    def delete(self, request: Request, pk: int) -> Response:
        delete_notes(self.row)
        return Response(status=204)


class Items(MemberEndpoint):
    model, roles = Queue, {"GET": Role.VIEWER}

    def get(self, request: Request, pk: int) -> Response:
        return self.paged(matching_items(self.row, self.checked(ItemFilter)), partial(describe_items, self.row))


class Export(MemberEndpoint):
    model, roles = Queue, {"GET": Role.VIEWER}

    def get(self, request: Request, pk: int, kind: str) -> StreamingHttpResponse:
        return reviews_response(self.row, kind)


class Reviewers(MemberEndpoint):
    model, roles = Queue, {"GET": Role.VIEWER}

    def get(self, request: Request, pk: int) -> Response:
        return self.paged(reviewer_progress(self.row, with_links=role_of(self.user, self.row.project_id) == Role.OWNER))


class Invite(MemberEndpoint):
    model, roles = Queue, {"POST": Role.OWNER}

    def post(self, request: Request, pk: int) -> Response:
        return Response(describe_invitation(invite(self.row, **self.checked(InviteSerializer))), status=201)


class LinkStep(MemberEndpoint):
    model, roles = Reviewer, {"POST": Role.OWNER}

    def post(self, request: Request, pk: int, action: Callable[[Reviewer], None]) -> Response:
        action(self.row)
        return Response(describe_invitation(self.row))
