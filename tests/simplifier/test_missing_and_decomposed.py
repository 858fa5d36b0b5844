"""A missing value is no rating, and an accent counts the same however it is encoded."""

import math
import unicodedata
from importlib import import_module

import numpy as np
import pytest
from django.apps import apps
from hypothesis import given, settings
from hypothesis import strategies as st

from annotations.datasets.actions.scores import score_dataset
from annotations.models import Job, Output, System
from simplifier.differences import differences
from simplifier.metrics import (
    cohen_kappa,
    corpus_sari,
    fleiss_kappa,
    krippendorff_alpha,
    score_system,
    simplification_gain,
)
from simplifier.metrics.agreement import conger_kappa, raw_agreement
from simplifier.metrics.breakdowns import column_groups
from simplifier.metrics.comparisons import holm
from simplifier.metrics.correlation import averaged_score, pearson
from simplifier.metrics.proportion import weighted_mean, weighted_share
from simplifier.metrics.replacements import replacements_between


class NAType:
    """Behaves as pandas' NA does. pandas is no dependency of ours."""

    __hash__ = object.__hash__

    def __eq__(self, other):
        return self

    __ne__ = __eq__

    def __bool__(self):
        raise TypeError("boolean value of NA is ambiguous")


@pytest.fixture(
    params=[None, math.nan, np.float32("nan"), np.datetime64("NaT"), NAType()], ids=lambda v: type(v).__name__
)
def gap(request):
    return request.param


def test_agreement_passes_over_missing_ratings(gap):
    # The complete units are (1, 1), (1, 2), (2, 2) and (2, 2): three in four agree, with three 1s and five 2s.
    units = [(1, 1), (1, 2), (2, 2), (2, 2), (1, gap), (gap, 2), (gap, gap)]
    assert raw_agreement(units) == 0.75
    assert cohen_kappa(units) == conger_kappa([dict(enumerate(each)) for each in units]) == (0.75 - 0.5) / (1 - 0.5)
    assert fleiss_kappa(units) == pytest.approx((0.75 - 34 / 64) / (1 - 34 / 64))
    for level in ("nominal", "ordinal"):
        assert krippendorff_alpha(units, level) == pytest.approx(1 - 7 * 2 / 30)


def test_agreement_reads_arrays_with_gaps():
    ratings = np.array([(1, 1), (1, 2), (2, 2), (2, 2), (1, np.nan), (np.nan, np.nan)])
    for units in (ratings, np.ma.masked_invalid(ratings)):
        assert (cohen_kappa(units), krippendorff_alpha(units)) == (0.5, pytest.approx(8 / 15))


def test_scores_and_verdicts_pass_over_missing_values(gap):
    assert pearson([1, 2, 3, gap, 9], [1, 3, 2, 9, gap]) == pytest.approx(0.5)
    assert averaged_score({"a": [1, gap, 2], "b": [gap]}).systems == {"a": 1.5}
    assert weighted_mean([1, gap, 4], [2, 5, 1], (1, 5))["value"] == 2
    assert weighted_share([1, gap, 0], [3, 5, 1])["value"] == 0.75
    assert holm([0.01, gap, 0.04]) == [0.02, None, 0.04]
    gain = simplification_gain([{"w1": "S", "w2": "E", "w3": gap}, gap], [gap, gap])
    assert (gain["S"], gain["E"], gain["U"], gain["sg"]) == (1, 1, 2, 0.25)


def test_a_missing_output_reference_or_document_is_the_same_as_none(gap):
    def scores(none):
        references = [["Has swelling.", none], none]
        return score_system(["Has edema.", "Is well."], ["Has swelling.", none], references, documents=[none, none])

    assert scores(gap) == scores(None)
    assert (scores(gap)["missing"], scores(gap)["scored_sentences"]) == (1, 1)


def decomposed(text):
    return unicodedata.normalize("NFD", text)


TEXTS = st.lists(st.sampled_from(["Él", "tomó", "más", "té.", "Sí,", "días", "a.ñ.", "riñón", "no"]), min_size=1).map(
    " ".join
)


@settings(max_examples=25)
@given(TEXTS, TEXTS, TEXTS, st.integers(0, 2))
def test_each_metric_is_the_same_for_decomposed_text(original, output, reference, which):
    def figures(original, output, reference):
        return (
            score_system([original], [output], [[reference]], "es"),
            corpus_sari([original], [output], [[reference]]),
            replacements_between(original, output),
            len(differences(original, output)),
        )

    texts = [original, output, reference]
    assert figures(*(decomposed(text) if n == which else text for n, text in enumerate(texts))) == figures(*texts)


def test_labels_and_names_are_the_same_when_decomposed():
    units = [("sí", decomposed("sí")), ("no", "no")]
    assert cohen_kappa(units) == fleiss_kappa(units) == krippendorff_alpha(units) == 1
    assert column_groups(["riñón", decomposed("riñón")]) == ["riñón"] * 2
    scores = score_system(["Uno.", "Dos."], ["Uno.", "Tres."], documents=["día", decomposed("día")])
    assert scores["intervals"]["length_ratio"] is None  # One document gives no interval.


@pytest.mark.in_project
def test_an_upgrade_scores_only_datasets_with_decomposed_text_again(make):
    text = "Tomó más té después de la operación."
    datasets = [make.dataset([{"ORIGINAL": f"Ya {text}", "REFERENCE": text, "NTS": text}]) for _ in range(2)]
    for dataset in datasets:
        score_dataset(dataset)
    Job.objects.all().delete()
    Output.objects.filter(system__dataset=datasets[1], system__name="NTS").update(text=decomposed(text), flags=["old"])
    System.objects.update(scores={"bleu": 48})

    import_module("annotations.migrations.0009_scores_of_composed_text").score_again(apps, None)

    score_dataset(Job.objects.get().dataset)
    assert [each.systems.get(name="NTS").scores["bleu"] for each in datasets] == [48, 100]
    assert not Output.objects.filter(flags__isnull=False).exists()
