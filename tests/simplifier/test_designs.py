"""The analysis and planning of comparisons, ratings and comprehension tests, as a library."""

import json
import math
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest

from annotations.files.text import InputFile
from annotations.results.gain_files import read_gains
from simplifier import InputError
from simplifier.metrics import (
    Asked,
    ComparisonAnswer,
    ComprehensionAnswer,
    RatingAnswer,
    analyse_comparisons,
    analyse_comprehension,
    analyse_gain,
    analyse_ratings,
    plan_comparisons,
    plan_comprehension,
    plan_ratings,
    simplification_gain,
)
from tests.support.simulated_designs import DESIGNS, random_comparisons


def duels(a, b, winners):
    names = {"a": "a", "b": "b", "=": "same", "0": "neither"}
    return [
        ComparisonAnswer(item=n, worker=n % 7, system_a=a, system_b=b, winner=names[each])
        for n, each in enumerate(winners)
    ]


def readings(accuracies, documents=20):
    """Return ten readings of each version of each document, of which so many tenths are right on both questions."""
    return [
        ComprehensionAnswer(
            item=document,
            worker=(10 * arm + reader + 7 * document) % (10 * len(accuracies)),
            system=system,
            question=question,
            correct=reader < tenths,
            unanswerable=reader == 9,
            seconds=60 + 10 * arm + reader,
        )
        for document in range(documents)
        for arm, (system, tenths) in enumerate(accuracies.items())
        for reader in range(10)
        for question in ("Why?", "When?")
    ]


def test_two_systems_differ_in_strength_by_the_log_odds_with_ties_as_half_wins():
    results = analyse_comparisons(duels("x", "y", "aaaaaab==0" * 10), question="Which is truer?", word="truer")
    x = results["systems"]["x"]
    assert (x["wins"], x["losses"], x["ties"], x["neither"]) == (60, 10, 30, 10)
    assert 2 * x["strength"] == pytest.approx(math.log(75 / 25))
    assert results["matrix"]["y"]["x"]["win_rate"] == 0.25
    assert results["findings"][:2] == ["Readers were asked: “Which is truer?”", "Readers found x truer than y."]
    assert "easier" not in " ".join(results["findings"])


@pytest.mark.parametrize("seed", range(4))
def test_strengths_predict_each_systems_points_and_ignore_sides_and_order(seed):
    answers = random_comparisons(np.random.default_rng(seed), 3 + seed, 200)
    results = analyse_comparisons(answers)
    systems = results["systems"]
    for name, own in systems.items():
        expected = sum(
            (met["wins"] + met["losses"] + met["ties"]) / (1 + math.exp(systems[other]["strength"] - own["strength"]))
            for other, met in results["matrix"][name].items()
        )
        assert expected == pytest.approx(own["wins"] + own["ties"] / 2)
        assert own["ci"][0] < own["strength"] < own["ci"][1]
    other_side = {"a": "b", "b": "a"}
    turned = [
        replace(each, system_a=each.system_b, system_b=each.system_a, winner=other_side.get(each.winner, each.winner))
        for each in reversed(answers)
    ]
    again = analyse_comparisons(turned)
    assert again["tiers"] == results["tiers"]
    assert [again["systems"][name]["ci"] for name in systems] == [
        pytest.approx(each["ci"]) for each in systems.values()
    ]


def test_a_system_that_never_wins_is_last_with_a_finite_strength():
    results = analyse_comparisons(duels("x", "y", "ab" * 20) + duels("x", "z", "a" * 40) + duels("z", "y", "b" * 40))
    json.dumps(results, allow_nan=False)
    assert results["tiers"] == [["x", "y"], ["z"]]
    assert results["systems"]["z"]["ci"][1] < 0
    assert any("never won" in each for each in results["findings"])


def test_systems_that_no_comparison_links_keep_their_wins_and_are_not_ranked():
    results = analyse_comparisons(duels("w", "x", "aab") + duels("y", "z", "abb"))
    assert results["unlinked"] == [["w", "x"], ["y", "z"]]
    assert (results["systems"]["w"]["wins"], results["systems"]["w"]["strength"], results["tiers"]) == (2, None, [])
    assert "w and x; y and z" in results["findings"][0]


def test_comparisons_on_several_questions_are_never_pooled():
    answers = [replace(each, question=each.winner) for each in duels("x", "y", "aab")]
    assert analyse_comparisons(answers, question="b")["systems"]["y"]["win_rate"] == 1
    with pytest.raises(InputError, match="Choose one of them: a, b"):
        analyse_comparisons(answers)


def test_ratings_give_means_distributions_options_and_groups():
    answers = [
        RatingAnswer(
            item=n, worker=r, groups={"Age": "old" if r < 3 else "young"}, system=system, question=q, rating=value
        )
        for n in range(20)
        for r in range(6)
        for system, point in (("x", 4 + (r < 3)), ("y", 2))
        for q, value in (("fluent", point), ("slider", 20 * point), ("fault", "none" if n % 4 else "wrong"))
    ]
    results = analyse_ratings(
        answers, questions={"fluent": Asked("Does it flow?", (1, 5)), "slider": Asked(scale=(0, 100))}
    )
    fluent = results["questions"]["fluent"]
    assert fluent["systems"]["x"]["distribution"] == {"1": 0, "2": 0, "3": 0, "4": 60, "5": 60}
    assert [(each["group"], each["systems"]["x"]["mean"]) for each in fluent["by_group"]] == [("old", 5), ("young", 4)]
    assert results["questions"]["slider"]["systems"]["x"]["distribution"]["90 to 100"] == 60
    assert results["choices"]["fault"]["systems"]["y"]["options"]["wrong"]["share"] == 0.25
    assert results["findings"][0] == "On “Does it flow?”, readers rated x higher than y."
    with pytest.raises(InputError, match="5 of “fluent” is not on its scale"):
        analyse_ratings(answers, questions={"fluent": Asked(scale=(1, 4))})


def test_without_workers_the_interval_is_the_t_interval_over_items():
    values = np.random.default_rng(0).normal(size=(400, 3))
    rows = [{"item": n, "system": "x", "rating": each} for n, own in enumerate(values) for each in own]
    results = analyse_ratings(rows)
    low, high = results["questions"]["rating"]["systems"]["x"]["ci"]
    assert (high - low) / 2 == pytest.approx(1.966 * values.mean(axis=1).std(ddof=1) / 20, rel=0.03)
    assert "name no readers" in results["findings"][-1]


def test_readers_who_each_see_one_system_widen_its_difference():
    def margin(worker_of):
        chance = np.random.default_rng(0)
        leanings = chance.normal(size=8)
        answers = [
            RatingAnswer(item=n, worker=worker_of(n, r), system="xy"[r % 2], rating=leanings[r] + chance.normal(0, 0.3))
            for n in range(100)
            for r in range(8)
        ]
        low, high = analyse_ratings(answers)["questions"]["rating"]["between"][0]["ci"]
        return high - low

    assert margin(lambda n, r: r) > 5 * margin(lambda n, r: None)


def test_comprehension_is_measured_against_the_original():
    results = analyse_comprehension(readings({"Original": 6, "plain": 9, "chat": 6, "no text": 2}))
    plain = results["systems"]["plain"]
    assert (plain["accuracy"], plain["difference"], plain["unanswerable"]) == pytest.approx((0.9, 0.3, 0.1))
    assert 0 < plain["difference_ci"][0] < 0.3 < plain["difference_ci"][1]
    assert plain["seconds_ci"][0] <= plain["seconds"] == 74.5 <= plain["seconds_ci"][1]
    assert results["tiers"] == [["plain"], ["chat"]]
    assert results["findings"][:2] == [
        "Readers of plain answered more questions correctly than readers of Original.",
        "No difference from Original is established for chat.",
    ]
    assert results["by_question"][0]["accuracy"] == pytest.approx(0.7)


def test_questions_that_everyone_or_no_one_gets_right_are_pointed_out():
    answers = [
        replace(each, correct=each.question == "Why?") if each.item == 0 and each.system != "no text" else each
        for each in readings({"original": 6, "no text": 2}, documents=2)
    ]
    assert [each["flag"] for each in analyse_comprehension(answers)["by_question"]] == [
        "everyone",
        "no one",
        None,
        None,
    ]


@pytest.mark.parametrize("seed", range(30))
def test_any_small_study_gives_json_whose_intervals_hold_their_values(seed):
    chance = np.random.default_rng(seed)

    def pick(*choices):
        return choices[chance.integers(len(choices))]

    rows = [
        {"item": pick(1, 2, 3), "worker": pick("a", "b", None), "group": pick("old", None), "seconds": pick(5, 9, None)}
        | {"system": pick("original", "x", "no text"), "rating": pick(1, 1, 4), "correct": pick(0, 1)}
        | {"system_a": pick("w", "x"), "system_b": pick("y", "z"), "winner": pick("a", "a", "same")}
        for _ in range(seed)
    ]
    ranking, ratings, test = (each(rows) for each in (analyse_comparisons, analyse_ratings, analyse_comprehension))
    assert json.loads(json.dumps([ranking, ratings, test], allow_nan=False)) == [ranking, ratings, test]
    figures = [(each["strength"], each["ci"]) for each in ranking["systems"].values()]
    figures += [(each["mean"], each["ci"]) for own in ratings["questions"].values() for each in own["systems"].values()]
    for each in test["systems"].values():
        figures += [(each["accuracy"], each["ci"]), (each["difference"], each["difference_ci"])]
    assert all(ci[0] <= value <= ci[1] for value, ci in figures if ci)


def test_a_data_frame_with_its_own_column_names_gives_what_records_do():
    answers = [replace(each, item=str(each.item)) for each in readings({"original": 6, "plain": 9}, documents=4)]
    frame = pd.DataFrame(map(asdict, answers)).drop(columns="groups").rename(columns={"system": "Shown"})
    assert analyse_comprehension(frame.convert_dtypes(), {"system": "shown"}) == analyse_comprehension(answers)


def test_gain_from_records_is_the_gain_of_the_same_verdicts():
    sentences = [{worker: "SSFEN"[(n * worker) % 5] for worker in range(4)} for n in range(12)]
    rows = [
        {"SYSTEM": "x", "SENTENCE": n, "WORKER": worker, "VERDICT": verdict, "GROUP": "old" if worker else "young"}
        for n, verdicts in enumerate(sentences)
        for worker, verdict in verdicts.items()
    ]
    results = analyse_gain(pd.DataFrame([*rows, {"SYSTEM": "x", "SENTENCE": 12, "VERDICT": "U"}]))
    assert results["systems"]["x"] == simplification_gain([*sentences, None])
    assert {each["group"] for each in results["by_workers"]} == {"old", "young"}


@pytest.mark.parametrize(
    "of_system", [{"x": {}, "y": {}}, {"x": {"BASELINE": "y"}}, {"x": {"STOPPED": 0}, "y": {"STOPPED": 2}}]
)
def test_a_frame_of_the_gain_export_gives_what_the_command_does(of_system):
    rows = [
        {"SYSTEM": system, "SENTENCE": n, "WORKER": f"w{worker}" if n else None, "WORD": "safer"}
        | {"VERDICT": "SSFEN"[(n * worker + ord(system)) % 5] if n else "U", "ORIGINAL": n // 2, "JUDGES": 5}
        | {"SIMULATED": True, "PAIR": n + 100 * ord(system) if n else None, "SIDE": "AB"[worker % 2] if n else None}
        | {"DOCUMENT": f"d{n // 4}", **more}
        for system, more in of_system.items()
        for n in range(16)
        for worker in range(3 if n else 1)
    ]
    frame = pd.DataFrame(rows)
    assert analyse_gain(frame) == read_gains(InputFile("gain.csv", frame.to_csv(index=False).encode())).results()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: analyse_ratings("ratings.csv"), "`records` must be a list"),
        (lambda: analyse_ratings([[1, "x", 4]]), r"`records\[0\]` must be a mapping"),
        (lambda: analyse_ratings([{"item": 1, "rating": 4}]), "the column SYSTEM is missing"),
        (lambda: analyse_ratings([{"item": 1}], {"judge": "item"}), "judge is not a role"),
        (lambda: analyse_comprehension([{"item": 1, "system": "x", "correct": 2}]), "column correct: 2 is not 1 or 0"),
        (lambda: analyse_comprehension(readings({"x": 1}), control="y"), "No version is named y"),
        (lambda: analyse_gain([]), "is empty"),
        (lambda: plan_ratings(judges=9, readers=5), "at least 9 readers"),
        (lambda: plan_ratings(questions=2), "no setting questions"),
        (lambda: plan_comprehension(accuracy=0.95), "more than 1"),
    ],
)
def test_misuse_is_refused_with_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


@pytest.mark.parametrize("plan", [plan_comparisons, plan_ratings, plan_comprehension])
def test_a_plan_is_the_smallest_study_with_the_power(plan):
    needed = plan(readers=30)["needed"]
    assert plan(readers=30, texts=needed["texts"] - 1)["yours"]["power"] < 0.8 <= needed["power"]
    assert plan(readers=30, systems=4)["needed"]["readings"] > needed["readings"]
    assert plan(readers=14, taste_share=0.5)["needed"] is None


@pytest.mark.parametrize("name", DESIGNS)
def test_simulated_studies_have_about_the_planned_power_and_coverage(name):
    design, chance = DESIGNS[name], np.random.default_rng(0)
    systems, differences, power = np.mean(
        [design.study(chance, 20, (design.difference, 0)) for _ in range(150)], axis=0
    )
    assert min(systems, differences) > 0.9
    assert power == pytest.approx(design.power(20), abs=0.12)
