"""Importing a file's judgements into a Study.

The whole file is checked before any of it is stored, and importing it again changes nothing.
"""

import html
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import NamedTuple, TypedDict, TypeVar

from django.db import transaction

from annotations.core.bulk import in_turns
from annotations.core.reruns import IMPORTING_INTO, note
from annotations.crowds.imports.columns import LEFT_OUT
from annotations.crowds.imports.files import ImportedJudgement, JudgementFile
from annotations.crowds.imports.model_votes import ModelAnswers, check_models, store_models
from annotations.judging.admission import NO_MIXING, enrol_workers
from annotations.judging.answers import OutsideAnswer, Response, assignment_key, store_answers
from annotations.judging.exclusions import REJECTED, exclude_by_rule
from annotations.models import Choice, Exclusion, Judgement, Prediction, Route, Study, StudyPair, Withdrawal, Worker
from annotations.models.tokens import digest
from annotations.predictions.actions import verdict_prediction
from annotations.predictions.population import is_ranking, layout_of, plan_population
from annotations.studies.designs import design_of
from annotations.studies.designs.base import PlannedPair
from annotations.studies.search import advance_search, recheck_search
from annotations.studies.seats import supersede
from simplifier.errors import InputError
from simplifier.text import canonical

ANSWERS_PER_TRANSACTION = 2000
AnyPair = TypeVar("AnyPair", bound=StudyPair | PlannedPair)
Matched = tuple[ImportedJudgement, StudyPair, bool]
"""A row, its Pair, and whether the original is the first of the row's texts."""
Track = Callable[[list[Matched]], Iterable[Matched]]
"""Hands the rows on as they are stored, as a progress bar does."""


class ImportOutcome(TypedDict, total=False):
    """How many of a file's rows met each fate. A Study that was imported whole before has only `repeated`."""

    counted: int
    surplus: int
    repeated: int
    corrected: int
    unusable: int
    withdrawn: int
    left_out: int
    unmatched: int
    predictions: int
    """The rows that a model gave, if there are any. They are stored as predictions, and count in no other figure."""


class _Stored(NamedTuple):
    pk: int
    worker_id: int
    choice: str
    original_at_a: bool


def import_judgements(
    *, study: Study, file: JudgementFile, skip_unmatched: bool = False, correct: bool = False, track: Track = iter
) -> ImportOutcome:
    """Store the file's judgements. With `correct`, one that an earlier import read differently is superseded.

    A model's rows become Predictions, which a closed Study can take too.
    """
    is_models_alone = bool(file.model_records) and not file.records
    if study.state not in (Study.State.OPEN, Study.State.PAUSED) and not is_models_alone:
        raise InputError("Judgements can be imported only into a study that has been opened and is not closed.")
    if not design_of(study).compares:
        raise InputError("This file holds choices between two texts, and the study shows one text with questions.")
    records, model_records = wanted_records(file.records), wanted_records(file.model_records)
    matched = match_records(study, records, skip_unmatched=skip_unmatched)
    outcome = Counter(left_out=len(file.records) - len(records), unmatched=len(records) - len(matched))
    votes, predicted = match_model_records(study, model_records, skip_unmatched=skip_unmatched)
    outcome.update(left_out=len(file.model_records) - len(model_records), unmatched=len(model_records) - predicted)
    _refuse_contradictions(file, matched)
    ids = {record.worker for record, _, _ in matched}
    refuse_simulated_workers(ids)
    if matched:
        note(study, IMPORTING_INTO)
    outcome["corrected"] = _revise(study, file, matched, correct=correct)
    workers = imported_workers(study, file.batch_route or Route.IMPORT, ids)
    for part in in_turns(
        track(matched if file.batch_route else _pair_by_pair(study, matched)), ANSWERS_PER_TRANSACTION
    ):
        answers = [_answer(*each, workers[each[0].worker]) for each in part if each[0].worker in workers]
        outcome += store_answers(study, answers) + Counter(withdrawn=len(part) - len(answers))
    if outcome["corrected"]:
        recheck_search(study)
    advance_search(study)
    store_models(study, votes)
    fates = ImportOutcome(
        counted=outcome["counted"],
        surplus=outcome["surplus"],
        repeated=outcome["repeated"],
        corrected=outcome["corrected"],
        unusable=outcome["unusable"],
        withdrawn=outcome["withdrawn"],
        left_out=outcome["left_out"],
        unmatched=outcome["unmatched"],
    )
    return fates | {"predictions": predicted} if file.model_records else fates


def wanted_records(records: list[ImportedJudgement]) -> list[ImportedJudgement]:
    """Return the rows to store. Rejected work was not paid for and two equal texts are no Pair, so neither is."""
    return [
        record
        for record in records
        if (record.meaning not in LEFT_OUT or record.page.consent_version)
        and not record.rejected
        and not (record.texts and canonical(record.texts[0]) == canonical(record.texts[1]))
    ]


def choice_in(record: ImportedJudgement, original_first: bool) -> str:
    """Return the record's answer as a choice on the page, or "" if it is left out."""
    if record.meaning in ("original", "rewrite"):
        return "a" if (record.meaning == "original") == (original_first != record.page.swapped) else "b"
    return "" if record.meaning in LEFT_OUT else record.meaning


def _pair_by_pair(study: Study, matched: list[Matched]) -> list[Matched]:
    """Return a plain table's rows with their Pairs in serving order, and each Pair's rows in the order of the table.

    A transaction then touches few Pairs, whose Seats lie side by side. In any order it would rewrite a page of each
    index for nearly every row, and more of them the larger the Study is.
    """
    ranks = dict(study.seats.filter(position__lt=study.pair_count).values_list("study_pair", "position"))
    return sorted(matched, key=lambda each: ranks.get(each[1].pk, 0))


def _refuse_contradictions(file: JudgementFile, matched: list[Matched]) -> None:
    """Refuse a plain table in which one worker has two different answers to a Pair.

    A batch's rows are in time order, so there a worker who met a Pair twice counts with their first answer. A table's
    rows are in no known order, so neither answer can be preferred.
    """
    if file.batch_route:
        return
    verdicts: dict[tuple[str, int], str] = {}
    for record, pair, original_first in matched:
        verdict = Choice.verdict(choice_in(record, original_first), original_first)
        if verdicts.setdefault((record.worker, pair.pk), verdict) != verdict:
            raise InputError(f"{record.place}: an earlier row has another answer by this worker to this pair.")


def _revise(study: Study, file: JudgementFile, matched: list[Matched], *, correct: bool) -> int:
    """Apply the file's corrections and rejections to the answers already stored, and return how many it corrected."""
    stored: dict[tuple[str, str], _Stored] = {}
    standing = Judgement.objects.filter(assignment__study=study, superseded=False)
    for key, worker_key, pseudonym, *answer in standing.values_list(
        "assignment__key", "worker__key", "worker__pseudonym", "pk", "worker", "choice", "assignment__original_at_a"
    ).iterator():
        stored[key, sys.intern(worker_key)] = stored[key, sys.intern(pseudonym)] = _Stored._make(answer)

    def earlier(record: ImportedJudgement, pair: StudyPair) -> _Stored | None:
        key = assignment_key(pair, record.assignment)
        return stored.get((key, digest(study.project.salt, record.worker))) or stored.get((key, record.worker))

    choices: dict[_Stored, str] = {}
    for record, pair, original_first in matched if stored else []:
        previous, choice = earlier(record, pair), choice_in(record, original_first)
        if previous and choice:
            if previous.original_at_a != (original_first != record.page.swapped):
                choice = {"a": "b", "b": "a"}.get(choice, choice)
            # Of a row that stands twice, the first was stored.
            choice = choices.setdefault(previous, choice)
            if choice != previous.choice and not correct:
                raise InputError(f"{record.place} was imported before with another answer. Choose to correct it.")
    changes = [(previous.pk, choice) for previous, choice in choices.items() if choice != previous.choice]
    for pk, choice in changes:
        with transaction.atomic():
            judgement = Judgement.objects.get(pk=pk)
            supersede(judgement, judgement.revised(Choice(choice)))
    rejected = match_records(study, [record for record in file.records if record.rejected], skip_unmatched=True)
    for worker_id in {found.worker_id for record, pair, _ in rejected if (found := earlier(record, pair))}:
        exclude_by_rule(study=study, worker_id=worker_id, cause=Exclusion.Cause.PLATFORM, reason=REJECTED)
    return len(changes)


def refuse_simulated_workers(ids: set[str]) -> None:
    """Refuse IDs among which is the pseudonym of a simulated Worker."""
    if not ids.isdisjoint(Worker.objects.filter(route=Route.SIMULATED).values_list("pseudonym", flat=True)):
        raise InputError(NO_MIXING)


def imported_workers(study: Study, route: str, ids: set[str]) -> dict[str, Worker]:
    """Return the Worker of each ID, without those who have withdrawn.

    Our own exports name a Worker by pseudonym, and such a name finds that same Worker.
    """
    return {name: worker for some in in_turns(ids) for name, worker in _workers(study, route, set(some)).items()}


def _workers(study: Study, route: str, ids: set[str]) -> dict[str, Worker]:
    known = {worker.pseudonym: worker for worker in Worker.objects.filter(pseudonym__in=ids)}
    workers = known | enrol_workers(study=study, route=route, ids=ids - known.keys())
    keys = [worker.key for worker in workers.values()]
    gone = set(Withdrawal.objects.filter(worker__key__in=keys).values_list("worker__key", flat=True))
    return {name: worker for name, worker in workers.items() if worker.key not in gone}


def _answer(record: ImportedJudgement, pair: StudyPair, original_first: bool, worker: Worker) -> OutsideAnswer:
    return OutsideAnswer(
        pair=pair,
        worker=worker,
        source_id=record.assignment,
        original_first=original_first,
        response=Response(choice_in(record, original_first), *record.page[1:]),
        started_at=record.started_at,
        answered_at=record.answered_at,
        side_known=record.side_known,
    )


def match_records(study: Study, records: list[ImportedJudgement], *, skip_unmatched: bool) -> list[Matched]:
    """Return each row with the Study's Pair that it is about, found by its texts or by its System and Sentence."""
    if not records:
        return []
    pairs = {pair.pk: pair for pair in study.pairs.all()}
    changes = study.changes.values_list("system__name", "sentence__label", "study_pair")
    by_name = {(system.casefold(), label): pairs[pk] for system, label, pk in changes}
    return _match(pairs.values(), by_name, records, skip_unmatched=skip_unmatched)


def match_model_records(
    study: Study, records: list[ImportedJudgement], *, skip_unmatched: bool
) -> tuple[ModelAnswers, int]:
    """Return models' rows as Predictions, and how many rows those are. They may be about texts outside a sample."""
    if not records:
        return {}, 0
    plan = plan_population(study)
    labels = dict(study.dataset.sentences.values_list("pk", "label"))
    # In a ranking, a system and a sentence don't say which pair is meant.
    named = [] if is_ranking(study) else plan.pairs
    by_name = {(use.system.casefold(), labels[use.sentence_id]): pair for pair in named for use in pair.uses}
    numbers = {key: number for number, key in enumerate(plan.by_key)}
    matched = _match(plan.pairs, by_name, records, skip_unmatched=skip_unmatched)
    votes: dict[str, dict[tuple[int, str], Prediction]] = defaultdict(dict)
    for record, pair, original_first in matched:
        side = ("a" if original_first else "b") if record.side_known else ""
        verdict = Choice.verdict(choice_in(record, original_first), original_first)
        prediction = verdict_prediction(numbers[pair.key], side, verdict)
        if votes[record.worker].setdefault((prediction.pair, side), prediction).verdict != verdict:
            raise InputError(f"{record.place}: an earlier row has another answer by this model to this pair.")
    check_models(study, votes)
    layout_of(study, plan)
    return {name: list(own.values()) for name, own in votes.items()}, len(matched)


def _match(
    pairs: Iterable[AnyPair],
    by_name: Mapping[tuple[str, str], AnyPair],
    records: list[ImportedJudgement],
    *,
    skip_unmatched: bool,
) -> list[tuple[ImportedJudgement, AnyPair, bool]]:
    has_texts = any(record.texts for record in records)
    by_texts = {(canonical(pair.original), canonical(pair.candidate)): pair for pair in pairs if has_texts}

    @cache
    def by_shown(texts: tuple[str, str], original_first: bool | None) -> list[tuple[AnyPair, bool]]:
        for read in (str, html.unescape):  # A batch's input is HTML.
            shown = [canonical(read(text)) for text in texts]
            orders = [(True, (shown[0], shown[1])), (False, (shown[1], shown[0]))]
            if found := [
                (by_texts[key], first) for first, key in orders if key in by_texts and original_first in (None, first)
            ]:
                return found
        return []

    matched = []
    for record in records:
        named = by_name.get((record.system.casefold(), record.sentence))
        found = by_shown(record.texts, record.original_first) if record.texts else []
        found = [(named, bool(record.original_first))] if named and not record.texts else found
        if len(found) > 1:
            raise InputError(f"{record.place}: either text could be the original here. Add a column with its side.")
        if found:
            matched.append((record, *found[0]))
        elif not skip_unmatched:
            raise InputError(f"{record.place}: the study has no such pair. Check the columns, or skip unmatched rows.")
    return matched
