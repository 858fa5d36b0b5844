from collections import Counter
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.utils import timezone

from annotations.crowds import payments, recruitments
from annotations.crowds.pay import top_up
from annotations.crowds.quotes import quote
from annotations.crowds.sync import settle
from annotations.models import Participation, Worker
from annotations.studies import actions
from simplifier.errors import InputError
from tests.support.crowd import workers_by_pair
from tests.support.fake_prolific import TOKEN
from tests.support.fake_service import Refusal
from tests.support.paid import (
    Participant,
    arrive,
    finish_late,
    give_up,
    inattentive,
    kinds,
    let_time_pass,
    remote,
    sync,
    take_part,
    worker,
)
from tests.support.samples import sample_rows
from tests.support.studies import ONE_PAIR, judge_all

pytestmark = pytest.mark.in_project


def test_a_study_runs_by_itself_until_every_pair_has_seven(make, publish, prolific):
    study, prolific.page_size = make.study(sample_rows(6)), 5
    started = publish(study, spare=2000)
    assert (remote(prolific)["status"], started.quote["workers"]) == ("ACTIVE", 14)
    careless = take_part(prolific, style=lambda texts: "a")
    while study.seats.exclude(state="filled").exists():
        while take_part(prolific):
            pass
        assert not sync(started)["notice"]

    export, status = make.export(study), sync(started)
    assert [len(set(each)) for each in workers_by_pair(export).values()] == [7] * 8
    assert max(Counter((each["worker"], each["original"]) for each in export).values()) == 1
    assert all(each["verified"] and "attention" not in each["original"] for each in export)
    assert worker(careless).pseudonym not in {each["worker"] for each in export}
    assert careless.submission["status"] == "AWAITING REVIEW"
    assert status["submissions"]["approved"] == len(prolific.submissions) - 1
    assert status["committed_cents"] == sum(each["cents"] for each in prolific.books) <= status["budget_cents"]

    started.submissions.update(submitted_at=timezone.now() - timedelta(days=4))
    careless.submission["completed_at"] = started.submissions.first().submitted_at.isoformat()
    sync(started)
    assert careless.submission["status"] == "APPROVED"
    assert "reject" not in kinds(prolific)


def test_the_quote_sizes_blocks_by_words_and_holds_the_minimum_rate(make, prolific):
    short = make.study(sample_rows(200), judges=1)
    long = make.study([{"ORIGINAL": f"{n} " + "word " * 100, "out": "other " * 100} for n in range(200)], judges=1)
    offers = [quote(each, platform="prolific") for each in (short, long)]
    assert offers[0]["block"] > 5 * offers[1]["block"]
    assert {(each["minutes"] <= 10, each["hourly_cents"], each["warning"]) for each in offers} == {(True, 1200, "")}

    assert "below the recommended" in quote(long, platform="prolific", reward_cents=150)["warning"]
    with pytest.raises(InputError, match=r"minimum is \$8.00 an hour"):
        quote(long, platform="prolific", reward_cents=100)
    prolific.currency = "GBP"
    assert quote(long, platform="prolific")["hourly_cents"] == 900
    assert not prolific.books


def test_filters_are_named_in_words_and_a_draft_waits_for_its_owner(make, publish, prolific, owner):
    study = make.study()
    with pytest.raises(InputError, match=r"no choice “Untied States”\. The closest: united states"):
        publish(study, filters=["current-country-of-residence = Untied States"])
    started = publish(study, draft=True, filters=["Current Country Of Residence = united states", "age=18-65"])
    assert remote(prolific)["filters"] == [
        {"filter_id": "current-country-of-residence", "selected_values": ["1"]},
        {"filter_id": "age", "selected_range": {"lower": 18, "upper": 65}},
    ]
    assert (sync(started)["committed_cents"], remote(prolific)["status"]) == (0, "UNPUBLISHED")

    for step, status in (
        (lambda: recruitments.run_recruitment(started, owner=owner), "ACTIVE"),
        (lambda: actions.pause_study(study), "PAUSED"),
        (lambda: actions.open_study(study), "ACTIVE"),
        (lambda: recruitments.pause_recruitment(started), "PAUSED"),
        (lambda: actions.close_study(study), "COMPLETED"),
    ):
        step()
        sync(started)
        assert remote(prolific)["status"] == status
    assert not sync(started)["polling"]


def test_a_reward_raised_on_prolifics_site_is_not_published(make, publish, prolific, owner):
    started = publish(make.study(), draft=True, spare=100_000)
    remote(prolific)["reward"] *= 2
    recruitments.run_recruitment(started, owner=owner)
    assert "reward was changed" in sync(started)["notice"]
    assert kinds(prolific) == ["create-study"]


@pytest.mark.parametrize("action", ["PAUSE", "STOP"])
def test_what_is_done_on_prolifics_site_is_not_undone(make, publish, prolific, action):
    started = publish(make.study(), spare=100_000)
    take_part(prolific)
    prolific.transition_study({"action": action}, remote(prolific)["id"])
    assert "on Prolific's own site, so nobody can join" in sync(started, 2)["notice"]
    assert kinds(prolific) == ["create-study", "publish", action.lower(), "approve"]


def test_forged_ids_get_no_pair_and_no_code(make, publish, prolific):
    first, second = make.study(), make.study()
    publish(second)
    elsewhere = arrive(prolific)
    publish(first)
    real = arrive(prolific)
    path, own = urlsplit(real.link).path, real.submission
    for participant, submission in (
        ("0" * 24, own["id"]),
        (own["participant"], "0" * 24),
        (elsewhere.submission["participant"], elsewhere.name),
        (own["participant"], "../../studies"),
        ("", ""),
    ):
        forger = Participant(f"{path}?PROLIFIC_PID={participant}&SESSION_ID={submission}").agree()
        assert (forger.status, forger.texts, forger.code) == (400, [], None)
    assert not Participation.objects.exists()
    assert first.token not in real.agree().page + real.link
    assert Participant(real.link).texts == real.texts


def test_a_participant_who_cannot_be_checked_is_asked_to_try_again(make, publish, prolific):
    publish(make.study())
    prolific.faults["get_submission"].append("500")
    person = arrive(prolific)
    assert person.status == 503
    assert person.open().agree().texts


@pytest.mark.parametrize("leave", ["return_", "time_out"])
def test_the_seats_of_someone_who_leaves_go_to_others(make, publish, prolific, leave):
    study = make.study(judges=1, checks="never")
    started = publish(study)
    person = arrive(prolific).agree().judge(1)
    assert study.seats.exclude(state="open").count() == 2
    getattr(prolific, leave)(person.name)
    sync(started)
    assert not study.seats.exclude(state="open").exists()
    assert not person.send(choice="a").texts
    assert not make.export(study)


@pytest.mark.parametrize("trouble", ["paused before", "paused during", "closed", "seats gone", "trained"])
def test_anyone_admitted_gets_a_paid_completion(make, publish, prolific, trouble):
    study = make.study(ONE_PAIR, judges=1)
    started = publish(study)
    if trouble == "paused before":
        actions.pause_study(study)
    if trouble == "seats gone":
        judge_all(study, "volunteer")
    person = arrive(prolific)
    if trouble == "closed":
        actions.close_study(study)
    if person.open().code is None:
        person.agree(training="yes" if trouble == "trained" else "no")
    if trouble == "paused during":
        actions.pause_study(study)

    assert person.judge().return_to == f"{prolific.url}/submissions/complete?cc={person.code}"
    prolific.complete(person.name, "a typing slip")
    sync(started)
    assert person.submission["status"] == "APPROVED"


def test_work_that_was_given_up_waits_for_an_owner_who_alone_can_reject(make, publish, prolific):
    study = make.study()
    started = publish(study)
    person = give_up(prolific)
    assert sync(started)["submissions"]["submitted"] == 1
    with pytest.raises(InputError, match="100 to"):
        payments.reject_worker(study=study, worker=worker(person), feedback="x" * 99, ground="NO_DATA")
    payments.reject_worker(study=study, worker=worker(person), feedback="x" * 100, ground="NO_DATA")
    with pytest.raises(InputError, match="waiting for a decision"):
        payments.approve_worker(study=study, worker=worker(person))
    assert sync(started)["submissions"]["rejected"] == 1


def test_a_lost_draft_is_found_by_its_name(make, publish, prolific):
    prolific.faults["create_study"].append("lose reply")
    prolific.faults["transition_study"].append("500 after")
    prolific.publishing_seconds = 600
    started = publish(make.study())
    let_time_pass(started)
    assert sync(started, 3)["ledger"]["done"] == 2
    assert kinds(prolific) == ["create-study", "publish"]


def test_a_delayed_bonus_whose_reply_was_lost_is_never_paid_again(make, publish, prolific, owner):
    study, prolific.bonus_delay = make.study(), 300
    started, person = publish(study, spare=1000), take_part(prolific)
    sync(started)
    prolific.faults["create_bonus"].append("lose reply")
    prolific.faults["pay_bonus"].extend(["lose reply", "lose request"])
    for reason in ("One", "Two"):
        payments.pay_bonus(study=study, worker=worker(person), owner=owner, cents=150, reason=reason)
    assert sync(started, 4)["ledger"]["unknown"] == prolific.calls["pay_bonus"] == 1

    prolific.advance(400)
    sync(started, 2)
    let_time_pass(started)
    sync(started)
    assert (person.submission["bonus_payments"], prolific.calls["pay_bonus"]) == ([150], 2)
    settle(started.ledger.get(state="unknown"), owner=owner, arrived=False)
    assert sync(started)["committed_cents"] == sum(each["cents"] for each in prolific.books)


def test_slow_work_is_topped_up_to_the_fair_rate(make, publish, prolific, owner):
    started = publish(make.study(), spare=1000)
    person = arrive(prolific).agree().judge()
    prolific.advance(600)
    prolific.complete(person.name, person.code)
    sync(started)
    offer, _ = top_up(started)
    assert offer["earned_hourly_cents"] == pytest.approx(6 * started.reward_cents, rel=0.05)
    payments.pay_top_up(started, owner=owner, confirmed_cents=offer["total_cents"])
    sync(started)
    assert started.reward_cents + sum(person.submission["bonus_payments"]) == pytest.approx(200, abs=10)


def test_a_later_prolific_study_is_closed_to_the_earlier_ones_participants(make, publish, prolific):
    study = make.study()
    earlier = publish(study)
    first_id = take_part(prolific).submission["study_id"]
    recruitments.stop_recruitment(earlier)
    sync(earlier)
    publish(study)
    assert remote(prolific)["filters"][-1] == {"filter_id": "previous_studies_blocklist", "selected_values": [first_id]}


def test_the_token_reaches_no_page_ledger_or_log(make, publish, prolific, owner, client, caplog):
    prolific.faults["transition_study"].append(Refusal("Bad", message=f"Token {TOKEN} may not publish."))
    started = publish(make.study())
    client.force_login(owner)
    page = client.get(f"/recruitments/{started.pk}/").text
    assert "may not publish" in page
    assert TOKEN not in page + caplog.text + str(list(started.ledger.values())) + str(started.quote)


def test_timing_out_before_starting_earns_nothing_and_is_not_held_against_them_later(make, publish, prolific):
    study = make.study()
    started, person = publish(study, spare=1000), arrive(prolific)
    prolific.time_out(person.name)
    sync(started)
    assert not person.agree().texts
    actions.close_study(study)
    sync(started)
    assert "bonus" not in kinds(prolific)
    assert not make.study().exclusions.exists()


def test_those_who_had_nothing_to_do_do_not_hide_a_low_rate(make, publish, prolific):
    started = publish(make.study())
    idle = [arrive(prolific).agree(training="no").send(skip="skip") for _ in range(2)]
    actions.pause_study(started.study)
    for person in idle:
        prolific.complete(person.name, person.open().code)
    sync(started)
    assert top_up(started)[0]["earned_hourly_cents"] is None


@pytest.mark.parametrize("start_reopens", [True, False])
@pytest.mark.parametrize("leaves_by", ["return", "rejection"])
@pytest.mark.parametrize("other_is_approved", [False, True])
def test_a_full_study_is_reopened_when_work_is_given_back(
    make, publish, prolific, start_reopens, leaves_by, other_is_approved
):
    study, prolific.start_reopens = make.study(ONE_PAIR, judges=2), start_reopens
    started = publish(study, spare=100)
    take_part(prolific)
    sync(started, int(other_is_approved))
    last = take_part(prolific)
    if leaves_by == "return":
        prolific.return_(last.name)
    else:
        reason = {"action": "REJECT", "message": "x" * 100, "rejection_category": "OTHER"}
        prolific.transition_submission(reason, last.name)
    assert not arrive(prolific)

    assert not sync(started)["notice"]
    assert take_part(prolific)
    assert len(make.export(study)) == 2
    assert ("add-places" in kinds(prolific)) == (other_is_approved or not start_reopens)


def test_a_return_reopens_a_study_that_a_late_finisher_filled(make, publish, prolific):
    started = publish(make.study(ONE_PAIR, judges=2), spare=1000)
    idle, late = give_up(prolific), finish_late(prolific)
    sync(started)
    prolific.complete(late.name, late.code)
    prolific.return_(idle.name)
    status = sync(started)
    assert (status["remote_status"], status["notice"]) == ("ACTIVE", "")


@pytest.mark.parametrize("leaves_by", ["return", "rejection"])
def test_a_study_that_was_reopened_and_then_stopped_on_the_site_stays_stopped(make, publish, prolific, leaves_by):
    started = publish(study := make.study(ONE_PAIR, judges=2), spare=100)
    take_part(prolific)
    idle = give_up(prolific)
    sync(started)
    if leaves_by == "return":
        prolific.return_(idle.name)
    else:
        payments.reject_worker(study=study, worker=worker(idle), feedback="x" * 100)
    assert sync(started, 2)["remote_status"] == "ACTIVE"
    prolific.transition_study({"action": "STOP"}, remote(prolific)["id"])
    assert "was stopped on Prolific" in sync(started, 2)["notice"]
    assert remote(prolific)["status"] == "COMPLETED"


def test_a_recruitment_that_can_admit_nobody_says_why(make, publish, prolific, owner):
    study, prolific.start_reopens = make.study(ONE_PAIR, judges=2), False
    started = publish(study)
    actions.pause_study(study)
    assert "The study is paused" in sync(started)["notice"]
    actions.open_study(study)
    prolific.faults["transition_study"].append("lose request")
    assert "(resume), whose reply was lost" in sync(started)["notice"]
    let_time_pass(started)
    assert not sync(started)["notice"]

    take_part(prolific)
    prolific.return_(take_part(prolific).name)
    assert "budget is used up" in sync(started, 2)["notice"]
    recruitments.set_budget(started, owner=owner, budget_cents=2 * started.budget_cents)
    assert not sync(started)["notice"]
    assert take_part(prolific)


@pytest.mark.parametrize("draft", [True, False])
def test_prolifics_preview_button_shows_the_pages_and_stores_nothing(make, publish, prolific, draft):
    started = publish(make.study(ONE_PAIR), draft=draft)
    researcher = Participant(prolific.preview(remote(prolific)["id"]))
    assert (researcher.status, "This is a preview" in researcher.page) == (200, True)
    assert (ONE_PAIR[0]["ORIGINAL"] in researcher.send().texts) == draft
    assert "This is a preview" in researcher.send(choice="a").page
    assert started.entrance.completion_code not in researcher.page
    assert not (Worker.objects.exists() or started.study.assignments.exists() or started.submissions.exists())


def test_a_refused_rejection_holds_up_no_approval_and_is_not_blamed_on_the_token(make, publish, prolific):
    study, prolific.rejection_limit = make.study(ONE_PAIR), 0
    started, careless = publish(study), take_part(prolific, style=inattentive)
    sync(started)
    payments.reject_worker(study=study, worker=worker(careless), feedback="x" * 100)
    careful = take_part(prolific)
    status = sync(started)
    assert (careful.submission["status"], status["error"]) == ("APPROVED", "")
    assert [(each["state"], "limit of rejections" in each["error"]) for each in status["problems"]] == [
        ("failed", True)
    ]

    for operation in ("get_study", "get_balance"):
        prolific.faults[operation].append(Refusal("Forbidden", 403))
    assert "refused the API token" in sync(started)["error"]


def test_an_approval_that_is_refused_holds_up_no_other(make, publish, prolific):
    started, people = publish(make.study(ONE_PAIR)), [take_part(prolific) for _ in range(2)]
    prolific.faults["transition_submission"].append(Refusal("Not now"))
    assert sync(started)["submissions"]["approved"] == 1
    sync(started)
    assert [each.submission["status"] for each in people] == ["APPROVED"] * 2


@pytest.mark.parametrize("status", ["APPROVED", "AWAITING REVIEW"])
def test_work_counts_again_when_its_rejection_or_return_is_undone(make, publish, prolific, status):
    study = make.study(ONE_PAIR)
    started, (rejected, returned) = publish(study), (take_part(prolific) for _ in range(2))
    prolific.return_(returned.name)
    prolific.faults["transition_submission"].append("throttle")
    sync(started)
    started.ledger.filter(kind="approve").update(state="failed")
    payments.reject_worker(study=study, worker=worker(rejected), feedback="x" * 100)
    sync(started)
    assert not make.export(study)

    for person in (rejected, returned):
        prolific.undo(person.name, status)
    sync(started)
    assert len(make.export(study)) == 2
    payments.approve_all(started)
    assert sync(started)["submissions"]["approved"] == 2


def test_allowlists_groups_and_open_ranges_are_filters(make, publish, prolific):
    one, two, group = (prolific.new_id() for _ in range(3))
    prolific.groups[group] = "Our panel"
    lines = [f"custom_allowlist = {one}, {two.upper()}", "participant_group_allowlist = our panel", "age >= 40"]
    started = publish(make.study(), filters=[*lines, "approval_rate = -99", "joined_between = 2020-01-31-"])
    assert [list(each.values())[1] for each in remote(prolific)["filters"]] == [
        [one, two],
        [group],
        {"lower": 40},
        {"upper": 99},
        {"lower": "2020-01-31"},
    ]
    assert one not in str(started.quote)
    for line, cause in (("age = 65-18", "range of whole"), ("age = -", "range"), ("custom_allowlist = x", "not “x”")):
        with pytest.raises(InputError, match=cause):
            quote(make.study(), platform="prolific", filters=[line])


def test_a_reservation_that_vanishes_keeps_nothing_waiting(make, publish, prolific):
    study = make.study(ONE_PAIR, judges=1)
    started = publish(study)
    submission_id, _ = prolific.reserve(remote(prolific)["id"])
    participant = prolific.submissions[submission_id]["participant"]
    assert sync(started)["submissions"]["active"] == 1
    prolific.advance(601)
    assert sync(started)["submissions"]["active"] == 0

    submission_id, link = prolific.start(remote(prolific)["id"], participant)
    prolific.complete(submission_id, Participant(link).agree().judge().code)
    actions.close_study(study)
    assert (sync(started, 3)["polling"], len(make.export(study))) == (False, 1)


def test_lists_that_ignore_page_and_replies_that_lack_optional_fields_are_read(make, publish, prolific, owner):
    prolific.paging, prolific.page_size, prolific.omitted = "offset", 2, ("internal_name", "amount")
    prolific.faults["create_study"].append("lose reply")
    started = publish(study := make.study(ONE_PAIR), spare=100)
    sync(started)
    people = [take_part(prolific) for _ in range(5)]
    payments.pay_bonus(study=study, worker=worker(people[0]), owner=owner, cents=10, reason="Thanks")
    assert (sync(started)["submissions"]["approved"], people[0].submission["bonus_payments"]) == (5, [10])

    prolific.paging = "never"
    assert not sync(started)["error"]
