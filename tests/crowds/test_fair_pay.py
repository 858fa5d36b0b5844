"""Pay follows work, workers are told how, and what they were promised holds."""

from datetime import date

import pytest

from annotations.crowds import payments
from annotations.crowds.entrances import add_panel, invite, revoke_entrance
from annotations.crowds.evidence import reported_pairs, study_workers
from annotations.judging.withdrawal import schedule_erasure
from annotations.models import Judgement, Worker
from annotations.review.actions import queues
from annotations.review.actions.samples import draw_sample
from annotations.studies import actions
from tests.support.crowd import asked_for, hidden_fields
from tests.support.paid import Participant, arrive, finish_late, inattentive, sync
from tests.support.samples import sample_rows
from tests.support.studies import ONE_PAIR

pytestmark = pytest.mark.in_project
HELD = "the researchers decide whether you are paid"


def judge_pairs(person, pairs):
    while pairs:
        pairs -= not asked_for(person.texts)
        person.judge(1)
    return person


@pytest.fixture
def study(make):
    return make.study(sample_rows(30), pairs_per_worker=8, judges=1)


@pytest.fixture
def panel(study):
    link = add_panel(study=study, name="Panel", completion_url="https://panel.example/{id}/{code}")
    return lambda name="p": Participant(f"{link.path_with_id}{name}", name)


@pytest.mark.parametrize(
    ("answered", "skipped", "stops", "flags"),
    [
        (0, 8, False, ["skipping"]),
        (4, 8, False, ["skipping"]),
        (0, 0, True, ["stopped early"]),
        (3, 1, True, ["stopped early"]),
        (4, 2, True, []),
        (8, 7, False, []),
    ],
)
def test_work_with_over_half_undone_by_choice_waits_for_an_owner(
    study, panel, publish, prolific, answered, skipped, stops, flags
):
    def work(person):
        assert "If you skip more than half" in person.page
        first = min(answered, 7)
        judge_pairs(judge_pairs(person.agree(), first).skip(skipped), answered - first)
        if stops:
            assert (HELD in person.page, "paid in full" in person.page) == (bool(flags), not flags)
            person.send(stop="1")
        assert (person.texts, HELD in person.page) == ([], bool(flags))
        return person

    started = publish(study)
    on_prolific, on_panel = work(arrive(prolific)), work(panel())
    prolific.complete(on_prolific.name, on_prolific.code)
    sync(started)
    assert on_prolific.submission["status"] == ("AWAITING REVIEW" if flags else "APPROVED")
    assert (on_panel.code is None, on_panel.return_to is None) == (bool(flags), bool(flags))
    listed = study_workers(study)
    assert [(each["flags"], each["skipped"], each["awaiting_decision"]) for each in listed] == [
        (flags, skipped, bool(flags))
    ] * 2
    assert all(each["checks"] == 3 for each in listed if skipped == 8)

    for worker in Worker.objects.all() if flags else ():
        payments.approve_worker(study=study, worker=worker)
    sync(started)
    assert (on_prolific.submission["status"], on_panel.open().code) == (
        "APPROVED",
        study_workers(study, "p")[0]["completion_code"],
    )


def test_someone_on_a_panel_who_finds_no_seat_gets_the_completion(make):
    link = add_panel(study=make.study(ONE_PAIR, judges=1), name="Panel").path_with_id
    assert Participant(f"{link}first").agree().judge().code
    assert Participant(f"{link}second").agree().judge().code


def test_a_checks_first_answer_stands(study, publish, prolific):
    started, person = publish(study), arrive(prolific, style=inattentive).agree()
    while person.texts:
        form, wanted = hidden_fields(person.page), asked_for(person.texts)
        person.judge(1)
    assert "Change my last answer" not in person.page
    assert not person.open(f"{person.url}?change").texts
    person.send(**form, choice=wanted)
    prolific.complete(person.name, person.code)
    sync(started)
    assert study_workers(study)[0]["excluded"] == "Failed 2 of 2 attention checks."
    person.withdraw()
    sync(started)
    assert person.submission["status"] == "AWAITING REVIEW"


def test_a_late_finisher_who_failed_the_checks_is_promised_nothing(study, publish, prolific):
    started, person = publish(study), finish_late(prolific, style=inattentive)
    assert (sync(started)["late_finishers"], HELD in person.open().page) == ([], True)


def test_coming_during_a_pause_does_not_pay_for_skipping_afterwards(study, publish, prolific):
    started = publish(study)
    actions.pause_study(study)
    person = arrive(prolific)
    actions.open_study(study)
    prolific.complete(person.name, person.open().agree().skip().code)
    assert sync(started)["submissions"]["submitted"] == 1


@pytest.mark.parametrize("pairs", [None, 3])
def test_someone_who_timed_out_unfinished_is_told_so_and_gets_no_code(study, publish, prolific, pairs):
    started, person = publish(study), arrive(prolific)
    if pairs:
        judge_pairs(person.agree(), pairs)
    prolific.time_out(person.name)
    sync(started)
    for page in (person.send(choice="a") if pairs else person.open()).page, person.open().page:
        assert ("timed out on Prolific before" in page, "Thank you" in page, person.code) == (True, False, None)
    assert sync(started)["timed_out_unpaid"] == 0


def test_a_last_answer_that_comes_just_after_the_time_out_finishes_the_work(make, publish, prolific):
    study = make.study(ONE_PAIR, checks="never")
    started, person = publish(study), arrive(prolific).agree()
    prolific.time_out(person.name)
    sync(started)
    assert person.judge().code
    assert (sync(started)["timed_out_unpaid"], len(make.export(study))) == (1, 1)


@pytest.mark.parametrize("ending", ["replaced twice", "revoked", "revoked and made again"])
def test_a_workers_address_still_withdraws_after_its_link_has_ended(make, ending):
    make.study()
    study = make.study()
    if ending == "replaced twice":
        person = Participant(study.judge_path).agree().judge(2)
        for _ in range(2):
            actions.replace_link(study)
    else:
        (invitation,) = invite(study=study, names=["P-01"])
        person = Participant(invitation.path).agree().judge(2)
        revoke_entrance(invitation)
        if ending == "revoked and made again":
            invite(study=study, names=["P-01"])
    assert (person.send(choice="a").texts, Judgement.objects.count()) == ([], 2)
    assert "Withdraw my answers" in person.open(person.url).page
    stranger = Participant(f"{person.url[:-33]}{'0' * 32}/")
    assert (stranger.status, stranger.withdraw().status, Judgement.objects.count()) == (404, 404, 2)
    schedule_erasure(study, date(2020, 1, 1))
    assert ["have been erased" in person.withdraw().page for _ in range(2)] == [True, True]
    assert not Judgement.objects.exists()


def test_a_panel_workers_code_is_known_after_they_withdraw_and_a_second_tap_shows_it_again(study, panel):
    person = judge_pairs(panel("worker 1").agree(), 5)
    address = person.url
    form = hidden_fields(person.open(f"{address}?withdraw").page)
    person.url = address
    first, second = ((person.withdraw(**form).status, person.code, person.return_to) for _ in range(2))
    assert first == second == (200, person.code, f"https://panel.example/worker%201/{person.code}")
    for sought in (person.code, "worker 1"):
        (found,) = study_workers(study, sought)
        assert (found["withdrawn"], found["completion_code"], found["answered"]) == (True, person.code, 0)
    assert (person.open(address).code, person.return_to) == (first[1], None)
    assert Worker.objects.get().external_id == ""


def test_withdrawing_is_no_way_round_the_hold(panel):
    person = panel().agree()
    assert "you may not be paid" in person.open(f"{person.url}?withdraw").page
    assert (person.withdraw().code, person.return_to) == (None, None)


def test_the_day_for_erasing_ids_waits_for_a_panel_worker_to_finish(study, panel):
    person = panel().agree()
    schedule_erasure(study, date(2020, 1, 1))
    assert person.judge().return_to == f"https://panel.example/p/{person.code}"
    schedule_erasure(study, date(2020, 1, 1))
    assert Worker.objects.get().external_id == ""


@pytest.mark.parametrize("step", [{"choice": "a"}, {"skip": "skip"}, {"stop": "1"}])
def test_a_typed_report_is_kept_whichever_button_follows(make, step):
    study = make.study()
    Participant(study.judge_path).agree().send(problem="It names a patient.", **step)
    assert [each["report"] for each in reported_pairs(study)] == ["It names a patient."]


@pytest.mark.parametrize("sides", ["balanced", "original-at-a"])
def test_ratings_come_back_when_an_answer_is_changed(make, sides):
    person = Participant(make.study(ratings=True, sides=sides).judge_path).agree()
    for _ in range(4):
        address = person.send(choice="a", rating_a="2", rating_b="5").url
        page = person.open(f"{address}?change").page
        assert page.count(" checked") == 2
        assert 'name="rating_a" value="2" required checked' in page
        assert 'name="rating_b" value="5" required checked' in page
        person.open(address)


@pytest.mark.parametrize("stray", [")", ").", "%3E", " ", "x"])
def test_a_link_with_a_stray_character_leads_to_the_study(make, client, stray):
    study = make.study()
    for link in (study.judge_path + stray, study.judge_path[:-1] + stray):
        assert "I agree" in client.get(f"{link}?worker=w", follow=True).text
    person = Participant(study.judge_path).agree()
    assert Participant(person.url + stray).texts == person.texts
    reviewer = queues.invite(draw_sample(dataset=study.dataset).queues.first(), name="Reviewer")
    assert client.get(f"/review/{reviewer.token}/{stray}", follow=True).status_code == 200
    unknown = client.get(f"/judge/{'0' * 9}/{stray}", headers={"Accept-Language": "es"}, follow=True)
    assert (unknown.status_code, 'lang="es"' in unknown.text, "projects" in unknown.text) == (404, True, False)
