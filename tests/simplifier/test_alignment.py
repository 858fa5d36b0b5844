"""The library: splitting, the aligner with the real encoder, flags and statistics."""

import random
import statistics
import textwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simplifier.alignment import fitting, known
from simplifier.alignment.aligner import Aligner
from simplifier.alignment.classifier import load_classifier
from simplifier.alignment.documents import RawPair, split_text
from simplifier.alignment.flags import link_flags
from simplifier.alignment.links import grouped
from simplifier.alignment.settings import DEFAULT_ENCODER, Settings
from simplifier.alignment.statistics import count_text, text_statistics
from simplifier.backends import entailment_model_name, load_encoder
from simplifier.backends.encoder import open_network
from simplifier.errors import InputError, UnavailableError
from tests.support.corpora import LEAFLET, PROSPECTO


def ends(links):
    return [(link.source, link.target) for link in links]


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["Take 2.5 mg b.i.d. with food.", "Dr. Lee saw approx. 20 pts. vs. controls (Fig. 2).", "Then stop."]),
        ("en", ["Give 1 tab. daily.", "Take 5 mg.", "E. coli was found, e.g. in urine.", "mRNA was not."]),
        ("en", ["1. Take one.", "2. Rest."]),
        ("en", ["Side effects:", "• pain", "• fever above 38.5 °C"]),
        ("es", ["Tome 1 comp. cada 8 h. durante 3 días.", "La Dra. Ruiz vio aprox. 20 casos en EE. UU. y otros."]),
        ("es", ["Dosis máx. 2,5 g.", "¿Duele?", "Ver sección 4.4.", "No conduzca."]),
    ],
)
def test_abbreviations_decimals_doses_and_lists_survive_splitting(language, sentences):
    assert split_text(" ".join(sentences), language).sentences == sentences


def test_wrapped_lines_are_joined_but_a_list_is_not():
    text = (
        "Tell your doctor if you have ever had a disease of the\nliver or any of these:\n- gout\nasthma\n\nRest. Drink."
    )
    split = split_text(text, "en")
    assert split.sentences[:3] == [text[: text.index(":") + 1].replace("\n", " "), "- gout", "asthma"]
    assert split.units("paragraph")[1:] == ["Rest. Drink."]


def test_a_page_of_wrapped_text_is_joined_but_the_longest_item_of_a_list_is_not():
    prose = ["Some people who take this medicine for several weeks notice swollen ankles and sore joints."] * 4
    items = ["Efectos:", "somnolencia más intensa al principio del tratamiento", "mareo", "sed"]
    assert split_text(textwrap.fill(" ".join(prose), 60), "en").sentences == prose
    assert split_text("\n".join(items), "es").sentences == items


@given(st.text("aB1.? \n•-)é", max_size=80), st.sampled_from(["en", "es"]))
def test_splitting_loses_nothing_but_spaces(text, language):
    split = split_text(text, language)
    for units in (split.sentences, split.units("paragraph")):
        assert "".join("".join(units).split()) == "".join(text.split())


@pytest.mark.parametrize(("language", "document"), [("en", LEAFLET), ("es", PROSPECTO)])
def test_it_links_what_belongs_together_and_leaves_the_rest(language, document):
    links = Aligner(Settings(language=language)).align(document["source"], document["target"])
    assert ends(links) == document["links"]
    assert all(0.5 < link.score <= 1 for link in links)


def test_two_professional_sentences_can_share_one_lay_sentence():
    source = ["Nausea was reported frequently.", "Headache was also reported frequently.", "The trial lasted a year."]
    target = ["Many people reported nausea and headache.", "The study ran for one year."]
    assert ends(Aligner().align(source, target)) == [((0, 1), (0,)), ((2,), (1,))]


@pytest.mark.parametrize(
    ("professional", "lay", "belong_together"),
    [
        ("The lesion was excised.", "Doctors cut it out.", True),
        ("Insulin lowers blood glucose.", "Insulin is kept in the fridge.", False),
    ],
)
def test_entailment_settles_a_pair_that_likeness_gets_wrong(professional, lay, belong_together):
    aligner = Aligner()
    assert bool(aligner.align([professional], [lay])) == belong_together
    assert bool(Aligner(method="quick").align([professional], [lay])) != belong_together
    assert aligner.provenance()["entailment_model"] == entailment_model_name("en")


def test_only_a_doubtful_pair_of_the_default_method_needs_the_entailment_model(monkeypatch, tmp_path):
    monkeypatch.setenv("LAYMAKER_FACT_MODEL", str(tmp_path))
    doubtful = ["The lesion was excised."], ["Doctors cut it out."]
    aligner = Aligner(threshold=0.1)
    [(_, _, chance)] = aligner.scored_pairs(*doubtful)
    assert Aligner(method="quick", threshold=0.1).align(*doubtful) == [((0,), (0,), chance)]
    assert ends(aligner.align(LEAFLET["source"][:1], LEAFLET["target"][:1])) == [((0,), (0,))]
    assert "entailment_model" not in aligner.provenance()
    with pytest.raises(UnavailableError, match="LAYMAKER_FACT_MODEL"):
        aligner.align(*doubtful)


def test_reordering_and_blank_lines_only_renumber_the_links():
    target = ["", *reversed(LEAFLET["target"])]
    expected = [(source, tuple(sorted(6 - j for j in lay))) for source, lay in LEAFLET["links"]]
    assert ends(Aligner().align(LEAFLET["source"], target)) == expected


@pytest.mark.parametrize("target", [["The bus leaves at noon."], ["It rained.", "We sold the piano.", "…"], [""], []])
def test_unrelated_text_gets_no_link(target):
    assert Aligner().align(LEAFLET["source"], target) == []


def test_each_copy_of_a_repeated_passage_finds_its_own_partner():
    links = Aligner().align(LEAFLET["source"] * 8, LEAFLET["target"] * 8)
    assert {((5 * n,), (6 * n,)) for n in range(8)} <= set(ends(links))


def test_the_papers_method_is_the_best_cosine_above_the_threshold():
    network = open_network(DEFAULT_ENCODER)
    source, target = (network.encode(LEAFLET[side], normalize_embeddings=True) for side in ("source", "target"))
    expected = [(i, row.argmax(), row.max()) for i, row in enumerate(source @ target.T) if row.max() > 0.6]

    links = Aligner(Settings(method="paper")).align(LEAFLET["source"], LEAFLET["target"])

    assert 2 < len(expected) < len(source)
    assert ends(links) == [((i,), (j,)) for i, j, _ in expected]
    assert [link.score for link in links] == pytest.approx([score for *_, score in expected], abs=0.02)


def test_paragraphs_are_linked_through_their_sentences():
    source, target = LEAFLET["source"], LEAFLET["target"]
    professional = "\n\n".join([source[0], source[1], " ".join(source[2:4])])
    lay = "\n\n".join([" ".join(target[1:4]), target[5], target[0]])
    [(_, links)] = Aligner(Settings(unit="paragraph")).align_all([RawPair("x", "", professional, lay).split("en")])
    assert ends(links) == [((0,), (2,)), ((2,), (0,))]


def test_a_repeated_sentence_is_encoded_once(monkeypatch):
    encoder, seen = load_encoder(DEFAULT_ENCODER), []
    encode = encoder.network.encode
    monkeypatch.setattr(encoder.network, "encode", lambda batch, **more: seen.extend(batch) or encode(batch, **more))
    first = encoder.encode(["Said once.", "Said twice, at length.", "Said twice, at length."])
    again = encoder.encode(["Said twice, at length."])
    assert sorted(seen) == ["Said once.", "Said twice, at length."]
    assert np.array_equal(first[1], again[0]) and first[0] @ first[1] < 0.99


def test_a_missing_model_and_bad_settings_are_named(tmp_path):
    with pytest.raises(UnavailableError, match="could not be downloaded or opened"):
        Aligner(Settings(model=str(tmp_path))).align(["One."], ["Two."])
    for bad in ({"threshold": float("nan")}, {"method": "best"}, {"unit": "word"}):
        with pytest.raises(InputError, match=next(iter(bad))):
            Settings(**bad)


@given(st.dictionaries(st.tuples(st.integers(0, 5), st.integers(0, 5)), st.floats(0.5, 1)))
def test_links_have_an_allowed_shape_and_never_share_a_sentence(scores):
    links = grouped([(i, j, score) for (i, j), score in scores.items()], "abcdef", "ghijkl")
    assert {(len(link.source), len(link.target)) for link in links} <= {(1, 1), (1, 2), (2, 1)}
    for side in ([i for link in links for i in link.source], [j for link in links for j in link.target]):
        assert len(side) == len(set(side))
    assert all(link.score == min(scores[i, j] for i in link.source for j in link.target) for link in links)
    assert bool(links) == bool(scores)


def as_known(language, document):
    pairs = frozenset((i, j) for source, target in document["links"] for i in source for j in target)
    return known.Known(language, document["source"], document["target"], pairs)


@given(st.integers())
def test_a_rearranged_document_keeps_true_links(seed):
    original = as_known("en", LEAFLET)
    true = [(original.source[i], original.target[j].rstrip(".").lower()) for i, j in original.links]
    for each in known.rearrangements([original], random.Random(seed)):
        for i, j in each.links:
            texts = each.source[i], each.target[j]
            assert any(a in texts and b in texts[1 - texts.index(a)].lower() for a, b in true)


def test_fitted_weights_are_saved_as_numbers_and_find_the_links_again(tmp_path):
    encoder = load_encoder(DEFAULT_ENCODER)
    training = fitting.examples([as_known("en", LEAFLET)] * 15 + [as_known("es", PROSPECTO)] * 15, encoder)
    fitting.fit(training, encoder.unrelated).save(tmp_path / "weights.json")
    first = load_classifier(tmp_path / "weights.json").first
    for odds in (first.network_odds, first.tree_odds):
        assert np.array_equal(odds(training[0].features) > 0, training[0].labels)
    aligner = Aligner(Settings(language="es"), classifier=load_classifier(tmp_path / "weights.json"))
    assert ends(aligner.align(PROSPECTO["source"], PROSPECTO["target"])) == PROSPECTO["links"]


def test_weights_for_entailment_are_recovered_and_saved_for_a_language_with_enough_doubts(tmp_path):
    rng, true = np.random.default_rng(0), [1.0, 0.5, -0.3, 0.2]
    evidence = np.column_stack([rng.normal(size=(5000, 3)), np.ones(5000)])
    labels = rng.logistic(size=5000) < evidence @ true
    doubts = [fitting.Doubts("en", evidence, labels), fitting.Doubts("es", evidence[:30], labels[:30])]
    fitting.with_entailment(load_classifier(), doubts).save(tmp_path / "weights.json")
    assert load_classifier(tmp_path / "weights.json").entailment == {"en": pytest.approx(true, abs=0.1)}


@pytest.mark.parametrize(
    ("language", "source", "target", "flags"),
    [
        ("en", "Store below 25 °C.", "• store below 25 °C", ["identical"]),
        ("en", "Store below 25 °C.", "Store it below 25 °C.", ["nearly-identical"]),
        ("en", "Shake well; store cold.", "Shake well. Store cold.", ["nearly-identical"]),
        ("en", "Use if weight <50 kg.", "Use if weight >50 kg.", []),
        ("en", "Take 1.5 mg daily.", "Take 15 mg every day.", ["numbers"]),
        ("en", "Take 2 tablets.", "Swallow two pills.", []),
        ("en", "It is not sedating.", "It makes you sleepy.", ["negation"]),
        ("en", "It prevents thrombosis.", "It prevents DVT.", ["acronym"]),
        ("en", "It prevents DVT.", "It prevents clots in the leg (DVT).", []),
        ("en", "It prevents DVT.", "It prevents DVT (clots in the leg).", []),
        ("en", "Do not use in HIV infection.", "Do NOT use it if you have HIV.", []),
        ("en", "Stop it and get help if you see a rash, fever or a red eye.", "Rash can occur.", ["content-loss"]),
        ("es", "No administrar con AINE.", "Puede tomarlo con un AINE.", ["acronym", "negation"]),
        ("es", "Dosis de 5 mg.", "Tome 10 mg.", ["numbers"]),
    ],
)
def test_flags(language, source, target, flags):
    assert link_flags(source, target, language) == flags


@given(st.lists(st.lists(st.integers(1, 30), min_size=1, max_size=6), min_size=2, max_size=5))
def test_statistics_summed_over_documents_equal_those_of_the_whole(texts):
    counts = [count_text([" ".join(["cat"] * words) + "." for words in text], "en") for text in texts]
    found = text_statistics(sum(counts[1:], counts[0]), "en")
    lengths = [words for text in texts for words in text]
    for name, values in (("sentences_per_text", list(map(len, texts))), ("words_per_sentence", lengths)):
        assert found[name] == pytest.approx({"mean": statistics.mean(values), "sd": statistics.stdev(values)})
    assert found["readability"] == pytest.approx(0.39 * statistics.mean(lengths) + 11.8 - 15.59)
