"""A Link inside its two documents, as the Reviewer's form shows it."""

from collections.abc import Sequence
from typing import Any, cast

from django.http import QueryDict
from django.utils.translation import gettext

from annotations.models.corpora import Link
from annotations.models.review import Item, Reviewer
from annotations.review.queries.reviewer import disputed_answers, sees_others, thread
from annotations.review.rubrics import Answer
from annotations.review.rubrics.link import ACCEPTED, LINK, REJECTED, REJECTIONS, SIDES, ticked_pair, version_to_show
from annotations.review.views.wording import FLAG_TEXTS, compared, worded
from simplifier.alignment.flags import link_flags

# On either side of the Link. More would slow every screen of a long document, so the rest comes on request.
SHOWN_AROUND = 60
# The digits are the criteria's numbers.
_REJECTION_KEYS = "2345n"
_SIDE_KEYS = {"source": "qwer", "target": "iopl"}


def posted_link(form: QueryDict) -> dict[str, Any]:
    """Return the verdict and the ticks in a form.

    Ticks that are still as the page started with them are nobody's work, so they are left out unless they are accepted.
    """
    if "accept" in form:
        ticked = dict(zip(SIDES, map(str.split, form.get("accept", "").split("/")), strict=False))
        return {"label": ACCEPTED, **ticked}
    ticked = {side: form.getlist(side) for side in SIDES}
    if _pair_name(ticked) == form.get("start") and form.get("label") != ACCEPTED:
        ticked = {}
    return {"label": REJECTED, "reason": form["rejection"], **ticked} if "rejection" in form else ticked


def _pair_name(pair: Answer) -> str:
    """Return a pair's sentence numbers as one value for a form, such as "2/1 2"."""
    return "/".join(" ".join(map(str, pair[side])) for side in SIDES)


def link_context(reviewer: Reviewer, item: Item, typed: Answer, *, whole: bool = False) -> dict[str, Any]:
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
        return worded(LINK, label, details, with_pair=has_versions) | {"offer": offer}

    # A first answer that rejects is about the aligner's pair.
    return {
        "has_versions": has_versions,
        "answers": [
            shown(each.label, {**proposed, **each.details}) | {"is_own": each.reviewer_id == reviewer.pk}
            for each in reviews
        ],
        "remarks": [
            each | {"answer": each["proposal"] and shown(each["proposal"]["label"], each["proposal"])}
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
    """Differences help where the texts are close. Where most of the words differ, marks would only be noise."""
    texts = compared(source, target)
    changed = sum(len(each.before) + len(each.after) for each in texts["differences"])
    if 2 * changed > len(source) + len(target):
        return [[(source, "")], [(target, "")]]
    return [texts["original"], texts["rewrite"]]
