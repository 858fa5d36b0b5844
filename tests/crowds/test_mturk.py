from collections import Counter
from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from annotations.crowds import payments, recruitments
from annotations.crowds.evidence import reported_pairs, study_workers
from annotations.crowds.pay import top_up
from annotations.crowds.queries import recruitment_status
from annotations.crowds.quotes import quote
from annotations.crowds.sync import settle, wake_for_outcomes
from annotations.jobs.runner import run_next_chunk
from annotations.judging.exclusions import exclude_worker
from annotations.judging.withdrawal import withdraw
from annotations.models import Assignment, Judgement, Worker
from annotations.projects import accounts
from annotations.results.queries import study_results
from annotations.studies import actions
from simplifier.errors import InputError, UnavailableError
from tests.support import paid
from tests.support.crowd import as_recounted, expected_verdict, recount, shown_texts, workers_by_pair
from tests.support.fake_mturk import MASTERS, Refusal
from tests.support.fake_service import DAY
from tests.support.installation import free_port
from tests.support.paid import let_time_pass, sync
from tests.support.samples import AWKWARD, sample_rows
from tests.support.studies import ONE_PAIR, join, judge_all, let_holds_expire

pytestmark = pytest.mark.in_project
WORKERS = [f"A{n}" for n in range(40)]
SAME = {"choice": "same", "swapped": "0", "consent": "v1"}


@pytest.fixture
def post(mturk):
    return lambda study, **terms: paid.start(study, "mturk", **{"reward_cents": 5} | terms)


def seats(study, state):
    return study.seats.filter(state=state).count()


def worker(external_id):
    return Worker.objects.get(external_id=external_id)


def test_a_study_runs_in_waves_so_that_nobody_sees_an_original_twice(make, post, mturk):
    study, mturk.page_size = make.study(), 4
    offer = quote(study, platform="mturk")
    assert (offer["hits"], offer["waves"], offer["workers"], offer["warning"]) == (6, 2, 14, "")
    posted = post(study)
    assert not mturk.hits
    sync(posted)
    assert [hit["MaxAssignments"] for hit in mturk.hits.values()] == [7] * 4
    assert all("Taking part is voluntary" in mturk.page(hit_id) for hit_id in mturk.hits)

    mturk.work(WORKERS, each=3)
    sync(posted, 2)
    assert Judgement.objects.count() == 12
    for _ in range(2):
        mturk.work(WORKERS)
        status = sync(posted)
    assert status["hits"] == {"planned": 6, "posted": 6, "over": 6, "answers": 42, "waves": 2}

    export, ids = make.export(study), dict(Worker.objects.values_list("pseudonym", "external_id"))
    assert [len(set(each)) for each in workers_by_pair(export).values()] == [7] * 6
    assert max(Counter((each["worker"], each["original"]) for each in export).values()) == 1
    assert all(j["verdict"] == expected_verdict(ids[j["worker"]], j["original"], j["candidate"]) for j in export)
    assert as_recounted(study_results(study)) == recount(sample_rows(), ["REFERENCE", "twin", "mixed"], export)


@pytest.mark.parametrize(
    ("masters", "judges", "reward", "cents"), [(False, 7, 5, 42), (True, 7, 20, 175), (False, 10, 10, 140)]
)
def test_the_quote_is_what_the_platform_charges(make, post, mturk, masters, judges, reward, cents):
    before = mturk.balance
    posted = post(make.study(ONE_PAIR, masters=masters, judges=judges), reward_cents=reward)
    assert sync(posted)["committed_cents"] == cents == (before - mturk.balance) * 100


def test_qualifications_reach_the_hit_and_a_low_reward_is_warned_of(make, post, mturk):
    study = make.study(ONE_PAIR)
    assert "below the recommended $12.00" in quote(study, platform="mturk", reward_cents=1)["warning"]
    with pytest.raises(InputError, match="two-letter"):
        post(study, countries=["USA"])
    sync(post(study, countries=["us"], approval_rate=95))
    masters, _, rate, country = next(iter(mturk.hits.values()))["QualificationRequirements"]
    assert masters["QualificationTypeId"] == MASTERS
    assert (rate["IntegerValues"], country["LocaleValues"]) == ([95], [{"Country": "US"}])


def test_nothing_is_planned_without_the_right_confirmation_and_never_twice(make, owner, post, mturk):
    study = make.study()
    terms = {
        "study": study,
        "platform": "mturk",
        "reward_cents": 5,
        "confirmed_cents": 294,
        "budget_cents": 294,
        "owner": owner,
    }
    for wrong, cause in (
        ({"reward_cents": 6}, "cost is now"),
        ({"owner": accounts.create_user(username="guest")}, "operator"),
        ({"budget_cents": 293}, "budget must be"),
    ):
        with pytest.raises(InputError, match=cause):
            recruitments.start_recruitment(**terms | wrong)
    assert not study.recruitments.exists()
    recruitments.start_recruitment(**terms)
    with pytest.raises(InputError, match="already recruiting"):
        recruitments.start_recruitment(**terms)


def test_an_unreachable_service_gives_a_clear_message_and_reserves_nothing(make, post, settings):
    study = make.study()
    elsewhere = {"LAYMAKER_MTURK_ENDPOINT": f"http://127.0.0.1:{free_port()}"}
    settings.PLATFORM_VARIABLES = settings.PLATFORM_VARIABLES | elsewhere
    with pytest.raises(UnavailableError, match=r"can't be reached.*2026-09-30"):
        post(study)
    assert seats(study, "open") == 42


@pytest.mark.parametrize("fault", ["lose reply", "html", "500 after"])
def test_a_hit_whose_reply_was_lost_is_found_and_not_sent_again(make, post, mturk, fault):
    posted = post(make.study())
    mturk.faults["CreateHIT"].extend([None, fault])
    assert sync(posted, 2)["hits"]["posted"] == len(mturk.hits) == mturk.calls["CreateHIT"] == 4


@pytest.mark.parametrize("fault", ["lose request", "500"])
def test_a_hit_that_may_have_arrived_stays_unknown_until_an_owner_settles_it(make, post, mturk, owner, fault):
    posted = post(make.study(ONE_PAIR))
    mturk.faults["CreateHIT"].append(fault)
    sync(posted)
    entry = posted.ledger.get(state="unknown")
    with pytest.raises(InputError, match="may still arrive"):
        settle(entry, owner=owner, arrived=False)
    let_time_pass(posted)
    mturk.advance(2 * DAY)
    assert (sync(posted, 2)["committed_cents"], mturk.calls["CreateHIT"]) == (49, 1)

    entry.refresh_from_db()
    settle(entry, owner=owner, arrived=False)
    assert (sync(posted)["committed_cents"], len(mturk.hits)) == (49, 1)


@pytest.mark.parametrize("fault", ["throttle", "credentials", "gone"])
def test_a_call_that_did_nothing_only_delays(make, post, mturk, fault):
    posted = post(make.study())
    mturk.faults["CreateHIT"].extend([None, fault])
    assert "answered 4" in sync(posted)["error"]
    status = sync(posted)
    assert (status["hits"]["posted"], len(mturk.hits), status["error"]) == (4, 4, "")


def test_running_out_of_funds_pauses_until_an_owner_resumes(make, post, mturk, owner):
    posted = post(make.study())
    mturk.balance = Decimal("0.90")
    status = sync(posted, 2)
    assert (status["state"], status["hits"]["posted"], mturk.calls["CreateHIT"]) == ("paused", 2, 3)
    assert "InsufficientFunds" in status["notice"]
    mturk.balance += 10
    recruitments.run_recruitment(posted, owner=owner)
    assert sync(posted)["hits"]["posted"] == 3


def test_routes_mix_and_unused_assignments_return_to_the_budget(make, post, mturk):
    study = make.study(ONE_PAIR)
    judge_all(study, "a", "b")
    posted = post(study)
    sync(posted)
    ((hit_id, hit),) = mturk.hits.items()
    assert hit["MaxAssignments"] == 5
    assert not judge_all(study, "c")

    mturk.work(WORKERS, each=3)
    mturk.submit(hit_id, "AGARBLED", {"choice": "z"})
    recruitments.stop_recruitment(posted)
    assert sync(posted, 2)["polling"]
    mturk.advance(200)
    status = sync(posted)
    assert (status["committed_cents"], status["polling"]) == (4 * 7, False)
    assert len(judge_all(study, *"cdef")) == 2
    assert sorted(each["route"] for each in make.export(study)) == ["link"] * 4 + ["mturk"] * 3


def test_an_excluded_workers_judgement_is_replaced_by_someone_new_within_the_budget(make, post, mturk, owner):
    study = make.study(ONE_PAIR, judges=2)
    posted = post(study)
    sync(posted)
    mturk.work(["A1", "A2"])
    sync(posted)
    exclude_worker(study=study, worker=worker("A1"), reason="Copied text.", by=owner)
    assert "budget is used up" in sync(posted)["notice"]
    assert len(mturk.hits) == 1

    recruitments.set_budget(posted, owner=owner, budget_cents=21)
    sync(posted)
    mturk.work(["A1", "A2"])
    assert sync(posted)["hits"]["answers"] == 2
    # Someone can slip in before the qualification takes effect.
    mturk.submit(list(mturk.hits)[-1], "A2", SAME)
    assert (sync(posted)["committed_cents"], len(make.export(study))) == (21, 1)
    recruitments.set_budget(posted, owner=owner, budget_cents=28)
    sync(posted)
    mturk.work(["A1", "A2", "A3"])
    assert sync(posted)["submissions"]["submitted"] == 4
    assert {each["worker"] for each in make.export(study)} == {worker("A2").pseudonym, worker("A3").pseudonym}


def test_hits_that_nobody_took_are_not_posted_again_unasked(make, post, mturk, owner):
    posted = post(make.study(ONE_PAIR))
    sync(posted)
    mturk.advance(8 * DAY)
    assert (sync(posted, 2)["state"], len(mturk.hits)) == ("paused", 1)
    recruitments.run_recruitment(posted, owner=owner)
    assert (sync(posted)["committed_cents"], len(mturk.hits)) == (49, 2)


def test_checks_screening_and_reports_come_back_from_the_page(make, post, mturk):
    study = make.study()
    posted = post(study)
    sync(posted)
    for hit_id in list(mturk.hits)[:2]:
        mturk.submit(hit_id, "ACARELESS", SAME | {"check_wanted": "a", "check_given": "b"})
        mturk.submit(hit_id, "ACAREFUL", SAME | {"check_wanted": "a", "check_given": "a", "training": "no"})
    mturk.submit(hit_id, "ANURSE", SAME | {"training": "yes"})
    mturk.submit(hit_id, "AREPORTER", SAME | {"choice": "skip", "problem": "It names a <patient>."})
    status = sync(posted)

    excluded = {each: study_workers(study, each)[0]["excluded"] for each in ("ACARELESS", "ACAREFUL", "ANURSE")}
    assert list(excluded.values()) == ["Failed 2 of 2 attention checks.", None, "Reported medical training."]
    assert [set(each) for each in mturk.qualifications.values()] == [{"ACARELESS", "ANURSE"}]
    assert (len(make.export(study)), status["submissions"]["submitted"]) == (2, 6)
    assert [each["report"] for each in reported_pairs(study)] == ["It names a <patient>."]
    assert not mturk.calls["RejectAssignment"]


def test_approving_rejecting_and_a_bonus_each_happen_once(make, post, mturk, owner):
    study, mturk.approval_lag = make.study(ONE_PAIR, judges=2), 120
    posted = post(study, spare=120)
    sync(posted)
    mturk.work(["A1", "A2"])
    sync(posted)
    payments.reject_worker(study=study, worker=worker("A1"), feedback="No answer was read.")
    payments.approve_all(posted)
    bonus = {"study": study, "worker": worker("A2"), "owner": owner, "cents": 50, "reason": "Thanks"}
    payments.pay_bonus(**bonus)
    for again, cause in ((bonus, "in the ledger already"), (bonus | {"cents": 51}, "of the budget is left")):
        with pytest.raises(InputError, match=cause):
            payments.pay_bonus(**again)
    assert sync(posted)["submissions"]["submitted"] == 2

    mturk.advance(200)
    for operation in ("ApproveAssignment", "SendBonus"):
        mturk.faults[operation].append("html")
    status = sync(posted, 3)
    assert (status["submissions"]["approved"], status["submissions"]["rejected"], status["problems"]) == (1, 1, [])
    assert [(each["kind"], each["cents"]) for each in mturk.books[2:5]] == [
        ("bonus", 60),
        ("reject", 0),
        ("approve", 0),
    ]
    assert mturk.calls["SendBonus"] == 1
    assert [each["worker"] for each in make.export(study)] == [worker("A2").pseudonym]


def test_a_top_up_brings_each_workers_pieces_to_the_fair_rate_once(make, post, mturk, owner):
    posted = post(make.study(judges=1), reward_cents=1, spare=100)
    sync(posted)
    mturk.work(["A1"])
    sync(posted)
    offer, _ = top_up(posted)
    # Four HITs of ten seconds at $12 an hour are 13⅓ cents, of which 4 were the rewards.
    assert (offer["earned_hourly_cents"], offer["bonuses_cents"], offer["total_cents"]) == (360, 10, 12)
    payments.pay_top_up(posted, owner=owner, confirmed_cents=12)
    with pytest.raises(InputError, match="Nobody is owed"):
        payments.pay_top_up(posted, owner=owner, confirmed_cents=12)
    sync(posted)
    assert [each["cents"] for each in mturk.books if each["kind"] == "bonus"] == [12]
    assert top_up(posted)[0]["earned_hourly_cents"] == 1260


def test_an_assignment_id_that_passed_to_another_worker_keeps_both_answers(make, post, mturk):
    study = make.study(ONE_PAIR)
    posted = post(study)
    sync(posted)
    for name, choice in (("A1", "same"), ("A2", "neither")):
        mturk.submit(*mturk.hits, name, SAME | {"choice": choice}, assignment_id="3SAME")
        sync(posted)
    assert sorted(each["verdict"] for each in make.export(study)) == ["E", "N"]
    assert Assignment.objects.count() == 2


def test_a_seat_that_someone_walked_away_from_goes_into_the_hit(make, post, mturk):
    study = make.study(ONE_PAIR)
    join(study, "gone")
    let_holds_expire()
    sync(post(study))
    assert [hit["MaxAssignments"] for hit in mturk.hits.values()] == [7]


def test_a_pause_holds_hits_back_and_closing_never_drops_them_unasked(make, post, mturk):
    study = make.study()
    posted = post(study)
    actions.pause_study(study)
    assert not sync(posted)["hits"]["posted"]
    actions.open_study(study)
    sync(posted)

    with pytest.raises(InputError, match="HITs are still out"):
        actions.close_study(study)
    actions.close_study(study, abandon_hits=True)
    mturk.faults["UpdateExpirationForHIT"].extend(["lose request", "lose reply", Refusal("InvalidHITState")])
    sync(posted)
    let_time_pass(posted)
    sync(posted)
    mturk.advance(200)
    status = sync(posted)
    assert all(hit["Expiration"] <= mturk.now() for hit in mturk.hits.values())
    assert (status["polling"], status["committed_cents"], status["problems"]) == (False, 0, [])


def test_awkward_text_reaches_the_hit_as_typed_and_an_oversized_pair_is_refused(make, post, mturk):
    texts = {"ORIGINAL": AWKWARD + " ${text_b}", "out": "Plain\ntext."}
    sync(post(make.study([texts], consent="Costs ${text_a} ]]> 😀")))
    assert set(shown_texts(mturk.page(*mturk.hits))) == set(texts.values())
    assert "Costs &#36;{text_a} ]]&gt; &#128512;" in mturk.page(*mturk.hits)
    with pytest.raises(InputError, match="too long for a HIT"):
        post(make.study([{"ORIGINAL": "😀" * 9000, "out": "Happy."}]))


def test_a_worker_who_withdrew_is_barred_although_their_id_is_erased(make, post, mturk):
    study = make.study(ONE_PAIR, judges=1)
    posted = post(study, spare=100)
    sync(posted)
    mturk.work(["A1"])
    sync(posted)
    withdraw(study=study, worker=worker("A1"))
    sync(posted)
    mturk.work(["A1"])
    assert (sync(posted)["hits"]["answers"], len(mturk.hits)) == (1, 2)


def test_work_rejected_on_the_website_does_not_count(make, post, mturk):
    study = make.study(ONE_PAIR, judges=3)
    posted = post(study)
    sync(posted)
    early, late, _ = (mturk.submit(*mturk.hits, name, SAME) for name in ("A1", "A2", "A3"))
    mturk.RejectAssignment(early, "No.")
    sync(posted)
    assert len(make.export(study)) == 2
    mturk.RejectAssignment(late, "No.")
    mturk.advance(4 * DAY)
    counts = sync(posted)["submissions"]
    assert (counts["approved"], counts["rejected"], len(make.export(study))) == (1, 2, 1)

    mturk.ApproveAssignment(late, OverrideRejection=True)
    assert (sync(posted)["submissions"]["approved"], len(make.export(study))) == (2, 2)


@pytest.mark.parametrize("reward", [5, 12, 20, 33])
def test_spent_ends_equal_to_the_fall_in_the_balance_although_the_job_ended_first(make, post, mturk, reward):
    study, before = make.study(ONE_PAIR), mturk.balance
    posted = post(study, reward_cents=reward)
    sync(posted)
    mturk.work(["A1", "A2", "A3"])
    sync(posted)
    payments.reject_worker(study=study, worker=worker("A1"), feedback="No answer was read.")
    payments.approve_worker(study=study, worker=worker("A2"))
    recruitments.stop_recruitment(posted)
    sync(posted)
    mturk.advance(200)
    status = sync(posted, 2)
    assert status["held_cents"] >= status["spent_cents"] == (before - mturk.balance - mturk.on_hold) * 100
    assert not status["polling"]

    mturk.advance(4 * DAY)
    posted.submissions.update(submitted_at=timezone.now() - timedelta(days=4))
    wake_for_outcomes()
    run_next_chunk("platform", posted.job)
    posted.refresh_from_db()
    status = recruitment_status(posted)
    assert (status["spent_cents"], status["held_cents"]) == ((before - mturk.balance) * 100, 0)
    assert status["submissions"]["approved"] == 2


def test_a_recruitment_that_has_ended_stays_so_when_the_service_is_gone(make, post, mturk, settings):
    posted = post(make.study(ONE_PAIR, judges=1))
    sync(posted)
    mturk.work(["A1"])
    sync(posted)
    recruitments.stop_recruitment(posted)
    mturk.faults["ListHITs"].append("gone")
    assert not sync(posted)["polling"]
    settings.PLATFORM_VARIABLES = settings.PLATFORM_VARIABLES | {"LAYMAKER_MTURK_ACCESS_KEY_ID": ""}
    status = sync(posted)
    assert (status["polling"], "those of the last reading" in status["notice"]) == (False, True)


def test_prepaid_work_can_be_approved_when_a_reversed_rejection_has_overdrawn_the_budget(make, post, mturk):
    posted = post(study := make.study(ONE_PAIR, judges=2))
    sync(posted)
    mturk.work(["A1", "A2"])
    sync(posted)
    payments.reject_worker(study=study, worker=worker("A1"), feedback="No.")
    sync(posted, 3)
    mturk.ApproveAssignment(worker("A1").submissions.get().remote_id, OverrideRejection=True)
    assert "more than the budget" in sync(posted)["notice"]
    payments.approve_worker(study=study, worker=worker("A2"))
    assert sync(posted)["submissions"]["approved"] == 2
