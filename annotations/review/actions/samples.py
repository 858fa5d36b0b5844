"""Drawing a Sample of changed Outputs for review, and deleting one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate
from typing import Any

from django.db import transaction

from annotations.core.audit import Event, audit
from annotations.core.flushing import flush_deleted_pages
from annotations.core.reruns import note, noted_earlier
from annotations.core.rows import save_checked
from annotations.datasets.fact_checks import IS_FLAGGED
from annotations.datasets.queries import systems_named
from annotations.files.text import check_text
from annotations.models import Dataset, System
from annotations.models.review import Queue, Sample
from annotations.models.tokens import digest
from annotations.review.actions.queues import fill_queue, require_unreviewed
from annotations.review.operations import MAX_ITEMS, SAMPLE_SEED
from annotations.review.rubrics import RUBRICS, default_rubrics, fixed_rubrics
from annotations.review.rubrics.questions import OWN_QUESTIONS, experts_questions
from annotations.studies.questions import Question
from simplifier.differences import differences
from simplifier.errors import InputError
from simplifier.languages import Tool, require
from simplifier.sampling import draw_stratified, uniform
from simplifier.text import canonical

MAX_TERM_WORDS = 4
_ARTICLES = re.compile(r"\A(?:(?:an?|the|de|del|al|el|la|los|las|una?) )+")


@dataclass
class Candidate:
    """An original and a rewrite, with how many Outputs of each System are just that."""

    sentence_id: int
    original: str
    rewrite: str
    systems: Counter[str] = field(default_factory=Counter)
    recorded: list[tuple[str, str]] = field(default_factory=list)
    suspicion: tuple[bool, float] = (False, 0.0)
    """Whether it is flagged, and the score of its Check, which is 0 while it has had only the quick check."""

    def replacements(self) -> list[tuple[str, str]]:
        """Return the replacements that our simplifier recorded or, for another System, the phrases that it swapped."""
        found = self.recorded or [
            (each.before, each.after)
            for each in differences(self.original, self.rewrite)
            if _is_phrase(each.before) and each.after and len(each.after.split()) <= 2 * MAX_TERM_WORDS
        ]
        bare = dict.fromkeys((_bare(term), _bare(label)) for term, label in found)
        return [(term, label) for term, label in bare if term != label]


def _bare(phrase: str) -> str:
    """Return a phrase in lower case, without an article that an edit took in.

    Blocking "an infarct" would leave "the infarct" to be replaced.
    """
    return _ARTICLES.sub("", " ".join(phrase.lower().split()))


def _is_phrase(text: str) -> bool:
    return any(map(str.isalpha, text)) and len(text.split()) <= MAX_TERM_WORDS


def systems_to_review(dataset: Dataset, names: Sequence[str] | None) -> list[System]:
    """Return the named Systems. By default these are all but the references, as in the paper.

    A Dataset that has nothing else gives its references.
    """
    if not dataset.systems.filter(ready=True).exists() or (names is not None and not names):
        raise InputError("A review needs at least one system. Upload outputs or run the simplifier, and choose it.")
    chosen = list(dict.fromkeys(systems_named(dataset, names)))
    return chosen if names else [each for each in chosen if each.kind != System.Kind.REFERENCE] or chosen


def changed_outputs(systems: Sequence[System], *, flagged: bool) -> dict[str, Candidate]:
    """Return the Systems' Outputs that differ from their originals, by the digest of the two texts."""
    candidates: dict[str, Candidate] = {}
    canonical_original = cache(canonical)
    for system in systems:
        outputs = system.outputs.filter(IS_FLAGGED) if flagged else system.outputs.all()
        columns = ("sentence", "sentence__text", "text", "replacements", "is_flagged", "fact_check__score")
        rows = outputs.annotate(is_flagged=IS_FLAGGED).order_by("sentence").values_list(*columns)
        for sentence_id, original, rewrite, replacements, is_flagged, score in rows:
            texts = canonical_original(original), canonical(rewrite)
            if texts[0] != texts[1]:
                candidate = candidates.setdefault(digest(*texts), Candidate(sentence_id, original, rewrite))
                candidate.systems[system.name] += 1
                candidate.suspicion = max(candidate.suspicion, (bool(is_flagged), score or 0.0))
                candidate.recorded += [(each["term"], each["replacement"]) for each in replacements or ()]
    return candidates


def draw_sample(
    *,
    dataset: Dataset,
    systems: Sequence[str] | None = None,
    rubrics: Sequence[str] | None = None,
    questions: Sequence[Mapping[str, Any] | str] = (),
    size: int | None = None,
    flagged: bool = False,
    hunt: bool = False,
    seed: int = SAMPLE_SEED.default,
    name: str = "",
    simulated: bool = False,
    **queue_settings: Any,
) -> Sample:
    """Draw `size` different Items, or all, and make a Queue of them for each rubric, and one for any `questions`.

    To `hunt` errors, it takes the most suspect Outputs. `queue_settings` are those of QUEUE_SETTINGS.
    """
    if earlier := noted_earlier(Sample):
        return earlier
    asked = _questions_by_rubric(rubrics, experts_questions(questions, dataset.language))
    check_text("The name", name)
    chosen = systems_to_review(dataset, systems)
    if flagged or hunt:
        require(Tool.FACTS, dataset.language)
        if any(system.scores is None for system in chosen):
            raise InputError("The outputs are still being checked for flags. Try again in a moment.")
    candidates = changed_outputs(chosen, flagged=flagged)
    strata = {each.name: {key for key, found in candidates.items() if each.name in found.systems} for each in chosen}
    _check_size(size, strata, len(candidates), flagged)
    if hunt:
        chances = _most_suspect(candidates, size, seed)
    elif any(RUBRICS[each].pairs_originals for each in asked):
        chances = _of_random_originals(candidates, size, seed)
    else:
        chances = _of_each_system(strata, size, seed)
    selection = Sample.Selection.ALL if len(chances) == len(candidates) else Sample.Selection.RANDOM
    if hunt or flagged:
        selection = Sample.Selection.SUSPECT if hunt else Sample.Selection.FLAGGED
    sample = Sample(
        project_id=dataset.project_id,
        dataset=dataset,
        selection=selection,
        seed=seed,
        size=len(chances),
        simulated=simulated,
        strata=[
            {
                "system": system,
                "outputs": sum(candidates[key].systems[system] for key in keys),
                "items": len(keys & chances.keys()),
            }
            for system, keys in strata.items()
        ],
    )
    sample.name = name.strip() or f"{dataset.name[:170]}, {sample.get_selection_display().lower()}"
    items = [_item(candidates[key], chance) for key, chance in chances.items()]
    return _write(sample, asked, items, queue_settings)


def _of_each_system(strata: dict[str, set[str]], size: int | None, seed: int) -> dict[str, float]:
    """Return equally many random Candidates of each System, in the order of serving, with their chances."""
    chances = draw_stratified(strata, size, seed)
    return {key: chances[key] for key in _shuffled(chances, seed)}


def _of_random_originals(candidates: dict[str, Candidate], size: int | None, seed: int) -> dict[str, float]:
    """Return all Candidates of as many random originals as fit in `size`, with their chances.

    The rewrites of one original are served together, so that a Reviewer reads it once, and so that an unfinished review
    still has the same originals for each System.
    """
    by_original = defaultdict(list)
    for key in _shuffled(candidates, seed):
        by_original[canonical(candidates[key].original)].append(key)
    groups = [by_original[each] for each in sorted(by_original, key=lambda original: uniform(seed, original))]
    count = max(sum(size is None or total <= size for total in accumulate(map(len, groups))), 1)
    return {key: count / len(groups) for group in groups[:count] for key in group}


def _most_suspect(candidates: dict[str, Candidate], size: int | None, seed: int) -> dict[str, float]:
    """Return the most suspect Candidates, the worst first. Each stands for itself alone, as if certain to be drawn."""
    order = sorted(_shuffled(candidates, seed), key=lambda key: candidates[key].suspicion, reverse=True)
    return dict.fromkeys(order[:size], 1.0)


def _shuffled(keys: Iterable[str], seed: int) -> list[str]:
    """Return keys in a second random order, so that an unfinished review is a random part of the whole."""
    return sorted(keys, key=lambda key: uniform(f"order {seed}", key))


def _questions_by_rubric(rubrics: Sequence[str] | None, questions: list[Question]) -> dict[str, list[Question]]:
    """Return the name of each Queue's rubric with its Questions. Questions take the place of the default rubrics."""
    offered = fixed_rubrics()
    if rubrics is None:
        rubrics = [] if questions else default_rubrics()
    if not (rubrics or questions) or not set(rubrics) <= set(offered):
        raise InputError(f"Choose one or more of the rubrics {', '.join(offered)}, or give questions of your own.")
    asked: dict[str, list[Question]] = {name: [] for name in offered if name in rubrics}
    return asked | {OWN_QUESTIONS.name: questions} if questions else asked


def _check_size(size: int | None, strata: dict[str, set[str]], available: int, flagged: bool) -> None:
    if not available:
        raise InputError(f"These systems have no {'flagged' if flagged else 'changed'} output to review.")
    least = min(sum(map(bool, strata.values())), available)
    if size is not None and size < least:
        raise InputError(f"The size must be at least {least}, so that each system is in the sample.")
    if min(size or available, available) > MAX_ITEMS:
        raise InputError(f"A review can have at most {MAX_ITEMS:,} items, of the {available:,} here. Give a size.")


def _item(candidate: Candidate, chance: float) -> dict[str, Any]:
    return {
        "sentence_id": candidate.sentence_id,
        "original": candidate.original,
        "rewrite": candidate.rewrite,
        "origin": {
            "weights": {system: outputs / chance for system, outputs in candidate.systems.items()},
            "replacements": candidate.replacements(),
        },
    }


def _write(
    sample: Sample, asked: dict[str, list[Question]], items: list[dict[str, Any]], settings: dict[str, Any]
) -> Sample:
    save_checked(sample)
    shared = {"project_id": sample.project_id, "dataset": sample.dataset, "simulated": sample.simulated, **settings}
    try:
        for rubric, questions in asked.items():
            name = f"{sample.name}: {rubric}"
            queue = Queue(sample=sample, name=name, rubric_name=rubric, questions=questions, size=sample.size, **shared)
            context_of = RUBRICS[rubric].item_contexts(sample.dataset)
            fill_queue(queue, (each | {"context": context_of(each["original"])} for each in items))
    except BaseException:
        sample.delete()
        raise
    with transaction.atomic():
        sample.queues.update(ready=True)
        sample.ready = True
        sample.save(update_fields=["ready"])
        note(sample)
    return sample


@transaction.atomic
def delete_sample(sample: Sample) -> None:
    """Delete a Sample with its Queues, unless any of them has a Review."""
    require_unreviewed(sample.queues.all())
    audit(Event.ERASURE, sample, "deleted it")
    sample.delete()
    flush_deleted_pages()
