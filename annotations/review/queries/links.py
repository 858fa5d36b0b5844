"""What has come of a Queue of Links."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from annotations.models.review import Item, Queue
from annotations.models.review.rubrics.link import ACCEPTED, EXTENDED, REJECTIONS, RELINKED
from annotations.review.queries.outcomes import Outcome, StandingReview, tally


def verdict(outcome: Outcome) -> StandingReview | None:
    return outcome.deciding[0] if outcome.is_settled else None


def link_results(queue: Queue, found: Sequence[Outcome]) -> dict[str, Any]:
    """Yields are of drawn Links that are settled. Links that reviewers added are counted apart."""
    drawn = [each for each in found if not each.is_added]
    added = [final for each in found if each.is_added and (final := verdict(each))]
    by_batch = _grouped(drawn, lambda each: each.batch)
    return _yield(drawn) | {
        "added": len(found) - len(drawn),
        "added_and_accepted": sum(each.label == ACCEPTED for each in added),
        "for_doctor": queue.items.filter(state=Item.State.DISPUTED, for_doctor=True).count(),
        "reasons": tally(REJECTIONS, (each.reasons for each in found if verdict(each))),
        "batches": [{"batch": each.number, **each.drawn_by, **by_batch[each.number]} for each in queue.batches.all()],
        "by_collection": _grouped(drawn, lambda each: each.origin["collection"]),
        "by_score": _grouped(drawn, lambda each: _score_band(each.origin["score"])),
    }


def yield_rows(results: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    return [
        ("All", results),
        *((f"Batch {each['batch']}, seed {each['seed']}", each) for each in results["batches"]),
        *((f"From {name}", each) for name, each in results["by_collection"].items()),
        *((f"Score {band}", each) for band, each in results["by_score"].items()),
    ]


def _score_band(score: float) -> str:
    tenth = min(int(round(score * 10, 6)), 9)
    return f"{tenth / 10:.1f} to {(tenth + 1) / 10:.1f}"


def _grouped(found: Sequence[Outcome], key: Callable[[Outcome], Any]) -> dict[Any, dict[str, Any]]:
    groups = defaultdict(list)
    for each in found:
        groups[key(each)].append(each)
    return {name: _yield(groups[name]) for name in sorted(groups)}


def _yield(found: Sequence[Outcome]) -> dict[str, Any]:
    settled = [final for each in found if (final := verdict(each))]
    changes = Counter(each.details["change"] for each in settled if each.label == ACCEPTED)
    return {
        "drawn": len(found),
        "settled": len(settled),
        "accepted": changes.total(),
        "yield": changes.total() / len(settled) if settled else None,
        "extended": changes[EXTENDED],
        "relinked": changes[RELINKED],
    }
