from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.judging.actions import advance
from annotations.models import Choice, Judgement, Seat, System
from annotations.studies import actions
from annotations.studies.designs import DESIGNS, design_of
from annotations.studies.designs.head_to_head import round_robin
from annotations.studies.fields import fill_in, pair_fields, read_fields
from annotations.studies.operations import DESIGNS as OFFERED
from annotations.studies.plan import plan_study, preview
from annotations.studies.questions import checked_questions
from simplifier.errors import InputError
from tests.support.designs import EVERY_KIND, document_rows, open_design, questions_about, read_all, reply
from tests.support.studies import join, let_holds_expire

pytestmark = pytest.mark.in_project


def test_every_design_is_offered():
    assert list(DESIGNS) == list(OFFERED)


def test_a_reader_gets_one_version_of_a_document_and_the_arms_stay_level(make, owner, project):
    rows = [row | {"DOCUMENT": "first" if n < 2 else f"other {n}"} for n, row in enumerate(document_rows())]
    study = open_design(make, owner, "comprehension", rows, judges=2, no_text=True)
    needed = preview(study, plan_study(study))["least_workers"]
    assert needed == 2 * 5 * 2

    for number in range(needed):
        [seen] = read_all(study, f"reader {number}").values()
        documents = [each.study_pair.showings.get().sentence.document for each in seen]
        assert len(documents) == len(set(documents))
        filled = Counter(study.seats.filter(state="filled").values_list("study_pair", flat=True))
        for document in {row["DOCUMENT"] for row in rows}:
            arms = [filled[each.study_pair_id] for each in study.showings.filter(sentence__document=document)]
            assert max(arms) - min(arms) <= 1

    assert not study.seats.exclude(state="filled").exists()
    assert set(study.showings.values_list("system", flat=True)) == {"original", "no text", "plain", "brief", "wordy"}


def test_a_reader_who_lost_or_skipped_a_text_never_gets_another_version(make, owner, project):
    study = open_design(make, owner, "comprehension", document_rows(2), judges=1)
    first = join(study, "slow")
    let_holds_expire()
    read_all(study, "quick")
    second = advance(study=study, secret="slow").current
    assert second.original_number != first.original_number
    assert advance(study=study, secret="slow", skip=second.key).current is None


def test_a_reader_whose_hold_lapsed_keeps_their_text_while_it_has_a_seat(make, owner, project):
    study = open_design(make, owner, "comprehension", document_rows(1), judges=1)
    pages = {name: join(study, name) for name in ("slow", "slower")}
    let_holds_expire()
    taken = join(study, "quick").study_pair
    for name, page in pages.items():
        assert advance(study=study, secret=name).current == (None if page.study_pair == taken else page)
    assert study.seats.filter(state="held").count() == 2


def test_a_closed_book_leads_to_its_questions_after_a_lapsed_hold_and_stays_open_in_a_pause(make, owner, project):
    study = open_design(make, owner, "comprehension", document_rows(1), judges=1, closed_book=True)
    page = join(study, "slow")
    actions.pause_study(study)
    assert advance(study=study, secret="slow", read=page.key).current.read_at is None
    actions.open_study(study)
    let_holds_expire()
    read_all(study, *"abcd")
    assert [advance(study=study, secret="slow", read=page.key).current for _ in range(2)] == [page, page]
    assert reply(study, "slow", page) is None
    assert (Judgement.objects.count(), study.seats.filter(state="filled").count()) == (5, 4)


@pytest.mark.parametrize("design", ["gain", "best", "rating", "comprehension"])
def test_a_system_cannot_share_its_name_with_a_control(make, project, design):
    name, questions = ("No_text", []) if design == "comprehension" else ("original", ["simplicity-fluency"])
    dataset = make.dataset(document_rows())
    System.objects.filter(name="plain").update(name=name)
    with pytest.raises(InputError, match="stands for a control"):
        actions.create_study(dataset=dataset, design=design, questions=questions)


@pytest.mark.parametrize("labels", [{"label_a": "This", "label_b": "this"}, {"label_neither": "Both are the same"}])
def test_two_buttons_cannot_have_one_label(make, project, labels):
    with pytest.raises(InputError, match="Two buttons"):
        make.draft(document_rows(), **labels)


def test_shuffled_options_are_stored_by_their_own_number_and_the_first_answers_stand(make, owner, project):
    study = open_design(make, owner, "comprehension", judges=3)

    def rightly(assignment, field):
        return str([option.stored for option in field.options].index(field.question["key"]))

    seen = read_all(study, "a", "b", "c", fill=rightly)
    places = {rightly(each, design_of(study).fields(study, each)[0]) for own in seen.values() for each in own}
    assert len(places) > 1
    reply(study, "a", seen["a"][0], fill=lambda assignment, field: str(len(field.options) - 1))
    assert [each.answers for each in Judgement.objects.all()] == [{"Q1": 1, "Q2": 0}] * 12


def test_a_closed_book_takes_no_answers_before_its_text_is_put_away(make, owner, project):
    study = open_design(make, owner, "comprehension", closed_book=True)
    key = join(study, "a").key
    with pytest.raises(InputError, match="read the text first"):
        advance(study=study, secret="a", answer=(key, None), form={"q1": "0", "q2": "0"})
    assert advance(study=study, secret="a", read=key).current.key == key
    with pytest.raises(InputError, match="every question"):
        advance(study=study, secret="a", answer=(key, None), form={"q1": "0", "q2": "7"})
    assert advance(study=study, secret="a", answer=(key, None), form={"q1": "0", "q2": "0"}).answered == 1


def test_changing_a_texts_questions_withdraws_the_clearance(make, owner, project):
    study = make.draft(document_rows(), design="comprehension")
    sentence = study.dataset.sentences.first()
    actions.set_text_questions(study, {sentence: questions_about(0)})
    assert plan_study(study).size == 1
    actions.clear_study(study, owner=owner, digest=plan_study(study).digest)
    actions.set_text_questions(study, {sentence: questions_about(1)})
    with pytest.raises(InputError, match="must clear"):
        actions.open_study(study)
    with pytest.raises(InputError, match="Text 1: Question 1: it has no right answer"):
        actions.set_text_questions(study, {sentence: [{"text": "Why?", "options": ["A", "B"]}]})


@given(st.integers(2, 12))
def test_a_round_robin_has_every_pairing_once_and_uses_the_systems_evenly(count):
    names = [str(n) for n in range(count)]
    pairings = round_robin(names)
    assert len(set(map(frozenset, pairings))) == len(pairings) == count * (count - 1) // 2
    for end in range(len(pairings)):
        uses = Counter(name for pairing in pairings[:end] for name in pairing)
        assert max(uses[name] for name in names) - min(uses[name] for name in names) <= 2


def test_head_to_head_with_three_systems_is_a_ranking_that_pays_for_equal_texts_once(make, owner, project):
    rows = document_rows(2)
    rows[0]["wordy"] = rows[0]["plain"]
    study = open_design(make, owner, "head-to-head", rows, judges=1, show_original=True)
    assert (study.design, study.pair_count, study.showings.count()) == ("ranking", 1 + 3, 6)
    assert study.showings.filter(study_pair=None).count() == 1
    for each in study.showings.exclude(study_pair=None):
        row, pair = rows[each.sentence.position], each.study_pair
        assert (pair.source, pair.original, pair.candidate) == (row["ORIGINAL"], row[each.rival], row[each.system])


def test_a_part_of_the_pairings_is_balanced(make, owner, project):
    study = open_design(make, owner, "ranking", document_rows(9, "abcd"), pairings=2)
    assert set(Counter(study.showings.values_list("system", "rival")).values()) == {3}
    with pytest.raises(InputError, match="would leave some out"):
        make.draft(document_rows(2, "abcd"), design="ranking", pairings=2)


def test_the_original_is_rated_only_where_it_is_not_shown_above(make, owner, project):
    usual = open_design(make, owner, "rating")
    assert [each["name"] for each in usual.questions] == ["simplicity", "fluency", "meaning"]
    assert not usual.showings.filter(system="original").exists()
    alone = open_design(make, owner, "rating", questions=EVERY_KIND[:4], show_original=False, judges=1)
    assert alone.showings.filter(system="original").count() == 4
    read_all(alone, "a", fill=lambda assignment, field: "1")
    assert not alone.seats.exclude(state=Seat.State.FILLED).exists()
    assert Judgement.objects.last().answers == {"tone": 1, "clear": 0, "trust": 1, "why": "1"}


@pytest.mark.parametrize("original_at_a", [True, False])
def test_answers_about_a_pair_are_stored_by_text_and_come_back_by_side(original_at_a):
    fields = pair_fields(checked_questions(EVERY_KIND, language="en"), original_at_a=original_at_a)
    form = {"q1": "1", "q2a": "0", "q2b": "2", "q3a": "10", "q3b": "100", "q4": "It is short.", "q5": "0"}
    answers = read_fields(fields, form)
    by_text = {"clear": [-1, 1], "trust": [10, 100], "faithful": "F"}
    if not original_at_a:
        by_text = {"clear": [1, -1], "trust": [100, 10], "faithful": "S"}
    assert answers == {"tone": 1, "why": "It is short."} | by_text
    fill_in(fields, answers)
    assert {field.name: field.sent for field in fields} == form


def test_only_our_own_question_is_answered_with_easier(make, project):
    study = make.draft(document_rows(), question="Which is more faithful?")
    shown = preview(study, plan_study(study))["worker_page"]
    assert "easier" not in str(shown) + study.finding_word
    actions.update_draft(study, comparative="more faithful", label_same="Equally faithful")
    labels = design_of(study).choice_labels(study)
    assert (labels[Choice.A], labels[Choice.SAME]) == ("A is more faithful", "Equally faithful")
    actions.update_draft(study, question="Which text is easier to understand?", comparative="")
    assert "easier for you" in study.instructions and study.finding_word == "easier"


def test_a_draft_that_changes_its_design_keeps_its_own_words_and_drops_what_no_longer_applies(make, project):
    study = make.draft(document_rows(), ratings=True, debrief="Thanks.")
    actions.update_draft(study, design="comprehension")
    assert (study.ratings, study.debrief, study.has_own_question) == (False, "Thanks.", False)
    assert "answer questions" in study.instructions
    with pytest.raises(InputError, match="pairings doesn't apply to a comprehension study"):
        actions.update_draft(study, pairings=2)


def test_a_long_text_is_held_for_longer(make, owner, project):
    study = open_design(make, owner, "rating", [{"ORIGINAL": "word " * 2000, "short": "term " * 1000}])
    given = join(study, "a")
    held_for = study.seats.get(state="held").deadline - given.created_at
    assert held_for.total_seconds() == pytest.approx(600 + 2800, abs=5)
