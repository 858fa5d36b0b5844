"""A Link inside its two documents, as the Reviewer's form shows it."""

from collections.abc import Sequence
from typing import Any, cast

from django.utils.translation import gettext

from annotations.models.corpora import Link
from annotations.models.review import Item, Reviewer
from annotations.models.review.rubrics import LINK, Answer
from annotations.models.review.rubrics.link import REJECTIONS, SIDES
from annotations.queries.review.discussion import thread
from annotations.queries.review.reviewer import sees_others
from annotations.web.review.wording import FLAG_TEXTS, compared, worded

# On either side of the Link. More would slow every screen of a long document, so the rest comes on request.
SHOWN_AROUND = 60
# The digits are the criteria's numbers.
_REJECTION_KEYS = "2345n"
_SIDE_KEYS = {"source": "qwer", "target": "iopl"}


def link_context(reviewer: Reviewer, item: Item, typed: Answer, *, whole: bool = False) -> dict[str, Any]:
    link = cast(Link, item.link)
    titles = {"source": gettext("Professional text"), "target": gettext("Lay text")}
    sides = [
        {"name": side, "title": titles[side], "keys": _SIDE_KEYS[side]}
        | _side(getattr(link.document, side), getattr(link, side), typed.get(side, ()), whole)
        for side in SIDES
    ]
    for side, tag, pieces in zip(sides, ("del", "ins"), _marked(*(side["text"] for side in sides)), strict=True):
        side |= {"tag": tag, "pieces": pieces}
    remarks = thread(item) if sees_others(reviewer, item) else []
    return {
        "number": item.number,
        "typed": typed,
        "document": link.document.name,
        "sides": sides,
        "is_partial": any(side["is_partial"] for side in sides),
        "flags": [gettext(FLAG_TEXTS[flag]) for flag in link.flags.split()],
        "rejections": list(zip(_REJECTION_KEYS, REJECTIONS, map(gettext, REJECTIONS.values()), strict=True)),
        "remarks": [
            each | {"answer": each["proposal"] and worded(LINK, each["proposal"]["label"], each["proposal"])}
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
