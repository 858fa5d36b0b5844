from django.conf import settings
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.translation import override

from annotations.models.review import Reviewer


def public_address(request: HttpRequest) -> str:
    return settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")


def invitation_letter(reviewer: Reviewer, address: str) -> str | None:
    """A message to send with the link to a review of Links, in the Reviewer's language."""
    if not reviewer.queue.corpus_id or not reviewer.has_link:
        return None
    context = {"name": reviewer.name, "link": address + reviewer.path, "doctor": reviewer.is_doctor}
    with override(reviewer.language):
        return render_to_string("review/invitation.txt", context | {"adjudicates": reviewer.adjudicates}).strip()
