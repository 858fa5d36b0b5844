"""A search for the best system when the votes behind a drop stop counting."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from django_scopes import scope

from annotations.jobs.runner import run_next_chunk
from annotations.judging.exclusions import exclude_worker, restore_worker
from annotations.judging.withdrawal import withdraw
from annotations.models import Job, Lane, Worker
from annotations.results.queries import study_results
from annotations.studies import actions
from annotations.studies.search import advance_search, follow_search, is_searching
from simplifier.metrics.search import clearly_behind, unsupported_drops
from tests.support.results import take_turns
from tests.support.simulated_studies import Crowd, judge, random_layout
from tests.support.studies import answer, join

ROWS = [
    {"ORIGINAL": f"Case {n} has edema.", "good": f"Case {n} has swelling.", "bad": f"Case {n} has hydrops."}
    for n in range(24)
] + [{"ORIGINAL": f"Case {n} is well.", "good": "", "bad": ""} for n in range(8)]


def liking(liked, disliked):
    return lambda a, b: "a" if liked in a or disliked in b else "b"


@pytest.fixture
def misled(make, project):
    """A search that eight workers have ended in its first round, by dropping the better system."""
    with scope(project=project.pk):
        study = make.study(ROWS, design="best", judges=3)
        held = {f"rogue-{n}": None for n in range(8)}
        for _ in range(7):
            for name, assignment in held.items():
                choice = assignment and liking("hydrops", "swelling")(*assignment.texts)
                held[name] = answer(study, name, assignment, choice) if assignment else join(study, name)
        assert run_next_chunk(Lane.PLATFORM)
        study.refresh_from_db()
        assert study_results(study)["findings"][0].startswith("bad is the best")
        return study


def rogues():
    return list(Worker.objects.filter(external_id__startswith="rogue"))


@pytest.mark.in_project
def test_excluding_the_workers_who_caused_a_drop_reopens_the_search(misled, owner):
    for worker in rogues():
        exclude_worker(study=misled, worker=worker, reason="Random.", by=owner)
    assert (misled.stopped, misled.rounds_done, is_searching(misled)) == ({}, 0, True)
    assert Job.objects.filter(kind="search", state="running").count() == 1
    sides = Counter(misled.seats.filter(original_at_a=True).values_list("study_pair", flat=True))
    assert (misled.seats.count(), len(sides), set(sides.values())) == (48 * 3, 48, {1, 2})

    take_turns(misled, liking("swelling", "hydrops"), workers=12)
    results = study_results(misled)
    assert results["findings"][:2] == [
        "good is the best: every other system is established to be behind.",
        "bad is behind good, and was dropped after 1 round of 3.",
    ]
    assert [[each[key] for key in ("S", "F", "U", "sg")] for each in results["systems"].values()] == [
        [24, 0, 8, 0.75],
        [0, 24, 8, -0.75],
    ]


@pytest.mark.in_project
def test_a_drop_that_the_other_votes_support_stays_and_an_undo_brings_one_back(misled, owner):
    first, *others = rogues()
    exclude_worker(study=misled, worker=first, reason="Random.", by=owner)
    assert (study_results(misled)["stopped"], misled.seats.count()) == ({"good": 1, "bad": None}, 48)

    for worker in others:
        exclude_worker(study=misled, worker=worker, reason="Random.", by=owner)
    for worker in rogues():
        restore_worker(study=misled, worker=worker)
    assert (study_results(misled)["stopped"], misled.seats.count()) == ({"good": 1, "bad": None}, 48)


@pytest.mark.in_project
def test_a_closed_search_stops_claiming_what_withdrawn_votes_showed(misled):
    actions.close_study(misled)
    for worker in rogues()[1:]:
        withdraw(study=misled, worker=worker)
    misled.refresh_from_db()
    results = study_results(misled)
    assert (results["stopped"], misled.seats.filter(state="open").count()) == ({"good": None, "bad": None}, 0)
    assert not any("is the best" in each for each in results["findings"])


@pytest.mark.in_project
def test_closing_in_the_middle_of_a_round_takes_a_last_look(make):
    study = make.study(ROWS, design="best", judges=3)
    held = {name: join(study, name) for name in map(str, range(48))}
    for name, assignment in list(held.items())[:40]:
        answer(study, name, assignment, liking("swelling", "hydrops")(*assignment.texts))
    assert "still tied" in study_results(study)["findings"][0]
    actions.close_study(study)
    assert study_results(study)["findings"][0].startswith("good is the best")


@pytest.mark.in_project
def test_a_search_that_ended_tied_is_decided_again_once_its_workers_are_replaced(make, owner):
    def judge_as(names, choose):
        for _ in range(3):
            held = {name: join(study, name) for name in names}
            while any(held.values()):
                for name, each in held.items():
                    held[name] = each and answer(study, name, each, choose(*each.texts))
            advance_search(study)
        study.refresh_from_db()

    study = make.study(ROWS, design="best", judges=3)
    judge_as([f"lazy{n}" for n in range(6)], lambda a, b: "same")
    assert study.rounds_done == 3
    for worker in Worker.objects.all():
        exclude_worker(study=study, worker=worker, reason="Always the same.", by=owner)
    judge_as([f"good{n}" for n in range(16)], liking("swelling", "hydrops"))
    assert study_results(study)["findings"][0].startswith("good is the best")


@pytest.mark.parametrize("workers", [8, 30])
def test_the_same_votes_support_every_drop_that_they_led_to(workers):
    chance, drops = np.random.default_rng(workers), 0
    for _ in range(25):
        full = judge(chance, random_layout(chance, 100, {"a": 0.3, "b": 0.12, "c": 0.08, "d": 0}), Crowd(workers))
        rounds, stopped, kept = np.arange(len(full.votes)) // full.pair_count, {}, np.zeros(len(full.votes), bool)
        for done in range(1, 8):
            wanted = np.concatenate([pairs for name, pairs in full.systems.items() if name not in stopped])
            kept |= (rounds == done - 1) & np.isin(full.votes.pair, wanted) & (len(stopped) < 3)
            found = replace(full, votes=full.votes[kept], stopped=dict(stopped))
            stopped |= dict.fromkeys(clearly_behind(found), done)
        assert unsupported_drops(replace(found, stopped=stopped), rounds[kept]) == []
        drops += len(stopped)
    assert drops > 10


@pytest.mark.in_project
def test_a_stored_drop_that_the_test_does_not_support_is_not_claimed(make):
    study = make.study(ROWS, design="best", judges=3)
    for name in "ab":
        for _ in range(13):  # More than either system has pairs, so that both are judged.
            answer(study, name, join(study, name), "same")
    study.stopped, study.rounds_done, study.has_unchecked_drops = {str(study.systems.last().pk): 1}, 1, True
    study.save()
    assert "still tied" in study_results(study)["findings"][0]
    follow_search(Job.objects.get(kind="search"))
    study.refresh_from_db()
    assert (study.stopped, is_searching(study)) == ({}, True)
