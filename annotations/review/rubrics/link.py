"""The rubric for a link between a professional and a lay text (Campillos-Llanos et al., 2022)."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypedDict, cast

from django.http import QueryDict
from django.utils.translation import gettext, gettext_noop

from annotations.core.printing import print_record
from annotations.models.corpora import Link
from annotations.models.review import Hold, Item, Queue, Review, Reviewer
from annotations.review.printing import print_section
from annotations.review.queries.outcomes import Outcome, StandingReview, tally
from annotations.review.queries.reviewer import disputed_answers, latest_proposals, sees_others, thread
from annotations.review.rubrics import (
    Answer,
    Filter,
    Paginate,
    Results,
    Rubric,
    Shown,
    Wording,
    compared,
    one_of,
    posted_texts,
    typed_text,
)
from simplifier.alignment.flags import IDENTICAL, link_flags
from simplifier.alignment.links import joined
from simplifier.errors import InputError
from simplifier.metrics.display import format_score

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


FLAG_TEXTS = {
    "identical": gettext_noop("Identical"),
    "nearly-identical": gettext_noop("Nearly identical"),
    "acronym": gettext_noop("Unexplained acronym"),
    "numbers": gettext_noop("Numbers differ"),
    "negation": gettext_noop("Negation differs"),
    "content-loss": gettext_noop("Much shorter"),
}
_CHANGES = {EXTENDED: gettext_noop("Extended"), RELINKED: gettext_noop("Relinked")}
# On either side of the Link. More would slow every screen of a long document, so the rest comes on request.
SHOWN_AROUND = 60
# The digits are the criteria's numbers.
_REJECTION_KEYS = "2345n"
_SIDE_KEYS = {"source": "qwer", "target": "iopl"}

# The key "yield" is a word of Python's, so a class can't declare it.
_Share = TypedDict("_Share", {"yield": float | None})


class Yield(_Share):
    """How many of some drawn Links are settled and accepted. `yield` is the accepted share of the settled ones."""

    drawn: int
    settled: int
    accepted: int
    extended: int
    relinked: int


class BatchFilters(TypedDict):
    """What a batch was drawn with, which is enough to draw it again."""

    seed: int
    collections: list[str]
    min_score: float
    max_score: float
    unflagged: bool


class BatchYield(Yield, BatchFilters):
    batch: int


class LinkResults(Yield):
    added: int
    added_and_accepted: int
    for_doctor: int
    reasons: dict[str, int]
    batches: list[BatchYield]
    by_collection: dict[str, Yield]
    by_score: dict[str, Yield]


class LinkDetails(TypedDict, total=False):
    """The accepted pair or the `reason` for a rejection. `agreed` marks what a discussion settled on."""

    source: list[int]
    target: list[int]
    source_text: str
    target_text: str
    change: str
    reason: str
    question: str
    comment: str
    agreed: bool


class LinkQueueResults(TypedDict):
    links: LinkResults


class LinkRubric(Rubric):
    """Asks whether a Link is a good pair. Its buttons `add` and `refer` belong to `corpora`, and are set by wiring."""

    is_of_outputs = False
    derived = ("source_text", "target_text", "change")
    passive_buttons = ("whole",)
    reasons = REJECTIONS
    source_columns = {"rewrite": str, "document": str, "collection": str, "score": float | None, "added": bool}
    details_record = LinkDetails
    detail_columns = ("reason", "change", "source_text", "target_text", "question", "comment", "agreed")
    printed_details = ("reason", "change", "question", "comment")
    items_name, scripts = "Links", ("links.js",)
    queue_template = "review/rubrics/link_queue.html"
    results_record = LinkQueueResults
    filters = {
        "change": Filter(
            lambda outcome, change: any(each.details.get("change") == change for each in outcome.deciding)
        ),
        "added": Filter(
            lambda outcome, wanted: outcome.is_added == (wanted == "true"),
            lambda wanted: "Added by a reviewer" if wanted == "true" else "Not added by a reviewer",
        ),
    }

    def form_context(self, hold: Hold, typed: Answer, disputed: Sequence[Review], form: QueryDict) -> dict[str, Any]:
        return link_context(hold.reviewer, hold.item, typed, whole="whole" in form)

    def posted(self, form: QueryDict) -> Answer:
        """Return the verdict, the notes and the ticks in a form.

        Ticks that are still as the page started with them are nobody's work, so they count only if they are accepted.
        """
        typed = {**super().posted(form), **posted_texts(form, "comment", "question")}
        if "accept" in form:
            offered = dict(zip(SIDES, map(str.split, form.get("accept", "").split("/")), strict=False))
            return {**typed, "label": ACCEPTED, **offered}
        ticked = {side: form.getlist(side) for side in SIDES}
        if _pair_name(ticked) != form.get("start") or form.get("label") == ACCEPTED:
            typed |= ticked
        return typed | {"label": REJECTED, "reason": form["rejection"]} if "rejection" in form else typed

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

    def needs_doctor(self, item: Item, answers: Sequence[Answer]) -> bool:
        return (
            any(each["question"] for each in answers)
            or item.remarks.filter(for_doctor=True).exists()
            or _was_for_doctor(item)
        )

    def invitation(self, reviewer: Reviewer) -> str:
        if reviewer.is_doctor:
            return gettext(
                "We are pairing professional medical texts with their lay versions. "
                "Would you settle the medical questions that our reviewers raise?"
            )
        if reviewer.adjudicates:
            return gettext(
                "We are pairing professional medical texts with their lay versions. "
                "Would you settle the pairs that our reviewers disagree on?"
            )
        return gettext(
            "We are pairing professional medical texts with their lay versions. "
            "Would you check the pairs that a program proposes?"
        )

    def worded(self, label: str, details: Answer, *, with_pair: bool = False) -> Wording:
        """Return a checked Answer in words. The pair's texts appear if the Link was changed, or `with_pair`."""
        change, reason = details.get("change"), REJECTIONS.get(details.get("reason", ""))
        lines = {
            gettext("Professional text"): (change or with_pair) and details.get("source_text"),
            gettext("Lay text"): (change or with_pair) and details.get("target_text"),
            gettext("Reason"): reason and gettext(reason),
            gettext("Question for the doctor"): details.get("question"),
            gettext("Comment"): details.get("comment"),
        }
        return self.wording(label, lines, [gettext(_CHANGES[change])] if change else [])

    def worded_form(self, item: Item, typed: Answer) -> Wording:
        return self.worded(typed.get("label", ""), {**typed, **ticked_pair(item.link, typed)}, with_pair=True)

    def source_name(self, item: Mapping[str, Any]) -> str:
        return item["document"]

    def queue_results(self, queue: Queue, found: Sequence[Outcome]) -> LinkQueueResults:
        return LinkQueueResults(links=link_results(queue, found))

    def queue_context(self, summary: Results, paginate: Paginate) -> dict[str, Any]:
        return {"yields": yield_rows(summary["links"]), "reasons": self.reason_rows(summary["links"]["reasons"])}

    def print_queue(self, summary: Results) -> None:
        results, columns = summary["links"], ("drawn", "settled", "accepted", "extended", "relinked")
        rows = [
            {"links": name, **{column: row[column] for column in columns}, "yield": format_score(row["yield"])}
            for name, row in yield_rows(results)
        ]
        print_section("Yield", rows)
        reasons = [{"reason": name, "items": count} for name, count in results["reasons"].items()]
        print_section("Reasons for rejection", reasons)
        print_record({name: results[name] for name in ("added", "for_doctor")}, "table")


def _was_for_doctor(item: Item) -> bool:
    """Return whether an added pair had a medical question in an earlier review, which adding it must not get around."""
    if item.link is None or not item.origin["added"]:
        return False
    same_pair = Link.objects.filter(corpus=item.link.corpus_id, digest=item.link.digest)
    return Item.objects.filter(link__in=same_pair, number__lt=item.number, for_doctor=True).exists()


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
    """Return the review that decides an Item, or None while the Item is not settled."""
    return outcome.deciding[0] if outcome.is_settled else None


def link_results(queue: Queue, found: Sequence[Outcome]) -> LinkResults:
    """Return the yields of the drawn Links that are settled. Links that Reviewers added are counted apart."""
    drawn = [each for each in found if not each.is_added]
    added = [final for each in found if each.is_added and (final := verdict(each))]
    by_batch = _grouped(drawn, lambda each: each.batch)
    return {
        **_yield(drawn),
        "added": len(found) - len(drawn),
        "added_and_accepted": sum(each.label == ACCEPTED for each in added),
        "for_doctor": queue.items.filter(state=Item.State.DISPUTED, for_doctor=True).count(),
        "reasons": tally(REJECTIONS, (each.reasons for each in found if verdict(each))),
        "batches": [
            cast(BatchYield, {"batch": each.number, **each.drawn_by, **by_batch[each.number]})
            for each in queue.batches.all()
        ],
        "by_collection": _grouped(drawn, lambda each: each.origin["collection"]),
        "by_score": _grouped(drawn, lambda each: _score_band(each.origin["score"])),
    }


def yield_rows(results: LinkResults) -> list[tuple[str, Results]]:
    """Return the name and the Yield of each row of the table of yields."""
    return [
        ("All", results),
        *((f"Batch {each['batch']}, seed {each['seed']}", each) for each in results["batches"]),
        *((f"From {name}", each) for name, each in results["by_collection"].items()),
        *((f"Score {band}", each) for band, each in results["by_score"].items()),
    ]


def _score_band(score: float) -> str:
    tenth = min(int(round(score * 10, 6)), 9)
    return f"{tenth / 10:.1f} to {(tenth + 1) / 10:.1f}"


def _grouped(found: Sequence[Outcome], key: Callable[[Outcome], Any]) -> dict[Any, Yield]:
    groups = defaultdict(list)
    for each in found:
        groups[key(each)].append(each)
    return {name: _yield(groups[name]) for name in sorted(groups)}


def _yield(found: Sequence[Outcome]) -> Yield:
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


def _pair_name(pair: Answer) -> str:
    """Return a pair's sentence numbers as one value for a form, such as "2/1 2"."""
    return "/".join(" ".join(map(str, pair[side])) for side in SIDES)


def link_context(reviewer: Reviewer, item: Item, typed: Answer, *, whole: bool = False) -> dict[str, Any]:
    """Return what the form needs to show a Link inside its two documents, which are cut short unless `whole`."""
    link, is_compared = cast(Link, item.link), sees_others(reviewer, item)
    proposed = ticked_pair(link, {side: getattr(link, side) for side in SIDES})
    start = (version_to_show(reviewer, item) if is_compared else None) or proposed
    titles = {"source": gettext("Professional text"), "target": gettext("Lay text")}
    sides = [
        {"name": side, "title": titles[side], "keys": _SIDE_KEYS[side]}
        | _side(getattr(link.document, side), start[side], typed.get(side, ()), whole)
        for side in SIDES
    ]
    for side, tag, pieces in zip(sides, ("del", "ins"), _marked(*(side["text"] for side in sides)), strict=True):
        side |= {"tag": tag, "pieces": pieces}
    flags = link.flags.split()
    if start.get("change"):
        flags = list(link_flags(start["source_text"], start["target_text"], link.corpus.language))
    return {
        "document": link.document.name,
        "sides": sides,
        "start": _pair_name(start),
        "is_partial": any(side["is_partial"] for side in sides),
        "flags": [gettext(FLAG_TEXTS[flag]) for flag in flags],
        "rejections": list(zip(_REJECTION_KEYS, REJECTIONS, map(gettext, REJECTIONS.values()), strict=True)),
    } | (_dispute(reviewer, item, proposed) if is_compared else {})


def _dispute(reviewer: Reviewer, item: Item, proposed: Answer) -> dict[str, Any]:
    """Return the answers and the remarks. If anyone changed the link, each shows its own pair and offers it."""
    reviews, remarks = disputed_answers(reviewer, item), thread(item)
    said = [*(each.details for each in reviews), *(each["proposal"] for each in remarks if each["proposal"])]
    has_versions = any(each.get("change") for each in said)

    def shown(label: str, details: Answer) -> dict[str, Any]:
        offer = _pair_name(details) if has_versions and label == ACCEPTED else None
        return {**LINK.worded(label, details, with_pair=has_versions), "offer": offer}

    # A first answer that rejects is about the aligner's pair.
    return {
        "has_versions": has_versions,
        "answers": [
            shown(each.label, {**proposed, **each.details}) | {"is_own": each.reviewer_id == reviewer.pk}
            for each in reviews
        ],
        "remarks": [
            {**each, "answer": each["proposal"] and shown(each["proposal"]["label"], each["proposal"])}
            for each in remarks
        ],
    }


def _side(units: Sequence[str], linked: Sequence[int], typed: Sequence[object], whole: bool) -> dict[str, Any]:
    chosen = set(map(str, typed))
    ticked = [number for number in range(len(units)) if str(number) in chosen] or linked
    near = {n for each in {*linked, *ticked[:2]} for n in range(each - SHOWN_AROUND, each + SHOWN_AROUND + 1)}
    shown = [number for number in range(len(units)) if whole or number in near]
    return {
        "text": " ".join(units[number] for number in ticked),
        "is_partial": len(shown) < len(units),
        "units": [
            {"number": number, "text": units[number], "linked": number in linked, "ticked": number in ticked}
            for number in shown
            if units[number]
        ],
    }


def _marked(source: str, target: str) -> list[Sequence[tuple[str, str]]]:
    """Return both texts in pieces, with their differences marked unless so many words differ that marks are noise."""
    texts = compared(source, target)
    changed = sum(len(each.before) + len(each.after) for each in texts["differences"])
    if 2 * changed > len(source) + len(target):
        return [[(source, "")], [(target, "")]]
    return [texts["original"], texts["rewrite"]]
