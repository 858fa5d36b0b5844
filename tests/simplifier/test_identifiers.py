import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.studies.plan import plan_study, preview
from simplifier import identifiers
from simplifier.identifiers import find_identifiers


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        *(("Name", each) for each in ("Mrs. Placeholder", "Dr Ann Example", "Name: Jane Doe", "Sra. Ejemplo")),
        *(
            ("Date", each)
            for each in ("03/14/2019", "14.3.2019", "2019-03-14", "March 14, 2019", "14 de marzo de 2019")
        ),
        *(("Phone number", each) for each in ("(202) 555-0143", "202-555-0143", "+44 20 7946 0958", "020 7946 0958")),
        *(("Record number", each) for each in ("MRN: 0048213", "NHS number 943 476 5919", "078-05-1120", "12345678Z")),
        *(("Name", each) for each in ("Mr EXAMPLE", "Dr. J. Example", "Dr.Example", "Patient: DOE, JANE")),
        *(("Date", each) for each in ("12-Mar-2021", "12.03.54", "12-03-54", "1954/03/12")),
        ("Record number", "MRN is 123456"),
        ("Phone number", "612 34 56 78"),
        ("E-mail address", "someone@example.org"),
        ("Address", "12 Example Street"),
    ],
)
def test_what_looks_like_an_identifier_is_found(kind, words):
    assert list(find_identifiers(f"Seen again, {words}, for a cough.")) == [(kind, words)]


@pytest.mark.parametrize(
    "text",
    [
        "BP 120/80, strength 5/5, 1-2 tablets q4-6h, platelets 250000.",
        "She may 2 times a day take 1000000 units; 5 may be enough.",
        "The patient is a 45-year-old with Crohn's disease and MS. Mitral regurgitation is mild.",
        "Lesion of 1.2 x 3.4 cm at L4-L5, GCS 15/15, 10/10 pain.",
    ],
)
def test_ordinary_clinical_figures_are_not(text):
    assert list(find_identifiers(text)) == []


@pytest.mark.in_project
def test_the_owner_sees_them_before_clearing(make, client, owner):
    draft = make.draft([{"ORIGINAL": "Edema.", "out": "<b>Mr. Example</b> has swelling."}])
    assert [each["kind"] for each in preview(draft, plan_study(draft))["identifiers"]] == ["Name"]
    client.force_login(owner)
    assert "…&lt;b&gt;Mr. Example&lt;/b&gt; has swelling.…" in client.get(f"/studies/{draft.pk}/").text


@pytest.mark.parametrize("kind", identifiers._PATTERNS)
@given(data=st.data())
def test_the_quick_look_misses_nothing_that_the_full_pattern_finds(kind, data):
    text = data.draw(st.from_regex(identifiers._COMPILED[kind], alphabet=st.characters(max_codepoint=0xFF)))
    assert identifiers._HINTS[kind].search(text.lower())
