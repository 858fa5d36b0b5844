"""What a Prolific study is said to cost against what its workspace pays, and who is paid how often."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotations.crowds import payments, recruitments
from annotations.crowds.pay import top_up
from annotations.crowds.sync import settle
from annotations.models import Recruitment
from annotations.studies import actions
from simplifier.errors import InputError
from tests.support.fake_prolific import HOLDING, READINGS
from tests.support.fake_service import DAY, Refusal
from tests.support.paid import arrive, finish_late, give_up, kinds, let_time_pass, remote, sync, take_part, worker
from tests.support.studies import ONE_PAIR

pytestmark = pytest.mark.in_project
OPENING = 10_000_000


def books(status):
    return status["spent_cents"], status["held_cents"]


def pay_reward(started, person, owner):
    cents = started.reward_cents
    payments.pay_bonus(study=started.study, worker=worker(person), owner=owner, cents=cents, reason="The reward.")


def test_a_draft_is_published_only_if_its_real_cost_fits_the_budget(make, publish, prolific, owner):
    prolific.vat_rate = 0.2
    started = publish(make.study(ONE_PAIR), reward_cents=120)
    assert (started.budget_cents, prolific.balance) == (1120, OPENING)
    assert "would charge $11.76, which is over the budget of $11.20" in sync(started)["notice"]

    recruitments.set_budget(started, owner=owner, budget_cents=1176 + 145)
    status = sync(started)
    assert (books(status), status["notice"], OPENING - prolific.balance) == ((0, 1176), "", 1176)
    person = take_part(prolific)
    payments.pay_bonus(study=started.study, worker=worker(person), owner=owner, cents=100, reason="Thanks")
    assert books(sync(started)) == (168 + 140, 1176 - 168)


def test_nothing_is_published_while_the_real_cost_cannot_be_read(make, publish, prolific):
    prolific.faults["get_study_cost"].append("500")
    started = publish(make.study())
    assert kinds(prolific) == ["create-study"]
    assert sync(started)["remote_status"] == "ACTIVE"


@pytest.mark.parametrize("counts", [*READINGS["cost_counts"], HOLDING])
@pytest.mark.parametrize("rounds_each_fee", [False, True])
def test_unused_places_and_rejected_work_return_to_the_budget(make, publish, prolific, owner, counts, rounds_each_fee):
    prolific.cost_counts, prolific.rounds_each_fee = counts, rounds_each_fee
    started = publish(study := make.study(ONE_PAIR), reward_cents=101)
    first, _ = take_part(prolific), take_part(prolific)
    idle = give_up(prolific)
    spent, held = books(sync(started))
    assert (spent, spent + held) == (pytest.approx(2 * 135, abs=1), OPENING - prolific.balance)
    with pytest.raises(InputError, match="of the budget is left"):
        payments.pay_bonus(study=study, worker=worker(first), owner=owner, cents=300, reason="Thanks")

    payments.reject_worker(study=study, worker=worker(idle), feedback="x" * 100)
    recruitments.stop_recruitment(started)
    sync(started, 2)
    payments.pay_bonus(study=study, worker=worker(first), owner=owner, cents=300, reason="Thanks")
    status = sync(started, 2)
    assert (books(status), status["polling"]) == ((OPENING - prolific.balance, 0), False)


@pytest.mark.parametrize("way", ["they complete", "the API approves", "the site approves"])
def test_a_late_finisher_counts_and_is_paid_once_by_approval(make, publish, prolific, way):
    prolific.timed_out_approvable = way == "the API approves"
    started, person = publish(make.study(ONE_PAIR), spare=1000), finish_late(prolific)
    assert sync(started, 3)["timed_out_unpaid"] == (way != "the API approves")
    assert person.open().code
    if way == "they complete":
        prolific.complete(person.name, person.code)
    elif way == "the site approves":
        prolific.timed_out_approvable = True
        prolific.transition_submission({"action": "APPROVE"}, person.name)
    assert (sync(started)["timed_out_unpaid"], len(make.export(started.study))) == (0, 1)
    assert (person.submission["status"], person.submission["bonus_payments"]) == ("APPROVED", [])


def test_a_bonus_in_place_of_a_reward_takes_the_rewards_money_and_a_later_submission_is_not_approved(
    make, publish, prolific, owner
):
    started = publish(study := make.study(ONE_PAIR, judges=1))
    person = finish_late(prolific)
    actions.close_study(study)
    status = sync(started, 3)
    assert (status["late_finishers"], status["polling"]) == ([worker(person).pseudonym], True)
    prolific.faults["pay_bonus"].append(Refusal("Insufficient funds"))
    for unpaid in (1, 0):
        pay_reward(started, person, owner)
        assert sync(started)["timed_out_unpaid"] == unpaid
    assert (person.open().code, "paid as a bonus" in person.page) == (None, True)

    prolific.complete(person.name, "kept from before")
    payments.approve_all(started)
    assert sync(started, 2)["submitted_after_bonus"] == [worker(person).pseudonym]
    payments.approve_all(started)
    sync(started)
    assert (kinds(prolific).count("request-return"), "approve" in kinds(prolific)) == (1, False)
    prolific.return_(person.name)
    prolific.advance(22 * DAY)
    status = sync(started, 2)
    assert (books(status), status["polling"]) == ((OPENING - prolific.balance, 0), False)
    assert (person.submission["bonus_payments"], len(make.export(study))) == ([started.reward_cents], 1)


def test_a_confirmed_bonus_is_not_sent_if_the_work_was_submitted_meanwhile(make, publish, prolific, owner):
    started, person = publish(make.study(ONE_PAIR), spare=1000), finish_late(prolific)
    sync(started)
    pay_reward(started, person, owner)
    prolific.hook = lambda *call: call == ("list_submissions", "after") and prolific.complete(person.name, person.code)
    sync(started, 3)
    assert (person.submission["status"], person.submission["bonus_payments"]) == ("APPROVED", [])


@pytest.mark.parametrize("approval", ["waits", "is done"])
def test_an_old_pages_button_pays_no_reward_for_work_that_has_been_submitted(make, publish, prolific, owner, approval):
    started, person = publish(make.study(ONE_PAIR), spare=1000), finish_late(prolific)
    sync(started)
    prolific.complete(person.name, person.code)
    prolific.faults["transition_submission"].append("throttle" if approval == "waits" else None)
    sync(started)
    with pytest.raises(InputError, match="has since been submitted"):
        pay_reward(started, person, owner)


@pytest.mark.parametrize("paid", ["on the site", "after the backup"])
def test_a_reward_that_the_ledger_did_not_know_is_not_approved_as_well(make, publish, prolific, paid):
    started, person = publish(make.study(ONE_PAIR), spare=1000), finish_late(prolific)
    sync(started)
    bonus = prolific.create_bonus({"study_id": remote(prolific)["id"], "csv_bonuses": f"{person.name},0.40"})
    prolific.pay_bonus({}, bonus["id"])
    prolific.complete(person.name, person.code)
    if paid == "after the backup":
        earlier = timezone.now() - timedelta(hours=1)
        Recruitment.objects.update(restored_at=earlier, old_server_off_at=earlier)
    assert sync(started, 2)["submitted_after_bonus"] == [worker(person).pseudonym]
    assert (started.reward_cents, person.submission["status"]) == (40, "AWAITING REVIEW")


def test_a_return_is_not_asked_for_while_the_bonus_may_never_have_arrived(make, publish, prolific, owner):
    started, person = publish(make.study(ONE_PAIR), spare=1000), finish_late(prolific)
    sync(started)
    pay_reward(started, person, owner)
    prolific.faults["pay_bonus"].append("500")
    sync(started)
    prolific.complete(person.name, person.code)
    sync(started)
    assert (person.submission["status"], person.submission["return_requested"]) == ("AWAITING REVIEW", None)
    let_time_pass(started)
    settle(started.ledger.get(kind="bonus"), owner=owner, arrived=False)
    assert sync(started)["submissions"]["approved"] == 1


def test_a_late_finishers_place_is_not_offered_again_unless_the_budget_can_pay_both(make, publish, prolific, owner):
    started = publish(make.study(ONE_PAIR, judges=2))
    late, replaced = finish_late(prolific), take_part(prolific)
    recruitments.pause_recruitment(started)
    withdrawn = replaced.withdraw()
    recruitments.run_recruitment(started, owner=owner)
    assert ("budget is used up" in sync(started)["notice"], arrive(prolific)) == (True, None)
    assert withdrawn.code == late.code


def test_work_beyond_the_places_is_not_approved_past_the_budget(make, publish, prolific, owner):
    started = publish(make.study(ONE_PAIR, judges=1))
    late, _ = finish_late(prolific), take_part(prolific)
    prolific.complete(late.name, late.code)
    status = sync(started, 2)
    assert (status["submissions"]["approved"], "more than the budget" in status["notice"]) == (1, True)
    with pytest.raises(InputError, match="beyond the places"):
        payments.approve_all(started)
    recruitments.set_budget(started, owner=owner, budget_cents=status["committed_cents"])
    assert books(sync(started)) == (OPENING - prolific.balance, 0)


@pytest.mark.parametrize("shows_as", READINGS["adjustment_shows_as"])
@pytest.mark.parametrize(("cents", "is_confirmed"), [(47, False), (47, True), (16, False)])
def test_an_adjustment_paid_on_the_site_is_booked_and_not_topped_up_again(
    make, publish, prolific, owner, shows_as, cents, is_confirmed
):
    """With 16 cents each, the five cost as much as the rewards of all seven places."""
    prolific.adjustment_shows_as = shows_as
    started, people = publish(make.study(ONE_PAIR), spare=2000), [arrive(prolific).agree().judge() for _ in range(5)]
    prolific.advance(600)
    for person in people:
        prolific.complete(person.name, person.code)
    sync(started)
    whole = top_up(started)[0]
    if is_confirmed:
        payments.pay_top_up(started, owner=owner, confirmed_cents=whole["total_cents"])
    prolific.adjust(remote(prolific)["id"], cents)
    sync(started)
    rest = top_up(started)[0]
    assert rest["bonuses_cents"] == whole["bonuses_cents"] - 5 * cents

    payments.pay_top_up(started, owner=owner, confirmed_cents=rest["total_cents"])
    recruitments.stop_recruitment(started)
    let_time_pass(started)
    assert books(sync(started, 2)) == (OPENING - prolific.balance, 0)
    assert top_up(started)[0]["earned_hourly_cents"] == pytest.approx(1200, abs=10)
