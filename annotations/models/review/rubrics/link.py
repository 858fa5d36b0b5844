"""The rubric for a link between a professional and a lay text (Campillos-Llanos et al., 2022)."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext, gettext_noop

from annotations.models.review.rubrics.base import Answer, Rubric, Shown, one_of, typed_text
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
