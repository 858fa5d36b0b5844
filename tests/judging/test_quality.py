import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.crowds.entrances import add_panel
from annotations.crowds.evidence import reported_pairs, study_workers
from annotations.judging.exclusions import exclude_worker, restore_worker
from annotations.models import Judgement, Worker
from annotations.results.queries import group_results, mean_ratings, study_results
from annotations.studies import actions
from simplifier.errors import InputError
from simplifier.metrics.quality import is_inattentive
from tests.support.crowd import asked_for, workers_by_pair
from tests.support.paid import Participant
from tests.support.quality import flags_for
from tests.support.samples import sample_rows
from tests.support.studies import ONE_PAIR, counted, judge_all, on_link


def worker(name):
    return Worker.objects.get(external_id=name)


@pytest.mark.in_project
def test_checks_are_for_paid_workers_by_default_and_never_enter_the_results(make):
    study = make.study(sample_rows(25))
    panel = add_panel(study=study, name="Panel", block=20)
    volunteer = on_link(study, "free").judge(20)
    hired = Participant(f"{panel.path}?participantId=p1").agree().judge()

    assert not any(map(asked_for, volunteer.seen))
    assert sorted(filter(None, map(asked_for, hired.seen))) == ["a", "b", "neither", "same"]
    assert (len(hired.seen), counted(study)["counted"], Judgement.objects.count()) == (24, 40, 40)


@pytest.mark.parametrize(("slips", "excluded"), [(1, False), (2, True)])
@pytest.mark.in_project
def test_it_takes_two_failed_checks_to_be_excluded(make, slips, excluded):
    study, left = make.study(checks="always"), iter(range(slips))

    def style(texts):
        wanted = asked_for(texts)
        return "ab"[wanted == "a"] if wanted and next(left, None) is not None else wanted or "same"

    person = on_link(study, "w", style=style).judge()
    assert person.code
    assert (bool(study_workers(study)[0]["excluded"]), not make.export(study)) == (excluded, excluded)


@pytest.mark.in_project
def test_stopping_does_not_dodge_a_check_and_an_undone_exclusion_stays_undone(make):
    study = make.study(checks="always")
    person = on_link(study, "w", style=lambda texts: "ab"[asked_for(texts) == "a"])
    while not asked_for(person.texts):
        person.judge(1)
    check = person.texts
    assert person.send(stop="1").open().texts == check
    person.judge()
    restore_worker(study=study, worker=worker("w"))
    person.open().judge()
    assert len(make.export(study)) == 6


@pytest.mark.in_project
def test_practice_gives_feedback_and_does_not_count(make):
    study = make.study(ONE_PAIR, practice=True)
    person = on_link(study, "w")
    assert "Practice" in person.page
    assert "everyday words" in person.judge(1).page
    assert set(person.judge(1).texts) == {"Edema.", "Swelling."}
    assert (Judgement.objects.count(), len(make.export(study))) == (0, 0)


@pytest.mark.in_project
def test_an_exclusion_reopens_the_seats_and_can_be_undone(make, owner):
    study = make.study(judges=2)
    judge_all(study, "a", "b")
    before = study_results(study)["systems"]
    with pytest.raises(InputError, match="reason"):
        exclude_worker(study=study, worker=worker("a"), reason=" ", by=owner)
    exclude_worker(study=study, worker=worker("a"), reason="Too fast.", by=owner)
    assert (counted(study)["counted"], counted(study)["excluded"], judge_all(study, "a")) == (6, 6, [])
    restore_worker(study=study, worker=worker("a"))
    assert study_results(study)["systems"] == before

    exclude_worker(study=study, worker=worker("a"), reason="Too fast.", by=owner)
    judge_all(study, "c")
    restore_worker(study=study, worker=worker("a"))
    assert (counted(study)["counted"], counted(study)["surplus"]) == (12, 6)
    exclude_worker(study=study, worker=worker("c"), reason="Copied.", by=owner)
    assert {tuple(sorted(each)) for each in workers_by_pair(make.export(study)).values()} == {
        tuple(sorted(worker(name).pseudonym for name in "ab"))
    }


@pytest.mark.in_project
def test_a_later_study_inherits_exclusions_and_can_make_its_own_of_reused_answers(make, owner):
    earlier = make.study(ONE_PAIR)
    judge_all(earlier, "bad", "good")
    exclude_worker(study=earlier, worker=worker("bad"), reason="Random.", by=owner)
    actions.close_study(earlier)
    with pytest.raises(InputError, match="closed"):
        restore_worker(study=earlier, worker=worker("bad"))

    later = make.study(ONE_PAIR, reuse=[earlier.pk])
    assert (counted(later)["reused"], judge_all(later, "bad")) == (1, [])
    exclude_worker(study=later, worker=worker("good"), reason="Second thoughts.", by=owner)
    assert (len(make.export(later)), len(make.export(earlier))) == (0, 1)
    restore_worker(study=later, worker=worker("good"))
    assert counted(later)["reused"] == 1


@pytest.mark.in_project
def test_flags_show_the_evidence_but_exclude_nobody(make):
    study = make.study(sample_rows(24), seed="sides")  # By chance, random sides can make anyone one-sided.

    for name in "abc":
        on_link(study, name, style=lambda texts: "ab"["dyspnea" in texts[0]]).judge()
    on_link(study, "contrary", style=lambda texts: "ba"["dyspnea" in texts[0]]).judge()
    on_link(study, "left", style=lambda texts: "a").judge()

    flags = {name: set(study_workers(study, name)[0]["flags"]) - {"speeding"} for name in ("a", "contrary", "left")}
    assert (flags["a"], flags["contrary"], "one side" in flags["left"]) == (set(), {"disagreement"}, True)
    assert len(make.export(study)) == 5 * 32


@pytest.mark.parametrize(("seconds", "flags"), [(1.5, ["speeding"]), (6, []), (None, [])])
def test_speeding_allows_for_the_length_of_the_texts(seconds, flags):
    assert flags_for(10, seconds=seconds, words=40) == flags


@given(st.integers(0, 200))
def test_one_slip_never_marks_anyone_and_one_side_needs_balanced_sides(count):
    assert not is_inattentive(checks=count + 1, failed=1)
    assert flags_for(count, side=0, seconds=9) == (["one side"] if count > 10 else [])
    assert flags_for(count, side=0, seconds=9, sides_balanced=False) == []


@pytest.mark.in_project
def test_a_skipped_pair_goes_to_someone_else_and_a_report_reaches_the_researcher(make):
    study = make.study(judges=1)
    person = on_link(study, "w")
    skipped, reported = set(person.texts), set(person.send(skip="skip").texts)
    person.send(skip="report", problem="It names\0 a <b>patient</b>.").judge()

    assert not any(set(each) in (skipped, reported) for each in person.seen)
    assert (len(person.seen), len(judge_all(study, "other"))) == (4, 2)
    (report,) = reported_pairs(study)
    assert (report["report"], {report["original"], report["candidate"]}) == ("It names a <b>patient</b>.", reported)


def test_the_last_answer_can_be_changed_even_after_the_last_pair(make):
    study = make.study(ONE_PAIR)
    person = on_link(study, "w").send(choice="same")
    assert 'value="same" aria-keyshortcuts="3" class="primary"' in person.open(f"{person.url}?change").page
    assert person.send(choice="neither").code
    assert [each["verdict"] for each in make.export(study)] == ["N"]


@pytest.mark.in_project
def test_results_split_by_background_and_ratings_follow_the_texts(make):
    study = make.study(ONE_PAIR, background=True, ratings=True)
    for name, training, easier, language in (
        ("a", "yes", "Edema.", "Xhosa"),
        *((n, "no", "Swelling.", " english") for n in "bcd"),
    ):
        person = Participant(f"{study.judge_path}?worker={name}").agree(training=training, first_language=language)
        rating_a, rating_b = ({"Edema.": 2, "Swelling.": 5}[text] for text in person.texts)
        person.send(choice="ab"[person.texts.index(easier)], rating_a=rating_a, rating_b=rating_b)

    def gains(by):
        return {each["group"]: each["systems"]["out"]["sg"] for each in group_results(study, by)}

    assert gains("training") == {"With medical training": -1, "Without": 1}
    assert gains("language") == {"English": 1, "Other": -1}
    assert mean_ratings(study) == {"out": {"sentences": 1, "original": 2, "rewrite": 5}}


def test_checks_come_within_the_pairs_that_a_paid_worker_can_get(make):
    study = make.study([{"ORIGINAL": f"{n}."} | {f"s{k} (system)": f"{n} {k}." for k in range(6)} for n in range(5)])
    person = Participant(f"{add_panel(study=study, name='Panel').path}?participantId=p").agree().judge()
    assert (len(person.seen), sum(map(bool, map(asked_for, person.seen)))) == (8, 3)
