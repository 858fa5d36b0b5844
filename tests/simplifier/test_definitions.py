"""Finding the abbreviations that a text defines."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simplifier.definitions import defined_abbreviations, introductions


@pytest.mark.parametrize(
    ("text", "defined"),
    [
        ("Nurses recorded back pain (BP) daily.", {"BP": "back pain"}),
        ("PE (physical education) was compulsory.", {"PE": "physical education"}),
        ("Mitral stenosis (MS) is rare now.", {"MS": "mitral stenosis"}),
        ("Crohn's disease (CD) relapses.", {"CD": "Crohn's disease"}),
        ("The World Health Organization (WHO) agrees.", {"WHO": "World Health Organization"}),
        ("She had an atrial arrhythmia (AA).", {"AA": "atrial arrhythmia"}),
        ("He has had hypertension (HTN) for years.", {"HTN": "hypertension"}),
        ("Raised alanine aminotransferase (ALT) was seen.", {"ALT": "alanine aminotransferase"}),
        ("We asked about quality of life (QoL).", {"QoL": "quality of life"}),
        ("All had type 2 diabetes mellitus (T2DM).", {"T2DM": "type 2 diabetes mellitus"}),
        ("It is non-small-cell lung cancer (NSCLC).", {"NSCLC": "non-small-cell lung cancer"}),
        ("Count the beats per minute (bpm).", {"bpm": "beats per minute"}),
        ("Risk fell (odds ratio [OR] 0.6).", {"OR": "odds ratio"}),
        ("The relative risk (RR, 1.4) rose.", {"RR": "relative risk"}),
        ("We gave parent training (hereafter “PT”).", {"PT": "parent training"}),
        ("We counted adverse events (AEs).", {"AEs": "adverse events", "AE": "adverse event"}),
        (
            "ADLs (activities of daily living)",
            {"ADLs": "activities of daily living", "ADL": "activity of daily living"},
        ),
        ("They had acute kidney\r\n  injury\n(AKI).", {"AKI": "acute kidney injury"}),
        ("Measure low-\ndensity lipoprotein (LDL).", {"LDL": "low-density lipoprotein"}),
        ("Se calculó el índice de masa corporal (IMC).", {"IMC": "índice de masa corporal"}),
        ("El VIH (virus de la inmunodeficiencia humana) se trata.", {"VIH": "virus de la inmunodeficiencia humana"}),
        ("Sufrió un accidente cerebrovascular (ACV).", {"ACV": "accidente cerebrovascular"}),
        ("Abbreviations: BP, back pain; PE, physical education.", {"BP": "back pain", "PE": "physical education"}),
        ("BP, back pain; RR, risk ratio.", {"BP": "back pain", "RR": "risk ratio"}),
        ("Abbreviations\nMS: muscle strength\nBP: back pain", {"MS": "muscle strength", "BP": "back pain"}),
        ("BP = back pain, QoL=quality of life.", {"BP": "back pain", "QoL": "quality of life"}),
        ("BP: Back pain", {"BP": "back pain"}),
        ("Here BP stands for back pain.", {"BP": "back pain"}),
        ("The risk ratio (RR 0.7) was low.", {"RR": "risk ratio"}),
        ("We used the back pain subscale (BP).", {"BP": "back pain"}),
        ("We scored back pain (BP; range 0-10).", {"BP": "back pain"}),
        ("Back pain, or BP, is common.", {"BP": "back pain"}),
        ("We scored back pain, hereafter referred to as BP.", {"BP": "back pain"}),
        ("We scored back pain (henceforth called BP).", {"BP": "back pain"}),
        ("It is post-myocardial infarction (MI) pain.", {"MI": "myocardial infarction"}),
        ("She is on anti-tumour necrosis factor (TNF) drugs.", {"TNF": "tumour necrosis factor"}),
        ("He was given 5-fluorouracil (FU).", {"FU": "5-fluorouracil"}),
        ("First back pain (BP), then blood pressure (BP).", {"BP": "back pain"}),
    ],
)
def test_a_definition_is_found(text, defined):
    assert defined_abbreviations(text) == defined


@pytest.mark.parametrize(
    "text",
    [
        "We sent cardiac markers (CK).",
        "Her blood pressure was high (BP 170/100).",
        "Give paracetamol (Panadol) for it.",
        "The BP (sitting) was 150 (mmHg).",
        "He lost a lot of blood. Pain (BP) is not related.",
        "It is shown in full in the graph (Fig. 2).",
        "The left elbow fracture (left) healed.",
        "BP: 120/80, HR = 72.",
        "BP: better.",
        "CC: chronic cough.\nFH: frequent headaches.",
        "She came with back pain (BP 170/100).",
        "Smokers had a higher risk (HR 1.5) and a reduced response (RR, 0.7).",
        "He has had an MI, mitral insufficiency, and gout.",
        "No rash, muscle injury, or MI.",
        "The CT (CT of the chest) was clear.",
    ],
)
def test_other_brackets_and_findings_define_nothing(text):
    assert defined_abbreviations(text) == {}


@given(
    st.lists(st.sampled_from([*"()[] \n.,-é1=:;", ", or ", "AB", "ABs", "acute ", "bleeds ", "of "]), max_size=25).map(
        "".join
    )
)
def test_a_short_form_stands_in_the_text_and_is_shorter_than_its_long_form(text):
    for short, long in defined_abbreviations(text).items():
        assert "".join(short.split()) in "".join(text.split())
        assert len(long) > len(short)
    assert all(text.startswith(each.short[0], each.start) for each in introductions(text))
