"""A model's predictions beside a file of people's answers, on the command line and in the library."""

import numpy as np
import pytest

from simplifier.errors import InputError
from simplifier.metrics import assisted_comparisons, assisted_gain, assisted_ratings
from tests.support.samples import as_csv
from tests.support.simulated_judges import Setting, gain_rows, gain_study, rating_study


@pytest.fixture
def rows():
    return gain_rows(*gain_study(np.random.default_rng(3), "flattering", Setting(300, 0.3, 5)))


def test_the_command_and_the_library_give_the_same_assisted_gain(laymaker, rows):
    judged, predicted = rows
    judged.append({"SYSTEM": "waiting", "SENTENCE": 0, "WORKER": "", "VERDICT": "PENDING", "PAIR": ""})
    shouted = [row | {"SYSTEM": row["SYSTEM"].upper()} for row in predicted]
    files = laymaker.file("j.csv", as_csv(judged)), "--predictions", laymaker.file("p.csv", as_csv(shouted))

    printed = laymaker.json("gain", *files, "--own", "b")

    assert printed == assisted_gain(judged, predicted, own=["b"])
    gain = printed["systems"]["a"]
    assert gain["assisted"]["ci"][0] < 0.15 < gain["assisted"]["ci"][1]
    assert np.ptp(gain["assisted"]["ci"]) < np.ptp(gain["ci"])
    assert printed["systems"]["waiting"]["assisted"] == {"sg": None, "ci": None}
    assert "judgements of a are worth about" in laymaker.run("gain", *files).stdout


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"SYSTEM": "c"}, "column SYSTEM: the answers have no system named c"),
        ({"SENTENCE": 9999}, "column SENTENCE: a has no sentence 9999 .* PENDING"),
        ({"PREDICTION": 1.5}, "column PREDICTION: 1.5 is not from -1 to 1"),
        ({"PREDICTION": "easier"}, "column PREDICTION: easier is not a number"),
        ({}, "column SENTENCE: this output has a prediction already"),
    ],
)
def test_a_bad_prediction_is_refused_with_its_place(rows, row, cause):
    judged, predicted = rows
    with pytest.raises(InputError, match=rf"`predictions\[1\]`, {cause}"):
        assisted_gain(judged, [predicted[0], predicted[0] | row])


def test_ratings_take_predictions_on_their_scale(laymaker):
    answers, predictions = rating_study(np.random.default_rng(0), "good", Setting(120))
    rated = [{"ITEM": a.item, "WORKER": a.worker, "SYSTEM": a.system, "RATING": a.rating} for a in answers]
    predicted = [{"ITEM": p.item, "SYSTEM": p.system, "PREDICTION": p.prediction} for p in predictions]
    files = laymaker.file("r.csv", as_csv(rated)), "--predictions", laymaker.file("p.csv", as_csv(predicted))

    found = laymaker.json("analyse", "ratings", *files)

    figure = found["assisted"]["rating"]["systems"]["a"]
    assert figure["ci"] == pytest.approx(
        assisted_ratings(answers, predicted)["assisted"]["rating"]["systems"]["a"]["ci"]
    )
    assert figure["people"]["ci"] == pytest.approx(found["questions"]["rating"]["systems"]["a"]["ci"])
    assert figure["worth"] > 1.2 * figure["judgements"]
    with pytest.raises(InputError, match="give the DOCUMENT of"):
        assisted_ratings([row | {"DOCUMENT": row["ITEM"] // 5} for row in rated], predicted)
    with pytest.raises(InputError, match="is not from 1 to 5"):
        assisted_ratings([row | {"SCALE_ENDS": "1 to 5"} for row in rated], [predicted[0] | {"PREDICTION": 50}])
    with pytest.raises(InputError, match="name the question"):
        assisted_ratings([row | {"QUESTION": f"q{row['ITEM'] % 2}"} for row in rated], predicted)


def test_comparisons_take_a_prediction_in_each_order(laymaker):
    chosen = [
        {"ITEM": n, "WORKER": (n + w) % 9, "SYSTEM_A": "x", "SYSTEM_B": "y", "WINNER": "ab"[n % 3 == 0]}
        for n in range(40)
        for w in range(2)
    ]
    predicted = [
        {"ITEM": n, "SYSTEM_A": a, "SYSTEM_B": b, "PREDICTION": 0.125 + sign * (0.875 if n % 3 else -0.875)}
        for n in range(200)
        for a, b, sign in (("x", "y", 1), ("y", "x", -1))
    ]
    files = laymaker.file("c.csv", as_csv(chosen)), "--predictions", laymaker.file("p.csv", as_csv(predicted))

    found = assisted_comparisons(chosen, predicted)["assisted"]

    assert found["win_rates"]["x"]["y"]["value"] == pytest.approx(133 / 200, abs=0.002)
    assert found["trust"]["position"]["model"]["value"] == pytest.approx(0.125)
    assert "favours the text that is shown first" in laymaker.run("analyse", "comparisons", *files).stdout
