from django.conf import settings
from django.template.loader import render_to_string
from django.utils.translation import override

from annotations.models.review import Reviewer


def invitation_letter(reviewer: Reviewer, address: str = "") -> str:
    """A message to send with the link, in the Reviewer's language.

    `address` stands in for a public one, where the server has none.
    """
    context = {
        "reviewer": reviewer,
        "rubric": reviewer.queue.rubric,
        "link": (settings.PUBLIC_URL or address) + reviewer.path,
    }
    with override(reviewer.language):
        return render_to_string("review/invitation.txt", context).strip()
