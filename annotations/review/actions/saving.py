"""Saving what a Reviewer fills in, from any number of devices, without one save silently replacing another."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from django.contrib.humanize.templatetags.humanize import intcomma
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext

from annotations.files.text import NOT_TEXT
from annotations.models.review import Item, Receipt, Reviewer, WorkingCopy
from annotations.review.actions.queues import OutOfDate, lock_queue
from annotations.review.actions.reviewing import give_review, item_of, lock_for_reviewer, reopen, require_theirs
from annotations.review.queries.reviewer import Work, conflict_version, current_work, version_of
from annotations.review.rubrics import Answer, rubric_of
from simplifier.errors import InputError

MAX_TYPED_CHARACTERS = 60_000
MAX_CONFLICTS_PER_ITEM = 20


@dataclass(frozen=True)
class Save:
    """What a page has in its form for Item `number`, and the version of the Reviewer's work that it `replaces`.

    A page with a script also names itself and numbers its saves. It can then replace its own earlier save when the
    reply to that was lost, and a save that arrives late is known to be the older one.
    """

    number: int
    typed: Answer
    replaces: str
    is_answer: bool = False
    in_discussion: bool = False
    page: str = ""
    edit: int = 0

    def follows(self, copy: WorkingCopy | None) -> bool:
        """Return whether `copy` is an earlier state of the same form."""
        return copy is not None and bool(self.page) and self.page == copy.page


@transaction.atomic
def keep(reviewer: Reviewer, save: Save) -> bool:
    """Store a form unchecked, and return whether its page was up to date, so that its step may be taken.

    An out-of-date page replaces nothing. If it has something of its own, that is kept in conflict for `choose`.
    A closed Queue still keeps what was typed.
    """
    lock_queue(reviewer.queue)
    _check_length(save.typed)
    save = replace(save, typed=storable(save.typed))
    item = item_of(reviewer, save.number)
    if save.page and not _receive(reviewer, save):
        return False
    work = current_work(reviewer, item, in_discussion=save.in_discussion)
    if work.is_answer and _repeats_answer(reviewer, item, save, work):
        return True
    if not work.is_answer and _may_replace(save, work):
        _make_current(reviewer, item, save)
        return True
    if _has_news(save, work):
        _keep_in_conflict(reviewer, item, save)
    return False


def storable(typed: Any) -> Any:
    """Return a form's values with a visible mark for each control character, which PostgreSQL may not store.

    An answer that has one is refused, but the rest of the text must not be lost for it.
    """
    if isinstance(typed, Mapping):
        return {name: storable(value) for name, value in typed.items()}
    if isinstance(typed, list):
        return [storable(each) for each in typed]
    return NOT_TEXT.sub("\N{REPLACEMENT CHARACTER}", typed) if isinstance(typed, str) else typed


def _check_length(typed: Answer) -> None:
    if len(json.dumps(typed, ensure_ascii=False)) > MAX_TYPED_CHARACTERS:
        raise InputError(
            gettext("An answer can have at most %(limit)s characters.") % {"limit": intcomma(MAX_TYPED_CHARACTERS)}
        )


def _receive(reviewer: Reviewer, save: Save) -> bool:
    """Note that a save has arrived. False if it, or a later one from its page, had arrived already."""
    receipt = reviewer.receipts.filter(page=save.page).first()
    if receipt and receipt.edit >= save.edit:
        return False
    receipt = receipt or Receipt(project_id=reviewer.project_id, reviewer=reviewer, page=save.page)
    receipt.edit = save.edit
    receipt.save()
    return True


def _repeats_answer(reviewer: Reviewer, item: Item, save: Save, work: Work) -> bool:
    rubric = rubric_of(reviewer.queue)
    try:
        return save.is_answer and rubric.as_typed(*rubric.read(item, save.typed)) == work.typed
    except InputError:
        return False


def _may_replace(save: Save, work: Work) -> bool:
    if save.replaces == work.version or save.follows(work.copy) or save.typed == work.typed:
        return True
    return _has_news(save, work) and _includes(save.typed, work.typed)


def _has_news(save: Save, work: Work) -> bool:
    """Return whether a save is more than the old version that its page had, or a part of the current one."""
    return save.is_answer or not (version_of(save.typed) == save.replaces or _includes(work.typed, save.typed))


def _includes(whole: Answer, part: Answer) -> bool:
    def trimmed(value: object) -> object:
        return value.strip() if isinstance(value, str) else value

    return all(trimmed(whole.get(name)) == trimmed(value) for name, value in part.items())


def _make_current(reviewer: Reviewer, item: Item, save: Save) -> None:
    copies = reviewer.copies.filter(item=item, in_discussion=save.in_discussion)
    copies.filter(in_conflict=False).delete()
    if save.page:  # What this page had in conflict was an earlier state of the same form.
        copies.filter(page=save.page).delete()
    if not save.typed:
        return
    if _is_discussed(reviewer, item) if save.in_discussion else _take_in_hand(reviewer, item):
        _store(reviewer, item, save)


def _is_discussed(reviewer: Reviewer, item: Item) -> bool:
    return item.discussed and reviewer.answers.filter(item=item, is_adjudication=False).exists()


def _take_in_hand(reviewer: Reviewer, item: Item) -> bool:
    """Hold an Item that the Reviewer is typing on, even if it was skipped or dropped. False if it can't be theirs."""
    if reviewer.holds.filter(item=item).update(skipped=False, touched_at=timezone.now()):
        return True
    try:
        require_theirs(reviewer, item, is_held=False)
    except InputError:
        return False
    reviewer.holds.create(project_id=item.project_id, item=item)
    return True


def _keep_in_conflict(reviewer: Reviewer, item: Item, save: Save) -> None:
    conflicts = list(reviewer.copies.filter(item=item, in_discussion=save.in_discussion, in_conflict=True))
    replaced = [each.pk for each in conflicts if save.follows(each) or each.typed == save.typed]
    if len(conflicts) - len(replaced) >= MAX_CONFLICTS_PER_ITEM:
        raise InputError(gettext("Too many versions of this item await your choice. Open your link in a new tab."))
    reviewer.copies.filter(pk__in=replaced).delete()
    _store(reviewer, item, save, in_conflict=True)


def _store(reviewer: Reviewer, item: Item, save: Save, *, in_conflict: bool = False) -> None:
    reviewer.copies.create(
        project_id=item.project_id,
        item=item,
        in_discussion=save.in_discussion,
        typed=dict(save.typed),
        page=save.page,
        in_conflict=in_conflict,
        is_answer=in_conflict and save.is_answer and not save.in_discussion,
    )


def choose(reviewer: Reviewer, conflict_id: int, version: str, *, keep_current: bool) -> None:
    """End a conflict with the side that the Reviewer chose. `version` names the two sides as they were shown.

    A chosen answer is given in a step of its own: if the rubric refuses it, it is back in the form to be corrected.
    """
    chosen = _end_conflict(reviewer, conflict_id, version, keep_current)
    if chosen:
        give_review(reviewer, chosen.number, chosen.typed)


@transaction.atomic
def _end_conflict(reviewer: Reviewer, conflict_id: int, version: str, keep_current: bool) -> Save | None:
    """Make the chosen side current, and return it if it is an answer that is still to be given."""
    lock_for_reviewer(reviewer)
    conflict = reviewer.copies.filter(pk=conflict_id, in_conflict=True).first()
    if conflict is None or version != conflict_version(conflict):
        raise OutOfDate(gettext("That choice has been made already, or its texts have changed."))
    item, in_discussion = conflict.item, conflict.in_discussion
    conflict.delete()
    if keep_current:
        return None
    if not in_discussion:
        reopen(reviewer, item)
    save = Save(item.number, conflict.typed, "", conflict.is_answer, in_discussion, conflict.page)
    _make_current(reviewer, item, save)
    return save if save.is_answer else None
