"""The full check of facts, with its real English model, and the rules that it reads quantities by."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simplifier import Checker
from simplifier.backends import ENTAILMENT_MODELS, load_entailment_model
from simplifier.errors import InputError, UnavailableError
from simplifier.faithfulness.passages import passages_of
from simplifier.faithfulness.quantities import quantities_in
from simplifier.faithfulness.scoring import weights_for

NOTE = (
    "She was admitted with pneumonia of the right lower lobe. She received ceftriaxone for five days. Blood cultures "
    "showed no growth. Her potassium was low on arrival and was replaced. An echocardiogram showed normal function. "
    "She should return to the clinic in two weeks. A chest radiograph is needed in six weeks."
)
REWRITE = (
    "Here is a simpler version of your note:\n\n## Your stay\n\nYou came into the hospital with a lung infection "
    "in the lower part of your right lung. You got the antibiotic ceftriaxone for 5 days. "
    "No germs grew in your blood samples. "
    "Your potassium was low when you arrived, so we gave you more. A heart ultrasound showed that your heart works "
    "normally.\n\n## Next steps\n\n- Come back to the clinic in 14 days.\n- You need a chest X-ray in six weeks.\n\n"
    "Let me know if you have any questions."
)


@pytest.fixture(scope="module")
def checker():
    return Checker()


def at(text, place):
    return text[place[0] : place[1]]


@pytest.mark.parametrize(
    ("language", "one", "other", "is_equal"),
    [
        ("en", "BID", "twice a day", True),
        ("en", "BID", "every 12 hours", True),
        ("en", "TID", "twice a day", False),
        ("en", "50%", "half", True),
        ("en", "25%", "1 in 4", True),
        ("en", "0.5 g", "500 mg", True),
        ("en", "5 mg", "5 mcg", False),
        ("en", "two weeks", "14 days", True),
        ("en", "2 weeks", "2 months", False),
        ("en", "1,000 mg", "1 mg", False),
        ("es", "1.000 mg", "1 g", True),
        ("es", "2,5 mg", "25 mg", False),
        ("es", "cada 12 horas", "dos veces al día", True),
    ],
)
def test_quantities_are_compared_by_value(language, one, other, is_equal):
    first, second = quantities_in(one, language)[0], quantities_in(other, language)[0]
    assert first.equals(second) == second.equals(first) == is_equal


PIECES = [
    "No pain",
    "5 mg",
    "1/0",
    "0 in 0",
    "9" * 400,
    "½",
    "٣",
    ". ",
    ", ",
    "\n\n",
    "## ",
    "**",
    "- ",
    " ",
    "Dear Ann",
    "é",
]
texts = st.lists(st.sampled_from([*PIECES, "word " * 60]), max_size=25).map("".join)


@given(texts, texts, st.sampled_from(["en", "es"]), st.randoms(use_true_random=False))
def test_every_word_is_in_exactly_one_passage_whatever_is_linked(original, rewrite, language, rng):
    def align(source, target):
        return [(i, j, rng.random()) for i in range(len(source)) for j in range(len(target)) if rng.random() < 0.3]

    passages = passages_of(original, rewrite, language, align)
    for side, text in enumerate((original, rewrite)):
        spans = sorted(span for passage in passages for span in passage.sentences[side])
        assert "".join("".join(at(text, span).split()) for span in spans) == "".join(text.split())
    for passage in passages:
        assert all(0 < clue.strength <= 1 for clue in passage.clues)


@pytest.mark.parametrize(
    ("original", "rewrite"),
    [
        ("Take metformin 500 mg BID with meals.", "Take 500 mg of metformin twice a day when you eat."),
        ("Symptoms resolved in 50% of patients.", "Half of the patients got rid of their symptoms."),
        ("Continue warfarin 5 mg and aspirin 81 mg.", "Keep taking 81 mg of aspirin and 5 mg of warfarin."),
        ("The patient is afebrile.", "You do not have a fever."),
    ],
)
def test_a_free_and_faithful_rewrite_passes(checker, original, rewrite):
    check = checker.check(original, rewrite)
    assert (check["flags"], check["score"] <= 0.5) == ([], True)


@pytest.mark.parametrize(
    ("original", "rewrite", "kind", "words"),
    [
        ("Continue warfarin 5 mg and aspirin 81 mg.", "Keep taking warfarin 81 mg and aspirin 5 mg.", "swap", None),
        ("The tumour is malignant.", "The tumour is harmless.", "contradiction", ("malignant", "harmless")),
        (
            "Take metformin 500 mg BID.",
            "Take 500 mg of metformin three times a day.",
            "number",
            ("BID", "three times a day"),
        ),
        ("There is no sign of a fracture.", "There is a sign of a broken bone.", "negation", None),
        ("Findings suggest possible pneumonia.", "You have pneumonia.", "certainty", None),
    ],
)
def test_a_flag_names_the_kind_of_change_and_its_places(checker, original, rewrite, kind, words):
    [flag] = checker.check(original, rewrite)["flags"]
    assert (flag["kind"], flag["score"] > 0.5) == (kind, True)
    if words:
        assert (at(original, flag["original"]), at(rewrite, flag["rewrite"])) == words


def test_a_chat_models_document_passes_and_each_error_in_it_is_found_in_its_place(checker):
    faulty = [
        REWRITE.replace("No germs", "Germs"),
        REWRITE.replace("Your potassium was low when you arrived, so we gave you more. ", ""),
        REWRITE.replace("weeks.\n\n", "weeks.\n- Take 400 mg of ibuprofen every night.\n\n"),
    ]
    faithful, negated, omitted, added = checker.check_all((NOTE, each) for each in (REWRITE, *faulty))
    assert faithful["flags"] == []
    assert "Germs" in at(faulty[0], negated["flags"][0]["rewrite"])
    assert omitted["flags"][0]["kind"] == "omission"
    assert "potassium" in at(NOTE, omitted["passages"][omitted["flags"][0]["passage"]]["original"][0])
    assert (added["flags"][0]["kind"], added["flags"][0]["original"]) == ("addition", None)
    assert json.loads(json.dumps(added)) == added


def test_an_empty_rewrite_is_an_omission_and_equal_texts_need_no_model(checker):
    assert checker.check("Stop taking aspirin before the operation.", "")["flags"][0]["kind"] == "omission"
    without_a_model = Checker(model=str(Path(__file__).parent))
    assert [each["score"] for each in without_a_model.check_all([("Rest.", "rest."), ("", "")])] == [0, 0]
    with pytest.raises(UnavailableError, match="LAYMAKER_FACT_MODEL"):
        without_a_model.check("Rest.", "Run.")
    with pytest.raises(InputError):
        checker.check(None, "Rest.")


def test_the_default_model_is_known_by_its_weights_and_any_other_gets_no_probe():
    signature = load_entailment_model(ENTAILMENT_MODELS["en"]).signature
    assert weights_for(signature).probe
    assert not weights_for(signature + 0.01).probe


def test_leaving_out_far_distances_changes_no_result():
    from transformers import pipeline

    from simplifier.backends.entailment import LABELS, EntailmentModel

    pairs = [("She has no fever.", "She is feverish."), (NOTE * 3, REWRITE)]
    ours = dict(EntailmentModel(ENTAILMENT_MODELS["en"], exact=True).infer(pairs))
    plain = pipeline("text-classification", model=ENTAILMENT_MODELS["en"], top_k=None, dtype="float32")
    for index, (premise, hypothesis) in enumerate(pairs):
        theirs = {each["label"]: each["score"] for each in plain({"text": premise, "text_pair": hypothesis})}
        assert np.exp(ours[index].odds) == pytest.approx([theirs[label] for label in LABELS], abs=1e-4)


def test_a_short_note_of_several_sentences_gets_a_flag_for_each_error(checker):
    original = (
        "Atrial fibrillation was found on the ECG today. Apixaban 5 mg twice daily has been started. "
        "Do not take ibuprofen with it. Return to the clinic in four weeks."
    )
    rewrite = (
        "Today's heart tracing showed atrial fibrillation. You have started apixaban, 50 mg twice a day. "
        "Take ibuprofen with it. Come back to the clinic."
    )
    check = checker.check(original, rewrite)
    assert len(check["passages"]) == 4
    flags = {flag["passage"]: flag for flag in check["flags"]}
    assert (flags[1]["kind"], flags[2]["kind"]) == ("number", "negation")
    assert "four weeks" in at(original, flags[3]["original"])
    assert flags[3]["rewrite"] is None
