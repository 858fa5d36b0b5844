"""One person on two devices, without JavaScript: a save never replaces a version that its page has not shown."""

import pytest
from bs4 import BeautifulSoup
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from annotations.files.text import InputFile
from annotations.models.review import Review, WorkingCopy
from annotations.review.actions.queues import change_queue
from annotations.review.actions.samples import draw_sample
from annotations.review.actions.saving import MAX_CONFLICTS_PER_ITEM
from annotations.review.actions.writing import import_notes
from tests.support.review import Person
from tests.support.samples import AWKWARD

pytestmark = pytest.mark.in_project

HALF, WHOLE = {"label": "rewritten", "text": "Has swol"}, {"label": "rewritten", "text": "Has swollen legs."}
# For each rubric: the laptop's answer, the stale tablet's, and words that show each.
ANSWERS = {
    "reference": (WHOLE, HALF, "Has swollen legs.", "Has swol"),
    "meaning": ({"label": "changed", "harm": "on"}, {"label": "preserved"}, "Could harm", "Preserved"),
    "grammar": ({"label": "G3"}, {"label": "G1"}, "G3", "G1"),
    "simplicity": ({"label": "1"}, {"label": "5"}, "much harder", "much easier"),
}


@pytest.fixture
def queue_of(make, project):
    def queue(rubric="reference", notes=b"Has edema. Has pallor. Has a rash.", **settings):
        if rubric == "reference":
            return import_notes(project=project, files=[InputFile("note.txt", notes)], **settings)
        rows = [{"ORIGINAL": f"Case {n} has edema.", "NTS": f"Case {n} has swelling."} for n in range(3)]
        return draw_sample(dataset=make.dataset(rows), rubrics=[rubric], **settings).queues.get()

    return queue


def two_devices(queue, name="One", **part):
    laptop = Person(queue, name, **part).open()
    return laptop, laptop.on_another_device()


def standing(person):
    return [(each.label, each.details.get("text")) for each in person.reviewer.answers.order_by("item__number")]


def as_stored(answer):
    return [(answer["label"], answer.get("text"))]


def keep(person, **fields):
    """Save in the background as the script does, and return the status."""
    return person.client.post(person.path, {"keep": "", "item": 1, **fields}).status_code


@pytest.mark.parametrize("side", ["current", "other"])
@pytest.mark.parametrize("adjudicates", [False, True])
@pytest.mark.parametrize("rubric", ANSWERS)
def test_a_stale_answer_replaces_nothing_until_the_person_chooses(queue_of, rubric, adjudicates, side):
    finished, stale, *shown = ANSWERS[rubric]
    queue = queue_of(rubric, reviews_per_item=2)
    if adjudicates:
        Person(queue, "A").send(**finished)
        Person(queue, "B").send(**({"reason": "unclear"} if rubric == "reference" else stale))
    laptop, tablet = two_devices(queue, adjudicates=adjudicates)
    laptop.send(**finished)
    tablet.send(409, **stale)
    assert standing(laptop) == as_stored(finished)
    for device in (tablet, laptop.open()):
        assert shown[0] in device.text("#current") and shown[1] in device.text("#other")

    assert tablet.choose(side).item == (None if adjudicates else 2)
    assert standing(laptop) == as_stored(finished if side == "current" else stale)
    assert laptop.reviewer.reviews.filter(label=finished["label"]).exists()
    assert "made already" in laptop.choose("other", 409).text("#problem")
    assert not WorkingCopy.objects.exists()


@pytest.mark.parametrize("step", [{"skip": ""}, {"later": ""}, {"draft": ""}, {"undo": 1}, {"label": "rewritten"}])
def test_no_step_from_a_stale_page_replaces_newer_unfinished_text(queue_of, step):
    laptop, tablet = two_devices(queue_of())
    laptop.send(later="", text="Newer")
    tablet.send(409, text="Older", **step)
    assert "Newer" in tablet.text("#current") and "Older" in tablet.text("#other")
    assert tablet.choose("current").text("#text") == "Newer"


def test_unfinished_text_can_be_chosen_over_an_answer_which_is_kept_as_superseded(queue_of):
    laptop, tablet = two_devices(queue_of())
    laptop.send(**WHOLE)
    assert tablet.send(409, later="", text="Better").choose("other").text("#text") == "Better"
    assert Review.objects.get(superseded=True).details["text"] == WHOLE["text"]


def test_a_chosen_answer_that_is_refused_is_back_in_the_form(queue_of):
    laptop, tablet = two_devices(queue_of())
    laptop.send(**WHOLE)
    tablet.send(409, **HALF, term="absent").choose("other", 400)
    assert "not in the sentence" in tablet.text("#problem") and tablet.text("#text") == HALF["text"]


def test_a_choice_is_asked_again_if_either_side_has_changed(queue_of):
    laptop, tablet = two_devices(queue_of())
    laptop.send(later="", text="Has")
    tablet.send(409, **HALF)
    laptop.send(**WHOLE)
    assert WHOLE["text"] in tablet.choose("other", 409).text("#current")
    assert standing(laptop) == as_stored(WHOLE)


def test_a_stale_page_with_nothing_of_its_own_only_catches_up(queue_of):
    laptop = Person(queue_of(), "One").send(later="", text="Has")
    tablet, phone = laptop.on_another_device(), laptop.on_another_device()
    laptop.send(later="", text="Is swollen")
    assert tablet.send(409, skip="", text="Has").text("#text") == "Is swollen"
    laptop.send(**WHOLE)
    assert phone.send(409, skip="", text="Has").item == 2
    assert (standing(laptop), WorkingCopy.objects.count()) == (as_stored(WHOLE), 0)


def test_a_stale_undo_takes_back_neither_a_changed_answer_nor_an_earlier_one(queue_of):
    laptop = Person(queue_of("grammar"), "One").answer("G1")
    tablet = laptop.on_another_device()
    laptop.undo().answer("G2")
    assert "nothing was undone" in tablet.undo(409).text("#problem")
    laptop.send(skip="").answer("G3")
    tablet.undo(409)
    assert standing(laptop) == [("G2", None), ("G3", None)]
    assert tablet.undo().item == 3


def test_a_page_replaces_its_own_saves_in_order_even_if_no_reply_reached_it(queue_of):
    person = Person(queue_of(), "One").open()
    texts = {1: "H", 3: "Has swol", 2: "Has"}
    assert [keep(person, page="tablet", edit=edit, text=text) for edit, text in texts.items()] == [204, 204, 202]
    assert person.open().text("#text") == "Has swol"
    assert [keep(person, page="phone", edit=edit, text=text) for edit, text in ((2, "Is pale"), (1, "Is"))] == [202] * 2
    assert "Is pale" in person.open().text("#other")
    assert person.choose("current").text("#text") == "Has swol"


def test_odd_fields_from_a_stale_page_can_be_shown_and_conflicts_are_limited(queue_of):
    laptop, tablet = two_devices(queue_of("meaning"))
    laptop.answer("preserved")
    odd = {"kinds": ["<b>"], "reason": "<b>", "differences": ["x"], "source": ["y"], "comment": AWKWARD}
    assert AWKWARD in tablet.send(409, **odd).text("#other")
    assert [keep(tablet, comment=n) for n in range(MAX_CONFLICTS_PER_ITEM)][-2:] == [202, 409]
    assert keep(tablet, page="x" * 33, edit=1) == keep(tablet, page="x", edit="-1") == 409


def test_an_adjudicator_is_shown_an_answer_that_changed_while_their_page_was_open(queue_of):
    queue = queue_of("meaning", reviews_per_item=2)
    first = Person(queue, "A").answer("changed")
    Person(queue, "B").answer("preserved")
    adjudicator = Person(queue, "C", adjudicates=True).open()
    first.undo().send(label="changed", harm="on")
    assert "Could harm" in adjudicator.send(409, label="preserved").text(".pair + .pair")
    assert standing(adjudicator) == []
    assert standing(adjudicator.answer("changed")) == [("changed", None)]


def test_text_outlasts_a_closed_queue_and_a_control_character(queue_of):
    queue = queue_of()
    person = Person(queue, "One").send(400, label="rewritten", text="Swol\x02len")
    assert person.text("#text") == "Swol\ufffdlen"
    change_queue(queue, closed=True)
    person.send(409, **WHOLE)
    change_queue(queue, closed=False)
    assert (standing(person), person.open().text("#text")) == ([], WHOLE["text"])


def test_after_undo_the_lay_version_does_not_silently_keep_an_old_sense(queue_of):
    person = Person(queue_of(notes=b"Has MS."), "One")
    old, new = {"sense-0": "multiple sclerosis"}, {"sense-0": "mitral stenosis"}
    assert person.send(label="unchanged", **old).undo().text("#text") == ""
    written = {"label": "rewritten", "text": "Lives with multiple sclerosis."}
    assert "still says" in person.send(**written, **old).undo().send(400, **written, **new).text("#problem")
    assert person.send(**written, **new).item is None


def test_guidance_that_is_edited_in_two_places_is_not_overwritten_unseen(queue_of, owner, client, api_for):
    queue, api = queue_of("grammar"), api_for(owner)
    route = f"/api/queues/{queue.pk}/"
    client.force_login(owner)

    def save(page, text):
        version = BeautifulSoup(page.text, "html.parser").select_one("[name=guidance_version]")["value"]
        return client.post(f"/queues/{queue.pk}/guidance/", {"guidance": text, "guidance_version": version})

    stale = client.get(f"/queues/{queue.pk}/")
    version = api.patch(route, {"guidance": "Theirs"}, format="json").json()["guidance_version"]
    both = save(stale, "Mine")
    assert both.status_code == 409 and "Theirs" in both.text and "Mine</textarea>" in both.text
    assert api.get(route).json()["guidance"] == "Theirs"
    assert [save(both, "Mine\r\nand theirs").status_code for _ in range(2)] == [302, 302]
    refused = api.patch(route, {"guidance": "Late", "guidance_version": version, "closed": True}, format="json")
    assert "has been changed" in refused.json()["detail"]
    assert [api.get(route).json()[name] for name in ("guidance", "closed")] == ["Mine\nand theirs", False]


@pytest.mark.django_db(transaction=True)
def test_unfinished_text_outlasts_the_migration_in_both_directions(queue_of):
    person = Person(queue_of(), "One").send(later="", text="Has swol")
    latest = MigrationExecutor(connection).loader.graph.leaf_nodes("annotations")
    earlier = MigrationExecutor(connection).migrate([("annotations", "0003_parts_of_datasets")])
    try:
        assert earlier.apps.get_model("annotations", "Hold")._base_manager.get().typed == {"text": "Has swol"}
    finally:
        MigrationExecutor(connection).migrate(latest)
    assert person.open().text("#text") == "Has swol"
