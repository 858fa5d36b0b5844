"""The full check of facts in the app. One test uses the real model, and the others a stand-in that counts its work."""

import csv
import json

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from annotations.chat.plans import clear_plan
from annotations.chat.systems import plan_systems
from annotations.core.erasure import delete_dataset
from annotations.datasets.actions import checking
from annotations.datasets.actions.importing import import_dataset
from annotations.datasets.actions.scores import request_scores, score_dataset
from annotations.datasets.actions.simplifying import delete_system, start_simplifier
from annotations.datasets.fact_checks import check_of_rewrite, check_status, checks_of, flagged_share
from annotations.datasets.marking import lay_out
from annotations.datasets.queries import project_config
from annotations.jobs.actions import HANDLERS, cancel_job, complete_chunk, lease_chunk
from annotations.jobs.runner import run_next_chunk
from annotations.models import Job, Output, StoredCheck
from annotations.results.queries import study_results
from laymaker_eval import cli
from simplifier.errors import UnavailableError
from tests.support.samples import as_csv
from tests.support.studies import dataset_of

pytestmark = pytest.mark.in_project

# The stand-in flags each word that ends in "!", and the quick check only the lost side.
ROWS = [
    {"ID": "a", "ORIGINAL": "Her left arm hurts.", "llm": "Her arm hurts.", "twin": "Her arm hurts."},
    {"ID": "b", "ORIGINAL": "The mass is malignant.", "llm": "The lump is fine!", "twin": "The mass is malignant."},
    {"ID": "c", "ORIGINAL": "He has edema.", "llm": "He! has! <b>swelling</b>! =now! too!", "twin": ""},
]


def flag(score, original=None, rewrite=None, passage=0):
    places = {"original": original, "rewrite": rewrite, "passage": passage}
    return {"kind": "addition", "message": f"Adds something ({score}).", "score": score, **places}


class StandIn:
    def __init__(self):
        self.seen, self.model, self.error = [], "first", None

    def provenance(self):
        if self.error:
            raise self.error
        return {"model": self.model}

    def check_all(self, pairs):
        self.provenance()
        for original, rewrite in pairs:
            self.seen.append((original, rewrite))
            words = sorted((word for word in rewrite.split() if word.endswith("!")), key=len, reverse=True)
            flags = [flag(len(w) / 20, rewrite=[rewrite.index(w), rewrite.index(w) + len(w)]) for w in words]
            score = flags[0]["score"] if flags else 0.01
            passage = {"original": [[0, len(original)]], "rewrite": [[0, len(rewrite)]], "score": score}
            yield {"score": score, "flags": flags, "passages": [passage]}


@pytest.fixture
def checker(settings, monkeypatch):
    stand_in, settings.QUICK_CHECK = StandIn(), False
    monkeypatch.setattr("simplifier.faithfulness.checker.Checker", lambda *arguments: stand_in)
    monkeypatch.delenv("LAYMAKER_QUICK_CHECK")
    checking._checker.cache_clear()
    yield stand_in
    checking._checker.cache_clear()


def work(lane="compute"):
    while run_next_chunk(lane):
        pass


def test_equal_texts_are_checked_once_and_the_full_check_replaces_the_quick_one(make, checker, owner, api_for):
    study, api = make.study(ROWS), api_for(owner)
    dataset, path = study.dataset, f"/api/datasets/{study.dataset_id}"
    score_dataset(dataset)
    assert [each["id"] for each in api.get(f"{path}/sentences/?flagged=llm").data["results"]] == ["a"]
    assert set(checks_of(Output.objects.all()).values()) == {None}
    again = make.dataset(ROWS)
    work()

    assert len(checker.seen) == len(set(checker.seen)) == StoredCheck.objects.count() == 4
    status = api.get(f"{path}/check/").data
    assert (status["state"], status["checked"], status["provenance"]) == ("done", 5, [{"model": "first"}])
    assert status["systems"] == check_status(again)["systems"]
    assert status["systems"]["llm"] == {"outputs": 3, "checked": 3, "flagged": 2, "share": 2 / 3, "method": "full"}
    assert flagged_share(dataset.systems.get(name="llm"), [0, 1])["share"] == 0.5
    assert [each["id"] for each in api.get(f"{path}/sentences/?flagged=llm").data["results"]] == ["b", "c"]
    assert [(each["id"], len(each["places"])) for each in api.get(f"{path}/flags/").data["results"]] == [
        ("c", 5),
        ("b", 1),
    ]
    assert api.get(f"{path}/flags/?system=twin&all=true").data["count"] == 2
    assert check_of_rewrite(dataset.sentences.get(label="b").pk, "The lump is fine!")["score"] == 0.25
    study.refresh_from_db()
    assert {name: each["flagged"] for name, each in study_results(study)["systems"].items()} == {"llm": 2, "twin": 0}
    rows = list(csv.DictReader(api.get(f"{path}/flags/csv/").getvalue().decode("utf-8-sig").splitlines()))
    assert [each["output_words"] for each in rows] == ["<b>swelling</b>!", "'=now!", "has!", "too!", "He!", "fine!"]


def test_the_check_goes_in_short_steps_yields_to_other_work_and_resumes(make, checker, monkeypatch):
    monkeypatch.setattr(checking, "WORDS_PER_STEP", 1)
    dataset = make.dataset(ROWS)
    job = dataset.jobs.get(kind="check")
    run_next_chunk("compute"), run_next_chunk("compute")
    assert (len(checker.seen), check_status(dataset)["systems"]["llm"]["method"]) == (1, "mixed")

    later = request_scores(dataset)
    run_next_chunk("compute")
    later.refresh_from_db()
    assert (later.state, len(checker.seen)) == ("done", 1)

    cancel_job(job)
    work()
    assert (check_status(dataset)["state"], len(checker.seen)) == ("cancelled", 1)
    start_simplifier(dataset=dataset, config=project_config(language="en", method="phrase-table"))
    work()
    job.refresh_from_db()
    assert (job.state, job.done, job.total) == ("done", 8, 8)
    assert not Output.objects.filter(fact_check=None).exists()


def test_datasets_take_turns_one_language_at_a_time(make, checker, project, monkeypatch):
    monkeypatch.setattr(checking, "WORDS_PER_STEP", 1)
    for name, language in (("spanish", "es"), ("one", "en"), ("two", "en")):
        rows = [{"ORIGINAL": f"He takes {dose} mg.", "llm": f"{name} takes {dose} mg."} for dose in (5, 10)]
        import_dataset(project=project, name=name, file=dataset_of(rows), language=language)
    work()
    assert [rewrite.split()[0] for _, rewrite in checker.seen] == ["one", "two", "one", "two", "spanish", "spanish"]


def test_a_chat_models_outputs_are_checked_once_its_run_ends(make, checker, owner, fake_chat):
    dataset = make.dataset([{"ORIGINAL": "He has edema."}])
    plan = plan_systems(dataset=dataset, models=["small"])
    clear_plan(plan, owner=owner, digest=plan.digest)
    work("chat")
    work()
    assert checker.seen == [("He has edema.", "HE HAS EDEMA.")]
    assert [each["method"] for each in check_status(dataset)["systems"].values()] == ["full"]


def test_without_a_model_the_page_says_so_and_shows_the_quick_check(make, checker, client, owner):
    checker.error = UnavailableError("The model could not be downloaded.")
    dataset = make.dataset(ROWS)
    work()
    client.force_login(owner)
    for path in (f"/datasets/{dataset.pk}/", f"/datasets/{dataset.pk}/?flagged=llm"):
        page = client.get(path).text
        assert "could not be downloaded" in page and "loses side left" in page and "data-live" not in page

    checker.error = None
    client.post(f"/datasets/{dataset.pk}/check/")
    work()
    page = client.get(f"/datasets/{dataset.pk}/?flagged=llm").text
    assert "quick check" not in page and page.index("Original c") < page.index("Original b")
    assert "<mark>&lt;b&gt;swelling&lt;/b&gt;!</mark>" in page and "2 more flags" in page
    assert "Original c" not in client.get(f"/datasets/{dataset.pk}/?flagged=llm&id=b").text


def test_only_the_first_quick_flags_are_shown_at_once(make, client, owner):
    dataset = make.dataset([{"ORIGINAL": "Take 5 mg of warfarin for the left leg, not 10 ml.", "llm": "Take it."}])
    work()
    flags = Output.objects.get().flags
    client.force_login(owner)
    for path in (f"/datasets/{dataset.pk}/", f"/datasets/{dataset.pk}/?flagged=llm"):
        first, rest = client.get(path).text.split(f"<summary>{len(flags) - 3} more flags</summary>")
        assert ([each for each in flags if each in first], [each for each in flags if each in rest]) == (
            flags[:3],
            flags[3:],
        )


def test_an_earlier_dataset_is_checked_on_request_and_again_with_another_model(
    make, checker, settings, owner, api_for, project
):
    settings.QUICK_CHECK = True
    dataset, api = make.dataset(ROWS), api_for(owner)
    path = f"/api/datasets/{dataset.pk}/check/"
    assert (api.get(path).data["state"], api.post(path).status_code) == ("off", 400)
    settings.QUICK_CHECK = False
    french = import_dataset(project=project, name="fr", file=dataset_of(ROWS), language="fr")
    assert "not French" in check_status(french)["reason"] and not Job.objects.filter(kind="check").exists()

    assert (api.get(path).data["state"], api.post(path).data["state"]) == ("not started", "running")
    work()
    checker.model = "second"
    start_simplifier(dataset=dataset, config=project_config(language="en", method="phrase-table"))
    work()
    assert len(api.get(path).data["provenance"]) == 2
    api.post(path, {"again": True}, format="json")
    work()
    assert api.get(path).data["provenance"] == [{"model": "second"}]


def test_a_check_goes_with_the_last_output_that_has_its_texts(make, checker):
    first, second = make.dataset(ROWS), make.dataset(ROWS[:1])
    work()
    delete_system(first.systems.get(name="llm"))
    assert StoredCheck.objects.count() == 2
    delete_dataset(first)
    assert StoredCheck.objects.count() == 1
    second.delete()
    assert StoredCheck.objects.count() == 0


@pytest.mark.parametrize("whole", [True, False])
def test_what_is_deleted_during_a_step_leaves_no_check(make, checker, whole):
    dataset = make.dataset(ROWS)
    run_next_chunk("compute")
    chunk = lease_chunk(lane="compute")
    commit = HANDLERS["check"].work(chunk)
    delete_dataset(dataset) if whole else delete_system(dataset.systems.get(name="llm"))
    complete_chunk(chunk, commit)
    assert StoredCheck.objects.count() == (0 if whole else 2)


def test_the_command_lists_places_and_falls_back_only_from_the_default_model(checker, tmp_path):
    (table := tmp_path / "outputs.csv").write_text(as_csv(ROWS))

    def run(*options):
        return CliRunner().invoke(cli.laymaker, ["check", str(table), *options])

    def listed(*options):
        return [(each["id"], each["method"]) for each in json.loads(run("--format", "json", *options).stdout)]

    assert listed() == [("c", "full"), ("b", "full")]
    assert len(checker.seen) == len(set(checker.seen)) == 4
    assert len(listed("--all")) == 5
    assert "and 2 more" in run().stdout and "Checked 4 of 4" in run().stderr
    checker.error = UnavailableError("No model.")
    assert listed() == listed("--quick") == [("a", "quick"), ("a", "quick")]
    assert "quick check" in run().stderr
    assert run("--model", "mine").exception is checker.error
    assert "either" in str(run("--model", "mine", "--quick").exception)


@given(st.lists(st.lists(st.integers(0, 20), min_size=2, max_size=2, unique=True).map(sorted), min_size=1, max_size=3))
def test_overlapping_places_keep_the_text_whole_and_mark_just_their_characters(spans):
    text = "Take 5 mg every day."
    (excerpt,) = lay_out(text, "Take it.", {"flags": [flag(1, original=each) for each in spans]}).first
    assert "".join(piece.text for piece in excerpt.original) == text
    depths = [piece.depth for piece in excerpt.original for _ in piece.text]
    assert depths == [sum(start <= i < end for start, end in spans) for i in range(len(text))]
    assert sorted(number for piece in excerpt.original for number in piece.ends) == list(range(1, len(spans) + 1))


def test_a_flag_in_a_long_note_shows_only_its_passage():
    note = "Rest well. " * 100
    passages = [{"original": [[0, 10]], "rewrite": [[0, 10]]}, {"original": [[11, 21], [44, 54]], "rewrite": []}]
    layout = lay_out(note, note, {"flags": [flag(1, original=[16, 20], passage=1)], "passages": passages})
    assert [piece.text for piece in layout.first[0].original] == ["Rest ", "well", ".", " … ", "Rest well."]
    assert layout.first[0].rewrite == []
    assert "".join(piece.text for piece in layout.whole.original) == note


def test_the_real_model_flags_an_opposite_that_the_quick_check_passes(make, settings):
    settings.QUICK_CHECK = False
    original = "The tumour is malignant."
    dataset = make.dataset([{"ORIGINAL": original, "wrong": "The tumour is harmless.", "same": original}])
    work()
    status = check_status(dataset)
    assert (status["state"], status["reason"]) == ("done", "")
    assert {name: each["flagged"] for name, each in status["systems"].items()} == {"wrong": 1, "same": 0}
