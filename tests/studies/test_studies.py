from collections import Counter

import pytest
from django.db import IntegrityError, transaction

from annotations.judging.actions import advance
from annotations.judging.admission import WorkerIdTaken, give_consent
from annotations.models import Judgement, Route
from annotations.results.queries import study_results
from annotations.studies import actions
from annotations.studies.plan import plan_study, preview
from simplifier.errors import InputError
from tests.support.crowd import as_recounted, recount, workers_by_pair
from tests.support.samples import sample_rows
from tests.support.studies import ONE_PAIR, answer, counted, join, judge_all, let_holds_expire


@pytest.mark.in_project
def test_the_preview_counts_shared_unchanged_and_missing_outputs(make):
    draft = make.draft()
    summary = preview(draft, plan_study(draft))

    assert (summary["pairs"], summary["judgements_needed"], summary["judgements_saved"]) == (6, 42, 28)
    assert summary["systems"][2] == {"name": "mixed", "changed": 2, "unchanged": 2, "missing": 1}


@pytest.mark.in_project
def test_results_equal_an_independent_count_with_repeated_sentences_counted_each_time(make):
    rows = sample_rows()
    rows.append(rows[0] | {"ID": "again"})
    study = make.study(rows)
    judge_all(study, *"abcdefghi")

    export = make.export(study)
    assert [len(set(each)) for each in workers_by_pair(export).values()] == [7] * 6
    assert as_recounted(study_results(study)) == recount(rows, ["REFERENCE", "twin", "mixed"], export)
    assert study_results(study)["systems"]["mixed"]["missing"] == 1


@pytest.mark.parametrize(("sides", "times_at_a"), [("balanced", {3, 4}), ("original-at-a", {7})])
@pytest.mark.in_project
def test_how_often_the_original_is_at_a(make, sides, times_at_a):
    study = make.study(sample_rows(20), sides=sides)
    seen = judge_all(study, *"abcdefg")
    assert set(Counter(each.study_pair_id for each in seen if each.original_at_a).values()) == times_at_a


@pytest.mark.in_project
def test_every_pair_is_judged_once_before_any_twice_and_in_random_order(make):
    study = make.study(sample_rows(20))
    first_round = [join(study, f"w{n}").study_pair_id for n in range(study.pair_count)]
    assert len(set(first_round)) == study.pair_count
    assert first_round != sorted(first_round)


@pytest.mark.in_project
def test_a_worker_sees_every_original_before_any_again(make):
    seen = judge_all(make.study(sample_rows(30)), "a")
    assert len({each.study_pair.original for each in seen[:30]}) == 30
    assert len(seen) == len({each.study_pair_id for each in seen}) == 40


@pytest.mark.in_project
def test_a_repeated_submission_changes_nothing_and_a_changed_one_supersedes(make):
    study = make.study()
    first = join(study, "a")
    second = answer(study, "a", first, "same")

    assert answer(study, "a", first, "same") == second
    assert Judgement.objects.count() == 1
    assert answer(study, "a", first, "neither") == second
    assert [each["verdict"] for each in make.export(study)] == ["N"]
    assert Judgement.objects.get(superseded=True).choice == "same"


@pytest.mark.in_project
def test_a_late_answer_is_surplus_until_a_seat_reopens(make):
    study = make.study(ONE_PAIR, judges=1)
    slow = join(study, "slow")
    assert join(study, "second") is None
    let_holds_expire()
    assert advance(study=study, secret="second").current

    answer(study, "slow", slow, "same")
    assert (counted(study)["counted"], counted(study)["surplus"]) == (0, 1)
    let_holds_expire()
    assert join(study, "third") is None
    assert (counted(study)["counted"], counted(study)["surplus"]) == (1, 0)


@pytest.mark.in_project
def test_a_worker_whose_hold_expired_may_take_the_pair_again_but_answers_it_once(make):
    study = make.study(ONE_PAIR, judges=2)
    old_tab = join(study, "a")
    let_holds_expire()
    join(study, "b")
    new_tab = advance(study=study, secret="a").current
    assert new_tab not in (None, old_tab)

    assert answer(study, "a", old_tab, "same") is None
    answer(study, "a", new_tab, "neither")
    assert [each["verdict"] for each in make.export(study)] == ["E"]


@pytest.mark.in_project
def test_finishing_early_frees_the_seat_at_once(make):
    study = make.study(ONE_PAIR, judges=1)
    join(study, "a")
    advance(study=study, secret="a", stop=True)
    assert join(study, "b")


@pytest.mark.in_project
def test_a_cap_ends_a_workers_turn(make):
    assert len(judge_all(make.study(pairs_per_worker=2), "a")) == 2


@pytest.mark.in_project
def test_the_database_refuses_one_worker_in_two_seats_of_a_pair(make):
    study = make.study(ONE_PAIR)
    worker = join(study, "a").worker
    with pytest.raises(IntegrityError), transaction.atomic():
        study.seats.update(worker=worker)


@pytest.mark.in_project
def test_nobody_can_act_under_another_workers_id(make):
    study = make.study()
    theirs = join(study, "a")
    with pytest.raises(WorkerIdTaken):
        give_consent(study=study, worker_id="a", secret="guess")
    join(study, "b")
    with pytest.raises(InputError):
        answer(study, "b", theirs)


@pytest.mark.in_project
def test_a_pause_keeps_the_answer_in_hand_and_gives_no_more(make):
    study = make.study()
    held = join(study, "a")
    actions.pause_study(study)
    assert answer(study, "a", held) is None
    assert counted(study)["counted"] == 1
    actions.open_study(study)
    assert advance(study=study, secret="a").current


@pytest.mark.in_project
def test_nothing_changes_a_closed_study_even_from_a_request_already_under_way(make):
    study = make.study()
    first = join(study, "a")
    second = answer(study, "a", first, "same")
    actions.close_study(study)
    before = make.export(study)

    study.state = "open"
    assert answer(study, "a", second, "a") is None
    answer(study, "a", first, "neither")
    assert make.export(study) == before
    assert Judgement.objects.count() == 2
    assert study_results(study)["snapshot"] == 1
    with pytest.raises(InputError):
        actions.open_study(study)


@pytest.mark.parametrize(
    ("table", "design"),
    [
        ([{"ORIGINAL": "Edema.", "a": "Edema.", "b": ""}], "gain"),
        ([{"ORIGINAL": "Edema.", "a": "Swelling.", "b": "Swelling."}], "head-to-head"),
    ],
)
@pytest.mark.in_project
def test_a_study_without_pairs_stays_a_draft_that_can_be_changed(make, owner, client, table, design):
    draft = make.draft(table, design=design)
    actions.clear_study(draft, owner=owner, digest=plan_study(draft).digest)
    with pytest.raises(InputError, match="No output differs"):
        actions.open_study(draft)
    client.force_login(owner)
    assert "Clear and open" not in client.get(f"/studies/{draft.pk}/").text
    actions.update_draft(draft, judges=3)
    assert (draft.state, draft.judges) == ("draft", 3)


def test_simulated_and_real_workers_never_share_a_study(make):
    with pytest.raises(InputError, match="can't mix"):
        give_consent(study=make.study(), worker_id="x", secret="x", route=Route.SIMULATED)
    with pytest.raises(InputError, match="can't mix"):
        give_consent(study=make.study(simulated=True), worker_id="x", secret="x")


@pytest.mark.in_project
def test_only_the_exact_texts_that_an_owner_cleared_can_open(make, owner):
    draft = make.draft([{"ORIGINAL": "Edema .", "out": "Here is a simpler version: **Swelling**."}])
    with pytest.raises(InputError, match="must clear"):
        actions.open_study(draft)
    seen = plan_study(draft).digest
    actions.clear_study(draft, owner=owner, digest=seen)

    actions.update_draft(draft, cleanup=True)
    with pytest.raises(InputError, match="must clear"):
        actions.open_study(draft)
    with pytest.raises(InputError, match="have changed"):
        actions.clear_study(draft, owner=owner, digest=seen)
    actions.clear_study(draft, owner=owner, digest=plan_study(draft).digest)
    actions.open_study(draft)
    assert set(join(draft, "a").texts) == {"Edema.", "Swelling."}
    with pytest.raises(InputError, match="can't be changed"):
        actions.update_draft(draft, cleanup=False)


@pytest.mark.in_project
def test_opening_again_after_a_crash_completes_the_same_seats(make):
    study = make.study()
    columns = ("position", "study_pair", "original_at_a")
    whole = set(study.seats.values_list(*columns))
    study.seats.filter(position__gt=10).delete()
    study.state = "draft"
    study.save()

    actions.open_study(study)
    assert set(study.seats.values_list(*columns)) == whole
