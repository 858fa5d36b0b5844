import time
from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from annotations.actions import accounts, studies
from annotations.actions.mturk import collect_now, declare_not_sent, post_hits, stop_batches
from annotations.jobs.runner import run_next_chunk
from annotations.models import Assignment, Judgement, Worker
from annotations.queries.mturk import mturk_status, quote
from annotations.queries.results import study_results
from simplifier.errors import InputError, UnavailableError
from tests.support.crowd import as_recounted, expected_verdict, recount, shown_texts, workers_by_pair
from tests.support.fake_mturk import MASTERS, Refusal
from tests.support.installation import free_port
from tests.support.samples import AWKWARD, sample_rows
from tests.test_studies import ONE_PAIR, join, judge_all, let_holds_expire

WORKERS = [f"A{n}" for n in range(12)]


@pytest.fixture
def post(owner, mturk):
    def confirm(study):
        return post_hits(study=study, owner=owner, reward_cents=5, confirmed_cents=quote(study, 5)["total_cents"])

    return confirm


def sync(study):
    collect_now(study)
    run_next_chunk("platform")
    return mturk_status(study)


def seats(study, state):
    return study.seats.filter(state=state).count()


def test_a_study_runs_through_hits_and_ingesting_again_changes_nothing(make, post, mturk):
    study, mturk.page_size = make.study(), 4
    post(study)
    assert not mturk.hits
    sync(study)
    assert [hit["MaxAssignments"] for hit in mturk.hits.values()] == [7] * 6
    for hit_id, hit in mturk.hits.items():
        assert hit["QualificationRequirements"][0]["QualificationTypeId"] == MASTERS
        assert "Taking part is voluntary" in mturk.page(hit_id)

    mturk.work(WORKERS, each=3)
    sync(study), sync(study)
    assert Judgement.objects.count() == 18
    mturk.work(WORKERS)
    assert sync(study)["batches"][0]["state"] == "done"

    export, ids = make.export(study), dict(Worker.objects.values_list("pseudonym", "external_id"))
    assert [len(set(each)) for each in workers_by_pair(export).values()] == [7] * 6
    assert all(j["verdict"] == expected_verdict(ids[j["worker"]], j["original"], j["candidate"]) for j in export)
    assert as_recounted(study_results(study)) == recount(sample_rows(), ["REFERENCE", "twin", "mixed"], export)


@pytest.mark.parametrize(
    ("masters", "judges", "reward", "cents"), [(False, 7, 5, 42), (True, 7, 20, 175), (False, 10, 10, 140)]
)
def test_the_quote_is_what_the_platform_charges(make, owner, mturk, masters, judges, reward, cents):
    study, before = make.study(ONE_PAIR, masters=masters, judges=judges), mturk.balance
    post_hits(study=study, owner=owner, reward_cents=reward, confirmed_cents=cents)
    assert sync(study)["committed_cents"] == cents == (before - mturk.balance) * 100


def test_nothing_is_planned_without_the_right_confirmation_and_never_twice(make, owner, post, mturk):
    study = make.study()
    total = quote(study, 5)["total_cents"]
    with pytest.raises(InputError, match="cost is now"):
        post_hits(study=study, owner=owner, reward_cents=6, confirmed_cents=total)
    with pytest.raises(InputError, match="operator"):
        post_hits(study=study, owner=accounts.create_user(username="guest"), reward_cents=5, confirmed_cents=total)
    assert not study.ledger.exists()

    post(study)
    with pytest.raises(InputError, match="nothing to post"):
        post_hits(study=study, owner=owner, reward_cents=5, confirmed_cents=total)
    assert study.ledger.count() == 6


def test_an_unreachable_service_gives_a_clear_message_and_reserves_nothing(make, post, settings):
    study = make.study()
    settings.MTURK_ENDPOINT = f"http://127.0.0.1:{free_port()}"
    with pytest.raises(UnavailableError, match=r"can't be reached.*2026-09-30"):
        post(study)
    assert seats(study, "open") == 42


@pytest.mark.parametrize("fault", ["lose reply", "html"])
def test_a_hit_whose_reply_was_lost_is_found_and_not_sent_again(make, post, mturk, fault):
    study = make.study()
    post(study)
    mturk.faults["CreateHIT"].extend([None, fault])
    assert sync(study)["hits"]["done"] == len(mturk.hits) == mturk.calls["CreateHIT"] == 6


def test_a_crash_while_sending_is_settled_by_reading(make, post, mturk):
    study = make.study(ONE_PAIR)
    post(study)
    sync(study)
    study.ledger.update(state="sending", remote_id="")
    assert sync(study)["hits"]["done"] == mturk.calls["CreateHIT"] == 1


@pytest.mark.parametrize("fault", ["lose request", Refusal(None, 500, "ServiceFault")])
def test_a_hit_that_may_have_arrived_stays_unknown_until_an_owner_settles_it(make, post, mturk, owner, fault):
    study = make.study(ONE_PAIR)
    post(study)
    mturk.faults["CreateHIT"].append(fault)
    sync(study)
    status = sync(study)
    assert (status["hits"]["unknown"], status["committed_cents"], mturk.calls["CreateHIT"]) == (1, 49, 1)
    with pytest.raises(InputError, match="may still arrive"):
        declare_not_sent(study.ledger.get(), owner=owner)

    study.ledger.update(sent_at=timezone.now() - timedelta(hours=1))
    declare_not_sent(study.ledger.get(), owner=owner)
    assert (sync(study)["committed_cents"], seats(study, "open")) == (0, 7)


def test_throttling_only_delays(make, post, mturk):
    study = make.study()
    post(study)
    mturk.faults["CreateHIT"].extend([None, Refusal(None, kind="ThrottlingException")])
    assert "Throttling" in sync(study)["batches"][0]["error"]
    status = sync(study)
    assert (status["hits"]["done"], len(mturk.hits), status["batches"][0]["error"]) == (6, 6, "")


def test_running_out_of_funds_gives_the_other_seats_back(make, post, mturk):
    study = make.study()
    post(study)
    mturk.balance = Decimal("0.90")
    status = sync(study)
    assert (status["hits"]["done"], status["hits"]["failed"], seats(study, "open")) == (2, 4, 28)
    assert "InsufficientFunds" in status["problems"][0]["error"]
    with pytest.raises(InputError, match="account holds"):
        post(study)


def test_routes_mix_and_still_give_seven(make, post, mturk):
    study = make.study(ONE_PAIR)
    judge_all(study, "a", "b")
    post(study)
    sync(study)
    ((hit_id, hit),) = mturk.hits.items()
    assert hit["MaxAssignments"] == 5
    assert not judge_all(study, "c")

    mturk.work(WORKERS, each=3)
    mturk.submit(hit_id, "AGARBLED", {"choice": "z"})
    hit["Expiration"] = time.time()
    sync(study)
    assert len(judge_all(study, *"cdef")) == 2
    assert sorted(each["route"] for each in make.export(study)) == ["link"] * 4 + ["mturk"] * 3
    assert Assignment.objects.filter(worker__external_id="AGARBLED").count() == 1


def test_a_worker_who_meets_a_pair_in_two_hits_counts_once(make, post, mturk):
    study = make.study(ONE_PAIR)
    for _ in range(2):
        post(study)
        sync(study)
        mturk.submit(list(mturk.hits)[-1], "A1", {"choice": "same", "swapped": "0"})
        stop_batches(study)
        sync(study), sync(study)
    assert (len(mturk.hits), len(make.export(study)), seats(study, "open")) == (2, 1, 6)
    assert mturk_status(study)["unusable_answers"] == 1


def test_a_seat_that_someone_walked_away_from_goes_into_the_hit(make, post, mturk):
    study = make.study(ONE_PAIR)
    join(study, "gone")
    let_holds_expire()
    post(study)
    sync(study)
    assert [hit["MaxAssignments"] for hit in mturk.hits.values()] == [7]


def test_a_pause_holds_hits_back_and_closing_never_drops_them_unasked(make, post, mturk):
    study = make.study()
    post(study)
    studies.pause_study(study)
    assert sync(study)["hits"]["planned"] == 6
    studies.open_study(study)
    sync(study)

    with pytest.raises(InputError, match="HITs are still out"):
        studies.close_study(study)
    studies.close_study(study, abandon_hits=True)
    mturk.faults["UpdateExpirationForHIT"].extend(["lose request", "lose reply", Refusal("InvalidHITState")])
    sync(study), sync(study)
    assert all(hit["Expiration"] <= time.time() for hit in mturk.hits.values())
    assert sync(study)["batches"][0]["state"] == "done"
    assert set(study.ledger.values_list("state", flat=True)) == {"done"}


def test_awkward_text_reaches_the_hit_as_typed_and_an_oversized_pair_is_refused(make, post, mturk):
    study = make.study([{"ORIGINAL": AWKWARD, "out": "Plain\ntext."}])
    post(study)
    sync(study)
    assert set(shown_texts(mturk.page(*mturk.hits))) == {AWKWARD, "Plain\ntext."}
    with pytest.raises(InputError, match="too long for a HIT"):
        post(make.study([{"ORIGINAL": "😀" * 9000, "out": "Happy."}]))
