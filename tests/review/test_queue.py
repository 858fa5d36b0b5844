"""The review mechanism, through the Reviewer's page."""

import json
import random
from collections import Counter
from datetime import timedelta

import pytest
from bs4 import BeautifulSoup
from django.utils import timezone

from annotations.models.review import Review, Reviewer
from annotations.projects import accounts
from annotations.projects.actions import set_role
from annotations.review.actions.queues import change_queue, invite, renew_link, revoke_link
from annotations.review.actions.samples import delete_sample, draw_sample
from annotations.review.queries.outcomes import outcomes
from annotations.review.queries.queues import export_reviews, queue_progress
from annotations.review.rubrics.meaning import could_harm, kinds_in
from simplifier.errors import InputError
from tests.support.review import Person, let_holds_lapse
from tests.support.samples import AWKWARD

pytestmark = pytest.mark.in_project


@pytest.fixture
def queue_of(make):
    def queue(rubric="grammar", items=3, **settings):
        rows = [{"ORIGINAL": f"Case {n} has edema.", "SecretSystem": f"Case {n} has swelling."} for n in range(items)]
        return draw_sample(dataset=make.dataset(rows), rubrics=[rubric], name="SecretName", **settings).queues.get()

    return queue


def states(queue):
    return list(queue.items.order_by("number").values_list("state", flat=True))


def test_a_disagreement_goes_to_the_adjudicator_and_all_three_answers_are_kept(queue_of):
    queue = queue_of("meaning", items=2, reviews_per_item=2)
    first, second = Person(queue, "First"), Person(queue, "Second")
    adjudicator = Person(queue, "Third", adjudicates=True)
    first.answer("preserved").send(label="changed", kinds=["side"], comment="Private remark")
    assert adjudicator.open().item is None

    second.answer("preserved")
    assert not any(hidden in second.html for hidden in ("Private remark", "First", "SecretSystem", "SecretName"))
    second.answer("preserved")
    assert states(queue) == ["settled", "disputed"]
    assert adjudicator.open().item == 2
    assert [each.text for each in adjudicator.page.select(".answer strong")] == ["Changed", "Preserved"]
    assert "Private remark" in adjudicator.html
    assert not any(hidden in adjudicator.html for hidden in ("First", "Second", "SecretSystem"))

    assert adjudicator.answer("changed").item is None
    exported = [json.loads(line) for line in export_reviews(queue, "jsonl")]
    assert [(each["reviewer"], each["label"], each["deciding"]) for each in exported if each["item"] == 2] == [
        ("First", "changed", False),
        ("Second", "preserved", False),
        ("Third", "changed", True),
    ]
    assert queue_progress(queue)["agreement"]["raw"] == 0.5


def test_going_back_shows_nothing_of_a_disagreement_or_its_adjudication(queue_of):
    def pages_when_the_other_says(label):
        queue = queue_of(items=2, reviews_per_item=2)
        person = Person(queue, "First").answer("G1", "G1")
        Person(queue, "Second").answer(label, label)
        adjudicator = Person(queue, "Third", adjudicates=True).open()
        while adjudicator.item:
            adjudicator.answer("G2")
        steps = (
            {"undo": 2},
            {"undo": 1},
            {"label": "G1"},
            {"label": "G1"},
            {"status": 409, "item": 1, "label": "G3"},
            {"choose": "other"},
        )
        return queue, [person.send(**step).text("main") for step in steps]

    (_, agreed), (queue, adjudicated) = map(pages_when_the_other_says, ("G1", "G3"))
    assert agreed == adjudicated
    assert states(queue) == ["settled", "settled"]
    assert queue_progress(queue)["labels"] == {"G1": 0, "G2": 2, "G3": 0}


def test_ratings_go_to_the_adjudicator_only_if_more_than_a_point_apart(queue_of):
    queue = queue_of("simplicity", reviews_per_item=2)
    Person(queue, "First").answer(3, 3, 3)
    Person(queue, "Second").answer(3, 4, 5)
    assert states(queue) == ["settled", "settled", "disputed"]


def test_an_adjudicator_cannot_overrule_agreement_or_another_adjudicator(queue_of):
    queue = queue_of(items=2, reviews_per_item=2)
    Person(queue, "First").answer("G1", "G1")
    Person(queue, "Second").answer("G1", "G3")
    slow, quick = (Person(queue, name, adjudicates=True) for name in ("Slow", "Quick"))
    assert (slow.open().item, quick.open().item) == (2, None)
    assert "don’t disagree" in quick.send(400, item=1, label="G2").text("#problem")
    let_holds_lapse()
    quick.open().answer("G2")
    assert "Someone else" in slow.send(400, label="G3").text("#problem")
    assert Review.objects.get(is_adjudication=True).label == "G2"


def test_people_share_a_queue_and_a_late_answer_is_kept(queue_of):
    queue = queue_of()
    away, busy = Person(queue, "Away").open(), Person(queue, "Busy").open()
    assert (away.item, busy.item) == (1, 2)
    assert busy.answer("G1", "G1").item is None
    let_holds_lapse()
    assert busy.open().item == 1
    busy.answer("G1")
    away.answer("G3")
    assert states(queue) == ["disputed", "settled", "settled"]


def test_progress_counts_what_is_still_theirs_and_the_time_at_their_pace(queue_of):
    queue = queue_of(items=12)
    person = Person(queue, "One").answer(*["G1"] * 4)
    assert person.text("#progress") == "4 of up to 12 done"
    person.answer("G1")
    for review, minutes in zip(Review.objects.order_by("-pk"), (0, 1, 2, 3, 600), strict=True):
        Review.objects.filter(pk=review.pk).update(created_at=queue.sample.created_at - timedelta(minutes=minutes))
    other = Person(queue, "Other").answer("G1", "G1")
    assert person.open().text("#progress") == "5 of up to 10 done · about 5 min left"
    assert "can return" in person.answer(*["G1"] * 4).html
    other.answer("G1")
    assert person.open().text("#question") == "All done"


def test_the_queues_page_says_who_is_needed_next(queue_of, owner, client):
    queue = queue_of(items=1, reviews_per_item=2)
    client.force_login(owner)

    def advice():
        page = BeautifulSoup(client.get(f"/queues/{queue.pk}/").text, "html.parser")
        return page.select_one("#next").text.strip()

    assert advice().startswith("Invite 2 people to review")
    first = Person(queue, "First").answer("G1")
    revoke_link(first.reviewer)
    assert advice().startswith("Invite 1 more person")
    Person(queue, "Second").answer("G2")
    assert "no adjudicator" in advice()
    third = Person(queue, "Third", adjudicates=True)
    assert advice().startswith("Only disagreements")
    third.answer("G1")
    assert advice().startswith("Every item is settled")


def test_an_invitation_says_what_is_asked_and_names_no_system(queue_of, owner, client):
    queue = queue_of("meaning")
    client.force_login(owner)
    page = client.post(f"/queues/{queue.pk}/invite/", {"name": "<b>A & B"}, follow=True).text
    letter = BeautifulSoup(page, "html.parser").select_one("details[open] .link").text
    assert letter.startswith("Hello <b>A & B,") and "judge their meaning" in letter
    assert queue.reviewers.get().path in letter and "Secret" not in letter


def test_undo_and_skip_go_back_step_by_step_and_keep_what_was_filled_in(queue_of):
    queue = queue_of("meaning")
    person = Person(queue, "One").send(label="changed", kinds=["number"], differences=["0"], comment=AWKWARD)
    assert person.send(skip="", comment="Unsure").item == 3
    assert person.undo().item == 2
    assert person.page.select_one("#comment")["value"] == "Unsure"
    assert person.undo().item == 1
    assert person.page.select_one("#comment")["value"] == AWKWARD
    assert [each["value"] for each in person.page.select("[checked]")] == ["number", "0"]
    assert states(queue) == ["open"] * 3

    assert person.answer("preserved").item == 2
    assert person.send(skip="").answer("preserved").item is None
    assert person.send(revisit="").item == 2
    assert list(queue.items.get(number=1).reviews.order_by("pk").values_list("label", "superseded")) == [
        ("changed", True),
        ("preserved", False),
    ]


def test_a_repeated_request_changes_nothing(queue_of):
    person = Person(queue_of(), "One")
    assert [person.send(item=1, label="G1").item for _ in range(2)] == [2, 2]
    assert Review.objects.count() == 1
    assert [each.undo().item for each in (person.on_another_device(), person)] == [1, 1]


@pytest.mark.parametrize("seed", range(3))
def test_whatever_people_do_each_item_ends_with_its_reviews_from_different_people(queue_of, seed):
    chance, queue = random.Random(seed), queue_of(items=6, reviews_per_item=2)
    people = [Person(queue, f"Person {n}").open() for n in range(4)]
    for _ in range(40):
        person = chance.choice(people)
        if chance.random() < 0.2 and person.open().item:
            person.send(skip="")
        elif person.open().item:
            person.answer(chance.choice(["G1", "G2"]))
    for person in people:
        person.send(revisit="")
        while person.open().item:
            person.answer("G1")
    assert set(Counter(Review.objects.values_list("item", flat=True)).values()) == {2}
    for item in queue.items.all():
        assert item.state == ("settled" if len({each.label for each in item.reviews.all()}) == 1 else "disputed")


@pytest.mark.parametrize(
    "fields",
    [
        {"label": "G1"},
        {},
        {"label": "changed", "kinds": ["spelling"]},
        {"label": "changed", "comment": "x" * 2001},
        {"label": "changed", "comment": "a\0b"},
        {"label": "changed", "item": 99},
        {"label": "changed", "item": "9" * 30},
        {"undo": "first"},
        {"draft": ""},
    ],
)
def test_a_bad_answer_is_refused_and_the_item_stays(queue_of, fields):
    person = Person(queue_of("meaning"), "One").send(400, **fields)
    assert person.text("#problem")
    assert (person.item, Review.objects.count()) == (1, 0)


def test_a_link_ends_when_it_is_replaced_revoked_old_or_its_member_leaves(queue_of, project, client):
    queue, member = queue_of(), accounts.create_user(username="member")
    set_role(project=project, username="member", role="reviewer")
    person = Person(queue, "Member").answer("G1")
    client.force_login(member)
    home = client.get(f"/projects/{project.pk}/").text
    assert person.reviewer.path in home
    assert "SecretName" not in home

    old = person.reviewer.path
    renew_link(person.reviewer)
    assert (client.get(old).status_code, person.open().item) == (404, 2)
    for end in (
        revoke_link,
        lambda _: Reviewer.objects.update(expires_at=timezone.now() - timedelta(seconds=1)),
        lambda _: set_role(project=project, username="member", role=None),
    ):
        renew_link(person.reviewer)
        person.open()
        end(person.reviewer)
        assert "Case" not in person.send(404, label="G1").html
    assert Review.objects.count() == 1


def test_only_an_owner_is_shown_the_links_and_a_member_who_sees_results_is_not_blind(
    queue_of, project, api_for, client
):
    queue, researcher = queue_of(), accounts.create_user(username="researcher")
    set_role(project=project, username="researcher", role="researcher")
    outsider = invite(queue, name="Outsider")
    invite(queue, name="researcher")
    client.force_login(researcher)
    for page in (f"/queues/{queue.pk}/", f"/samples/{queue.sample_id}/"):
        assert outsider.token not in client.get(page).text + api_for(researcher).get(f"/api{page}").text
    listed = api_for(researcher).get(f"/api/queues/{queue.pk}/reviewers/").json()["results"]
    assert [(each["path"], each["blind"]) for each in listed] == [(None, True), (None, False)]


def test_one_person_has_one_part_and_a_closed_queue_takes_nothing(queue_of):
    queue = queue_of(reviews_per_item=2)
    person = Person(queue, "One").answer("G1")
    with pytest.raises(InputError, match="invited already"):
        invite(queue, name=" one ", adjudicates=True)
    change_queue(queue, closed=True)
    assert "closed" in person.send(409, label="G1").html
    change_queue(queue, closed=False, guidance="Ignore <capitals>.")
    assert person.open().item == 2
    assert "Ignore <capitals>." in person.text("#guideline")
    with pytest.raises(InputError, match="never deleted"):
        delete_sample(queue.sample)


def test_an_adjudication_keeps_the_details_that_it_upheld_whatever_changes_afterwards(queue_of):
    queue = queue_of("meaning", items=1, reviews_per_item=2)
    first = Person(queue, "A").send(label="changed", kinds=["negation"])
    first.undo()
    first.send(label="changed", kinds=["number"], harm="on")
    Person(queue, "B").answer("preserved")
    Person(queue, "C", adjudicates=True).answer("changed")
    for step in (first.undo, lambda: first.answer("preserved")):
        step()
        (outcome,) = outcomes(queue)
        assert (outcome.labels, kinds_in(outcome), could_harm(outcome)) == (["changed"], {"number"}, True)
        assert outcome.is_settled
