"""Prolific as the shared code sees it: its quote, its books and its progress."""

from math import ceil
from typing import Any

from django.db.models import Q
from django.urls import path

from annotations.crowds import ledger
from annotations.crowds.books import cents_left
from annotations.crowds.ledger import Kind, OverBudget
from annotations.crowds.platforms import Enquiry, Offer, Platform, Progress
from annotations.crowds.prolific import LISTING, ROUTE, arrival
from annotations.crowds.prolific.books import Statement, balance_places, places_bought
from annotations.crowds.prolific.client import Prolific, missing_setup
from annotations.crowds.prolific.study import BlockOffer, block_offer, default_filters, study_id_on_prolific
from annotations.crowds.prolific.sync import ProlificPass
from annotations.models import Entrance, Recruitment, Study, Submission
from annotations.models.tokens import new_code

Status = Submission.Status


class ProlificPlatform(Platform[Prolific]):
    listing = LISTING
    offer_type = BlockOffer
    gate = arrival.ProlificGate()
    urlpatterns = (path("judge/<slug:token>/preview/", arrival.preview, name="prolific-preview"),)
    min_feedback_characters = 100
    shares_completion_code = True
    card_template = "crowds/prolific/card.html"
    quote_template = "crowds/prolific/quote.html"
    recruitment_template = "crowds/prolific/recruitment.html"

    def missing_setup(self) -> str:
        return missing_setup()

    def connect(self) -> Prolific:
        return Prolific()

    def begin_pass(self, recruitment: Recruitment, client: Prolific) -> ProlificPass:
        return ProlificPass(recruitment, client)

    def suggested_terms(self, study: Study) -> dict[str, str]:
        return {"filters": "\n".join(default_filters(study.language))}

    def offer(self, enquiry: Enquiry, client: Prolific) -> BlockOffer:
        return block_offer(enquiry, client)

    def make_entrance(self, study: Study, offer: Offer) -> Entrance:
        code = new_code()
        return study.entrances.create(
            project_id=study.project_id,
            route=ROUTE.name,
            name=LISTING.label,
            block=offer["block"],
            completion_code=code,
            completion_url=Prolific().completion_url(code),
        )

    def spent_cents(self, recruitment: Recruitment) -> int:
        statement, approved = Statement.of(recruitment), recruitment.submissions.filter(status=Status.APPROVED).count()
        return statement.price(approved) + statement.reward_gap_cents + statement.bonus_gap_cents

    def bonus_cost(self, recruitment: Recruitment, cents: int) -> int:
        # Fees and tax are the same share as of the rewards, but are rounded each on its own and perhaps for each place.
        statement = Statement.of(recruitment)
        places = statement.net_cents / statement.reward_cents
        return ceil(cents * (statement.total_cents + places + 1) / statement.net_cents) + 1

    def likely_bonus_cost(self, recruitment: Recruitment, cents: int) -> int:
        return Statement.of(recruitment).with_fees(cents)

    def adjustment_cents(self, recruitment: Recruitment) -> float:
        return Statement.of(recruitment).adjustment_cents

    def release_rewards(self, recruitment: Recruitment) -> None:
        balance_places(recruitment)

    def approvable(self, recruitment: Recruitment, work: list[Submission]) -> list[Submission]:
        if cents_left(recruitment) >= 0:
            return work
        # Someone who timed out can complete after their place was filled again, so work can outnumber the places.
        planned = ledger.standing(recruitment, Kind.APPROVE).values("submission")
        approving = recruitment.submissions.filter(Q(status=Status.APPROVED) | Q(pk__in=planned))
        free_places = places_bought(recruitment) - approving.count()
        if free_places <= 0:
            raise OverBudget("That work is beyond the places that were bought, and the budget. An owner can raise it.")
        return work[:free_places]

    def progress(self, recruitment: Recruitment) -> Progress:
        return Progress(remote_id=study_id_on_prolific(recruitment), places=places_bought(recruitment))

    def page_context(self, recruitment: Recruitment) -> dict[str, Any]:
        statement = Statement.of(recruitment)
        return {"real_cost": statement.price(statement.places)}


PLATFORM = ProlificPlatform()
