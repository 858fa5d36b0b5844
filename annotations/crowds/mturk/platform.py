"""Mechanical Turk as the shared code sees it: its quote, its books and its progress."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import timedelta
from math import ceil

from django.conf import settings
from django.db.models import Count, Max, Q, Sum
from django.urls import path
from django.utils import timezone

from annotations.crowds.mturk import ENDPOINT, LISTING, hits, website
from annotations.crowds.mturk.client import MTurk, missing_setup
from annotations.crowds.mturk.sync import MTurkPass
from annotations.crowds.platforms import Enquiry, Platform, Progress, TaskCounts, Work
from annotations.crowds.quotes import SECONDS_AN_EXTRA, mean_seconds, places_needed
from annotations.models import Job, LedgerEntry, Recruitment, Study, Submission
from annotations.studies.timing import questionnaire_seconds
from simplifier.errors import InputError
from simplifier.metrics.pace import FAIR_HOURLY_CENTS

# The service may be gone for good, so older work is read again only when someone asks.
OUTCOMES_READ_FOR = timedelta(days=30)


class MTurkPlatform(Platform[MTurk]):
    listing = LISTING
    offer_type = hits.HitOffer
    results_format = website.BatchResults()
    urlpatterns = (
        path("studies/<int:pk>/batch-files/", website.batch_files, name="batch-files"),
        path("api/studies/<int:pk>/batch-files/", website.BatchFiles.as_view()),
    )
    leaves_work_waiting = True
    card_template = "crowds/mturk/card.html"
    quote_template = "crowds/mturk/quote.html"
    recruitment_template = "crowds/mturk/recruitment.html"

    def missing_setup(self) -> str:
        return missing_setup()

    def connect(self) -> MTurk:
        return MTurk()

    def begin_pass(self, recruitment: Recruitment, client: MTurk) -> MTurkPass:
        return MTurkPass(recruitment, client)

    def obstacle_to_serving(self, study: Study) -> str:
        return hits.obstacle_to_hits(study)

    def offer(self, enquiry: Enquiry, client: MTurk) -> hits.HitOffer:
        study, work = enquiry.study, enquiry.work
        _check_sizes(study, work, client.endpoint)
        approval_rate = enquiry.terms.get("approval_rate")
        countries, qualifications = (_codes(enquiry.terms.get(name, ())) for name in ("countries", "qualifications"))
        _check_requirements(approval_rate, countries, qualifications)
        checking = SECONDS_AN_EXTRA / hits.CHECK_ONE_IN if study.checks_attention(paid=True) else 0
        units = sum(seats for _, seats in work)
        workers = places_needed(study, work, study.pairs_per_worker or study.pair_count)
        # Each worker fills in the questionnaire once, and their browser remembers it for the next HIT.
        seconds = ceil(mean_seconds(study, work) + checking + questionnaire_seconds(study) * workers / units)
        reward_cents = enquiry.reward_cents or ceil(FAIR_HOURLY_CENTS["USD"] * seconds / 3600)
        pairs_an_original = Counter(pair.original_number for pair, _ in work)
        return {
            "reward_cents": reward_cents,
            "units": units,
            "workers": workers,
            "seconds": seconds,
            "hits": len(work),
            "waves": max(pairs_an_original.values()) if study.once_per_original else 1,
            "masters": study.masters,
            "total_cents": sum(hit.cents for hit in hits.plan_hits(study, reward_cents, work)),
            "approval_rate": approval_rate,
            "countries": countries,
            "qualifications": qualifications,
        }

    def spent_cents(self, recruitment: Recruitment) -> int:
        approved = recruitment.submissions.filter(status=Submission.Status.APPROVED)
        by_price = approved.values_list("hit__entry__cents", "hit__max_assignments").annotate(Count("pk"))
        return sum(hits.real_price(recruitment, cents // assignments) * count for cents, assignments, count in by_price)

    def bonus_cost(self, recruitment: Recruitment, cents: int) -> int:
        return cents + hits.fee_cents(reward_cents=cents, assignments=1, masters=False)

    def obstacle_to_restarting(self, stopped: Recruitment) -> str:
        if stopped.hits.filter(finished=False).exists():
            return "Answers to the stopped HITs are still being collected. Start again once that is done."
        return ""

    def obstacle_to_closing(self, recruitment: Recruitment) -> str:
        if recruitment.hits.filter(finished=False).exists():
            return (
                "HITs are still out, and paid answers that are not yet collected would never count. Stop the HITs, let "
                "their answers come in, then close. If Mechanical Turk no longer answers, close and abandon them."
            )
        return ""

    def due_for_reading(self) -> Iterable[Recruitment]:
        """Return the ended Recruitments with waiting work that the service has by now approved automatically."""
        due = timezone.now() - timedelta(days=hits.AUTO_APPROVAL_DAYS, hours=1)
        waiting = Submission.objects.filter(status=Submission.Status.SUBMITTED, hit__isnull=False)
        just_due = waiting.filter(submitted_at__range=(due - OUTCOMES_READ_FOR, due)).values("recruitment")
        ended = Recruitment.objects.filter(
            job__state=Job.State.DONE, endpoint=settings.PLATFORM_VARIABLES[ENDPOINT.name]
        )
        return ended.filter(pk__in=just_due, project__deleted=False)

    def progress(self, recruitment: Recruitment) -> Progress:
        counts = recruitment.hits.exclude(entry__state=LedgerEntry.State.FAILED).aggregate(
            planned=Count("pk"),
            posted=Count("pk", filter=Q(entry__state=LedgerEntry.State.DONE)),
            over=Count("pk", filter=Q(finished=True)),
            answers=Sum("ingested", default=0),
            waves=Max("wave", default=0),
        )
        return Progress(
            tasks=TaskCounts(
                planned=counts["planned"],
                posted=counts["posted"],
                over=counts["over"],
                answers=counts["answers"],
                waves=counts["waves"],
            )
        )

    def progress_bars(self, recruitment: Recruitment) -> dict[str, tuple[int, int]]:
        counts = self.progress(recruitment).tasks
        return {
            "HITs posted": (counts["posted"], counts["planned"]),
            "HITs collected": (counts["over"], counts["planned"]),
        }


PLATFORM = MTurkPlatform()


def _check_sizes(study: Study, work: Work, endpoint: str) -> None:
    layout = hits.page_layout(study, endpoint)
    for pair, _ in work:
        if len(hits.question_xml(layout, pair, original_first=True)) > hits.MAX_QUESTION_BYTES:
            raise InputError(f"Pair {pair.pair_id} is too long for a HIT ({hits.MAX_QUESTION_BYTES:,} bytes).")


def _codes(given: Sequence[str]) -> list[str]:
    """Return the codes in capitals. One text can hold several, with commas or spaces between them."""
    return " ".join(given).replace(",", " ").upper().split()


def _check_requirements(approval_rate: int | None, countries: list[str], qualifications: list[str]) -> None:
    if not 0 <= (approval_rate or 0) <= 100:
        raise InputError("The approval rate is a percentage.")
    if len(countries) > 30 or not all(re.fullmatch(r"[A-Z]{2}", each) for each in countries):
        raise InputError("Give up to 30 countries as two-letter codes, such as US and GB.")
    # A HIT takes ten requirements, and four may be ours.
    if len(qualifications) > 6 or not all(re.fullmatch(r"[A-Z0-9]{1,64}", each) for each in qualifications):
        raise InputError("Give up to six qualifications, by their IDs.")
