"""From notes to development and test datasets."""

import json

import pytest
from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile
from django_scopes import scope
from hypothesis import given
from hypothesis import strategies as st

from annotations.datasets.queries import export_dataset, project_config
from annotations.files.datasets import read_dataset
from annotations.files.text import InputFile
from annotations.jobs.runner import run_to_end
from annotations.models import Dataset, Term
from annotations.models.review import Abbreviation, Queue, Review
from annotations.review.actions.queues import invite
from annotations.review.actions.reviewing import give_review
from annotations.review.actions.samples import draw_sample
from annotations.review.actions.writing import import_notes, set_abbreviations, split_references, written_sentences
from annotations.review.notes import Note, read_abbreviations, sentences_to_write
from annotations.review.queries.queues import export_reviews, queue_summary
from annotations.studies.actions import clear_study, create_study, open_study
from annotations.studies.plan import plan_study
from simplifier.abbreviations import MAX_SENSES, Expander, builtin_abbreviations, write_out
from simplifier.errors import InputError
from tests.support.review import Person
from tests.support.samples import AWKWARD, as_csv

pytestmark = pytest.mark.in_project

ENGLISH = Expander(builtin_abbreviations("en"), "en")


@pytest.fixture
def notes(project):
    def upload(*texts, **settings):
        files = [(f"note{n}.txt", text.encode()) for n, text in enumerate(texts)]
        return import_notes(project=project, files=[InputFile(*each) for each in files], **settings)

    return upload


def originals(queue):
    return list(queue.items.order_by("number").values_list("original", flat=True))


@pytest.mark.parametrize(
    ("written", "expanded", "asked"),
    [
        (
            "Pt c/o N/V, w/o HTN/CHF.",
            "Patient complains of N/V, without hypertension/congestive heart failure.",
            ["N/V"],
        ),
        (
            "She had an NSTEMI and a UTI.",
            "She had a non-ST-elevation myocardial infarction and a urinary tract infection.",
            [],
        ),
        ("Take 2.5 mg p.o. b.i.d.", "Take 2.5 mg by mouth twice a day.", []),
        ("BMI high; MS and RA stable.", "Body mass index high; MS and RA stable.", ["MS", "RA"]),
        ("CA 125 and PR interval in BPs of non-STEMI.", "CA 125 and PR interval in BPs of non-STEMI.", []),
        ("Mitral regurgitation (MR) or hepatitis A hx.", "Mitral regurgitation (MR) or hepatitis A history.", []),
        ("Take w/food.", "Take with food.", []),
    ],
)
def test_certain_abbreviations_are_written_out_and_ambiguous_ones_asked(written, expanded, asked):
    text, ambiguous = ENGLISH.expand(written)
    assert (text, [text[each["start"] : each["end"]] for each in ambiguous]) == (expanded, asked)


@given(st.lists(st.sampled_from(["MS", "PE", "5 mg", "<b>", ",", "😀", "left"]), min_size=1))
def test_choosing_senses_changes_nothing_but_the_abbreviations(parts):
    text, ambiguous = ENGLISH.expand("Has " + " ".join(parts))
    chosen = write_out(text, ambiguous, [each["senses"][0] for each in ambiguous], "en")
    assert chosen == text.replace("MS", "multiple sclerosis").replace("PE", "pulmonary embolism")


@pytest.mark.parametrize("language", ["en", "es"])
def test_every_builtin_abbreviation_is_found_and_has_a_key_for_each_sense(language):
    listed = builtin_abbreviations(language)
    expander = Expander(listed, language)
    for short, senses in listed.items():
        text, ambiguous = expander.expand(f"x {short} x")
        assert text == f"x {senses[0] if len(senses) == 1 else short} x"
        assert [each["senses"] for each in ambiguous] == [senses] * (1 < len(senses) <= MAX_SENSES)


def test_notes_become_sentences_without_bullets_wraps_or_repeats(notes):
    wrapped = "The swelling of the left ankle has been there for some\nthree weeks. Gave 2.5 mg."
    queue = notes(f"{wrapped}\n- No fever\n2. Rest\n---", "No fever\nSaw Dr. Example. " + AWKWARD)
    assert originals(queue) == [
        "The swelling of the left ankle has been there for some three weeks.",
        *("Gave 2.5 mg.", "No fever", "Rest", "Saw Dr. Example.", AWKWARD),
    ]
    assert (queue_summary(queue)["notes"], queue_summary(queue)["repeated_sentences"]) == (2, 1)
    assert originals(notes("Had a TIA. Takes it b.i.d. She is well. 3.")) == [
        *("Had a transient ischemic attack.", "Takes it twice a day.", "She is well. 3.")
    ]
    assert queue_summary(notes("One.\n\nTwo.\n \nThree.", blank_lines=True))["notes"] == 3


def test_no_list_number_joins_a_dose_and_a_full_stop_outlasts_its_abbreviation(notes):
    text = 'DRUGS: 1. Digoxin 125 mcg q.d. 2. Lactulose p.r.n.[4] Say "take it b.i.d." Send it to PO Box 7.'
    assert originals(notes(text)) == [
        *("DRUGS:", "Digoxin 125 mcg once a day.", "Lactulose as needed.[4]"),
        *('Say "take it twice a day."', "Send it to PO Box 7."),
    ]


@pytest.fixture
def bp_has_one_sense(project):
    """An abbreviation with one sense is written out unasked, which is where a definition matters most."""
    with scope(project=project.pk):
        set_abbreviations(project=project, language="en", senses={"BP": ["blood pressure"]})


@pytest.mark.usefixtures("bp_has_one_sense")
def test_what_a_note_defines_stands_in_all_its_rows_and_in_no_other_note(project):
    expected = {
        ("a", "BP was worse at night."): "Back pain was worse at night.",
        ("b", "BP was high."): "Blood pressure was high.",
        ("a", "She has back pain (BP), a BP flare."): "She has back pain (BP), a back pain flare.",
        ("b", "CHF (chronic heart failure) is old; CHF is stable."): (
            "CHF (chronic heart failure) is old; chronic heart failure is stable."
        ),
        ("b", "Mood swings [MS] and MS recur."): "Mood swings [MS] and mood swings recur.",
        ("c", "Nocturia (No). No fever."): "Nocturia (No).",
        ("d", "Has heel raises (HR)."): None,
        ("d", "Has hip rotation (HR); HR hurts."): None,
        ("e", "Had a TIA (transient ischemic attack)."): None,
    }
    found = sentences_to_write([Note(label, text, "") for label, text in expected], "en")
    by_text = {each.text: each for each in found}
    assert [each for each in by_text if each != "No fever."] == [
        written_out or text for (_, text), written_out in expected.items()
    ]
    asked = [each["senses"] for sentence in found for each in sentence.context["ambiguous"]]
    assert asked == [["heel raises", "hip rotation"]]


@pytest.mark.parametrize(
    ("introduction", "later"),
    [
        ("Abbreviations: BP, back pain; HR, hazard ratio.", "Back pain"),
        ("BP = back pain.", "Back pain"),
        ("Back pain, or BP, was scored.", "Back pain"),
        ("We scored back pain, hereafter BP.", "Back pain"),
        ("We used the back pain subscale (BP; range 0-10).", "Back pain"),
        ("The hazard ratio (HR 0.7) was low.", "Blood pressure"),
        ("BP: blood pressure.", "Blood pressure"),
        ("We used the lumbago scale (BP).", "BP"),
        ("They had back pain (BP 4.5).", "BP"),
        ("Abbreviations: BP, lumbago.", "BP"),
        ("We scored lumbago, hereafter BP.", "BP"),
        ("We took the blood pressure when seated (BP).", "Blood pressure"),
    ],
)
@pytest.mark.usefixtures("bp_has_one_sense")
def test_a_short_form_that_a_note_introduces_is_given_no_other_sense(project, introduction, later):
    found = sentences_to_write([Note("a", f"{introduction} BP fell.", "")], "en")
    assert [(each.text, each.context["ambiguous"]) for each in found] == [(introduction, []), (f"{later} fell.", [])]


@pytest.mark.usefixtures("bp_has_one_sense")
def test_a_reading_or_a_relatives_illness_in_brackets_is_written_out(project):
    found = sentences_to_write([Note("a", "Has back pain (BP 170/100). Father (HTN).", "")], "en")
    assert [each.text for each in found] == ["Has back pain (blood pressure 170/100).", "Father (hypertension)."]


def test_the_projects_own_abbreviations_take_the_place_of_builtin_ones(notes, project, owner, api_for):
    api, route = api_for(owner), f"/api/projects/{project.pk}/abbreviations/"
    table = SimpleUploadedFile("own.csv", b"Abbreviation;Expansion\nMS;mitral stenosis\nHTN;\nXY;one\nXY;two|one\n")
    assert api.post(route, {"file": table}).json()["results"][2]["senses"] == ["one", "two"]
    api.post(route, {"short": "XY", "senses": ["three"]}, format="json")
    assert originals(notes("Has MS, HTN, XY.")) == ["Has mitral stenosis, HTN, three."]
    api.delete(f"/api/abbreviations/{Abbreviation.objects.get(short='HTN').pk}/")
    assert originals(notes("Has HTN.")) == ["Has hypertension."]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("SHORT,LONG\na,b", "column ABBREVIATION is missing"),
        ("ABBREVIATION,EXPANSION\na,b\n,c", "row 3, column ABBREVIATION is blank"),
        ("ABBREVIATION,EXPANSION\na,1|2|3|4|5|6|7", "row 2: a has more than the limit of 6"),
    ],
)
def test_a_bad_table_of_abbreviations_names_its_place(table, cause):
    with pytest.raises(InputError, match=f"own.csv.*{cause}"):
        read_abbreviations(InputFile("own.csv", table.encode()))


@pytest.mark.parametrize(
    ("files", "settings", "cause"),
    [
        ({"a.csv": "ID,TEXT\n1,Fine.\n2,"}, {}, "a.csv, row 3, column TEXT is blank"),
        ({"a.csv": "PLAN,BODY\nRest.,Fine."}, {}, "a.csv: the column TEXT is missing. Its columns are: PLAN, BODY"),
        ({"a.txt": "Fine.", "b.txt": " \n"}, {}, "b.txt is empty"),
        ({"a.txt": "Fine.", "b.csv": "ID,TEXT\na,Other."}, {}, "an earlier file also has a note called a"),
        ({"a.txt": "Fine. So " + "long " * 1100}, {}, "a.txt, sentence 2 is too long"),
        ({"a.txt": "Fine.\0"}, {}, "a.txt is a binary file"),
        ({"a.txt": "--- ..."}, {}, "no sentence"),
        ({"a.txt": "Fine."}, {"reviews_per_item": 0}, "reviews_per_item"),
        ({"a.txt": "Fine."}, {"alpha": 0.5}, "settings need drafts"),
    ],
)
def test_bad_notes_name_their_place_and_import_nothing(project, owner, api_for, files, settings, cause):
    uploads = [SimpleUploadedFile(name, text.encode()) for name, text in files.items()]
    response = api_for(owner).post(f"/api/projects/{project.pk}/notes/", {"files": uploads, **settings})
    refusal = response.json()
    assert cause in refusal.get("detail", refusal)  # A bad setting is refused under its own name.
    assert not (Dataset.objects.exists() or Queue.objects.exists())


def test_a_writer_must_settle_an_ambiguous_abbreviation_and_loses_no_text_by_forgetting(notes):
    writer = Person(notes("Had an MI. Odd PE."), "One")
    writer.send(400, label="rewritten", text=AWKWARD, term=["MI"], lay=["heart attack"])
    assert (writer.text("#problem"), writer.text("#text")) == ("Choose what MI stands for.", AWKWARD)
    sense = {"sense-0": "myocardial infarction"}
    assert "not in the sentence" in writer.send(400, label="rewritten", text="x", term=["infarct"], **sense).html
    writer.send(label="rewritten", text="Had a myocardial infarction .", **sense)
    assert "reason" in writer.send(400, reason="other").text("#problem")
    writer.send(reason="unclear")
    assert [(each.label, each.details.get("original")) for each in Review.objects.order_by("pk")] == [
        ("unchanged", "Had a myocardial infarction."),
        ("excluded", None),
    ]


def test_writers_disagree_on_senses_and_exclusions_but_not_on_wording(notes):
    queue = notes("Has edema. Has MS. Odd.", reviews_per_item=2)
    first = Person(queue, "First").send(label="rewritten", text="Has swelling.")
    first.send(label="unchanged", **{"sense-0": "mitral stenosis"}).send(reason="unclear")
    second = Person(queue, "Second").answer("unchanged")
    second.send(label="unchanged", **{"sense-0": "as written"}).answer("unchanged")
    assert list(queue.items.order_by("number").values_list("state", flat=True)) == ["settled", "disputed", "disputed"]


def rows_of(split):
    datasets = (split.development, split.test)
    rows = [row for each in datasets for row in map(json.loads, b"".join(export_dataset(each, "jsonl")).splitlines())]
    return sorted(
        (row["ID"], row["DOCUMENT"], row["ORIGINAL"], row["REFERENCE"], row.get("REFERENCE 2") or "") for row in rows
    )


def test_a_split_original_becomes_sentences_of_its_note_and_the_uploaded_one_never_changes(notes):
    queue = notes("Has edma no MS or PE", "Has pallor.")
    writer, corrected = Person(queue, "One"), "Has edema.\r\n\r\nNo  MS."
    writer.send(correct="", corrected=corrected, text="Is swollen.")
    assert [each.text for each in writer.on_another_device().page.select(".part, .lay, [data-short] legend")] == [
        *("Has edema.", "No MS.", "What does MS stand for here?", "Is swollen.", "")
    ]
    form = {"label": "rewritten", "corrected": corrected, "sense-0": "mitral stenosis"}
    assert "each of the 2" in writer.send(400, **form, text=["", "No tight valve."]).text("#problem")
    writer.send(**form, text=["Is\nswollen.", "No tight valve."]).undo()
    assert (writer.text("#corrected"), writer.text("#text-2")) == ("Has edema.\nNo MS.", "No tight valve.")
    writer.send(**form, text=["Is swollen.", "No tight valve."]).send(label="unchanged", corrected="Has pallor.")

    assert rows_of(split_references(queue)) == [
        ("note0/1.1", "note0", "Has edema.", "Is swollen.", ""),
        ("note0/1.2", "note0", "No mitral stenosis.", "No tight valve.", ""),
        ("note1/1", "note1", "Has pallor.", "Has pallor.", ""),
    ]
    assert originals(queue)[0] == queue.dataset.sentences.order_by("position")[0].text == "Has edma no MS or PE"
    exported = map(json.loads, export_reviews(queue, "jsonl"))
    assert [each["corrected"] for each in exported] == ["Has edema.\nNo MS.", ""]


def test_writers_who_correct_alike_agree_and_others_go_to_the_adjudicator(notes):
    queue = notes("Has edema no rash", "Has palor.", "Has no rash", reviews_per_item=2)
    first, second, split = Person(queue, "First"), Person(queue, "Second"), "Has edema.\nNo rash."
    first.send(label="rewritten", corrected=split, text=["Is swollen.", "No spots."])
    first.send(label="unchanged", corrected="Has pallor.").send(label="unchanged", corrected="No rash.")
    assert second.open().text("#corrected") == "Has edema no rash"
    second.send(label="unchanged", corrected=split).send(label="rewritten", text="Is pale.")
    second.send(label="rewritten", corrected="No rash.", text="Skin is clear.")
    third = Person(queue, "Third", adjudicates=True).open()
    assert "Corrected original: Has pallor." in third.text(".answer")
    third.send(label="rewritten", corrected="Has pallor.", text="Looks pale.")

    written = written_sentences(queue, without_drafts=False)
    assert [(each.original, [reference.text for reference in each.references]) for each in written] == [
        ("Has edema.", ["Is swollen.", "Has edema."]),
        ("No rash.", ["No spots.", "No rash.", "Skin is clear."]),
        ("Has pallor.", ["Looks pale."]),
    ]
    assert Review.objects.filter(superseded=False).count() == 7


def test_corrections_from_two_devices_are_both_kept_and_joining_again_loses_no_lay_text(notes):
    laptop = Person(notes("Has edema no rash"), "One").open()
    phone = laptop.on_another_device()
    laptop.send(correct="", corrected="Has edema.\nNo rash.")
    phone.send(409, correct="", corrected="Has edema, no rash.")
    assert "Has edema.\nNo rash." in phone.text("#current") and "Has edema, no rash." in phone.text("#other")
    phone.choose("current").send(correct="", corrected="", text=["Is swollen.", "No spots."])
    assert (phone.text("#original"), phone.text("#text")) == ("Has edema no rash", "Is swollen.\nNo spots.")
    assert "at most 30" in phone.send(400, label="unchanged", corrected="Yes.\n" * 31).text("#problem")


def test_a_draft_is_sent_only_on_request_and_its_use_outlasts_an_undo(notes, owner, client):
    config = project_config(language="en", method="phrase-table")
    queue = notes("Has edema. Has a rash.", "Has dyspnea. Has a cough.", drafts=config)
    run_to_end(queue.drafts.jobs.get(), lambda _: None)
    writer = Person(queue, "One").open()
    assert "swelling" not in writer.html
    assert writer.send(draft="").text("#text") == "Has swelling."
    writer.send(label="rewritten", text="Has swelling.").undo().send(label="rewritten", text="Is swollen.")
    writer.answer("unchanged", "unchanged", "unchanged")
    assert queue_summary(queue)["from_draft"] == 1

    split, clean = (split_references(queue, without_drafts=without) for without in (False, True))
    assert [each.development.size + each.test.size for each in (split, clean)] == [4, 3]
    client.force_login(owner)
    pages = [client.get(f"/datasets/{each.pk}/").text for each in (split.development, split.test)]
    assert sum("1 of the texts in REFERENCE began from our simplifier’s draft" in page for page in pages) == 1


def test_only_a_suggested_term_is_accepted_into_the_vocabulary(notes, owner, api_for):
    queue, api = notes("Has edema and pallor."), api_for(owner)
    Person(queue, "One").send(label="rewritten", text="Puffy, pale.", term=["edema", "pallor", ""], lay=["puffiness"])
    assert not Term.objects.exists()
    route = f"/api/queues/{queue.pk}/"
    assert api.post(f"{route}accept/", {"term": "pallor", "replacement": "paleness"}).status_code == 400
    api.post(f"{route}accept/", {"term": "edema", "replacement": "puffiness"})
    assert [(each["term"], each["accepted"]) for each in api.get(route).json()["terms"]] == [
        ("edema", True),
        ("pallor", False),
    ]
    assert project_config(language="en").terms == [["edema", "puffiness"]]
    assert api.delete(route).status_code == 400


def test_a_split_keeps_notes_whole_and_in_place_and_is_ready_for_a_study_and_for_export(project):
    rows = [{"ID": f"n{n % 20}", "Body": f"Bed {n} has edema. Bed {n} is odd."} for n in range(40)]
    files = [("ward.csv", as_csv(rows).encode())]
    queue = import_notes(
        project=project, files=[InputFile(*each) for each in files], text_column="body", reviews_per_item=2
    )
    writers = [invite(queue, name=name) for name in ("One", "Two")]

    def write(items):
        for item in items:
            for writer in writers:
                lay = {"label": "rewritten", "text": f"{AWKWARD}, says {writer.name} of {item.number}."}
                give_review(
                    writer, item.number, {"label": "excluded", "reason": "unclear"} if "odd" in item.original else lay
                )

    def notes_of(split):
        return [{each.label.split("/")[0] for each in side.sentences.all()} for side in (split.development, split.test)]

    with pytest.raises(InputError, match="has been written yet"):
        split_references(queue)
    write(queue.items.filter(number__lte=30))
    early = split_references(queue, seed=3)
    write(queue.items.filter(number__gt=30))
    split = split_references(queue, seed=3)
    for dataset in (queue.dataset, split.development, split.test):
        named = {(each.label.split("/")[0], each.document) for each in dataset.sentences.all()}
        assert named and all(document == note for note, document in named)

    assert (split.development.size, split.test.size) == (8, 32)
    assert set.isdisjoint(*notes_of(split))
    assert all(before <= after for before, after in zip(notes_of(early), notes_of(split), strict=True))
    assert notes_of(split) != notes_of(split_references(queue, seed=4))
    assert len(plan_study(create_study(dataset=split.test, systems=None)).pairs) == 64
    for format in ("csv", "jsonl"):
        again = read_dataset(InputFile(f"test.{format}", b"".join(export_dataset(split.test, format))))
        assert (list(again.references), again.systems) == (["REFERENCE", "REFERENCE 2"], {})
        assert again.references["REFERENCE 2"] == [
            each.text for each in split.test.systems.get(name="REFERENCE 2").outputs.order_by("sentence")
        ]


@pytest.fixture
def written(notes, project):
    with scope(project=project.pk):
        queue = notes("Has edema.", "Has pallor.")
        Person(queue, "One").send(label="rewritten", text="Is swollen.").send(label="rewritten", text="Is pale.")
        return queue


def test_a_split_is_deleted_with_its_datasets_and_drafts_and_the_writing_stays(written, owner, client, api_for):
    first, second = split_references(written), split_references(written, seed=1)
    create_study(dataset=first.test, systems=None)
    assert "Delete the split" in api_for(owner).delete(f"/api/datasets/{first.test_id}/").text
    client.force_login(owner)
    page = BeautifulSoup(client.get(f"/queues/{written.pk}/").text, "html.parser")
    client.post(page.select_one("#datasets form[data-confirm]")["action"])
    assert set(Dataset.objects.all()) == {written.dataset, second.development, second.test}

    assert split_references(written).test.name != second.test.name
    for split in queue_summary(written)["splits"]:
        assert api_for(owner).delete(f"/api/splits/{split['id']}/").status_code == 204
    assert (Dataset.objects.get(), Review.objects.count()) == (written.dataset, 2)


@pytest.mark.parametrize("side", ["development", "test"])
@pytest.mark.parametrize("use", ["study", "expert review"])
def test_a_split_stays_whole_once_either_dataset_is_judged_or_reviewed(written, owner, api_for, side, use):
    split = split_references(written)
    dataset = getattr(split, side)
    if use == "study":
        study = create_study(dataset=dataset, systems=None)
        clear_study(study, owner=owner, digest=plan_study(study).digest)
        open_study(study)
    else:
        Person(draw_sample(dataset=dataset).queues.first(), "Two").answer("G1")
    refusal = api_for(owner).delete(f"/api/splits/{split.pk}/").json()["detail"]
    assert dataset.name in refusal and use in refusal
    assert written.splits.get() == split
    assert [each.sentences.count() for each in Dataset.objects.filter(ready=True).order_by("pk")] == [2, 1, 1]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Blood pressure today:\n180/110\nStart treatment.", "180/110"),
        ("Potassium was high. 6.8. Repeat today.", "6.8"),
        ("He rated the pain in his left knee this morning at about\n10. Morphine was started.", "10"),
        ("39.5\nFeels hot.", "39.5"),
    ],
)
def test_a_value_on_its_own_is_never_dropped_from_a_note(project, text, value):
    assert value in " ".join(each.text for each in sentences_to_write([Note("n", text, "n")], "en"))


def test_a_search_stays_in_the_language_that_is_listed(project, owner, client):
    client.force_login(owner)
    page = BeautifulSoup(client.get(f"/projects/{project.pk}/abbreviations/?language=es").text, "html.parser")
    assert page.select_one("[role=search] [name=language]")["value"] == "es"
    assert page.select_one(".tabs [aria-current]").text == "Spanish"


def test_the_api_lists_what_was_written(written, owner, api_for):
    items = api_for(owner).get(f"/api/queues/{written.pk}/items/?from_draft=false").json()["results"]
    assert [each["reviews"][0]["details"]["text"] for each in items] == ["Is swollen.", "Is pale."]
