"""Storing a table of comparisons, ratings or comprehension answers as a closed Study with its own Dataset."""

import json
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Max
from django.utils import timezone

from annotations.core.bulk import in_turns, insert, insert_plain
from annotations.core.progress import begin_step
from annotations.core.rows import check
from annotations.crowds.imports.actions import ImportOutcome, imported_workers, refuse_simulated_workers
from annotations.crowds.imports.answer_layout import (
    Item,
    Layout,
    Page,
    Shown,
    comparison_layout,
    comprehension_layout,
    item_of,
    questionnaire_of,
    rating_layout,
)
from annotations.crowds.imports.answer_tables import AnswerFile, texts_by_system
from annotations.crowds.imports.model_votes import check_model_count, store_models
from annotations.crowds.imports.old_studies import asked_in, import_lock, system_name
from annotations.datasets.actions.importing import import_dataset, name_from
from annotations.datasets.operations import LANGUAGE
from annotations.files.datasets import DatasetFile
from annotations.files.grid import shortened
from annotations.models import (
    Assignment,
    Choice,
    Judgement,
    Pair,
    Participation,
    Prediction,
    Project,
    Route,
    Seat,
    Showing,
    Study,
    StudyPair,
    Worker,
)
from annotations.models.tokens import UNNAMED, digest, new_pseudonym
from annotations.predictions.actions import verdict_prediction
from annotations.predictions.population import is_ranking, layout_of, predictables, predicted_questions
from annotations.studies import operations as declared
from annotations.studies.actions import close_study
from annotations.studies.designs import DESIGNS, design_of
from annotations.studies.designs.base import ORIGINAL
from simplifier.errors import InputError
from simplifier.languages import language_code
from simplifier.metrics.designs.answers import NO_TEXT, ComparisonAnswer, ItemAnswer, RatingAnswer, arm_name
from simplifier.metrics.designs.comparisons import on_one_question
from simplifier.metrics.evaluation import MAX_JUDGES


class _Placed(NamedTuple):
    """A Page with the ids of its Worker and its StudyPair."""

    page: Page
    worker: int
    pair: int


def import_answers(
    *,
    project: Project,
    file: AnswerFile,
    language: str = LANGUAGE.default,
    question: str = "",
    comparative: str = "",
    control: str = "",
) -> tuple[Study, ImportOutcome]:
    """Make a Dataset and a closed Study from the file, or find the Study that the same answers made before.

    The outcome counts answers, of which a wide table has several in a row.
    """
    try:
        answers, question = _chosen(file.answers, question, control)
        layout, questionnaire = _layout(answers), questionnaire_of(answers)
    except InputError as refusal:
        raise InputError(f"{file.name}: {refusal}") from refusal
    check_model_count(file.of_models)
    refuse_simulated_workers({each.worker for each in answers})
    study = Study(
        project=project,
        name=name_from(file.name),
        design=layout.design,
        language=language_code(language),
        question=question[: declared.QUESTION.max_length] or asked_in(file.name),
        has_own_question=bool(question),
        comparative=comparative,
        questions=layout.questions,
        questionnaire=questionnaire,
        no_text=DESIGNS[layout.design].has_text_questions and any(_is_no_text(each.system) for each in answers),
        imported_digest=digest(*sorted(digest(repr(each)) for each in answers)),
        has_worker_ids=any(each.worker is not None for each in answers),
        frozen_at=timezone.now(),
    )
    study.instructions = study.debrief = asked_in(file.name)  # Ours would describe a task that nobody was given.
    check(study, exclude=("dataset",))
    with import_lock():
        for earlier in Study.objects.filter(imported_digest=study.imported_digest):
            if earlier.state != Study.State.DRAFT:
                close_study(earlier)
                return earlier, ImportOutcome(repeated=len(answers)) | _store_models(earlier, file, control)
            earlier.dataset.delete()  # Its import was killed halfway.
        counted = _store(study, answers, layout.pages)
        close_study(study)
    left_out = file.unanswered + len(file.answers) - len(answers)
    outcome = ImportOutcome(counted=counted, repeated=0, withdrawn=len(answers) - counted, left_out=left_out)
    return study, outcome | _store_models(study, file, control)


def _store_models(study: Study, file: AnswerFile, control: str) -> ImportOutcome:
    """Store models' choices and ratings as Predictions, as far as they are about what people judged."""
    if not (file.of_models and (questions := predicted_questions(study))):
        return {}
    places = dict(study.dataset.sentences.values_list("label", "position"))
    items = list(dict.fromkeys(map(item_of, file.answers)))
    item_places = {item: places.get(label) for item, label in zip(items, _labels(items), strict=True)}
    pairs: dict[tuple[int | None, str, str], int] = {each[:3]: each.pair for each in predictables(layout_of(study))}
    several_asked = len({each.question for each in file.answers}) > 1

    def choices(answers: list[ComparisonAnswer]) -> list[Prediction]:
        found = {}
        for each in answers:
            place, a, b = item_places.get(item_of(each)), each.system_a, each.system_b
            for side, pair in (("a", pairs.get((place, b, a))), ("b", pairs.get((place, a, b)))):
                if pair is not None and (each.question == study.question or not several_asked):
                    found[pair, side] = verdict_prediction(pair, side, Choice.verdict(each.winner, side == "a"))
        return list(found.values())

    def ratings(answers: list[RatingAnswer]) -> list[Prediction]:
        found = defaultdict(list)
        for each in answers:
            system = ORIGINAL if each.system.casefold() == control.casefold() else each.system
            pair = pairs.get((item_places.get(item_of(each)), system, ""))
            if pair is not None and each.question in questions and not isinstance(each.rating, str):
                found[pair, each.question].append(each.rating)
        return [Prediction(pair=pair, question=name, value=fmean(values)) for (pair, name), values in found.items()]

    predictions = {name: (choices if is_ranking(study) else ratings)(own) for name, own in file.of_models.items()}
    store_models(study, predictions)
    return {"predictions": sum(map(len, predictions.values()))}


def _chosen(answers: list[Any], question: str, control: str) -> tuple[list[Any], str]:
    """Return the answers as the Settings choose and name them, and the question of a comparison."""
    if isinstance(answers[0], ComparisonAnswer):
        return on_one_question(answers, question)
    if not control or control.casefold() == ORIGINAL:
        return answers, ""
    names = {each.system.casefold(): each.system for each in answers}
    if control.casefold() not in names:
        raise InputError(f"no version is named {shortened(control)}. The versions are {', '.join(names.values())}.")
    if ORIGINAL in names:
        raise InputError(f"the version {names[ORIGINAL]} is the control by its name. Rename it to choose another.")
    return [
        replace(each, system=ORIGINAL) if each.system == names[control.casefold()] else each for each in answers
    ], ""


def _layout(answers: list[Any]) -> Layout:
    if isinstance(answers[0], ComparisonAnswer):
        return comparison_layout(answers)
    return rating_layout(answers) if isinstance(answers[0], RatingAnswer) else comprehension_layout(answers)


def _is_no_text(system: str) -> bool:
    return arm_name(system) == NO_TEXT


def _store(study: Study, answers: Sequence[ItemAnswer], pages: Sequence[Page]) -> int:
    """Write all of the Study's rows, and return how many answers count. It is a draft until the last is written."""
    items = list(dict.fromkeys(map(item_of, answers)))
    table = _dataset(items, answers, has_controls=not design_of(study).compares)
    study.dataset = import_dataset(project=study.project, name=study.name, file=table, language=study.language)
    last_worker = Worker.objects.aggregate(last=Max("pk"))["last"] or 0
    try:
        study.save()
        study.systems.set(study.dataset.systems.all())
        read = [(page, worker) for page, worker in zip(pages, _workers(study, pages), strict=True) if worker]
        placed = _write_pairs(study, items, read)
        begin_step("Storing the answers")
        _write_judgements(study, placed)
        insert(Participation, _participations(study, placed))
        sizes = Counter(each.pair for each in placed)
        study.judges, study.pair_count = min(max(sizes.values(), default=1), MAX_JUDGES), len(sizes)
        study.state = Study.State.PAUSED
        study.save(update_fields=["judges", "pair_count", "state"])
    except BaseException:
        study.dataset.delete()
        names = {each.worker for each in answers} | {""}
        unused = Worker.objects.filter(route=Route.IMPORT, pk__gt=last_worker).exclude(
            pk__in=Assignment.objects.values("worker")
        )
        for ids in in_turns([pk for pk, name in unused.values_list("pk", "external_id") if name in names]):
            Worker.objects.filter(pk__in=ids).delete()
        raise
    return sum(len(each.page.answers) or 1 for each in placed)


def _dataset(items: Sequence[Item], answers: Sequence[ItemAnswer], *, has_controls: bool) -> DatasetFile:
    """Return a Sentence for each item, and each system's first text of it. A control arm is no System."""
    originals = {item_of(each): each.original for each in reversed(answers) if each.original}
    outputs: dict[str, dict[Item, str]] = defaultdict(dict)
    for each in answers:
        for system, text in texts_by_system(each).items():
            own = originals if has_controls and system.casefold() == ORIGINAL else outputs[system]
            own[item_of(each)] = own.get(item_of(each)) or text
    return DatasetFile(
        labels=_labels(items),
        originals=[originals.get(item, "") for item in items],
        references={},
        systems={
            system_name(system): [texts.get(item) for item in items]
            for system, texts in outputs.items()
            if not (has_controls and _is_no_text(system))
        },
        notes={},
        documents=[str(document or "") for document, _ in items],
    )


def _labels(items: Sequence[Item]) -> list[str]:
    """Return the ID of each item's Sentence, which has its document's name too if the item's own is not enough."""
    names = Counter(name for _, name in items)
    return [f"{document} / {name}" if document and names[name] > 1 else str(name) for document, name in items]


def _workers(study: Study, pages: Sequence[Page]) -> list[int | None]:
    """Return the id of each Page's Worker, or None if they have withdrawn.

    Where a file names nobody, each Page has a Worker of its own. Where it names some, the others count as one Worker
    for each document or item and group, as they do in `laymaker analyse`.
    """
    named = imported_workers(study, Route.IMPORT, {str(each.first.worker) for each in pages if each.first.worker})

    def unnamed_key(number: int, answer: ItemAnswer) -> str:
        reader = (answer.document or (answer.item,), answer.groups) if study.has_worker_ids else number
        return digest(study.project.salt, study.imported_digest, repr(reader))

    keys = {n: unnamed_key(n, each.first) for n, each in enumerate(pages) if each.first.worker is None}
    rows = ((key, new_pseudonym(UNNAMED)) for key in dict.fromkeys(keys.values()))
    shared: dict[str, Any] = {
        "project": study.project_id,
        "route": Route.IMPORT.value,
        "external_id": "",
        "verified": False,
    }
    insert_plain(Worker, ["key", "pseudonym"], rows, **shared)
    ids = dict(Worker.objects.filter(route=Route.IMPORT, external_id="").values_list("key", "pk")) if keys else {}
    known: dict[Hashable, int] = {name: worker.pk for name, worker in named.items()}
    return [ids[keys[n]] if n in keys else known.get(each.first.worker) for n, each in enumerate(pages)]


def _write_pairs(study: Study, items: Sequence[Item], read: Sequence[tuple[Page, int]]) -> list[_Placed]:
    """Write a StudyPair and a Showing for each thing that was shown, and again for each time that a Worker saw it."""
    owned = {"project": study.project_id, "study": study.pk}
    repeats, numbers, of_pages = Counter[tuple[Shown, int]](), dict[tuple[Shown, int], int](), []
    for page, worker in read:
        of_pages.append(numbers.setdefault((page.shown, repeats[page.shown, worker]), len(numbers)))
        repeats[page.shown, worker] += 1
    shown = [each for each, _ in numbers]
    keys = [digest(study.imported_digest, str(number)) for number in range(len(shown))]
    insert_plain(Pair, ["key"], ([key] for key in keys), project=study.project_id)
    pair_ids = dict(Pair.objects.values_list("key", "pk"))
    sentences = dict(
        zip(items, study.dataset.sentences.order_by("position").values_list("pk", "position"), strict=True)
    )
    rows = (
        (pair_ids[key], each.rival_text, each.text, _questions_json(each), sentences[each.item][1])
        for key, each in zip(keys, shown, strict=True)
    )
    insert_plain(StudyPair, ["pair", "original", "candidate", "questions", "original_number"], rows, source="", **owned)
    stored = dict(study.pairs.values_list("pair__key", "pk"))
    ids = [stored[key] for key in keys]
    showings = ((sentences[each.item][0], each.system, each.rival, pk) for each, pk in zip(shown, ids, strict=True))
    insert_plain(Showing, ["sentence", "system", "rival", "study_pair"], showings, **owned)
    return [_Placed(page, worker, ids[number]) for (page, worker), number in zip(read, of_pages, strict=True)]


def _questions_json(shown: Shown) -> str:
    return json.dumps([each.question() for each in shown.markings])


def _write_judgements(study: Study, placed: Sequence[_Placed]) -> None:
    """Write an Assignment, a Judgement and a filled Seat for each Page."""
    project, now = study.project_id, connection.ops.adapt_datetimefield_value(timezone.now())
    numbers = dict(study.pairs.values_list("pk", "original_number"))
    insert_plain(
        Assignment,
        ["study_pair", "worker", "original_number", "original_at_a", "key"],
        ((pair, worker, numbers[pair], page.rival_at_a, digest(str(pair), "")) for page, worker, pair in placed),
        project=project,
        study=study.pk,
        created_at=now,
        **_defaults(Assignment, "kind", "side_known", "wanted", "given", "skipped", "report", "copies", "tab_leaves"),
    )
    assignments = {row[:2]: row[2] for row in study.assignments.values_list("study_pair", "worker", "pk")}
    insert_plain(
        Judgement,
        ["assignment", "study_pair", "worker", "choice", "answers", "seconds"],
        (
            (assignments[pair, worker], pair, worker, page.choice, json.dumps(page.answers), page.seconds)
            for page, worker, pair in placed
        ),
        project=project,
        created_at=now,
        superseded=False,
    )
    judgements = dict(Judgement.objects.filter(assignment__study=study).values_list("assignment", "pk"))
    insert_plain(
        Seat,
        ["study_pair", "position", "original_at_a", "worker", "judgement"],
        (
            (pair, position, page.rival_at_a, worker, judgements[assignments[pair, worker]])
            for position, (page, worker, pair) in enumerate(placed)
        ),
        project=project,
        study=study.pk,
        state=Seat.State.FILLED.value,
    )


def _defaults(model: Any, *fields: str) -> dict[str, Any]:
    """Return the defaults of a model's fields, which a plain insert doesn't apply by itself."""
    return {name: model._meta.get_field(name).get_default() for name in fields}


def _participations(study: Study, placed: Sequence[_Placed]) -> Iterator[Participation]:
    """Yield a Participation for each Worker who is in a group, with their groups as answers to the questionnaire."""
    options = {each["name"]: each["options"] for each in study.questionnaire}
    profiles: dict[int, dict[str, int]] = defaultdict(dict)
    for page, worker, _ in placed:
        for by, group in page.first.groups.items():
            profiles[worker][by] = options[by].index(group)
    for worker, profile in profiles.items():
        yield Participation(project_id=study.project_id, study_id=study.pk, worker_id=worker, profile=profile)
