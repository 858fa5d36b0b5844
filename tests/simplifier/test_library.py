"""The library as a programmer first meets it."""

import subprocess
import sys

import numpy as np
import pytest

import simplifier
from annotations.files.text import InputFile
from annotations.results.gain_files import read_gains
from simplifier import Aligner, Config, InputError, Simplifier, metrics
from simplifier.facts import fact_changes
from simplifier.metrics import (
    cohen_kappa,
    corpus_sari,
    fleiss_kappa,
    krippendorff_alpha,
    score_system,
    sentence_sari,
    simplification_gain,
)


@pytest.mark.parametrize("package", [simplifier, metrics])
def test_every_public_name_can_be_imported(package):
    assert [getattr(package, name).__name__ for name in package.__all__] == package.__all__


def test_the_library_loads_neither_django_nor_torch_until_a_model_is_asked_for():
    script = """
import sys
import simplifier.metrics
print("numpy" in sys.modules)
from simplifier import *
from simplifier.metrics import *
score_system(["a b"], ["a c"], [["a c"]]), simplification_gain([{1: "S", 2: "F"}] * 2), Aligner()
print(sorted({"django", "torch", "annotations"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n[]\n"


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: score_system("a b", "a c", ["a d"]), "`originals` must be a list"),
        (lambda: score_system(["a", "b"], ["a"]), "`outputs` needs an entry for each of the 2 originals, and has 1"),
        (lambda: score_system(["a", "b"], ["a", "b"], [["a", "b"]]), "`references` needs an entry for each"),
        (lambda: score_system([], []), "nothing to score"),
        (lambda: score_system(["a"], [1.5]), r"`outputs\[0\]` must be a string, not float"),
        (lambda: score_system(["a"], ["a"], language="xx"), "Give its code"),
        (lambda: corpus_sari(["a"], [None], [["a"]]), r"`outputs\[0\]` must be a string"),
        (lambda: corpus_sari(["a", "b"], ["a", "b"], [["a"], [" "]]), "number 1 has none"),
        (lambda: sentence_sari(["a"], "a", ["a"]), "`original` must be a string"),
        (lambda: simplification_gain([]), "is empty"),
        (lambda: simplification_gain([["S", "F"]]), "must be a dict"),
        (lambda: simplification_gain([None, {"w": "A"}]), r"`sentences\[1\]` must be one of S, F, E, N, not A"),
        (lambda: cohen_kappa([["G1", "G1", "G2"], ["G1", "G2", "G2"]]), "a pair of labels"),
        (lambda: cohen_kappa(["G1", "G2"]), "must be a list"),
        (lambda: fleiss_kappa(["yes", "no"]), "`each unit` must be a list"),
        (lambda: fleiss_kappa(None), "`units` must be a list"),
        (lambda: krippendorff_alpha([[1, 2]], "interval"), "one of nominal, ordinal"),
        (lambda: fact_changes("a", None), "`rewrite` must be a string"),
        (lambda: fact_changes("a", "b", "fr"), "English and Spanish, not French"),
        (lambda: Simplifier("es"), "by name"),
        (lambda: Simplifier(Config(), keep_term=True), "by name"),
        (lambda: Simplifier(method="phrase-table"), "make_rewriter"),
        (lambda: Simplifier(alpha="0.3"), "between 0 and 1"),
        (lambda: Simplifier(terms=("ab", "cd")), r"`terms\[0\]` must be a list"),
        (lambda: Simplifier(terms=[("a", "b", "c")]), "a term and its replacement"),
        (lambda: Simplifier(language="es", terms={"edema": ""}), "put it in `blocked`"),
        (lambda: Simplifier(alpha=0, vocabularies=[]).simplify(["a"]), "`text` must be a string, not list"),
        (lambda: Aligner(language="fr"), "one of en, es"),
        (lambda: Aligner().align("One. Two.", ["One."]), "`source` must be a list"),
    ],
)
def test_misuse_is_refused_with_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_columns_of_any_kind_and_a_lone_reference_score_as_lists_do():
    originals, outputs, references = ["He has edema.", "No pain."], ["He has swelling.", None], ["He is swollen.", None]
    expected = score_system(originals, outputs, [references[:1], []])
    assert score_system(np.array(originals), iter(outputs), tuple(references)) == expected


def test_a_missing_label_is_no_label():
    units = [["a", "a"], ["a", "b"], ["b", "b"]]
    for coefficient in (cohen_kappa, fleiss_kappa, krippendorff_alpha):
        assert coefficient([*units, ["a", None], [None, None]]) == coefficient(units)


def test_the_gain_of_plain_verdicts_is_that_of_the_same_in_a_file():
    sentences = [dict(zip("xyz", each, strict=True)) for each in ("SSF", "SEN", "FFS", "SSS", "ESS")]
    rows = [f"a,{n},{worker},{verdict}\n" for n, each in enumerate(sentences) for worker, verdict in each.items()]
    file = read_gains(InputFile("votes.csv", "".join(["SYSTEM,SENTENCE,WORKER,VERDICT\n", *rows, "a,9,,U\n"]).encode()))
    assert simplification_gain([*sentences, None]) == file.results()["systems"]["a"]
