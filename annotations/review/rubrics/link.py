"""The rubric for a link between a professional and a lay text (Campillos-Llanos et al., 2022)."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from django.utils.translation import gettext, gettext_noop

from annotations.models.review import Item, Queue, Reviewer
from annotations.review.queries.outcomes import Outcome, StandingReview, tally
from annotations.review.queries.reviewer import disputed_answers, latest_proposals
from annotations.review.rubrics import Answer, Rubric, Shown, one_of, typed_text
from simplifier.alignment.flags import IDENTICAL, link_flags
from simplifier.alignment.links import joined
from simplifier.errors import InputError

ACCEPTED, REJECTED = "accepted", "rejected"
EXTENDED, RELINKED = "extended", "relinked"
REJECTIONS = {
    "criterion-2": gettext_noop("Hardly changed"),
    "criterion-3": gettext_noop("Unexplained acronym"),
    "criterion-4": gettext_noop("Essential information lost"),
    "criterion-5": gettext_noop("Contradictory or imprecise"),
    "different-content": gettext_noop("Not the same content"),
}
SIDES = ("source", "target")


class LinkRubric(Rubric):
    derived = ("source_text", "target_text", "change")

    def read(self, item: Shown, answer: Answer) -> tuple[str, dict[str, Any]]:
        label = one_of(self.labels, answer.get("label"), gettext("Accept the pair, or choose a reason to reject it."))
        notes = {
            "question": typed_text(gettext("The question"), answer.get("question", "")),
            "comment": typed_text(gettext("The comment"), answer.get("comment", "")),
        }
        if label == REJECTED:
            reason = one_of(REJECTIONS, answer.get("reason"), gettext("Choose a reason to reject the pair."))
            return label, {"reason": reason, **notes}
        chosen = chosen_pair(item.link, answer)
        old, new = (
            {(side, n) for side in SIDES for n in each[side]}
            for each in ({"source": item.link.source, "target": item.link.target}, chosen)
        )
        if not old & new:
            raise InputError(gettext("That is another pair altogether. Add it as a new link, or put the ticks back."))
        return label, {**chosen, "change": "" if new == old else EXTENDED if new > old else RELINKED, **notes}

    def as_typed(self, label: str, details: Answer) -> dict[str, Any]:
        ticks = {side: list(map(str, details[side])) for side in SIDES if side in details}
        return super().as_typed(label, details) | ticks

    def agree(self, answers: Sequence[Answer]) -> bool:
        # Two reasons for rejecting are no disagreement, but two ways of linking are.
        return len({(each["label"], each.get("source_text"), each.get("target_text")) for each in answers}) == 1


def ticked_pair(link: Any, answer: Answer) -> dict[str, Any]:
    """Return the numbers and the texts of the sentences of `link`'s document that are ticked in `answer`."""
    chosen: dict[str, Any] = {}
    for side in SIDES:
        units, ticked = getattr(link.document, side), set(map(str, answer.get(side, ())))
        chosen[side] = [number for number, text in enumerate(units) if text and str(number) in ticked]
        chosen[f"{side}_text"] = joined(units, chosen[side])
    return chosen


def chosen_pair(link: Any, answer: Answer) -> dict[str, Any]:
    """Return `ticked_pair`, after checking that the ticked sentences can be a pair."""
    chosen = ticked_pair(link, answer)
    if sorted(len(chosen[side]) for side in SIDES) not in ([1, 1], [1, 2]):
        raise InputError(gettext("Tick one passage on each side, or one on one side and two on the other."))
    if IDENTICAL in link_flags(chosen["source_text"], chosen["target_text"], link.corpus.language):
        raise InputError(gettext("The ticked passages are identical, so they can’t be a pair."))
    return chosen


LINK = LinkRubric(
    "link",
    gettext_noop("Links"),
    gettext_noop("Is this a good lay version of the professional text?"),
    {ACCEPTED: gettext_noop("Accepted"), REJECTED: gettext_noop("Rejected")},
)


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


def version_to_show(reviewer: Reviewer, item: Item) -> Answer | None:
    """Return the accepted pair that a disputed Item opens with, or None if nobody has accepted one.

    Accept takes the pair on the screen, so that must be one that somebody wants, which the aligner's may not be. The
    newest proposal comes first, then the person's own answer, then an answer that left the link as it was.
    """
    reviews = sorted(
        disputed_answers(reviewer, item),
        key=lambda each: (each.reviewer_id != reviewer.pk, bool(each.details.get("change"))),
    )
    answers = [*latest_proposals(item).values(), *({"label": each.label, **each.details} for each in reviews)]
    return next((each for each in answers if each["label"] == ACCEPTED), None)
