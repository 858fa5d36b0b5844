"""A study of a sample of its dataset, and documents from a table to a result."""

import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.crowds.imports.old_studies import import_study
from annotations.datasets.actions.scores import score_dataset, upload_scores
from annotations.datasets.queries import export_dataset
from annotations.files.datasets import read_dataset, read_dataset_table
from annotations.files.roles import guess_roles
from annotations.files.text import InputFile
from annotations.models import Dataset, Output
from annotations.results.analysis import analyse_study
from annotations.results.gain_files import read_gains
from annotations.results.queries import study_results
from annotations.studies import actions
from annotations.studies.follow_ups import add_systems
from annotations.studies.plan import plan_study
from annotations.studies.selection import study_sentences
from simplifier.errors import InputError
from simplifier.metrics import score_system, simplification_gain
from simplifier.sampling import draw_across_groups
from tests.support.imports import read
from tests.support.results import WORKERS, assert_files_give_the_same, open_draft, rows
from tests.support.samples import as_csv
from tests.support.studies import judge_all, more_outputs

NOTES = [row | {"DOCUMENT": f"note {n // 6}"} for n, row in enumerate(rows(36))]


def labels(study):
    return [label for (label,) in study_sentences(study, "label")]


@pytest.mark.in_project
def test_a_draft_changes_its_sample_and_leaves_no_dataset_behind(make, owner, api_for):
    dataset = make.dataset([{"ORIGINAL": f"Edema {n}.", "out": f"Swelling {n}."} for n in range(60)])
    draft = actions.create_study(dataset=dataset, sample=5)
    small = plan_study(draft).pairs

    def resized(sample):
        response = api_for(owner).patch(f"/api/studies/{draft.pk}/", {"sample": sample}, format="json")
        draft.refresh_from_db()
        return plan_study(draft).pairs if response.status_code == 200 else response.json()["detail"]

    large = resized(20)
    assert (len(small), len(large)) == (5, 20)
    assert {pair.key for pair in small} < {pair.key for pair in large}
    assert all(pair.candidate == pair.original.replace("Edema", "Swelling") for pair in large)
    assert max(int(pair.original[6:-1]) for pair in large) >= 20
    assert all("from 1 to the dataset's 60" in resized(size) for size in (0, 61))
    assert len(resized(None)) == 60
    actions.delete_draft(draft)
    assert list(Dataset.objects.all()) == [dataset]


@pytest.mark.in_project
def test_a_samples_figures_are_of_its_sentences_with_the_datasets_replacements_and_scores(make):
    study = make.study(rows(36), sample=12, systems=["plain", "wordy"])
    chosen = [row for row in rows(36) if row["ID"] in labels(study)]
    recorded = [{"term": "recorded term", "replacement": "its label"}]
    Output.objects.filter(system__name="wordy").update(replacements=recorded)
    whole = actions.create_study(dataset=study.dataset)
    for target, table, value in ((whole, rows(36), 1), (study, chosen, 3)):
        scores = [{"SYSTEM": "wordy", "ID": row["ID"], "Judge": value} for row in table]
        upload_scores(target, InputFile("scores.csv", as_csv(scores).encode()))
    judge_all(study, *WORKERS)
    score_dataset(study.dataset)

    analysis = analyse_study(study)
    results, columns = analysis.results, {key: [row[key] for row in chosen] for key in chosen[0]}
    assert sum(results["systems"]["plain"][key] for key in "SFENU") == 7 * 12
    alone = score_system(columns["ORIGINAL"], columns["plain"], columns["REFERENCE"])
    assert results["systems"]["plain"]["sari"] == alone["sari"] != study.systems.first().scores["sari"]
    assert {(each["term"], each["pairs"]) for each in results["replacements"]} >= {("recorded term", 12)}
    assert analysis.evidence.scores["Judge"].systems == {"wordy": 3}
    assert Counter(study.systems.last().uploaded_scores.get().values) == {1: 24, 3: 12}
    assert_files_give_the_same(study)


@pytest.mark.in_project
def test_a_system_added_to_a_sample_joins_the_dataset_and_needs_only_the_samples_rows(make, owner):
    study = make.study(rows(), sample=8, systems=["plain"], judges=2)
    judge_all(study, *WORKERS[:2])
    actions.close_study(study)
    table = [
        {"ORIGINAL": row["ORIGINAL"], "late": f"{row['ID']} rests."} for row in rows() if row["ID"] in labels(study)
    ]
    with pytest.raises(InputError, match="no row has the ORIGINAL"):
        add_systems(study, file=more_outputs(study, "late.csv", as_csv(table[1:]).encode()))

    open_draft(
        later := add_systems(study, systems=["wordy"], file=more_outputs(study, "late.csv", as_csv(table).encode())),
        owner,
    )
    assert (later.dataset, labels(later), study.dataset.systems.count()) == (study.dataset, labels(study), 4)
    assert len(judge_all(later, *WORKERS[:2])) == 2 * 8 * 2
    assert study_results(later)["missing"]["late"] == 0


@given(st.lists(st.sampled_from(["", "a", "b", "c"]), min_size=2, max_size=40), st.data())
def test_a_sample_lies_within_a_larger_one(groups, data):
    size = data.draw(st.integers(1, len(groups) - 1))
    small, large = (draw_across_groups(groups, each, seed=1) for each in (size, size + 1))
    assert (len(small), set(small) < set(large)) == (size, True)


@pytest.mark.in_project
def test_a_sample_is_spread_over_the_documents_and_favours_no_sentence(make):
    draft = make.draft(NOTES, sample=12)
    assert set(Counter(name for (name,) in study_sentences(draft, "document")).values()) == {2}
    groups = ["long"] * 30 + ["short"] * 3 + [""] * 7
    drawn = Counter(place for seed in range(1000) for place in draw_across_groups(groups, 10, seed))
    assert all(190 < drawn[place] < 310 for place in range(40))


@pytest.mark.in_project
def test_documents_reach_the_intervals_the_methods_and_every_export(make):
    study = make.study(NOTES)
    judge_all(study, *WORKERS)
    score_dataset(study.dataset)
    analysis = analyse_study(study)
    results = analysis.results
    assert (list(results["systems"]), results["documents"]) == (["REFERENCE", "plain", "wordy"], 6)
    assert "They came from 6 documents." in results["methods"]
    assert "clustered by document and by worker" in results["methods"]
    assert results["automatic"]["signatures"]["sari"].endswith("|resampled:documents")
    assert b"note 1" not in assert_files_give_the_same(study)
    for format in ("csv", "jsonl"):
        again = read_dataset(InputFile(f"d.{format}", b"".join(export_dataset(study.dataset, format))))
        assert again.documents == [row["DOCUMENT"] for row in NOTES]


def votes_by_document():
    """Half of eight documents suit the system, and half don't."""
    return [
        {"SYSTEM": "a", "SENTENCE": n, "WORKER": f"w{n}-{w}", "VERDICT": "SF"[n // 10 % 2], "Document": f"d{n // 10}"}
        | {"ORIGINAL": f"Edema {n}.", "CANDIDATE": f"Swelling {n}."}
        for n in range(80)
        for w in range(2)
    ]


@pytest.mark.in_project
def test_a_file_of_answers_the_library_and_an_imported_study_give_the_same_wider_interval(project):
    table = votes_by_document()
    wide = read_gains(InputFile("v.csv", as_csv(table).encode())).results()["systems"]["a"]["ci"]
    verdicts = [{row["WORKER"]: row["VERDICT"] for row in table[n : n + 2]} for n in range(0, 160, 2)]
    imported, _ = import_study(project=project, file=read(as_csv(table)))

    assert wide == pytest.approx([-0.89, 0.89], abs=0.02)
    assert simplification_gain(verdicts)["ci"] == pytest.approx([-0.23, 0.23], abs=0.02)
    assert simplification_gain(verdicts, [n // 10 for n in range(80)])["ci"] == pytest.approx(wide)
    assert study_results(imported)["systems"]["a"]["ci"] == pytest.approx(wide)


def test_a_sentence_id_that_stands_in_two_documents_is_refused():
    table = [row | {"SENTENCE": row["SENTENCE"] % 10} for row in votes_by_document() if row["VERDICT"] == "S"]
    with pytest.raises(InputError, match="row 22, column Document: sentence 0 is already in the document d0"):
        read_gains(InputFile("v.csv", as_csv(table).encode()))


def test_the_bootstrap_resamples_whole_documents(laymaker):
    table = [
        {"DOCUMENT": n // 10, "ORIGINAL": f"Edema {n}.", "REFERENCE": "Swelling.", "a": "Swelling." * (n // 10 % 2)}
        for n in range(80)
    ]
    file = laymaker.file("t.csv", as_csv(table))
    by_document, by_sentence = (
        laymaker.json("score", file, "--column", "a=system", *options)["systems"]["a"]["intervals"]["unchanged_share"]
        for options in ((), ("--column", "DOCUMENT=note"))
    )
    assert by_document[0] <= 25 < 35 < by_sentence[0]
    columns = ([row[key] for row in table] for key in ("ORIGINAL", "a", "REFERENCE"))
    found = score_system(*columns, documents=[row["DOCUMENT"] for row in table])
    assert json.loads(json.dumps(found))["intervals"]["unchanged_share"] == by_document


@pytest.mark.parametrize(
    ("header", "chosen", "roles"),
    [
        ("Doc ID,Document name", {}, ["document", "note"]),
        ("note_id,Report", {"Report": "document"}, ["note", "document"]),
        ("Report (document),DOCUMENT", {}, ["document", "note"]),
    ],
)
def test_one_column_is_taken_for_the_document(header, chosen, roles):
    table = read_dataset_table(InputFile("t.csv", f"ORIGINAL,{header}\nEdema.,x,y\n".encode()))
    assert [each.role for each in guess_roles(table, chosen)[1:]] == roles


def finished(study):
    judge_all(study, "reader")
    actions.close_study(study)
    return study


@pytest.mark.parametrize("has_ids", [True, False])
@pytest.mark.in_project
def test_a_system_added_to_a_sample_gives_repeated_originals_their_own_rows(make, has_ids):
    table = [{"ID": str(n + 1), "ORIGINAL": "No acute distress.", "old": f"Fine {n}."} for n in range(12)]
    study = finished(make.study(table, sample=4, judges=1))
    outputs = {label: f"Output for {label}." for (label,) in study_sentences(study, "label")}
    rows = [{"ORIGINAL": "No acute distress.", "new": text} | {"ID": label} for label, text in outputs.items()]
    rows = rows[::-1] if has_ids else [{"ORIGINAL": row["ORIGINAL"], "new": row["new"]} for row in rows]
    add_systems(study, file=more_outputs(study, "new.csv", as_csv(rows).encode()))
    assert dict(study.dataset.systems.get(name="new").outputs.values_list("sentence__label", "text")) == outputs


@pytest.mark.parametrize("selection", [{"sample": 3}, {"only_differing": True}])
@pytest.mark.in_project
def test_a_system_that_was_run_on_a_selection_is_in_no_larger_study_until_it_is_completed(make, selection):
    table = [{"ORIGINAL": f"Edema {n}.", "a": f"Puff {n}.", "b": f"Puff {n}{'!' * (n % 2)}."} for n in range(8)]
    pilot = finished(make.study(table, judges=1, **selection))
    whole = [{"ORIGINAL": row["ORIGINAL"], "late": "Swelling."} for row in table]
    texts = {text for (text,) in study_sentences(pilot, "text")}
    part = as_csv([row for row in whole if row["ORIGINAL"] in texts]).encode()
    assert study_sentences(add_systems(pilot, file=more_outputs(pilot, "late.csv", part)), "pk") == study_sentences(
        pilot, "pk"
    )

    def names(**chosen):
        return [each.name for each in actions.create_study(dataset=pilot.dataset, **chosen).systems.all()]

    assert names() == ["a", "b"]
    with pytest.raises(InputError, match="late was run on only"):
        names(systems=["a", "late"])
    add_systems(pilot, file=more_outputs(pilot, "late.csv", as_csv(whole).encode()))
    assert (names(), pilot.dataset.systems.get(name="late").outputs.count()) == (["a", "b", "late"], 8)
