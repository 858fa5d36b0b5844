import json
from itertools import zip_longest

import pytest
import sacrebleu
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from annotations.files.datasets import read_dataset
from annotations.files.text import InputFile
from annotations.results.cli.files import score
from simplifier.metrics.automatic import Scorer, score_system
from simplifier.metrics.display import format_score
from simplifier.metrics.measurements import compare_measurements
from simplifier.metrics.readability import syllables
from simplifier.metrics.sari import sari_counts, sentence_sari
from tests.support.plain_scoring import plain_sari

TEXTS = st.lists(st.sampled_from([*"aaabbA   1.,-\n\t", " a", " b", "&amp;"]), max_size=16).map("".join)


def test_sentence_sari_of_a_worked_example():
    # Add, keep and delete: unigrams 0, 1, 1; bigrams 0, 1, 1; trigrams 0, 0, 1; no 4-grams.
    assert sentence_sari("a b c", "a b x", ["a b y"]) == pytest.approx(100 * 5 / 12)
    # Of two references one keeps c, so deleting it is half right, and keeping a and b recalls two of three words.
    assert sentence_sari("a b c", "a b", ["a b", "a b c"]) == pytest.approx(100 * (0.8 + 2 / 3 + 3 * 0.5) / 12)


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("en", "pain ta-ble swol-len treat-ed raised dos-es a-ne-mi-a in-fec-tion ra-di-o-log-y tongue see-ing"),
        ("es", "y buey que dí-a pa-ís ciu-dad a-é-re-o dia-rre-a náu-se-as ci-ru-gí-a a-ho-ra pin-güi-no"),
    ],
)
def test_syllables(language, words):
    words = words.split()
    assert [syllables(word.replace("-", ""), language) for word in words] == [word.count("-") + 1 for word in words]


def test_readability_rare_words_and_length_of_worked_examples():
    english = score_system(["x" * 20], ["The leg is red. He has dyspnea, 5 times."], [[]])
    assert english["flesch_kincaid"] == pytest.approx(0.39 * 8 / 2 + 11.8 * 10 / 8 - 15.59)
    assert (english["rare_words"], english["unchanged_share"], english["sari"]) == (100 / 8, 0, None)
    assert english["length_ratio"] == 38 / 20
    spanish = score_system(["Tiene dolor de cabeza."], [None], [[]], "es")
    assert spanish["inflesz"] == pytest.approx(206.835 - 62.3 * 8 / 4 - 4)
    assert "flesch_kincaid" not in spanish


def test_a_text_without_words_has_no_readability():
    scores = score_system(["120/80", "37.5"], [None, None], [[], []])
    assert (scores["flesch_kincaid"], scores["intervals"]["flesch_kincaid"], scores["rare_words"]) == (None, None, None)


def test_bleu_is_sacrebleus_with_a_varying_number_of_references():
    outputs = ["He has swelling of the legs today.", "The heart beats too fast now."]
    references = [["He has swelling in the legs today.", "His legs are swollen today."], ["The heart beats too fast."]]
    scores = score_system(["a", "b"], outputs, references)
    columns = [[references[0][0], references[1][0]], [references[0][1], None]]
    assert scores["bleu"] == pytest.approx(sacrebleu.corpus_bleu(outputs, columns).score)
    assert scores["signatures"]["bleu"].startswith("nrefs:var|")


@given(st.lists(st.tuples(TEXTS, st.lists(TEXTS, min_size=1, max_size=3)), min_size=1, max_size=4))
def test_bleu_is_sacrebleus_for_any_text(rows):
    outputs, references = zip(*rows, strict=True)
    measured = Scorer(outputs, references).measure(outputs)["bleu"]
    columns = list(zip_longest(*references))
    assert measured["value"] == pytest.approx(sacrebleu.corpus_bleu(outputs, columns).score)
    assert measured["sentences"] == pytest.approx([sacrebleu.sentence_bleu(*row).score for row in rows], abs=1e-6)


@given(st.lists(st.tuples(TEXTS, TEXTS, st.lists(TEXTS, min_size=1, max_size=3)), min_size=1, max_size=4))
def test_sari_is_that_of_a_plain_implementation(rows):
    found = sari_counts(*zip(*rows, strict=True)).sentence
    assert found.tolist() == pytest.approx([plain_sari(*row) for row in rows])


def test_scores_do_not_depend_on_how_many_sentences_are_counted_at_once(monkeypatch):
    originals, outputs = [f"He has edema {n} times." for n in range(5)], ["He has swelling.", None, "x", "Edema.", None]
    references = [["He has swelling 0 times."], [], ["x y", "He has edema."], ["Edema."], ["He swells 4 times."]]
    whole = Scorer(originals, references).measure(outputs)
    monkeypatch.setattr("simplifier.metrics.automatic.SENTENCES_AT_ONCE", 2)
    assert Scorer(originals, references).measure(outputs) == whole


def test_intervals_are_paired_even_between_systems_scored_apart(shared_data):
    file = read_dataset(InputFile("dev.csv", (shared_data / "laymaker" / "dev.csv").read_bytes()))
    measured = {
        name: Scorer(file.originals, file.references_by_sentence()).measure(file.systems[name])
        for name in ("REDDIT-NGRAM", "REDDIT-GPT1")
    }
    compared = compare_measurements(measured)
    own, difference = compared["scores"][0], compared["differences"][0]
    assert own["ci"][0] < own["value"] < own["ci"][1]
    assert difference["ci"][1] - difference["ci"][0] < 0.7 * (own["ci"][1] - own["ci"][0])


def test_the_printed_table_has_the_figures_that_come_with_intervals(tmp_path):
    table = tmp_path / "outputs.csv"
    rows = [
        "He has edema.,He has swelling.,He has some swelling.",
        "No dyspnea.,She breathes well.,",
        "Fine.,Well.,Fine.",
    ]
    table.write_text("\n".join(["ORIGINAL,REFERENCE,mine", *rows]))
    printed = CliRunner().invoke(score, [str(table)]).stdout
    mine = json.loads(CliRunner().invoke(score, [str(table), "--format", "json"]).stdout)["systems"]["mine"]
    first, second = (line.split()[1:] for line in printed.splitlines() if line.split()[:1] == ["mine"])
    assert first == [*(format_score(mine[key]) for key in ("sari", "sentence_sari", "bleu")), "2", "1"]
    assert second == [format_score(mine[key]) for key in ("flesch_kincaid", "rare_words", "length_ratio")]
    assert (mine["unchanged"], mine["missing"]) == (2, 1)
