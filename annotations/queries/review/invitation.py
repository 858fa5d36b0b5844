from django.conf import settings
from django.template.loader import render_to_string
from django.utils.translation import override

from annotations.models.review import Reviewer


def invitation_letter(reviewer: Reviewer, address: str = "") -> str | None:
    """A message to send with the link to a review of Links, in the Reviewer's language.

    `address` stands in for a public one, where the server has none.
    """
    if not reviewer.queue.corpus_id or not reviewer.has_link:
        return None
    context = {
        "name": reviewer.name,
        "link": (settings.PUBLIC_URL or address) + reviewer.path,
        "doctor": reviewer.is_doctor,
    }
    with override(reviewer.language):
        return render_to_string("review/invitation.txt", context | {"adjudicates": reviewer.adjudicates}).strip()
