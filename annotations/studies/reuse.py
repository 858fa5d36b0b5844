"""The judgements that a Study takes from the earlier ones that its researcher chose, and who gave them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypedDict

from django.db.models import Count, Q, QuerySet

from annotations.models import Exclusion, Participation, Recruitment, Seat, Study, Withdrawal
from annotations.studies.routes import worker_routes
from simplifier.errors import InputError
from simplifier.metrics.display import counted, listed


class Readers(TypedDict):
    """Who gave some judgements."""

    judgements: int
    workers: int
    routes: list[str]
    trained: int
    untrained: int
    """How many said that they have medical training, and how many that they don't. The rest didn't say."""
    requirements: list[str]


def describe_readers(readers: Readers) -> str:
    if not readers["workers"]:
        return "no judgements"
    routes = listed([worker_routes()[route].phrase for route in readers["routes"]])
    size = f"{counted(readers['judgements'], 'judgement')} from {counted(readers['workers'], 'worker')}"
    answers = {
        "reported medical training": readers["trained"],
        "reported no medical training": readers["untrained"],
        "didn’t say whether they have medical training": readers["workers"] - readers["trained"] - readers["untrained"],
    }
    parts = [f"{size}, collected {routes}", listed([f"{count:,} {what}" for what, count in answers.items() if count])]
    if readers["requirements"]:
        parts.append(f"the platform required {listed(readers['requirements'])}")
    return "; ".join(parts)


class Reusable(NamedTuple):
    worker_id: int
    judgement_id: int
    original_at_a: bool


def possible_donors() -> QuerySet[Study]:
    """Return the Project's Studies that a draft could reuse. An imported one asked a question that is not on record."""
    return Study.objects.filter(state=Study.State.CLOSED, imported_digest="").order_by("-pk")


def take_donors(study: Study, ids: Sequence[int]) -> list[Study]:
    """Return the Studies with these ids, if the draft may reuse each of them, and give it their wording.

    A researcher can't set a Study's strings, so the draft takes those of its donors. The caller saves it.
    """
    donors = possible_donors().in_bulk(ids)
    if absent := [pk for pk in ids if pk not in donors]:
        raise InputError(f"The project has no closed study {absent[0]} whose judgements can be reused.")
    study.strings = donors[ids[0]].strings if ids else {}
    for pk in ids:
        if donors[pk].strings != study.strings:
            raise InputError(
                f"“{donors[ids[0]].name}” and “{donors[pk].name}” opened with different tables of strings, so their "
                "judgements can't be reused together."
            )
        if differing := [name for name, value in study.protocol().items() if getattr(donors[pk], name) != value]:
            raise InputError(
                f"The judgements of “{donors[pk].name}” can't be reused with another protocol. Give "
                f"{listed(differing)} the same setting as in that study, or stop reusing it."
            )
        study.has_own_question = donors[pk].has_own_question  # Ours may have been reworded since.
    return list(donors.values())


def with_earlier_studies(study: Study) -> set[int]:
    """Return the ids of the Study, of those that it reuses, of those that they reuse, and so on."""
    found, latest = {study.pk}, {study.pk}
    while latest := set(Study.objects.filter(reused_by__in=latest).values_list("pk", flat=True)) - found:
        found |= latest
    return found


def linked_studies(ids: Iterable[int]) -> set[int]:
    """Return these ids, and those of all opened Studies that reuse joins to them in either direction."""
    found = set(ids)
    opened, latest = Study.objects.exclude(frozen_at=None), found.copy()
    while latest:
        neighbours = opened.filter(Q(reuse__in=latest) | Q(reused_by__in=latest))
        latest = set(neighbours.values_list("pk", flat=True)) - found
        found |= latest
    return found


def inherited_exclusions(study: Study) -> QuerySet[Exclusion]:
    return Exclusion.objects.filter(study__in=study.reuse.all(), undone_at=None).order_by("pk")


def reusable_judgements(study: Study, pair_keys: Iterable[str]) -> dict[str, list[Reusable]]:
    """Return by Pair key what the chosen Studies can contribute: one judgement from each Worker, oldest first."""
    found: dict[str, dict[int, Reusable]] = {key: {} for key in pair_keys}
    if not (donors := list(study.reuse.values_list("pk", flat=True))):
        return {}
    withdrawn = Withdrawal.objects.filter(study__in=linked_studies(donors)).values("worker")
    seats = _offered_seats(donors).exclude(worker__in=inherited_exclusions(study).values("worker"))
    for key, worker, judgement, original_at_a in (
        seats.exclude(worker__in=withdrawn)
        .order_by("judgement")
        .values_list("study_pair__pair__key", "worker", "judgement", "judgement__assignment__original_at_a")
    ):
        if key in found and len(found[key]) < study.judges:
            found[key].setdefault(worker, Reusable(worker, judgement, original_at_a))
    return {key: list(by_worker.values()) for key, by_worker in found.items()}


def _offered_seats(study_ids: Sequence[int]) -> QuerySet[Seat]:
    trials = [route.name for route in worker_routes().values() if route.is_trial]
    return Seat.objects.filter(study__in=study_ids, state=Seat.State.FILLED).exclude(worker__route__in=trials)


def describe_donor(study: Study) -> str:
    """Say how many judgements a closed Study offers, and who its readers were."""
    return describe_readers(readers_in(_offered_seats([study.pk]), with_earlier_studies(study)))


def readers_in(seats: QuerySet[Seat], collected_in: Iterable[int]) -> Readers:
    """Return who filled these Seats, by what they said in the Studies that collected their answers."""
    workers = list(seats.values_list("worker", "worker__route").annotate(Count("pk")))
    said = Participation.objects.filter(study__in=collected_in).exclude(medical_training=None).order_by("pk")
    trained = dict(said.values_list("worker", "medical_training"))
    answers = Counter(trained.get(worker) for worker, _, _ in workers)
    quotes = Recruitment.objects.filter(study__in=collected_in).order_by("pk").values_list("platform", "quote")
    required = [each for platform, quote in quotes for each in worker_routes()[platform].requirements(quote)]
    return Readers(
        judgements=sum(count for _, _, count in workers),
        workers=len(workers),
        routes=sorted({route for _, route, _ in workers}),
        trained=answers[True],
        untrained=answers[False],
        requirements=list(dict.fromkeys(required)),
    )
