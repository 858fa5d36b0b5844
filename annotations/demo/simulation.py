"""Made-up answers for what is marked as simulated: random Workers, a random model judge and scripted Reviewers."""

import math
import random
from collections.abc import Callable
from functools import cache
from statistics import fmean
from typing import Any

from django.db import transaction
from wordfreq import tokenize, zipf_frequency

from annotations.judging.actions import advance
from annotations.judging.admission import give_consent
from annotations.models import Assignment, Choice, Dataset, Judgement, Population, Predictor, Route, Study
from annotations.models.review import Item, Queue
from annotations.models.tokens import digest
from annotations.predictions.actions import new_predictor, store_predictions, verdict_prediction
from annotations.predictions.population import layout_of, plan_population
from annotations.review.actions.reviewing import give_review
from annotations.review.actions.samples import draw_sample
from annotations.review.marks import KEPT, LEFT_OUT, MISSING, Mark, as_sent
from annotations.review.rubrics import Answer, rubric_of
from annotations.review.rubrics.facts import FACTS, FAULTLESS, FAULTY, fact_field
from annotations.review.rubrics.grammar import GRAMMAR
from annotations.review.rubrics.meaning import CHANGED, ERROR_KINDS, MEANING, PRESERVED
from annotations.studies.designs import design_of
from annotations.studies.fields import Answers, Field, plain_fields
from annotations.studies.questions import SLIDER_END, Kind
from annotations.studies.timing import page_seconds
from simplifier.errors import InputError
from simplifier.languages import Tool, knows
from simplifier.sentences import sentence_spans

WORKERS = 21
READERS = 30
"""A comprehension test takes more people, since each reads only one version of a text."""
USUAL_COMMONNESS = 5.3
SLIP_CHANCE = 0.06
LEAST_WORDS_KEPT = 0.55
ITEMS_PER_TRANSACTION = 20
MODEL_JUDGE = "made-up model"
UNEVENNESS = 1.5
"""How far texts differ by chance in the Study with a model judge. A model can help only where texts differ."""
MODEL_KEENNESS, LIKING_FOR_FIRST = 2, 0.15


def simulate_judgements(study: Study, unevenness: float = 0) -> None:
    """Fill an open Study's Seats with the Judgements of random Workers. An interrupted call can be repeated.

    With `unevenness`, each text is easier or harder by a random amount of about that size, the same for all Workers.
    """
    chance, design = random.Random(0), design_of(study)
    secrets = [digest(study.seed, str(number)) for number in range(READERS if design.one_reading else WORKERS)]
    with transaction.atomic():
        for number, secret in enumerate(secrets):
            profile: Answers = {each["name"]: number % len(each["options"]) for each in study.questionnaire}
            name = f"simulated-{number}"
            give_consent(study=study, worker_id=name, secret=secret, route=Route.SIMULATED, profile=profile)
        waiting = {secret: advance(study=study, secret=secret).current for secret in secrets}
    while any(waiting.values()):
        with transaction.atomic():
            for secret, assignment in waiting.items():
                if assignment:
                    waiting[secret] = _answer(study, secret, assignment, chance, unevenness)
    if not design.compares:
        _make_up_times(study, chance)


def _answer(
    study: Study, secret: str, assignment: Assignment, chance: random.Random, unevenness: float
) -> Assignment | None:
    """Answer a page at random, and return the Worker's next one."""
    design, text = design_of(study), assignment.texts[1]
    keenness = _keenness(study, text)
    choice = _choose(assignment.texts, study.language, chance, keenness, unevenness) if design.compares else None
    fields = [each for each in design.fields(study, assignment) if each.options]
    form = {each.name: str(_pick(each, text, study.language, chance)) for each in fields}
    return advance(study=study, secret=secret, answer=(assignment.key, choice), form=form).current


def _keenness(study: Study, text: str) -> float:
    """Return how strongly a Worker prefers commoner words.

    Two rewrites differ far less than a rewrite and its original, and several sentences give more to go on than one.
    """
    return min(len(sentence_spans(text, study.language)), 3) if design_of(study).reports_gain else 6


def simulate_model_judge(study: Study) -> None:
    """Give a simulated pair Study a made-up model judge, unless it has or had one. An interrupted call can be repeated.

    It chooses as the random Workers do, and sometimes just takes the first text, so that its page has a bias to show.
    """
    if not study.simulated:
        raise InputError("A made-up model judge goes only into a study that is marked as simulated.")
    if Population.objects.filter(study=study).exists():
        return
    chance, plan, predictions = random.Random(0), plan_population(study), []
    for number, pair in enumerate(plan.pairs):
        for side, texts in pair.in_both_orders():
            is_lazy = chance.random() < LIKING_FOR_FIRST
            choice = Choice.A if is_lazy else _choose(texts, study.language, chance, MODEL_KEENNESS, UNEVENNESS)
            predictions.append(verdict_prediction(number, side, Choice.verdict(choice, original_at_a=side == "a")))
    with transaction.atomic():
        layout_of(study, plan)
        store_predictions(new_predictor(study, MODEL_JUDGE, Predictor.Source.SIMULATED), predictions)


@cache
def _commonness(text: str, language: str) -> float:
    """Return the mean Zipf frequency of a text's words."""
    return fmean(zipf_frequency(word, language) for word in tokenize(text, language))


def _choose(texts: tuple[str, str], language: str, chance: random.Random, keenness: float, unevenness: float) -> Choice:
    """Return a random Choice between two texts, which tends to prefer the one with commoner words."""
    if not knows(Tool.RARE_WORDS, language):
        return chance.choice(list(Choice))
    a, b = (keenness * (_commonness(text, language) + random.Random(text).gauss(0, unevenness)) for text in texts)
    return chance.choices(list(Choice), weights=[math.exp(a - b), math.exp(b - a), 1.0, 0.1])[0]


def _pick(field: Field, text: str, language: str, chance: random.Random) -> int:
    """Return the place of a random option.

    A right answer is likelier the more of its words the text has, and a high rating the commoner the text's words are.
    """
    places = range(len(field.options))
    if (key := field.question.get("key")) is not None:
        right = [each.stored for each in field.options].index(key)
        wanted = set(tokenize(field.options[right].label, language))
        said = len(wanted.intersection(tokenize(text, language))) / len(wanted)
        return right if chance.random() < 0.8 * said else chance.choice(places)
    leaning = 1 + 2 * (_commonness(text, language) - USUAL_COMMONNESS)
    return chance.choices(places, weights=[math.exp(leaning * place) for place in places])[0]


def _make_up_times(study: Study, chance: random.Random) -> None:
    """Give each Judgement about the time that its page should take, since results show how long people read."""
    judgements = list(Judgement.objects.filter(assignment__study=study).select_related("study_pair").order_by("pk"))
    for each in judgements:
        each.seconds = page_seconds(study, each.study_pair) * chance.lognormvariate(0, 0.3)
    Judgement.objects.bulk_update(judgements, ["seconds"])


def add_reviews(dataset: Dataset, *, suffix: str) -> None:
    """Draw one Sample with scripted labels, and one that is left for the visitor."""
    _add_sample(dataset, f"A finished review with simulated labels{suffix}", size=80, simulated=True)
    _add_sample(dataset, f"Try reviewing{suffix}", size=80)


def add_reviews_of_facts(dataset: Dataset) -> None:
    """Do as `add_reviews` does for the facts of documents, and add a hunt, which needs the Dataset to be scored."""
    rubrics = [GRAMMAR.name, MEANING.name, FACTS.name]
    _add_sample(dataset, "A finished review of documents with simulated labels", rubrics=rubrics, simulated=True)
    _add_sample(dataset, "Try reviewing facts", rubrics=[FACTS.name])
    _add_sample(dataset, "Try hunting errors", rubrics=[FACTS.name], hunt=True)


def _add_sample(dataset: Dataset, name: str, **settings: Any) -> None:
    """Draw the Sample of this name and, if it is simulated, settle it, as far as that is still to do."""
    sample = dataset.samples.filter(ready=True, name=name).first() or draw_sample(
        dataset=dataset, name=name, reviews_per_item=2, batch_size=20, **settings
    )
    for queue in sample.queues.filter(simulated=True):
        simulate_reviews(queue, _random_answer)


def _random_answer(item: Item, chance: random.Random) -> Answer:
    if item.queue.questions:
        return _slip(item.queue, chance)
    if rubric_of(item.queue) == FACTS:
        return _answer_on_facts(item, chance)
    if rubric_of(item.queue) == GRAMMAR:
        return {"label": chance.choices(list(GRAMMAR.labels), weights=[37, 2, 1])[0]}
    if item.sentence and (facts := item.sentence.key_facts.all()):
        changed = {"label": CHANGED, "kinds": ["omission"], "harm": chance.random() < 0.5}
        return changed if any(_is_missing(each.text, item) for each in facts) else {"label": PRESERVED}
    if chance.random() < 0.8:
        return {"label": PRESERVED}
    return {"label": CHANGED, "kinds": [chance.choice(list(ERROR_KINDS))], "harm": chance.random() < 0.2}


def _answer_on_facts(item: Item, chance: random.Random) -> Answer:
    """Give a verdict on each key fact and, for one that is missing, mark about the sentence that states it."""
    facts, sentences = item.context["key_facts"], sentence_spans(item.original, item.queue.texts.language)
    marks, verdicts = {}, {fact_field(place): KEPT for place in range(len(facts))}
    for place, fact in enumerate(facts):
        if _is_missing(fact["text"], item):
            start, end = sentences[place * len(sentences) // len(facts)]
            marks[start] = as_sent(Mark(kind=LEFT_OUT, start=start, end=end, words="", harm=chance.random() < 0.5))
            verdicts[fact_field(place)] = MISSING
    return {"label": FAULTY if marks else FAULTLESS, "marks": list(marks.values()), **verdicts}


def _is_missing(fact: str, item: Item) -> bool:
    """Return whether an Item's rewrite lacks most of the words of a key fact."""
    language = item.queue.texts.language
    said = set(tokenize(item.rewrite, language))
    return fmean(word in said for word in tokenize(fact, language)) < LEAST_WORDS_KEPT


def _slip(queue: Queue, chance: random.Random) -> Answer:
    """Return any one of the labels, with any answer to each of the Queue's Questions. On facts, it marks nothing."""
    if rubric_of(queue) == FACTS:
        return {"label": FAULTLESS}
    answer = {"label": chance.choice(list(rubric_of(queue).labels))}
    for field in plain_fields(queue.questions):
        is_free = field.question["kind"] == Kind.TEXT
        answer[field.name] = "Simulated." if is_free else str(chance.randrange(len(field.options) or SLIDER_END + 1))
    return answer


def simulate_reviews(queue: Queue, truth: Callable[[Item, random.Random], Answer]) -> None:
    """Have scripted Reviewers settle every Item of a simulated Queue. An interrupted call can be repeated.

    Each Reviewer gives the answer that `truth` returns, but for a few slips. The adjudicator never slips.
    """
    if not queue.simulated:
        raise InputError("Scripted labels go only into a queue that is marked as simulated.")
    parts = {f"Script {n + 1}": False for n in range(queue.reviews_per_item)} | {"Adjudicating script": True}
    *reviewers, adjudicator = (
        queue.reviewers.get_or_create(project_id=queue.project_id, name=name, adjudicates=adjudicates)[0]
        for name, adjudicates in parts.items()
    )
    unsettled = list(queue.items.exclude(state=Item.State.SETTLED).order_by("number"))
    for start in range(0, len(unsettled), ITEMS_PER_TRANSACTION):
        with transaction.atomic():
            for item in unsettled[start : start + ITEMS_PER_TRANSACTION]:
                chance = random.Random(f"{queue.rubric_name} {item.original} {item.rewrite}")
                answer = truth(item, chance)
                for reviewer in reviewers:
                    slip = _slip(queue, chance)
                    give_review(reviewer, item.number, slip if chance.random() < SLIP_CHANCE else answer)
                if queue.items.filter(pk=item.pk, state=Item.State.DISPUTED).exists():
                    give_review(adjudicator, item.number, answer)
