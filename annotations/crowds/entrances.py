"""Making and revoking the links for panels, and personal invitations."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from django.db import transaction
from django_scopes import scope

from annotations.core.audit import Event, audit
from annotations.core.rows import lock, save_checked
from annotations.judging.admission import personal_secret
from annotations.models import Entrance, Route, Study
from annotations.models.tokens import digest
from annotations.studies.timing import page_seconds
from simplifier.errors import InputError
from simplifier.metrics.pace import SECONDS_A_WORD, SHORT_PAGE_WORDS

MAX_INVITATIONS = 1000
SITTING_SECONDS = 600
_PAIRS_TIMED = 500
LINK_ROUTES = (Route.PANEL, Route.INVITATION)
"""The routes of the Entrances that members make and revoke. Any other Entrance belongs to a Recruitment."""


def add_panel(*, study: Study, **settings: Any) -> Entrance:
    """Make a link for a panel that pays its workers on its own site."""
    _require_live(study)
    if settings.get("paid", True) and not settings.get("block"):
        settings["block"] = _usual_block(study)
    panel = save_checked(Entrance(project_id=study.project_id, study=study, route=Route.PANEL, **settings))
    audit(Event.ACCESS, study, f"made link {panel.pk}, for a panel")
    return panel


def _usual_block(study: Study) -> int | None:
    """Return how many of a Study's long pages make one sitting, or None if its pages are short or have a cap."""
    with scope(project=study.project_id):
        seconds = fmean([page_seconds(study, pair) for pair in study.pairs.all()[:_PAIRS_TIMED]] or [0])
    if study.pairs_per_worker or seconds <= SHORT_PAGE_WORDS * SECONDS_A_WORD:
        return None
    return max(round(SITTING_SECONDS / seconds), 1)


@transaction.atomic
def invite(*, study: Study, names: Sequence[str]) -> list[Entrance]:
    """Return a personal link for each name. The name is the Worker's ID, so one who has a link already keeps it."""
    lock(study)
    _require_live(study)
    wanted = list(dict.fromkeys(" ".join(name.split()) for name in names if name.strip()))
    if not 0 < len(wanted) <= MAX_INVITATIONS:
        raise InputError(f"Give from 1 to {MAX_INVITATIONS:,} names or codes, one for each person.")
    links = {each.name: each for each in study.entrances.filter(route=Route.INVITATION, revoked=False)}
    owned = {"project_id": study.project_id, "study": study, "route": Route.INVITATION, "paid": False}
    if new := len(set(wanted) - links.keys()):
        audit(Event.ACCESS, study, f"made personal links for {new:,} of its workers")
    return [links.get(name) or _issue(Entrance(**owned, name=name)) for name in wanted]


def _issue(invitation: Entrance) -> Entrance:
    """Store a new invitation. Someone whose earlier link was revoked goes on from where they were."""
    study = save_checked(invitation).study
    earlier = study.entrances.filter(route=Route.INVITATION, name=invitation.name, revoked=True)
    earlier.update(successor_token=invitation.token)
    theirs = study.participations.filter(
        worker__route=Route.INVITATION, worker__key=digest(study.project.salt, invitation.name)
    )
    theirs.update(entrance=invitation, secret_digest=digest(str(study.pk), personal_secret(study, invitation)))
    return invitation


def revoke_entrance(entrance: Entrance) -> None:
    if entrance.route not in LINK_ROUTES:
        raise InputError(f"Stop the {entrance.name} study instead: those who have started it must be able to finish.")
    entrance.revoked = True
    entrance.save(update_fields=["revoked"])
    audit(Event.ACCESS, entrance.study, f"revoked link {entrance.pk}")


def _require_live(study: Study) -> None:
    if study.simulated or study.state not in (Study.State.OPEN, Study.State.PAUSED):
        raise InputError("Links can be made only for a study that has been opened and is not closed.")
