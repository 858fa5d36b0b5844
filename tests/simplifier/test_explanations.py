"""Which terms are explained, and where. All the texts here are model-written."""

import time
import timeit
import unicodedata
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simplifier import Simplifier
from simplifier.documents import Document
from simplifier.edits import Explanation, Replacement, Simplification, apply, by_line
from simplifier.explanations.glossary import FOLDER, KINDS, parts_of, written_entries
from simplifier.explanations.second_senses import SIGNS
from tests.support.explanations import TEXTS, build
from tests.support.jargon import tally


def explained(text, language="en", **settings):
    return {each.term: each.explanation for each in build(language, **settings).simplify(text).explanations}


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Her ejection fraction was measured.", ["ejection fraction"]),
        ("Biopsies showed abscesses and two stenoses.", ["Biopsies", "abscesses", "stenoses"]),
        ("Two MRIs, a beta-blocker and a non-invasive test.", ["MRIs", "beta-blocker", "non-invasive"]),
        ("A biopsy-proven mass, seen post-dialysis.", ["biopsy", "dialysis"]),
        ("Vitamin D for Sjogren syndrome.", ["Vitamin D", "Sjogren syndrome"]),
        ("AST/ALT were sent. MRI: pending.", ["AST", "ALT", "MRI"]),
        ("He has ALL and takes Ensure after his PET scan.", ["ALL", "Ensure", "PET"]),
        ("ALL OF HER PET CARE STOPPED AFTER THE MRI AND TYLENOL.", ["MRI", "TYLENOL"]),
        ("We measured the ejection\n  fraction again.", ["ejection\n  fraction"]),
        ("It ended in ejection\n\nfraction", ["fraction"]),
        ("Placebos, stats, all pets and MG.", ["Placebos"]),
        ("A Foley was placed.", ["Foley"]),
    ],
)
def test_the_longest_whole_term_is_explained(text, terms):
    assert list(explained(text)) == terms


@pytest.mark.parametrize(
    "text",
    [
        "A non-placebo, anti placebo, pseudo stenosis or pre-\ndialysis group.",
        "A lupus-like rash, and carcinoma in situ.",
        "Dr. Foley, Mrs. Ann Foley, Susan Foley and Foley, RN met at Mercy Dialysis Center, 4 Foley Road.",
        "See https://example.org/biopsy, placebo.example.org, biopsy@example.org and biopsy.pdf.",
        "Ensure that she rests.\nALL: none known.",
        "Seen at Lakeside Dialysis Medical Group, as the American Society of Dialysis advises.",
        "H. pylori, BP-2 and the BP/X ratio.",
    ],
)
def test_a_word_that_means_something_else_in_its_place_is_not_explained(text):
    assert explained(text) == {}


def test_spanish_has_its_own_plurals_accents_and_everyday_words():
    decomposed = unicodedata.normalize("NFD", "ecografías abdominales")
    text = f"Dos {decomposed}, biopsias e infecciones. Sin infeccion.\nDIETA SIN SAL TRAS EL TAC."
    assert list(explained(text, "es")) == [decomposed, "biopsias", "infecciones", "infeccion", "TAC"]


def test_an_abbreviation_means_what_the_text_says_it_does():
    text = "Bone pain (BP) was scored, and BP fell. The ejection fraction (EF) was low.\n\nLater EF rose."
    assert explained(text) == {
        "BP": "here, short for “bone pain”",
        "ejection fraction": "about ejection fraction",
        "EF": "here, short for “ejection fraction”: about ejection fraction",
    }
    assert [each.start for each in build().simplify(text).explanations if each.term == "BP"] == [text.rindex("BP")]


def test_blocked_terms_are_not_explained_but_longer_ones_are():
    text = "Two biopsies, a placebo, q6h dosing and the ejection fraction."
    assert list(explained(text, blocked=["Biopsy", "fraction", "q6h"])) == ["placebo", "ejection fraction"]


def test_the_lexicon_explains_what_it_could_not_replace_and_protects_longer_terms():
    text = "DYSPNEA: none.\nSCAPHOID: fine.\nDENIES: pain.\nThe lupus anticoagulant was sent."
    (only,) = build(vocabularies=["builtin"]).simplify(text).explanations
    assert (only.term, only.kind) == ("DYSPNEA", "wording")
    assert "breath" in only.explanation


def test_a_replaced_term_carries_its_meaning_and_is_not_explained_again():
    result = build(vocabularies=["builtin"]).simplify("She had syncope.")
    assert ([each.meaning for each in result.replacements], result.explanations) == (["about syncope"], [])
    assert list(explained("Her ejection fraction fell.", terms={"ejection": "pumping"})) == ["fraction"]


@pytest.mark.parametrize(
    ("text", "term", "words"),
    [
        ("Take it q.4-6h. for pain.", "q.4-6h", "every 4 to 6 hours"),
        ("Checks Q6H overnight.", "Q6H", "every 6 hours"),
        ("Checks q1h overnight.", "q1h", "every hour"),
        ("Repeat q 15 min as needed.", "q 15 min", "every 15 minutes"),
        ("She is oriented x3.", "oriented x3", "awareness"),
        ("He is A&O x4.", "A&O x4", "alert and oriented"),
        ("There is 2+ ankle edema.", "2+", "swelling"),
        ("Reflexes are 2+ throughout.", "2+", "reflex"),
        ("She is G3P2.", "G3P2", "P counts births"),
        ("She is G4 P2-0-1-2.", "G4 P2-0-1-2", "living children"),
        ("He has 4+/5 strength.", "4+/5", "muscle strength"),
        ("A grade 2/6 murmur is heard.", "grade 2/6", "loud"),
        ("A bulge at C5-C6.", "C5-C6", "spine"),
        ("Heart: normal S1 and S2.", "S1 and S2", "heartbeat"),
        ("Staged as pT2N0M0.", "pT2N0M0", "stage"),
        ("It fell (p<0.05).", "p<0.05", "by chance"),
        ("It fell (HR 0.72, CI 0.6-0.9).", "HR", "hazard ratio"),
        ("Motor exam is 5/5 throughout.", "5/5", "muscle strength"),
        ("Cranial nerves II-XII were tested.", "II-XII", "nerves of the head"),
        ("The 95% CI was wide.", "95% CI", "confidence interval"),
        ("It was 4.1 mEq/L today.", "mEq/L", "milliequivalents per liter"),
        ("It was 120/80mmHg.", "mmHg", "pressure"),
        ("The dose is 5 mg/kg/day.", "mg/kg/day", "a day"),
    ],
)
def test_notation_is_explained(text, term, words):
    assert words in explained(text)[term]


@pytest.mark.parametrize(
    "text",
    [
        "Her strength came back on 5/5, and the murmur was first heard on 2/6/2020.",
        "Strength improved; seen 3/5. Murmur first heard 2/6.",
        "An effusion was discussed, and C3 was low. Cervical cells had the L1 protein.",
        "CNS infection in children aged 2-12. He is A&O x0.",
        "RR 18.5, sats 95%. Mean HR 72.4 (CI 70-75).",
        "Pain is 4/5. She has 2+ years of cough.",
        "T1-T2 images of the spine were taken.",
        "Complement C3/C4 was low. She lives in flat L4.",
        "Sales in Q3 rose, and HR 72.5 was noted.",
        "The strength is 2.5/5 mg, or 5/5 mg.",
    ],
)
def test_what_only_looks_like_notation_is_not_explained(text):
    assert explained(text) == {}


def test_spanish_notation_is_explained_in_spanish():
    assert explained("Tomar c/8h. Soplo II/VI. Sodio 140 mmol/l.", "es") == {
        "c/8h": "cada 8 horas",
        "II/VI": "la intensidad de un soplo, en una escala de 1 (el más suave) a 6 (el más fuerte)",
        "mmol/l": "milimoles por litro, una medida de cuánto hay de una sustancia en un líquido",
    }


def test_the_text_changes_only_on_request_and_then_at_first_use():
    text = "A placebo-treated group had a biopsy.\nBiopsies and placebo were repeated."
    assert build().simplify(text).simplified == text
    result = build(explain_inline=True).simplify(text)
    assert result.simplified == (
        "A placebo-treated [placebo: about placebo] group had a biopsy [about biopsy].\n"
        "Biopsies and placebo were repeated."
    )
    assert (result.without_insertions(), len(result.explanations)) == (text, 4)


def test_a_wrapped_term_is_explained_on_its_last_line_under_its_whole_name():
    first, second = by_line(build().simplify("We measured the ejection\n  fraction by MRI."))
    assert first.explanations == []
    assert [(each.start, each.end, each.term, each.explanation) for each in second.explanations] == [
        (2, 10, "fraction", "ejection fraction: about ejection fraction"),
        (14, 17, "MRI", "about MRI"),
    ]


@given(TEXTS, st.booleans())
def test_spans_are_exact_and_apart_in_a_whole_text_and_in_its_lines(text, inline):
    whole = build(vocabularies=["builtin"], explain_inline=inline).simplify(text)
    lines = by_line(whole)
    assert "\n".join(line.simplified for line in lines) == whole.simplified
    assert sum(len(line.explanations) for line in lines) == len(whole.explanations)
    for result in (whole, *lines):
        assert apply(result.original, result.replacements) == result.simplified
        spans = sorted([*result.replacements, *result.explanations], key=lambda each: (each.start, each.end))
        assert all(result.original[each.start : each.end] == each.term for each in spans)
        assert all(one.end <= next_one.start for one, next_one in pairwise(spans))
        assert all(each.term == each.term.strip() != "" for each in result.explanations)


@pytest.mark.parametrize("unit", ["biopsy-", "MRI/", "2+ q ", "ejection "])
def test_finding_terms_takes_time_in_proportion_to_the_text(unit):
    explainer = build().explainer

    def seconds(repeats):
        document = Document(unit * repeats, "en")
        return min(timeit.repeat(lambda: explainer.find(document), timer=time.process_time, number=1, repeat=2))

    assert seconds(1200) < 20 * seconds(150) + 0.05


@pytest.mark.parametrize("language", ["en", "es"])
def test_the_glossary_is_well_formed_and_spells_each_term_once(language):
    for path in (FOLDER / language).glob("*.tsv"):
        comment, header, *_ = path.read_text("utf-8").splitlines()
        assert (comment[0], header) == ("#", "term\tkind\texplanation"), path.name
    entries = written_entries(language)
    assert [each for each in entries if each.kind not in KINDS or not each.explanation or "" in each.spellings] == []
    spelled = Counter(key for each in entries for key in {tuple(parts_of(term)) for term in each.spellings})
    assert len(spelled) > 500
    assert [key for key, count in spelled.items() if count > 1] == []


def test_the_built_in_glossary_explains_tests_drugs_and_the_words_of_research():
    result = Simplifier(alpha=0).simplify("In a retrospective study of warfarin and placebo, INR guided the dose.")
    assert {"drug", "research", "test"} <= {each.kind for each in result.explanations}


def built_in_explanations(text):
    return {each.term: each.explanation for each in Simplifier(alpha=0, vocabularies=[]).simplify(text).explanations}


@pytest.mark.parametrize(
    ("term", "usual", "other"),
    [
        ("median", "The median was 40.", "Tingling follows the median and ulnar nerves."),
        ("right ventricle", "The right ventricle pumps well.", "Brain scans show blood in the right ventricle."),
        ("CT", "A CT of the chest was done.", "A swab was sent for CT."),
        ("acute", "She has acute angle-closure.", "The vessel leaves at an acute angle."),
        ("shingles", "He had shingles in May.", "He fell off the roof with a load of shingles."),
        ("Claritin", "Claritin D/C today.", "She takes Claritin D in spring."),
        ("Tylenol", "Take Tylenol 3 times a day.", "Take Tylenol 3 for pain, or Tylenol #4."),
    ],
)
def test_a_term_is_explained_only_in_the_sense_that_the_glossary_gives(term, usual, other):
    assert term in built_in_explanations(usual)
    assert not [each for each in built_in_explanations(other) if each in term]


@pytest.mark.parametrize(
    ("term", "words"),
    [
        ("lupus vulgaris", "not lupus"),
        ("double-stranded DNA", "antibodies"),
        ("Advil PM", "sleepiness"),
        ("bone metabolism", "rebuilding"),
        ("palpations", "palpitations"),
    ],
)
def test_a_term_that_its_parts_would_misexplain_has_its_own_explanation(term, words):
    assert words in built_in_explanations(f"We asked about {term}.")[term]


def test_every_sign_of_a_second_sense_belongs_to_a_term_of_the_glossary():
    listed = {spelling for entry in written_entries("en") for spelling in entry.spellings}
    assert {spelling for spellings in SIGNS for spelling in spellings.split("|")} - listed == set()


def test_the_benchmark_counts_whole_word_overlaps():
    explanation = Explanation(0, 6, "Biopsy", "a sample", "test", "biopsy")
    result = Simplification(
        "Biopsy of renal cysts, q6h.",
        "",
        [Replacement(10, 15, "renal", "kidney", "", "")],
        [explanation, replace(explanation, start=23, end=26, term="q6h")],
    )
    counts = tally(result, ["biopsy", "renal cysts", "cysts", "ren"])
    assert counts == {"terms": 4, "helped": 2, "replaced": 1, "edits": 3, "on target": 2}
